// Whether the answers are right: near a known truth on average, and the same however the data are written.
import * as countmix from "countmix";
import { positive } from "../harness/options.mjs";
import { count, printTable, progress, wrong } from "../harness/report.mjs";
import { CHANGES, faultsOf } from "../invariances.mjs";
import { errorsOf, FAMILIES, isCentred, knownModel, meanOf, STRUCTURES } from "../known-models.mjs";

const PAIRS = Object.keys(FAMILIES).length * Object.keys(STRUCTURES).length;
const seedsFrom = (seed, length) => Array.from({ length }, (_, k) => seed + k);

function truth(seeds) {
  const fits = seeds.map(knownModel).map((known) => ({ ...known, ...errorsOf(countmix.fitSync, known) }));
  for (const [field, table] of Object.entries({ family: FAMILIES, structure: STRUCTURES })) {
    const rows = Object.keys(table).map((name) => {
      const own = fits.filter((fit) => fit[field] === name);
      const settled = own.filter(({ converged }) => converged);
      const [errors, covered] = ["errors", "covered"].map((key) => settled.flatMap((fit) => fit[key]));
      const ratios = settled.flatMap(({ sdRatio }) => sdRatio ?? []);
      return [
        name,
        `${settled.length} of ${own.length}`,
        meanOf(errors).toFixed(2),
        `${(100 * meanOf(covered)).toFixed(1)}%`,
        ratios.length > 0 ? meanOf(ratios).toFixed(2) : "",
        isCentred(errors) ? "met" : wrong("biased"),
      ];
    });
    const header = [field, "Converged", "Bias, in standard errors", "Covered", "SD over the truth", ""];
    printTable(`The truth by ${field}`, header, rows);
  }
}

async function invariance(seeds) {
  const moved = Object.fromEntries(
    [...Object.keys(CHANGES), "nesting", "fitting"].map((change) => [change, new Set()]),
  );
  for (const seed of seeds) {
    const known = knownModel(seed);
    const faults = await faultsOf(countmix, known, seed).catch(({ message }) => [{ change: "fitting", text: message }]);
    for (const { change, text } of faults) {
      progress(`seed ${seed} (${known.name}), ${change}: ${text}`);
      moved[change].add(seed);
    }
  }
  const rows = Object.entries(moved).map(([change, { size }]) => [
    change,
    count(size),
    size ? wrong("differs") : "met",
  ]);
  printTable(`Every reader of ${count(seeds.length)} models`, ["Check", "Models with a fault", ""], rows);
}

export default function (program) {
  program
    .command("answers")
    .description("fit every family under every structure, and check the answers against the truth and each other")
    .option("--fits <count>", "how many models to compare with their truth", Number, 10 * PAIRS)
    .option("--models <count>", "how many to write in other ways and read in full", Number, PAIRS)
    .option("--seed <number>", "the first model's seed", positive, 1)
    .action(async ({ fits, models, seed }) => {
      if (fits > 0) truth(seedsFrom(seed, fits));
      if (models > 0) await invariance(seedsFrom(seed, models));
    });
}
