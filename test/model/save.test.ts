import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CountmixError } from "../../src/core/errors.ts";
import { epilepsy } from "../../src/datasets/index.ts";
import { applyDesign } from "../../src/design/build.ts";
import { fitSync } from "../../src/fit/run.ts";
import { defineModel } from "../../src/model/define.ts";
import { loadModel } from "../../src/model/load.ts";
import { saveModel } from "../../src/model/save.ts";
import { checksumOf, writeJson } from "../../src/model/json.ts";
import { predict } from "../../src/predict/predict.ts";
import { refusal } from "../support/refusal.ts";

const defined = defineModel("y ~ x + (1 | g)", {
  coefficients: { "(Intercept)": 0.1 + 0.2, x: -0 },
  varianceComponents: [{ group: "g", sd: [1 / 3] }],
});

test("a defined model comes back exactly", () => {
  expect(loadModel(saveModel(defined))).toStrictEqual(defined);
});

test.each([
  [() => saveModel(defined, { include: ["data"] }), "needs-data"],
  [() => saveModel(defined, { include: "effects" }), "needs-data"],
  [() => saveModel(defined, { include: ["rows"] }), "invalid-option"],
  [() => saveModel(defined, { includes: [] }), "invalid-option"],
  [() => saveModel(Promise.resolve(defined)), "invalid-model"],
  [() => saveModel(null), "invalid-model"],
  [() => loadModel(JSON.parse(saveModel(defined))), "invalid-model"],
])("%s is refused", (call, code) => {
  expect(refusal(call).code).toBe(code);
});

const data = {
  ...epilepsy,
  subject: Array.from(epilepsy.subject, (id) => `secret-${id}`),
  age: Array.from(epilepsy.age, (age, row) => (row === 5 ? null : age)),
};
const everything = { include: ["effects", "data"] };

describe.each([
  ["seizures ~ treatment + scale(age) + poly(period, 2) + ns(baseline, 2) + (period | subject)", {}],
  ["seizures ~ period + I(2 * period) + (1 | subject)", { family: "nbinom2", zeroInflation: "~ 1", quadrature: 5 }],
  ["I(seizures > 4) ~ treatment", { family: "binomial", weights: "period" }],
])("%s", (formula, options) => {
  const model = fitSync(formula, data, options);

  test("comes back exactly when everything is included", () => {
    expect(loadModel(saveModel(model, everything))).toEqual(model);
  });

  test.each([
    ["marginal", []],
    ["typical", []],
    ["conditional", ["effects", "data"]],
    ["posterior", ["effects", "data"]],
  ])("gives the same %s predictions after loading", (scope, include) => {
    const expected = predict(model, data, { scope });
    expect(expected.mean[0]).toBeGreaterThan(0);
    expect(predict(loadModel(saveModel(model, { include })), data, { scope })).toEqual(expected);
  });

  test("gives the same conditional means from its effects alone", () => {
    const loaded = loadModel(saveModel(model, { include: "effects" }));
    const [found, expected] = [loaded, model].map((each) => predict(each, data, { scope: "conditional" }).mean);
    expect(found).toEqual(expected);
  });

  test("keeps all but its rows and labels by default", () => {
    const text = saveModel(model);
    expect(text).not.toContain("secret");
    expect(loadModel(text)).toEqual({ ...model, effects: undefined, frame: undefined });
    const lean = loadModel(saveModel(model, { include: "effects" }));
    expect(lean.frame).toBeUndefined();
    expect({ ...lean, frame: model.frame }).toMatchObject(model);
  });
});

test("a warning does not carry group labels into a file", () => {
  const seizures = Array.from(data.seizures, (count, row) => (data.subject[row] === "secret-3" ? 0 : count));
  const model = fitSync("seizures ~ I(subject != 'secret-3') + (1 | subject)", { ...data, seizures });
  expect(model.warnings[0].message).toContain('"subject" is "secret-3"');
  const loaded = loadModel(saveModel(model));
  expect(loaded.warnings).toEqual([{ code: "separation", message: expect.not.stringContaining("secret") }]);
  expect(loaded.coefficients.map(({ estimate }) => estimate)).toEqual([-Infinity, Infinity]);
});

// This file was written by the first release. It must load for as long as version 1 is read: never make it again.
const stored = readFileSync("test/fixtures/model-version-1.json", "utf8");

test("a file of version 1 loads, and agrees with a new fit", () => {
  const model = loadModel(stored);
  const fresh = fitSync(model.formula, epilepsy);
  expect(model.logLik).toBeCloseTo(fresh.logLik, 2);
  expect(applyDesign(model.spec, model.frame)).toEqual(applyDesign(fresh.spec, fresh.frame));
});

test.each([1, 2])("indenting and reordering keys do no harm in version %i", (version) => {
  const text = version === 1 ? stored : saveModel(loadModel(stored), everything);
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  expect(loadModel(JSON.stringify(JSON.parse(text), reversed, 2))).toEqual(loadModel(stored));
});

test.each([
  ["cut short", stored.slice(0, -20), "cut short"],
  ["newer", stored.replace('"version":1', '"version":3'), "Upgrade"],
  ["of another kind", '{"coefficients": []}', "mark"],
  ["changed in one digit", stored.replace(/"estimate":(-?)\d/, '"estimate":$19'), "changed"],
  ["of version 2 and changed", saveModel(defined).replace('"estimate":0.3', '"estimate":0.4'), "changed"],
  ["given another formula", stored.replaceAll("treatment +", ""), "coefficients"],
  ["given a bad formula", stored.replaceAll("treatment +", "?"), "formula is refused"],
  ["deeply nested", `${"[".repeat(100_000)}${"]".repeat(100_000)}`, "mark"],
])("a file that is %s is refused", (_, text, words) => {
  expect(refusal(() => loadModel(text))).toMatchObject({
    code: "invalid-model",
    message: expect.stringContaining(words),
  });
});

function orRefused(call) {
  try {
    return call();
  } catch (error) {
    expect(error).toBeInstanceOf(CountmixError);
    return undefined;
  }
}

test("arbitrary text is refused", () => {
  const wrapped = fc.json().map((json) => `{"format":"countmix-model","version":1,"model":${json}}`);
  const property = fc.property(fc.oneof(fc.string(), fc.json(), wrapped), (text) => {
    expect(refusal(() => loadModel(text)).code).toBe("invalid-model");
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a file with any one value replaced and a matching checksum is refused, or is a usable model", () => {
  const steps = fc.array(fc.nat(), { minLength: 1, maxLength: 7 });
  const replacement = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom(undefined, -1, 0, 2 ** 40, "NaN", [], [1]),
  );
  const current = saveModel(loadModel(stored), everything);
  let loaded = 0;
  const property = fc.property(steps, replacement, (path, value) => {
    const file = JSON.parse(current);
    let [parent, key] = [file, "model"];
    for (const step of path) {
      const keys = typeof parent[key] === "object" ? Object.keys(parent[key]) : [];
      if (keys.length > 0) [parent, key] = [parent[key], keys[step % keys.length]];
    }
    parent[key] = value;
    file.checksum = checksumOf(writeJson(JSON.parse(JSON.stringify(file.model ?? null))));
    const model = orRefused(() => loadModel(JSON.stringify(file)));
    if (model === undefined) return;
    loaded++;
    const design = model.frame && orRefused(() => applyDesign(model.spec, model.frame));
    if (design) expect(design.parts[0].columns).toHaveLength(model.coefficients.length);
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
  expect(loaded).toBeGreaterThan(20);
});
