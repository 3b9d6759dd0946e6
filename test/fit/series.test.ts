import { expect, test } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";
import { defineModel, fitSync, logLikelihood, poisson } from "../../src/index.ts";
import { codesOf, expectWithin } from "./support.ts";

/** Short series of rare counts, with gaps and repeated times. */
function panel(seed, groups, rho, sd, intercept) {
  const random = createRandom(seed);
  const rows = [];
  for (let g = 0; g < groups; g++) {
    for (let t = 1, u = random.normal(); t <= 6; t++, u = rho * u + Math.sqrt(1 - rho ** 2) * random.normal()) {
      for (let left = random.below(3); left > 0; left--)
        rows.push({ g, t, y: random.poisson(Math.exp(intercept + sd * u)) });
    }
  }
  return rows;
}

/** A filter on one fixed, fine grid. */
function bruteForce(rows, rho, sd, intercept, zeroShare) {
  const step = Math.min(0.1, Math.sqrt(1 - rho ** 2) / 1.5);
  const grid = Array.from({ length: Math.ceil(14 / step) }, (_, k) => k * step - 7);
  const normal = (x, variance) => (step * Math.exp(-(x * x) / (2 * variance))) / Math.sqrt(2 * Math.PI * variance);
  let [total, weights, last] = [0, [], {}];
  for (const row of rows) {
    const r = rho ** (row.t - last.t);
    if (row.g !== last.g) weights = grid.map((u) => normal(u, 1));
    else if (row.t > last.t)
      weights = grid.map((u) => weights.reduce((sum, w, k) => sum + w * normal(u - r * grid[k], 1 - r * r), 0));
    const densities = poisson.pmf(
      row.y,
      grid.map((u) => Math.exp(intercept + sd * u)),
    );
    weights = weights.map((w, k) => w * (zeroShare * (row.y === 0) + (1 - zeroShare) * densities[k]));
    const mass = weights.reduce((a, b) => a + b);
    weights = weights.map((w) => w / mass);
    total += Math.log(mass);
    last = row;
  }
  return total;
}

test.each([
  [-0.8, 2, -2, 0],
  [0.5, 2.5, -3, 0],
  [0.9, 0.7, 1, 0],
  [0.995, 1.5, -1, 0],
  [-0.999, 1, 0, 0],
  [0.6, 1, 1, 0.3],
])(
  "a series' likelihood is its integral at rho %f, SD %f, intercept %f, extra zeros %f",
  (rho, sd, intercept, share) => {
    const rows = panel(1, 12, rho, sd, intercept);
    const model = defineModel("y ~ ar1(t | g)", {
      coefficients: { "(Intercept)": intercept },
      varianceComponents: [{ group: "g", sd: [sd], rho }],
      ...(share && { zeroInflation: "~ 1", zeroCoefficients: { "(Intercept)": Math.log(share / (1 - share)) } }),
    });
    const { value } = logLikelihood(model, rows, { scope: "marginal" });
    expectWithin(value, bruteForce(rows, rho, sd, intercept, share), 1e-4);
  },
);

test("a series never scores below the intercept that is its limit, and there is that model", () => {
  let limits = 0;
  for (let seed = 1; seed <= 12; seed++) {
    const rows = panel(seed, 16, 1, seed % 2 ? 1.3 : 0.2, 0);
    const [series, intercept] = ["ar1(t | g)", "(1 | g)"].map((term) => fitSync(`y ~ ${term}`, rows));
    expect(series.logLik, `seed ${seed}`).toBeGreaterThan(intercept.logLik - 0.002);
    if (series.varianceComponents[0].rho < 1) continue;
    expect(codesOf(series)).toEqual(["boundary"]);
    expectWithin(series.varianceComponents[0].sd[0], intercept.varianceComponents[0].sd[0], 0.002);
    limits++;
  }
  expect(limits).toBeGreaterThan(2);
});
