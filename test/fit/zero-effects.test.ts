import { expect, test } from "vitest";
import { generate } from "../../bench/shapes.mjs";
import { fitSync, type Model } from "../../src/index.ts";
import { expectWithin } from "./support.ts";

const SPACING = 0.1;
const NODES = Array.from({ length: 141 }, (_, k) => SPACING * (k - 70));

/** The log-likelihood of y ~ x1 + (1 | g) with zeros ~ 1 + (1 | g), by the trapezoid rule. */
function bruteForce(model: Model, { y, x1, g }, hurdle: boolean): number {
  const [intercept, slope] = model.coefficients.map(({ estimate }) => estimate);
  const [[countSd], [zeroSd]] = model.varianceComponents.map(({ sd }) => sd);
  const shares = NODES.map((v) => 1 / (1 + Math.exp(-model.zeroCoefficients[0].estimate - zeroSd * v)));
  const density = (row: number, u: number): number => {
    const mean = Math.exp(intercept + slope * x1[row] + countSd * u);
    let log = -mean;
    for (let k = 1; k <= y[row]; k++) log += Math.log(mean / k);
    return !hurdle ? Math.exp(log) : y[row] === 0 ? 0 : Math.exp(log) / -Math.expm1(-mean);
  };
  let logLik = 0;
  for (const level of new Set(g)) {
    const rows = [...y.keys()].filter((row) => g[row] === level);
    let sum = 0;
    for (const u of NODES) {
      const densities = rows.map((row) => density(row, u));
      shares.forEach((share, j) => {
        const chance = rows.reduce((all, row, k) => all * ((y[row] === 0 ? share : 0) + (1 - share) * densities[k]), 1);
        sum += chance * Math.exp(-0.5 * (u ** 2 + NODES[j] ** 2));
      });
    }
    logLik += Math.log((sum * SPACING ** 2) / (2 * Math.PI));
  }
  return logLik;
}

// Wide effects and few rows give whole groups of zeros, which either part can explain.
const cases = ["poisson", "truncatedPoisson"].flatMap((family) =>
  [1, 2, 3, 4].flatMap((seed) => [0, 1.5].map((intercept) => ({ family, seed, intercept }))),
);

test.each(cases)("effects in both parts are integrated exactly: $family, $intercept, seed $seed", (one) => {
  const { family, seed, intercept } = one;
  const data = generate({ rows: 240, g: 30, intercept, sd: 1.2, zeroShare: 0.35, zeroSd: 2 }, { seed });
  const model = fitSync("y ~ x1 + (1 | g)", data, { family, zeroInflation: "~ 1 + (1 | g)" });
  expect([model.converged, model.integration.method]).toEqual([true, "adaptive-quadrature"]);
  expectWithin(model.logLik, bruteForce(model, data, family !== "poisson"), 1e-3);
});
