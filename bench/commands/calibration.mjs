// How often each check of `diagnose` rejects a true model and a wrong one, beside DHARMa's tests.
import { diagnose, fitSync } from "countmix";
import { positive } from "../harness/options.mjs";
import { runPeer, rVersion } from "../harness/peers.mjs";
import { count, printSetting, printTable, progress, verdict } from "../harness/report.mjs";
import { dependenceScenarios } from "../studies/dependence.mjs";
import { misfits, simulateScenario, trueModels } from "../studies/misfits.mjs";

const ALPHA = 0.05;
const [LEAST_SIZE, MOST_SIZE] = [0.03, 0.07];
const ANY = "Any check flagged";

/** The peer's test for each of our checks, as peers/checks.R names it. */
const PEER_TESTS = {
  Dispersion: "dispersion",
  Zeros: "zeros",
  "Upper tail": "outliers",
  "Serial correlation within g": "serial",
};
const SCENARIOS = { ...trueModels, ...misfits };
const PEER_SCENARIOS = ["Ordinary counts", ...Object.keys(misfits).slice(0, 4)];

const percent = (share) => (share === undefined ? "" : `${(100 * share).toFixed(1)}%`);
const seedsOf = (seed, sets) => Array.from({ length: sets }, (_, k) => 1e6 * seed + k);

/** By check, the share of the data sets in which it rejects. */
async function rejections(name, scenario, seeds, replicates) {
  progress(name);
  const shares = new Map();
  const tally = (label, rejected) => shares.set(label, (shares.get(label) ?? 0) + Number(rejected));
  for (const seed of seeds) {
    const { data, structures, ...placing } = scenario.draw?.(seed) ?? { data: simulateScenario(scenario, seed) };
    const model = fitSync(scenario.formula, data, { structures });
    const { checks, flagged } = await diagnose(model, {
      seed,
      replicates,
      workers: 0,
      ...(scenario.draw && { data, ...placing }),
    });
    for (const { label, pValue } of checks) tally(label, pValue <= ALPHA);
    tally(ANY, flagged);
  }
  return new Map([...shares].map(([label, times]) => [label, times / seeds.length]));
}

async function peerRejections(name, scenario, seeds) {
  progress(`${name}, with DHARMa`);
  const sets = seeds.map((seed) => simulateScenario(scenario, seed));
  const data = Object.fromEntries(Object.keys(sets[0]).map((column) => [column, sets.flatMap((set) => set[column])]));
  data.set = sets.flatMap(({ y }, k) => y.map(() => k));
  const { result, error } = await runPeer("checks.R", { formula: scenario.formula }, data, {
    cap: 3600,
    budget: 0.001,
  });
  if (!result) throw new Error(`DHARMa failed: ${error ?? "it ran out of time"}`);
  return result;
}

async function peerStudy(names, seeds) {
  const results = new Map();
  for (const name of names) results.set(name, await peerRejections(name, SCENARIOS[name], seeds));
  return results;
}

function printShares(title, results, lastCell) {
  const labels = new Set(
    [...results.values()].flatMap((shares) => [...shares.keys()]).filter((label) => label !== ANY),
  );
  const rows = [...labels, ANY].map((label) => {
    const shares = [...results.values()].map((each) => each.get(label));
    return [
      label,
      ...shares.map(percent),
      ...(lastCell
        ? [
            lastCell(
              label,
              shares.filter((share) => share >= 0),
            ),
          ]
        : []),
    ];
  });
  printTable(title, ["Check", ...results.keys(), ...(lastCell ? ["Target"] : [])], rows);
}

async function calibration({ seed, sets, powerSets, peerSets, replicates, peers }) {
  const version = peers && rVersion("DHARMa");
  if (peers && !version) progress("DHARMa was not found: see bench/README.md.");
  // Nothing is timed, so R works alongside.
  const peer = peerStudy(version ? PEER_SCENARIOS : [], seedsOf(seed, peerSets));
  async function study(scenarios, number) {
    const results = new Map();
    for (const [name, scenario] of Object.entries(scenarios))
      results.set(name, await rejections(name, scenario, seedsOf(seed, number), replicates));
    return results;
  }
  printShares(
    `Size at the 5% level, in ${count(sets)} data sets each`,
    await study(trueModels, sets),
    (label, shares) =>
      verdict(shares.every((share) => share <= MOST_SIZE && (label !== "Dispersion" || share >= LEAST_SIZE))),
  );
  printShares(`Power at the 5% level, in ${count(powerSets)} data sets each`, await study(misfits, powerSets));
  const [sound, flawed] = [
    await study(dependenceScenarios.sound, sets),
    await study(dependenceScenarios.flawed, powerSets),
  ];
  printShares(`In time and space: size in ${count(sets)} data sets each`, sound);
  printShares(`In time and space: power in ${count(powerSets)} data sets each`, flawed);

  const rows = [];
  for (const [name, theirs] of await peer) {
    const ours = await rejections(name, SCENARIOS[name], seedsOf(seed, peerSets), replicates);
    const cells = Object.entries(PEER_TESTS).map(
      ([label, test]) => `${percent(ours.get(label))} / ${percent(theirs[test])}`,
    );
    rows.push([name, ...cells]);
  }
  printTable(
    `countmix / DHARMa, on the same ${count(peerSets)} data sets each`,
    ["Data", ...Object.keys(PEER_TESTS)],
    rows,
  );
  printSetting(version ? [`DHARMa ${version}`] : []);
}

export default function (program) {
  program
    .command("calibration")
    .description("find the size and power of the checks of diagnose, beside DHARMa's")
    .option("--seed <number>", "seeds the data", positive, 1)
    .option("--sets <number>", "data sets for each true model", positive, 1000)
    .option("--power-sets <number>", "data sets for each misfit", positive, 200)
    .option("--peer-sets <number>", "data sets for each comparison with DHARMa", positive, 60)
    .option("--replicates <number>", "for each diagnosis", positive, 119)
    .option("--no-peers", "leave out DHARMa")
    .action(calibration);
}
