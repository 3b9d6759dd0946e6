// Fits of public data sets against glmmTMB's Laplace fits and against the exact maxima.
import { describe, expect, test } from "vitest";
import { fit } from "../../src/index.ts";
import { expectFixedAgreement, expectWithin, readCases, readData, USUAL } from "./support.ts";

const CROSSED = { ...USUAL, logLik: () => 0.05, estimate: 0.02, spread: 0.01 };

function expectAgreement(model, reference, tolerance) {
  const expectSpread = (what, actual, expected) => expectWithin(what, actual, expected, tolerance.spread * expected);
  expectFixedAgreement(model, reference, tolerance);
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

describe.each(readCases("cases.json"))(
  "$id",
  ({ data, formula, family, zeroInflation, nObs, laplace, exact, crossed }) => {
    async function fitCleanly(options) {
      const table = await readData(data);
      const model = await fit(formula, table, { family, zeroInflation, inference: "asymptotic", ...options });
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
  },
);
