import { expect, test } from "vitest";
import { parameterLayout } from "../../src/core/parameters.ts";
import { defineModel } from "../../src/model/define.ts";
import { modelToJson } from "../../src/model/json.ts";
import { apply, denseColumns } from "../design/support.ts";
import { refusal } from "../support/refusal.ts";

const formula = "y ~ treated + (1 | subject)";
const base = {
  coefficients: { treated: 0.41, "(Intercept)": 0.69 },
  varianceComponents: [{ group: "subject", sd: [0.5] }],
};

test("parameters follow the formula's order", () => {
  const model = defineModel("y ~ x + (x | g) + (1 | g/h)", {
    family: "nbinom2",
    dispersion: Math.E,
    coefficients: { x: 2, "(Intercept)": 1 },
    zeroInflation: "~ 1",
    zeroCoefficients: { "(Intercept)": -3 },
    varianceComponents: [
      { group: "h:g", sd: [4] },
      { group: "g", sd: [2, 3], correlation: -0.5 },
      { group: "g", sd: [5] },
    ],
  });
  expect([...model.parameters.values]).toEqual([1, 2, -3, 1, 4, -3, 9, 25, 16]);
  expect(parameterLayout(model).size).toBe(9);
  expect(model.parameters).toMatchObject({ covariance: new Float64Array(81), df: 9 });
  expect(model.varianceComponents[0]).toMatchObject({
    terms: ["(Intercept)", "x"],
    correlation: [
      [1, -0.5],
      [-0.5, 1],
    ],
  });
  expect(model).toMatchObject({ nObs: 0, logLik: NaN, singular: false });
  expect(structuredClone(model)).toEqual(model);
});

test("factors come from levels, logicals from names, and transforms from the formula", () => {
  const spline = "ns(x, Boundary.knots = c(0, 10))";
  const names = ["armplacebo", "factor(k)2", "oldTRUE", "I(x > 1)TRUE", "scale(x, 1, 2)", spline, "armplacebo:x"];
  const { spec } = defineModel(`~ arm + factor(k) + old + I(x > 1) + scale(x, 1, 2) + ${spline} + x + arm:x`, {
    coefficients: Object.fromEntries(["(Intercept)", "x", ...names].map((name) => [name, 0])),
    levels: { arm: ["placebo", "drug"], k: [10, 2] },
    reference: { arm: "drug" },
  });
  const row = denseColumns(apply(spec, { arm: ["placebo"], k: [2], old: [false], x: [5] })).flat();
  expect(row).toEqual([1, 1, 1, 0, 1, 2, expect.closeTo(0.4008919, 7), 5, 5]);
});

test("a correlation of 1 or an SD of 0 is allowed, and singular", () => {
  const define = (component) =>
    defineModel("y ~ 0 + (x | g)", { coefficients: {}, varianceComponents: [{ group: "g", ...component }] });
  expect(define({ sd: [1, 2], correlation: 1 }).singular).toBe(true);
  expect(define({ sd: [1, 0] }).singular).toBe(true);
});

const slopes = (correlation) => ({ varianceComponents: [{ group: "g", sd: [1, 1, 1], correlation }] });
const component = (fields) => ({ varianceComponents: [{ group: "subject", sd: [1], ...fields }] });

test.each([
  [formula, { coefficients: { "(Intercept)": 0, treatd: 1 } }, 'Did you mean "treated"'],
  [formula, { coefficients: { "(Intercept)": 0, treatedyes: 1 } }, "option levels"],
  [formula, { coefficients: { treated: 1 } }, 'lacks "(Intercept)"'],
  [formula, { coefficients: { "(Intercept)": NaN, treated: 1 } }, "finite"],
  [formula, { coefficients: [1, 2] }, "an object"],
  [formula, { varianceComponents: undefined }, 'an entry for "subject"'],
  [formula, { varianceComponents: [...base.varianceComponents, ...base.varianceComponents] }, "more entries"],
  [formula, component({ group: "subjects" }), 'Did you mean "subject"'],
  [formula, component({ sd: [-1] }), "not negative"],
  [formula, component({ sd: [1, 2] }), "one number for each"],
  [formula, component({ terms: ["x"] }), "in that order"],
  [formula, component({ variance: 1 }), 'Unknown option "variance"'],
  [formula, { family: "nbinom2" }, "dispersion must be a positive number"],
  [formula, { dispersion: 2 }, "left out"],
  [formula, { family: "gaussian" }, "family must be one of"],
  [formula, { zeroInflation: "~ 1" }, "zeroCoefficients must be"],
  [formula, { zeroCoefficients: {} }, "zeroInflation must be"],
  [formula, { levels: { treated: ["a", "a"] } }, "two different"],
  [formula, { levels: { arm: ["a", "b"] } }, "not among the predictors"],
  [formula, { coefs: {} }, "Unknown option"],
  ["y ~ factor(treated)", {}, "needs its levels"],
  ["y ~ I(scale(x)^2)", {}, "center = 50"],
  ["y ~ poly(x, 2)", {}, "raw = TRUE"],
  ["y ~ ns(x, 2)", {}, "Boundary.knots"],
  [
    "y ~ treated + (x + z | g)",
    slopes([
      [1, 0.9, 0.9],
      [0.9, 1, -0.9],
      [0.9, -0.9, 1],
    ]),
    "semidefinite",
  ],
  [
    "y ~ treated + (x + z | g)",
    slopes([
      [1, 0.1, 0],
      [0, 1, 0],
      [0, 0, 1],
    ]),
    "symmetric",
  ],
  ["y ~ treated + (x + z | g)", slopes(0.5), "3 by 3"],
  [
    "y ~ treated + (x + z || g)",
    slopes([
      [1, 0.1, 0],
      [0.1, 1, 0],
      [0, 0, 1],
    ]),
    "||",
  ],
])("%s with %j is refused", (text, change, words) => {
  expect(refusal(() => defineModel(text, { ...base, ...change })).message).toContain(words);
});

test("modelToJson gives the public fields only", () => {
  const json = JSON.parse(modelToJson(defineModel(formula, base)));
  expect(Object.keys(json).join(" ")).toBe(
    "formula family coefficients varianceComponents logLik aic bic nObs omitted converged singular integration warnings",
  );
  expect(json.coefficients[1]).toMatchObject({ term: "treated", estimate: 0.41, stdError: "NaN" });
});
