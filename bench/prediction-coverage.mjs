// How often the intervals of `predict` and `predictionIntervals` miss, by simulation.
// Usage: node bench/prediction-coverage.mjs [DATA_SETS]
import { fitSync, poisson, predict, predictionIntervals } from "../dist/index.js";
import { createRandom } from "./shapes.mjs";

const SETS = Number(process.argv[2] ?? 2000);
const random = createRandom(1);
const draw = (mean) => poisson.quantile(random.uniform(), mean);
const list = (length, make) => Array.from({ length }, (_, k) => make(k));

/** `trial` gives, by name, triples of a lower limit, an upper limit and the truth. */
function report(title, trial) {
  const tallies = new Map();
  for (let set = 0; set < SETS; set++) {
    for (const [name, triples] of Object.entries(trial())) {
      const tally = tallies.get(name) ?? { below: 0, above: 0, all: 0 };
      for (const [low, high, truth] of triples) {
        tally.below += truth < low;
        tally.above += truth > high;
        tally.all++;
      }
      tallies.set(name, tally);
    }
  }
  console.log(title);
  for (const [name, { below, above, all }] of tallies) {
    const [covered, under, over] = [all - below - above, below, above].map((n) => ((100 * n) / all).toFixed(1));
    console.log(`  ${name.padEnd(24)}${covered}% (below ${under}, above ${over})`);
  }
}

function fewGroups(groups, size, rate, sd, inference) {
  const means = list(groups + 5, () => rate * Math.exp(sd * random.normal()));
  const data = list(groups * size, (i) => ({ g: i % groups, y: draw(means[i % groups]) }));
  const model = fitSync("y ~ 1 + (1 | g)", data, { inference });
  const rows = means.map((_, g) => ({ g }));
  const [own, counts] = [predict, predictionIntervals].map((read) => read(model, rows, { scope: "posterior" }));
  const held = predict(model, rows.slice(0, groups), { scope: "conditional" });
  const population = predict(model, [rows[0]], { scope: "marginal" });
  const forMeans = means.map((mean, g) => [own.confLow[g], own.confHigh[g], mean]);
  const forCounts = means.map((mean, g) => [counts.low[g], counts.high[g], draw(mean)]);
  return {
    "the population's mean": [[population.confLow[0], population.confHigh[0], rate * Math.exp(sd ** 2 / 2)]],
    "a known group's mean": forMeans.slice(0, groups),
    "the same, conditional": list(groups, (g) => [held.confLow[g], held.confHigh[g], means[g]]),
    "a new group's mean": forMeans.slice(groups),
    "a known group's count": forCounts.slice(0, groups),
    "a new group's count": forCounts.slice(groups),
  };
}

for (const [groups, size, rate, sd, inference = "adjusted"] of [
  [6, 10, 20, 0.5, "asymptotic"],
  [6, 10, 20, 0.5],
  [6, 10, 3, 0.5],
  [6, 5, 8, 0.25],
  [12, 5, 8, 1],
]) {
  report(`${groups} groups of ${size}, mean ${rate}, SD ${sd}, ${inference}`, () =>
    fewGroups(groups, size, rate, sd, inference),
  );
}

report("56 areas, SD 0.75, expected counts from 1 to 90", () => {
  const areas = list(56, (area) => {
    const e = 90 ** (area / 55);
    const mean = e * Math.exp(0.75 * random.normal());
    return { area, e, mean, y: draw(mean) };
  });
  const { confLow, confHigh } = predict(fitSync("y ~ offset(log(e)) + (1 | area)", areas), areas, {
    scope: "posterior",
  });
  return { "an area's mean": areas.map(({ mean }, k) => [confLow[k], confHigh[k], mean]) };
});
