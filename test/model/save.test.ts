import { expect, test } from "vitest";
import { defineModel } from "../../src/model/define.ts";
import { loadModel } from "../../src/model/load.ts";
import { saveModel } from "../../src/model/save.ts";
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
