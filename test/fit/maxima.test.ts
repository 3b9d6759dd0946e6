import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";
import { fitSync, readTable } from "../../src/index.ts";
import { codesOf, expectWithin } from "./support.ts";

test("a variance of 0 is not taken for the maximum when there is a higher one", async () => {
  const data = await readTable(readFileSync("test/fixtures/files/two-maxima.csv"), { workers: 0 });
  const model = fitSync("y ~ x + z + f + offset(log(t)) + (1 + x || g)", data, { weights: "w" });
  expectWithin(model.logLik, -62.81, 0.001);
  expectWithin(model.varianceComponents[0].sd[1], 0.91, 0.01);
});

/** A few groups of very unequal weight, which is where a likelihood has two maxima. */
function unequalGroups(seed) {
  const random = createRandom(seed);
  const [sd, slopeSd] = [[0, 0.4, 1][random.below(3)], [0, 0.4, 0.8][random.below(3)]];
  return Array.from({ length: 5 + random.below(10) }, (_, g) => {
    const [intercept, slope, t] = [sd * random.normal(), slopeSd * random.normal(), Math.exp(random.normal())];
    return Array.from({ length: Math.min(20, 1 + Math.floor(3 * Math.exp(random.normal()))) }, () => {
      const x = random.normal();
      const y = random.poisson(t * Math.exp(intercept + (0.3 + slope) * x));
      return { g, h: g % 4, x, t, w: 1 + random.below(3), y };
    });
  }).flat();
}

test.each([
  ["(1 + x || g)", ["(1 | g)", "(0 + x | g)"]],
  ["(1 | h) + (1 | g)", ["(1 | g)", "(1 | h)"]],
])("%s never scores below a model within it", (larger, smaller) => {
  const below = [];
  for (let seed = 1; seed <= 300; seed++) {
    const rows = unequalGroups(seed);
    const [own, ...others] = [larger, ...smaller].map(
      (terms) => fitSync(`y ~ x + offset(log(t)) + ${terms}`, rows, { weights: "w" }).logLik,
    );
    if (own < Math.max(...others) - 0.003) below.push(seed);
  }
  expect(below).toEqual([]);
});

test.each([
  ["poisson", ""],
  ["nbinom2", ""],
  ["nbinom2", " + (1 | g)"],
])("a zero part that is a step is named, and leaves the %s fit%s of the other rows", (family, random) => {
  let steps = 0;
  for (let seed = 1; seed <= 6; seed++) {
    const draw = createRandom(seed);
    const effects = Array.from({ length: 20 }, () => (random ? 0.4 * draw.normal() : 0));
    const areas = Array.from({ length: 200 }, () => Math.exp(2 * draw.normal())).sort((a, b) => a - b);
    const rows = areas.map((area, i) => {
      const g = draw.below(20);
      const frailty = family === "poisson" ? 1 : -Math.log(draw.uniform() * draw.uniform()) / 2;
      const count = draw.poisson(Math.exp(1 + 0.3 * Math.log(area) + effects[g]) * frailty);
      return { area, g, y: i < 40 ? 0 : i === 40 ? count + 1 : count };
    });
    const formula = `y ~ log(area)${random}`;
    const model = fitSync(formula, rows, { family, zeroInflation: "~ log(area)" });
    const plain = fitSync(formula, rows.slice(40), { family });
    // A zero just above the threshold can make a steep slope better than any step.
    if (model.converged && model.logLik > plain.logLik + 0.01) continue;
    steps++;
    expect(codesOf(model), `seed ${seed}`).toEqual(["separation"]);
    expect(model.warnings[0].message).toContain(`Every count is 0 where "area" is below ${areas[40]}`);
    expectWithin(model.logLik, plain.logLik, 0.002);
    expectWithin(model.coefficients[1].estimate, plain.coefficients[1].estimate, 1e-3);
    expectWithin(model.coefficients[1].stdError / plain.coefficients[1].stdError, 1, 0.01);
  }
  expect(steps).toBeGreaterThan(3);
});
