// Fits of public data sets against glmmTMB's Laplace fits and against the exact maxima. The data are not ours to
// ship: COUNTMIX_REFERENCE names a folder with cases.json and data/.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fit, readTable } from "../../src/index.ts";

const folder = process.env.COUNTMIX_REFERENCE;
if (!folder) throw new Error("Set COUNTMIX_REFERENCE to the folder that holds cases.json.");
const cases = JSON.parse(readFileSync(join(folder, "cases.json"), "utf8"));

/** `estimate` is in standard errors; `spread` is relative, for standard errors, SDs and the dispersion. */
const USUAL = { logLik: (size) => 0.002 + 1e-7 * Math.abs(size), estimate: 0.01, spread: 0.005, correlation: 0.005 };
const CROSSED = { ...USUAL, logLik: () => 0.05, estimate: 0.02, spread: 0.01 };

function expectWithin(what, actual, expected, tolerance) {
  expect.soft(Math.abs(actual - expected), `${what}: ${actual} for ${expected}`).toBeLessThanOrEqual(tolerance);
}

function expectAgreement(model, reference, tolerance) {
  const expectSpread = (what, actual, expected) => expectWithin(what, actual, expected, tolerance.spread * expected);
  expectWithin("logLik", model.logLik, reference.logLik, tolerance.logLik(reference.logLik));
  if (reference.dispersion !== undefined) expectSpread("dispersion", model.dispersion, reference.dispersion);
  for (const part of ["coefficients", "zeroCoefficients"]) {
    expect(model[part]?.map(({ term }) => term)).toEqual(reference[part]?.map(({ term }) => term));
    reference[part]?.forEach(({ term, estimate, stdError }, k) => {
      expectWithin(term, model[part][k].estimate, estimate, tolerance.estimate * stdError);
      expectSpread(`standard error of ${term}`, model[part][k].stdError, stdError);
    });
  }
  expect(model.varianceComponents).toHaveLength(reference.varianceComponents.length);
  for (const { group, terms, sd, correlation } of reference.varianceComponents) {
    const component = model.varianceComponents.find((candidate) => candidate.group === group);
    expect(component?.terms, group).toEqual(terms);
    terms.forEach((term, i) => {
      expectSpread(`SD of ${term} in ${group}`, component.sd[i], sd[i]);
      correlation[i].forEach((expected, j) => {
        expectWithin(`correlation in ${group}`, component.correlation[i][j], expected, tolerance.correlation);
      });
    });
  }
}

describe.each(cases)("$id", ({ data, formula, family, zeroInflation, nObs, laplace, exact, crossed }) => {
  async function fitCleanly(options) {
    const table = await readTable(readFileSync(join(folder, "data", data)));
    const model = await fit(formula, table, { family, zeroInflation, ...options });
    const { converged, warnings } = model;
    expect({ nObs: model.nObs, converged, warnings }).toEqual({ nObs, converged: true, warnings: [] });
    return model;
  }

  test("by Laplace", async () => {
    expectAgreement(await fitCleanly({ quadrature: "laplace" }), laplace, USUAL);
  });

  test(exact ? "by default" : "by default, with no exact answer to compare", async () => {
    const model = await fitCleanly({});
    if (exact) expectAgreement(model, exact, crossed ? CROSSED : USUAL);
  });
});
