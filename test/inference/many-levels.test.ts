// A factor of many levels is stored sparsely, and its gradients are summed entry by entry.
import { expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { averageRatios, fitSync, rateRatios } from "../../src/index.ts";

const data = { ...epilepsy, site: epilepsy.period.map((_, row) => `s${row % 9}`) };

test.each([
  ["marginal", {}],
  ["typical", {}],
  ["marginal", { family: "nbinom2", zeroInflation: "~ period" }],
])("with no interaction, a level's %s average ratio is its rate ratio (%o)", (scope, options) => {
  const model = fitSync("seizures ~ site + log(baseline) + (1 | subject)", data, options);
  const expected = rateRatios(model).filter(({ term }) => term.startsWith("site"));
  const found = averageRatios(model, { scope }).filter(({ term }) => term === "site");
  expect(found).toHaveLength(8);
  found.forEach((row, k) => {
    for (const field of ["ratio", "confLow", "confHigh"]) expect(row[field]).toBeCloseTo(expected[k][field], 8);
  });
});
