import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";
import { fitSync, readTable } from "../../src/index.ts";
import { codesOf, expectWithin, logistic, messageOf } from "./support.ts";

const FORMULA = "y ~ x + (1 | a) + (1 | b)";

const poisson = (y, mean) => (y === 0 ? Math.exp(-mean) : (poisson(y - 1, mean) * mean) / y);
const nbinom = (y, mean, size) =>
  y === 0 ? (1 + mean / size) ** -size : (nbinom(y - 1, mean, size) * (y - 1 + size) * mean) / (y * (mean + size));

/** `density` takes the parameter that follows the two coefficients. */
const FAMILIES = {
  binary: {
    options: { family: "binomial" },
    draw: (random, eta) => Number(random.uniform() < logistic(eta)),
    density: (y, eta) => logistic(y ? eta : -eta),
  },
  nbinom2: {
    options: { family: "nbinom2" },
    draw: (random, eta) => random.poisson(-Math.exp(eta) * Math.log(random.uniform())),
    density: (y, eta, logSize) => nbinom(y, Math.exp(eta), Math.exp(logSize)),
  },
  inflated: {
    options: { zeroInflation: "~ 1" },
    draw: (random, eta) => (random.uniform() < 0.3 ? 0 : random.poisson(Math.exp(eta))),
    density: (y, eta, zeta) => (y === 0 ? logistic(zeta) : 0) + logistic(-zeta) * poisson(y, Math.exp(eta)),
  },
};

/** Independent blocks, in each of which some levels of a cross two of b: few enough to integrate on a grid. */
function crossedBlocks({ draw }, { blocks, levels, repeats, intercept, sd, seed = 3 }) {
  const random = createRandom(seed);
  return Array.from({ length: blocks }, (_, block) => {
    const columns = [0, 1].map(() => sd * random.normal());
    return Array.from({ length: levels }, (_, level) => {
      const effect = random.normal();
      return Array.from({ length: 2 * repeats }, (_, i) => {
        const x = random.normal();
        const y = draw(random, intercept + 0.4 * x + effect + columns[i % 2]);
        return { y, x, a: block * levels + level, b: 2 * block + (i % 2) };
      });
    });
  });
}

/** The trapezoid rule, with the effects of both factors on one lattice. */
function exactLogLik(blocks, { density }, values) {
  const step = 0.25;
  const [first, second] = values.slice(-2).map(Math.sqrt);
  const [aWeights, bWeights] = [first, second].map((sd) => {
    const half = Math.ceil((5.5 * sd) / step);
    const weight = (k) => (step * Math.exp(-0.5 * (((k - half) * step) / sd) ** 2)) / (sd * Math.sqrt(2 * Math.PI));
    return Array.from({ length: 2 * half + 1 }, (_, k) => weight(k));
  });
  const [width, length] = [bWeights.length, aWeights.length + bWeights.length - 1];
  let total = 0;
  for (const block of blocks) {
    const grid = bWeights.flatMap((left) => bWeights.map((right) => left * right));
    for (const rows of block) {
      const tables = [0, 1].map(() => new Float64Array(length).fill(1));
      for (const { y, x, b } of rows) {
        for (let k = 0; k < length; k++)
          tables[b % 2][k] *= density(y, values[0] + values[1] * x + (k - (length - 1) / 2) * step, values[2]);
      }
      for (let cell = 0; cell < grid.length; cell++) {
        const [left, right] = [cell % width, Math.floor(cell / width)];
        let sum = 0;
        for (let k = 0; k < aWeights.length; k++) sum += aWeights[k] * tables[0][k + left] * tables[1][k + right];
        grid[cell] *= sum;
      }
    }
    total += Math.log(grid.reduce((sum, value) => sum + value));
  }
  return total;
}

const SPARSE = { blocks: 60, levels: 3, repeats: 1, intercept: -1, sd: 1.2 };
/**
 * The hardest kind: dozens of rows and three events in a level, and too many sites for all their exact correlations. Most seeds
 * have their maximum at an SD of 0, where the grid of `exactLogLik` fails.
 */
const WIDE = { blocks: 20, levels: 33, repeats: 1, intercept: -4.5, sd: 1.2, seed: 2 };
const RICH = { blocks: 4, levels: 20, repeats: 1, intercept: 0, sd: 0.6 };

describe.each([
  ["expectation-propagation", SPARSE, Object.keys(FAMILIES)],
  ["expectation-propagation", WIDE, ["binary"]],
  ["quadrature-laplace", RICH, Object.keys(FAMILIES)],
])("the default crossed fit by %s", (method, design, names) => {
  it.each(names)("is the maximum of the brute-force likelihood: %s", (name) => {
    const family = FAMILIES[name];
    const blocks = crossedBlocks(family, design);
    const model = fitSync(FORMULA, blocks.flat(2), { ...family.options, inference: "asymptotic" });
    const { values, covariance } = model.parameters;
    const size = values.length;
    const exact = exactLogLik(blocks, family, values);
    const slopes = values.map((value, j) => (exactLogLik(blocks, family, values.with(j, value + 1e-5)) - exact) / 1e-5);
    const decrement = covariance.reduce(
      (sum, entry, k) => sum + entry * slopes[k % size] * slopes[Math.floor(k / size)],
      0,
    );
    expect(model.warnings).toEqual([]);
    expect(model.integration.method).toBe(method);
    expect(Math.sqrt(decrement), "standard errors from the maximum").toBeLessThan(0.1);
    expectWithin(model.logLik, exact, 3 * model.integration.error);
    expect(model.integration.error).toBeLessThan(0.3);
  });
});

/** Three binary rows in each level of b, which cross the levels of a. */
function rareEvents(seed, { levels = 420, sds = [0.3, 2], intercept = -3, rows = 1200 } = {}) {
  const random = createRandom(seed);
  const [a, b] = [levels, rows / 3].map((length, f) => Array.from({ length }, () => sds[f] * random.normal()));
  return Array.from({ length: rows }, (_, j) => {
    const row = { x: random.normal(), a: j % levels, b: Math.floor(j / 3) };
    return { ...row, y: FAMILIES.binary.draw(random, intercept + 0.5 * row.x + a[row.a] + b[row.b]) };
  });
}

it("recovers a large SD of rare events in the factor with fewer levels", () => {
  const fits = Array.from({ length: 20 }, (_, seed) => fitSync(FORMULA, rareEvents(seed + 1), { family: "binomial" }));
  const mean = (read) => fits.reduce((sum, model) => sum + read(model), 0) / fits.length;
  expectWithin(
    mean(({ coefficients }) => coefficients[0].estimate),
    -3,
    0.3,
  );
  expectWithin(
    mean(({ varianceComponents }) => varianceComponents[1].sd[0]),
    2,
    0.2,
  );
});

it("says that Laplace has failed when its SD runs away, and not that rows are separated", () => {
  const data = rareEvents(1, { sds: [0, 20], intercept: -20, rows: 300 });
  const model = fitSync("y ~ x + (1 | b)", data, { family: "binomial", quadrature: "laplace" });
  expect(codesOf(model)).toEqual(["not-converged"]);
  expect(messageOf(model, "not-converged")).toMatch(/Laplace's approximation has failed.*"auto"/);
  expect(model.coefficients.every(({ estimate }) => Number.isFinite(estimate))).toBe(true);
});

describe("crossed levels of zeros under zero inflation", async () => {
  const data = await readTable(readFileSync("test/fixtures/files/crossed-zeros.csv"), { workers: 0 });
  const fitBy = (quadrature) => fitSync(FORMULA, data, { zeroInflation: "~ 1", quadrature });

  it("have a maximum with ordinary errors", () => {
    const model = fitBy("auto");
    expect(model.warnings).toEqual([]);
    expectWithin(model.coefficients[0].stdError, 0.3, 0.06);
  });

  it.each(["laplace", 5, 9])("never give a spike of the determinant as a maximum, with quadrature %s", (quadrature) => {
    const { converged, coefficients } = fitBy(quadrature);
    expect(!converged || coefficients[0].stdError > 0.1).toBe(true);
  });
});
