import { expect, test } from "vitest";
import { compare, defineModel, fitSync, loadModel, saveModel } from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";
import { expectNear, fitAsR, laplace, R } from "./support.ts";

const data = { ...R.data, patient: R.data.g.map((g) => `p${99 - g}`) };
const fitted = (formula, options = {}) => fitAsR(formula, data, options);

test("matches R's anova, in either order", () => {
  const [small, large] = [laplace("y ~ x + (1 | g)"), laplace("y ~ x + f + (1 | g)")];
  const result = compare(small, large);
  expect(result).toMatchObject({ df: 2, nested: true, boundary: false, aic: [small.aic, large.aic] });
  expectNear(result.statistic, R.ratioTest.statistic, 1e-3);
  expectNear(result.pValue / R.ratioTest.pValue, 1, 1e-3);
  expect(compare(large, small)).toMatchObject({ pValue: result.pValue, df: 2, bic: [large.bic, small.bic] });
});

test("a variance is tested against the boundary mixture", () => {
  const options = { family: "nbinom2" };
  const { statistic, pValue } = compare(fitted("nb ~ x", options), fitted("nb ~ x + f + (1 | day)", options));
  // Chi-squared on 3 df by Simpson's rule, and on 2 df in closed form.
  const density = (x) => Math.sqrt(x / (2 * Math.PI)) * Math.exp(-x / 2);
  let tail = 0;
  for (let x = statistic; x < statistic + 80; x += 0.01)
    tail += (density(x) + 4 * density(x + 0.005) + density(x + 0.01)) / 600;
  expectNear(pValue / ((tail + Math.exp(-statistic / 2)) / 2), 1, 1e-6);
});

test.each([
  ["y ~ x", {}, "y ~ poly(x, 2)", {}, 1, false],
  ["y ~ day", {}, "y ~ factor(day)", {}, 4, false],
  ["y ~ I(f == 'a')", {}, "y ~ 0 + f", {}, 1, false],
  ["y ~ offset(log(t))", {}, "y ~ log(t)", {}, 1, false],
  ["y ~ (1 | g)", {}, "y ~ x + (1 | patient)", {}, 1, false],
  ["y ~ x + (1 + x || g)", {}, "y ~ x + (1 + x | g)", {}, 1, false],
  ["y ~ x + (1 | g)", {}, "y ~ x + (1 + x | g)", {}, 2, true],
  ["y ~ x + (1 | g)", {}, "y ~ x + (1 | clinic/g)", {}, 1, true],
  ["y ~ x", {}, "y ~ x + (1 | g)", {}, 1, true],
  ["nb ~ (1 | g)", {}, "nb ~ (1 | g)", { family: "nbinom1" }, 1, true],
  ["zi ~ (1 | g)", {}, "zi ~ (1 | g)", { zeroInflation: "~ 1" }, 1, true],
  ["zi ~ 1", { zeroInflation: "~ 1" }, "zi ~ 1", { zeroInflation: "~ x" }, 1, false],
])("%s %j lies within %s %j", (small, own, large, options, df, boundary) => {
  const result = compare(fitted(small, own), fitted(large, options));
  expect(result).toMatchObject({ nested: true, df, boundary });
  expect(result.statistic).toBeGreaterThanOrEqual(0);
});

test.each([
  ["y ~ x", {}, "y ~ f", {}],
  ["y ~ offset(log(t))", {}, "y ~ x", {}],
  ["y ~ (1 | g)", {}, "y ~ x + (1 | clinic)", {}],
  ["y ~ (1 + x | g)", {}, "y ~ f + (1 + x || g)", {}],
  ["nb ~ 1", { family: "nbinom1" }, "nb ~ x", { family: "nbinom2" }],
  ["zi ~ 1", { zeroInflation: "~ 1" }, "zi ~ x", { family: "truncatedPoisson", zeroInflation: "~ 1" }],
])("%s %j and %s %j get criteria but no test", (a, own, b, options) => {
  const result = compare(fitted(a, own), fitted(b, options));
  expect(result).toMatchObject({
    nested: false,
    statistic: NaN,
    pValue: NaN,
    message: expect.stringContaining("not nested"),
  });
  expect(result.aic.every(Number.isFinite)).toBe(true);
});

test("a variance estimated at 0 has a p-value of 1", () => {
  const rows = Array.from({ length: 40 }, (_, i) => ({ g: i >> 2, y: i % 4 }));
  expect(compare(fitSync("y ~ 1", rows), fitSync("y ~ (1 | g)", rows))).toMatchObject({ statistic: 0, pValue: 1 });
});

test("a Laplace fit is tested against a Laplace fit", () => {
  const large = laplace("nb ~ f + (1 | g)");
  const mixed = compare(fitted("nb ~ (1 | g)"), large);
  expectNear(mixed.statistic, compare(laplace("nb ~ (1 | g)"), large).statistic, 1e-8);
  expect(mixed.message).toContain("refitted");
});

test("fits on different rows or responses are refused", () => {
  const blanks = { ...data, x: data.x.with(3, null), t: data.t.with(8, null) };
  const pairs = [
    [fitSync("y ~ 1", blanks), fitSync("y ~ x", blanks)],
    [fitSync("y ~ t", blanks), fitSync("y ~ x", blanks)],
    [fitted("y ~ 1"), fitted("nb ~ x")],
    [fitted("y ~ 1"), defineModel("y ~ 1", { coefficients: { "(Intercept)": 0 } })],
  ];
  for (const [a, b] of pairs) expect(refusal(() => compare(a, b)).code).toBe("not-comparable");
});

test("without their rows, models still get criteria", () => {
  const [a, b] = ["y ~ 1", "y ~ x"].map((formula) => loadModel(saveModel(fitted(formula))));
  expect(compare(a, b)).toMatchObject({
    pValue: NaN,
    aic: [a.aic, b.aic],
    message: expect.stringContaining('["data"]'),
  });
});
