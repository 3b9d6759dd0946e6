// The default fit against a likelihood that shares no code with the engine: the trapezoid rule, and differences of it.
import { expect, test } from "vitest";
import { fitSync } from "../../src/index.ts";
import { drawCount, expectWithin, logistic, simulatedRows } from "./support.ts";

const NODES = Array.from({ length: 101 }, (_, k) => 0.15 * (k - 50));
const STEP = 2e-3;

/** log(a (a + 1) ... (a + n - 1)) */
function logRising(a, n) {
  let sum = 0;
  for (let k = 0; k < n; k++) sum += Math.log(a + k);
  return sum;
}

const TRIALS = 12;

/** By Simpson's rule from 0. */
function normalCdf(z) {
  const step = Math.min(Math.abs(z), 8) / 200;
  let sum = 0;
  for (let k = 0; k <= 200; k++) sum += (k % 200 === 0 ? 1 : 2 + 2 * (k % 2)) * Math.exp(-0.5 * (k * step) ** 2);
  return Math.min(Math.max(0.5 + (Math.sign(z) * sum * step) / (3 * Math.sqrt(2 * Math.PI)), 1e-12), 1 - 1e-12);
}

const LOG_FACTORIALS = Array.from({ length: 400 }, (_, y) => logRising(1, y));

/** The log of lambda and of the total, by Newton's method on the mean. */
function comPoissonAt(mean, nu) {
  for (let a = nu * Math.log(mean + 1) - Math.log1p(1 / mean); ;) {
    let [total, first, second] = [0, 0, 0];
    for (let y = 0; y < Math.min(4 * mean + 30, 400); y++) {
      const term = Math.exp(a * y - nu * LOG_FACTORIALS[y]);
      total += term;
      first += y * term;
      second += y * y * term;
    }
    const step = Math.log((mean * total) / first) / (second / first - first / total);
    if (!(Math.abs(step) > 1e-11)) return [a, Math.log(total)];
    a += step;
  }
}

const nbinom = (y, mean, size) =>
  logRising(size, y) - logRising(1, y) - size * Math.log1p(mean / size) - y * Math.log1p(size / mean);
const choose = (y) => logRising(TRIALS - y + 1, y) - logRising(1, y);
const binomial = (y, p) => choose(y) + y * Math.log(p) + (TRIALS - y) * Math.log1p(-p);

/** The textbook log-probability of y, at a predictor and a dispersion. */
const DENSITIES = {
  poisson: (y, eta) => y * eta - Math.exp(eta) - logRising(1, y),
  nbinom2: (y, eta, d) => nbinom(y, Math.exp(eta), d),
  truncatedNbinom1: (y, eta, d) =>
    nbinom(y, Math.exp(eta), Math.exp(eta) / d) - Math.log(-Math.expm1(nbinom(0, Math.exp(eta), Math.exp(eta) / d))),
  genPoisson(y, eta, d) {
    const theta = Math.exp(eta) / Math.sqrt(d);
    const m = theta + (1 - 1 / Math.sqrt(d)) * y;
    return Math.log(theta) + (y - 1) * Math.log(m) - m - logRising(1, y);
  },
  comPoisson(y, eta, d) {
    const [a, logTotal] = comPoissonAt(Math.exp(Math.min(eta, 4)), 1 / d);
    return a * y - LOG_FACTORIALS[y] / d - logTotal;
  },
  betaBinomial: (y, eta, d) =>
    choose(y) + logRising(d * logistic(eta), y) + logRising(d * logistic(-eta), TRIALS - y) - logRising(d, TRIALS),
  probit: (y, eta) => binomial(y, normalCdf(eta)),
  cloglog: (y, eta) => binomial(y, Math.min(-Math.expm1(-Math.exp(eta)), 1 - 1e-12)),
};

/** For `y ~ x + (1 | g)`, at [intercept, slope, SD] and any intercept and slope in t of the log dispersion. */
function logLikelihood(density, groups, [intercept, slope, sd, phi = 0, phiSlope = 0]) {
  let total = 0;
  for (const rows of groups) {
    const logs = NODES.map((u) => -0.5 * u * u);
    for (const { x, t, y } of rows) {
      const dispersion = Math.exp(phi + phiSlope * t);
      for (let k = 0; k < NODES.length; k++) logs[k] += density(y, intercept + slope * x + sd * NODES[k], dispersion);
    }
    const top = Math.max(...logs);
    total += top + Math.log((0.15 * logs.reduce((sum, log) => sum + Math.exp(log - top), 0)) / Math.sqrt(2 * Math.PI));
  }
  return total;
}

/** By Gauss-Jordan elimination, for a positive definite matrix. */
function inverse(matrix) {
  const n = matrix.length;
  const rows = matrix.map((row, i) => [...row, ...row.map((_, j) => Number(i === j))]);
  for (let i = 0; i < n; i++) {
    rows[i] = rows[i].map((value) => value / rows[i][i]);
    for (let k = 0; k < n; k++) if (k !== i) rows[k] = rows[k].map((value, j) => value - rows[k][i] * rows[i][j]);
  }
  return rows.map((row) => row.slice(n));
}

function expectExactMaximum(rows, family, options = {}) {
  const density = DENSITIES[options.link ?? family];
  const response = /^(betaB|b)inomial$/.test(family) ? `cbind(y, ${TRIALS} - y)` : "y";
  const model = fitSync(`${response} ~ x + (1 | g)`, rows, { family, inference: "asymptotic", ...options });
  expect(model.warnings).toEqual([]);
  const groups = [...new Set(rows.map(({ g }) => g))].map((g) => rows.filter((row) => row.g === g));
  const point = [...model.coefficients.map(({ estimate }) => estimate), model.varianceComponents[0].sd[0]];
  if (model.dispersion) point.push(Math.log(model.dispersion));
  point.push(...(model.dispersionCoefficients ?? []).map(({ estimate }) => estimate));
  const at = (i, a, j, b) =>
    logLikelihood(
      density,
      groups,
      point.map((value, k) => value + STEP * (a * Number(k === i) + b * Number(k === j))),
    );
  const curvature = (i, j) => (at(i, 1, j, -1) + at(i, -1, j, 1) - at(i, 1, j, 1) - at(i, -1, j, -1)) / (4 * STEP ** 2);
  const lower = point.map((_, i) => point.slice(0, i + 1).map((_, j) => curvature(i, j)));
  const covariance = inverse(point.map((_, i) => point.map((_, j) => lower[Math.max(i, j)][Math.min(i, j)])));
  const gradient = point.map((_, i) => (at(i, 1, i, 0) - at(i, -1, i, 0)) / (2 * STEP));
  expectWithin(model.logLik, logLikelihood(density, groups, point), 2e-3, "logLik");
  covariance.forEach((row, i) => {
    const stdError = Math.sqrt(row[i]);
    const step = row.reduce((sum, value, j) => sum + value * gradient[j], 0);
    expectWithin(step / stdError, 0, 0.01, "the distance to the maximum");
    if (i < 2) expectWithin(model.coefficients[i].stdError / stdError, 1, 0.005, "the standard error");
  });
  return model;
}

/** An intercept alone. The grid resolves a group's posterior only while its counts are moderate. */
function interceptRows({ intercept, sd, ...shape }, draw) {
  const effects = [];
  return simulatedRows(shape, ({ g, x }, random) => {
    effects[g] ??= sd * Math.min(random.normal(), 1.5);
    return { y: draw(random, Math.exp(intercept + 0.3 * x + effects[g])) };
  });
}

test.each([1, 2, 3, 4, 5, 6])("sparse counts with a large SD reach the true maximum and errors: seed %i", (seed) => {
  expectExactMaximum(interceptRows({ groups: 300, size: 7, intercept: -1, sd: 1.5, seed }, drawCount), "poisson");
});

test("the errors of a negative binomial of size 1 allow for the size, and Laplace is near", () => {
  const draw = (random, mean) => drawCount(random, mean * random.gamma(1));
  const rows = interceptRows({ intercept: 1, sd: 0.5 }, draw);
  const model = expectExactMaximum(rows, "nbinom2");
  for (const quadrature of ["laplace", 11] as const) {
    const other = fitSync("y ~ x + (1 | g)", rows, { family: "nbinom2", quadrature });
    expectWithin(other.dispersion / model.dispersion, 1, 0.01, "size");
    expectWithin(other.varianceComponents[0].sd[0], model.varianceComponents[0].sd[0], 0.02, "sd");
  }
});

const VAST = {
  binomial: { intercept: 0, draw: (random, eta) => Number(random.uniform() < logistic(eta)) },
  poisson: { intercept: -12, draw: (random, eta) => drawCount(random, Math.exp(Math.min(eta, 3))) },
};

test.each(["binomial", "poisson"] as const)("an SD above 6 is integrated to tolerance: %s", (family) => {
  const { intercept, draw } = VAST[family];
  const effects = [];
  const rows = simulatedRows({ groups: 400, size: 5 }, ({ g }, random) => ({
    y: draw(random, intercept + (effects[g] ??= 14 * random.normal())),
  }));
  const model = fitSync("y ~ 1 + (1 | g)", rows, { family, inference: "asymptotic" });
  const [centre, sd] = [model.coefficients[0].estimate, model.varianceComponents[0].sd[0]];
  const grid = Array.from({ length: 8001 }, (_, k) => 0.002 * (k - 4000));
  let exact = -rows.reduce((sum, { y }) => sum + logRising(1, y), 0);
  for (let g = 0; g < 400; g++) {
    const count = rows.slice(5 * g, 5 * g + 5).reduce((sum, { y }) => sum + y, 0);
    const density = (u, eta = centre + sd * u) =>
      Math.exp(count * eta - 5 * (family === "poisson" ? Math.exp(eta) : Math.log1p(Math.exp(eta))) - 0.5 * u * u);
    exact += Math.log((0.002 * grid.reduce((sum, u) => sum + density(u), 0)) / Math.sqrt(2 * Math.PI));
  }
  expect(model.warnings).toEqual([]);
  expect(sd).toBeGreaterThan(6);
  expectWithin(model.logLik, exact, 1e-3, "logLik");
});

/** Successes among the trials, at these odds. */
const successes = (random, odds) =>
  Array.from({ length: TRIALS }).filter(() => random.uniform() < odds / (1 + odds)).length;
const spread = (random, mean) => drawCount(random, mean * Math.exp(0.6 * random.normal()));

test.each([
  ["comPoisson", {}, (random, mean) => successes(random, mean / 3)],
  ["comPoisson", { dispersion: "~ t" }, spread],
  ["genPoisson", {}, spread],
  ["truncatedNbinom1", {}, (random, mean) => 1 + spread(random, 2 * mean) * random.below(3)],
  ["nbinom2", { dispersion: "~ t" }, spread],
  ["betaBinomial", { dispersion: "~ t" }, (random, mean) => successes(random, 0.3 * mean * Math.exp(random.normal()))],
  ["binomial", { link: "probit" }, (random, mean) => successes(random, 0.1 * mean)],
  ["binomial", { link: "cloglog" }, (random, mean) => successes(random, 0.1 * mean)],
])("%s with %o is at its exact maximum", (family, options, draw) => {
  const groups = family === "comPoisson" ? 12 : 30;
  expectExactMaximum(interceptRows({ groups, size: 4, intercept: 1, sd: 0.7, seed: 5 }, draw), family, options);
});
