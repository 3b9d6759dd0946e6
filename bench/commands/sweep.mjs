// Convergence over thousands of random models, and the maximum found beside glmmTMB's.
import { fitSync } from "countmix";
import { positive } from "../harness/options.mjs";
import { runBatchInR, rVersion } from "../harness/peers.mjs";
import { count, duration, printSetting, printTable, progress, verdict, wrong } from "../harness/report.mjs";
import { median } from "../harness/timing.mjs";
import { classify, randomModel, relatedModel } from "../random-models.mjs";

const OUTCOMES = ["converged", "named", "not converged", "NaN", "crashed"];
const SHORTFALL = 1e-3;

const attempt = (model, quadrature) => classify(fitSync, model, { quadrature });

function tally(seeds, quadrature, modelOf) {
  const found = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, []]));
  const times = seeds.map((seed) => {
    if (seed % 1000 === 0) progress(`${quadrature}: seed ${seed}`);
    const model = modelOf(seed);
    const start = performance.now();
    found[attempt(model, quadrature).outcome].push(seed);
    return (performance.now() - start) / 1000;
  });
  const longest = times.reduce((a, b) => Math.max(a, b));
  const share = (found.converged.length + found.named.length) / seeds.length;
  const faults = [...found.NaN, ...found.crashed];
  const unsettled = found["not converged"];
  if (faults.length + unsettled.length > 0)
    progress(`${quadrature}: look at seeds ${[...faults, ...unsettled].join(", ")}`);
  const outcome = faults.length > 0 ? wrong("a fit failed") : verdict(share >= 0.999);
  return [
    quadrature,
    ...OUTCOMES.map((name) => count(found[name].length)),
    duration(median(times)),
    `${duration(longest)} (seed ${seeds[times.indexOf(longest)]})`,
    `${(100 * share).toFixed(2)}%`,
    outcome,
  ];
}

function againstPeer(seeds) {
  const models = seeds.map(randomModel);
  const theirs = runBatchInR("sweep.R", models);
  const compared = seeds
    .map((seed, k) => ({
      seed,
      ...theirs[k],
      gap: attempt(models[k], "laplace").model?.logLik - (theirs[k].logLik ?? NaN),
    }))
    .filter(({ gap }) => Number.isFinite(gap));
  const rows = [true, false].map((converged) => {
    const own = compared.filter((each) => each.converged === converged);
    const below = own.filter(({ gap }) => gap < -SHORTFALL);
    const above = own.filter(({ gap }) => gap > SHORTFALL);
    const listed = below.map(({ seed, gap }) => `${seed} (${gap.toPrecision(2)})`).join(", ");
    return [
      converged ? "converged" : "warned",
      count(own.length),
      count(above.length),
      count(below.length),
      listed,
      verdict(below.length === 0),
    ];
  });
  printTable(
    "Laplace log-likelihood beside glmmTMB's",
    ["glmmTMB", "Models", "Ours higher", "Ours lower", "Seeds (by)", ""],
    rows,
  );
}

function sweep({ models, compare, seed, related }) {
  const seeds = Array.from({ length: models }, (_, k) => seed + k);
  const rows = ["auto", "laplace"].map((quadrature) => tally(seeds, quadrature, related ? relatedModel : randomModel));
  printTable(
    "Random models",
    [
      "Quadrature",
      "Converged",
      "Cause named",
      "Not converged",
      "NaN",
      "Crashed",
      "Median",
      "Slowest",
      "Settled",
      "99.9%",
    ],
    rows,
  );
  if (compare > 0 && !related && rVersion("glmmTMB")) againstPeer(seeds.slice(0, compare));
  printSetting();
}

export default function (program) {
  program
    .command("sweep")
    .description("fit random models of every kind, and count those that do not converge")
    .option("--models <count>", "how many to fit", positive, 10_000)
    .option("--compare <count>", "how many of them to fit with glmmTMB too", Number, 300)
    .option("--seed <number>", "the first model's seed", positive, 1)
    .option("--related", "fit the same data with the other families, links and formulas for the dispersion")
    .action(sweep);
}
