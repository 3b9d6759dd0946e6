import { expect } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";

export const logistic = (eta) => 1 / (1 + Math.exp(-eta));

/**
 * Rows in groups g, which lie within sites and are crossed with raters. `eta` is the true predictor, and y is Poisson
 * given it; past a mean of 200 it is a rounded normal. `change(row, random, i)` gives fields to add or replace.
 */
export function simulatedRows({ groups = 30, size = 8, intercept = 1, sd = 0.5, seed = 1 } = {}, change = undefined) {
  const random = createRandom(seed);
  const normals = (length) => Array.from({ length }, random.normal);
  const [effects, slopes, sites, raters] = [normals(groups), normals(groups), normals(6), normals(7)];
  return Array.from({ length: groups * size }, (_, i) => {
    const [g, rater, x, t] = [Math.floor(i / size), random.below(7), random.normal(), random.normal()];
    const eta =
      intercept + 0.3 * x + sd * (effects[g] + 0.4 * slopes[g] * t + 0.6 * sites[g % 6] + 0.4 * raters[rater]);
    const labels = { f: "abcd"[random.below(4)], arm: "pq"[random.below(2)], wide: `w${10 + random.below(12)}` };
    const row = { g, site: g % 6, rater, x, t, ...labels, eta, y: drawCount(random, Math.exp(eta)) };
    return { ...row, ...change?.(row, random, i) };
  });
}

export function drawCount(random, mean) {
  return mean < 200 ? random.poisson(mean) : Math.round(mean + Math.sqrt(mean) * random.normal());
}

export const codesOf = (model) => model.warnings.map(({ code }) => code);

export const messageOf = (model, code) => model.warnings.find((warning) => warning.code === code)?.message;

export const coefficient = (model, term) => model.coefficients.find((entry) => entry.term === term);

export function expectWithin(actual, expected, tolerance, what = "") {
  expect(Math.abs(actual - expected), `${what} ${actual} against ${expected}`).toBeLessThanOrEqual(tolerance);
}

/** `tolerance` is in standard errors, for an estimate and for its error alike. */
export function expectSameEstimate(actual, expected, tolerance) {
  expectWithin(actual.estimate, expected.estimate, tolerance * expected.stdError, expected.term);
  expectWithin(actual.stdError, expected.stdError, tolerance * expected.stdError, `the error of ${expected.term}`);
}

/** The same maximum, as far as two searches can agree: the log-likelihood, the variances, and the coefficients named. */
export function expectSameFit(actual, expected, terms = expected.coefficients.map(({ term }) => term)) {
  expect(actual.converged && expected.converged).toBe(true);
  expectWithin(actual.logLik, expected.logLik, 2e-3 + 1e-7 * Math.abs(expected.logLik), "logLik");
  for (const term of terms) expectSameEstimate(coefficient(actual, term), coefficient(expected, term), 0.005);
  expected.varianceComponents.forEach(({ sd }, c) =>
    sd.forEach((value, a) =>
      expectWithin(actual.varianceComponents[c].sd[a] ** 2, value ** 2, 1e-4 + 0.01 * value ** 2, "variance"),
    ),
  );
}
