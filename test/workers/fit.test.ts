import { expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { CountmixError, fit, fitSync } from "../../src/index.ts";
import { FORMULA, LOG_LIK } from "../support/epilepsy.ts";

test.each([0, 1])("with %i workers it gives the model of fitSync, and reports progress", async (workers) => {
  const reports = [];
  const model = await fit(FORMULA, epilepsy, { workers, onProgress: (progress) => reports.push(progress) });
  expect(model.logLik).toBeCloseTo(LOG_LIK, 2);
  expect(model).toEqual(fitSync(FORMULA, epilepsy));
  expect(reports.at(-1).logLik).toBeCloseTo(LOG_LIK, 1);
});

test("the data and the options may change as soon as the call returns", async () => {
  const data = { ...epilepsy, seizures: Float64Array.from(epilepsy.seizures) };
  const reference = { treatment: "progabide" };
  const fitting = fit(FORMULA, data, { reference });
  data.seizures.fill(0);
  reference.treatment = "absent";
  expect((await fitting).logLik).toBeCloseTo(LOG_LIK, 2);
  expect(data.seizures).toHaveLength(236);
});

test("data and options may be the proxies of a reactive framework", async () => {
  const reference = new Proxy({ treatment: "progabide" }, {});
  const model = await fit(FORMULA, new Proxy(epilepsy, {}), { reference });
  expect(model.coefficients[1].term).toBe("treatmentplacebo");
});

test.each([
  ["formula", "seizures ~ (", epilepsy, undefined],
  ["unknown-column", "seizures ~ dose", epilepsy, undefined],
  ["invalid-data", FORMULA, null, undefined],
  ["invalid-count", "y ~ 1", { y: [1, -1, 2] }, undefined],
  ["invalid-option", FORMULA, epilepsy, null],
  ["invalid-option", FORMULA, epilepsy, { worker: 1 }],
  ["invalid-option", FORMULA, epilepsy, { reference: { treatment: () => "placebo" } }],
  ["cancelled", FORMULA, epilepsy, { signal: AbortSignal.abort() }],
])("it rejects with %s, and never throws", async (code, formula, data, options) => {
  const error = await fit(formula, data, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CountmixError);
  expect(error.code).toBe(code);
});
