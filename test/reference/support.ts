// The reference data are not ours to ship: COUNTMIX_REFERENCE names a folder with the lists of cases, and data/.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { readTable } from "../../src/index.ts";

const folder = process.env.COUNTMIX_REFERENCE;
if (!folder) throw new Error("Set COUNTMIX_REFERENCE to the folder that holds cases.json.");

export const readCases = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
export const readData = (name) => readTable(readFileSync(join(folder, "data", name)));

/** `estimate` is in standard errors; `spread` is relative, for standard errors, SDs and the dispersion. */
export const USUAL = {
  logLik: (size) => 0.002 + 1e-7 * Math.abs(size),
  estimate: 0.01,
  spread: 0.005,
  correlation: 0.005,
};

export function expectWithin(what, actual, expected, tolerance) {
  expect.soft(Math.abs(actual - expected), `${what}: ${actual} for ${expected}`).toBeLessThanOrEqual(tolerance);
}

/** The log-likelihood, the dispersion and the coefficients of every part. */
export function expectFixedAgreement(model, reference, tolerance) {
  const expectSpread = (what, actual, expected) => expectWithin(what, actual, expected, tolerance.spread * expected);
  expectWithin("logLik", model.logLik, reference.logLik, tolerance.logLik(reference.logLik));
  if (reference.dispersion !== undefined) expectSpread("dispersion", model.dispersion, reference.dispersion);
  for (const part of ["coefficients", "zeroCoefficients", "dispersionCoefficients"]) {
    expect(model[part]?.map(({ term }) => term)).toEqual(reference[part]?.map(({ term }) => term));
    reference[part]?.forEach(({ term, estimate, stdError }, k) => {
      expectWithin(term, model[part][k].estimate, estimate, tolerance.estimate * stdError);
      expectSpread(`standard error of ${term}`, model[part][k].stdError, stdError);
    });
  }
}
