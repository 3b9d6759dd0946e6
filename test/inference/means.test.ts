import { describe, expect, test } from "vitest";
import {
  contrasts,
  defineModel,
  fitSync,
  jointTests,
  loadModel,
  marginalMeans,
  predict,
  saveModel,
} from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";
import { expectNear, laplace, R, rowsWhere } from "./support.ts";

const { data, grids } = R;
const scope = "typical";
const model = laplace("y ~ f * h + x + offset(log(t)) + (1 | g)");
const odds = laplace("cbind(s, 8 - s) ~ f + h + (1 | g)", { family: "binomial" });
const gap = fitSync(
  "y ~ f * h",
  rowsWhere((row) => data.f[row] !== "c" || data.h[row] !== "v"),
);

function expectMeans({ rows }, expected, keys = ["stdError", "confLow", "confHigh"]) {
  expect(rows.map(({ levels }) => Object.values(levels).join(" "))).toEqual(expected.map(({ label }) => label));
  rows.forEach((row, k) => {
    if (expected[k].estimate === "NA") return expect(row).toMatchObject({ mean: NaN, confLow: NaN, confHigh: NaN });
    expectNear(row.mean / expected[k].estimate, 1, 1e-4);
    for (const key of keys) expectNear(row[key] / expected[k][key], 1, 1e-3, key);
  });
}

function expectRatios({ rows }, expected) {
  expect(rows.map((row) => [row.contrast, ...Object.values(row.within)].join(" "))).toEqual(
    expected.map(({ label }) => label),
  );
  rows.forEach((row, k) => {
    expectNear(row.ratio / expected[k].estimate, 1, 1e-4);
    for (const key of ["confLow", "confHigh"]) expectNear(row[key] / expected[k][key], 1, 2e-4, key);
    expectNear(row.pValue / expected[k].holm, 1, 5e-3, "Holm");
  });
}

describe("as emmeans gives them", () => {
  test("means", () => {
    const rate = { scope, by: "f", at: { t: 1 } } as const;
    expectMeans(marginalMeans(model, rate), grids.f);
    expectMeans(marginalMeans(model, { scope, by: ["f", "h"], at: { x: 1, t: 2 } }), grids.cells);
    expectMeans(marginalMeans(model, { ...rate, weights: "proportional" }), grids.proportional);
    expectMeans(marginalMeans(model, { ...rate, average: "response" }), grids.overall, ["stdError"]);
    expectMeans(marginalMeans(laplace("y ~ f + log(t) + poly(x, 2) + (1 | g)"), { scope, by: "f" }), grids.logged);
    expectMeans(marginalMeans(odds, { scope, by: "f" }), grids.probability);
    expectMeans(marginalMeans(gap, { scope, by: "f" }), grids.gap);
  });

  test("contrasts, with Holm's adjustment", () => {
    expectRatios(contrasts(model, { scope, by: "f" }), grids.pairs);
    expectRatios(contrasts(model, { scope, by: "h", within: "f" }), grids.pairsBy);
    expectRatios(contrasts(model, { scope, by: "f", compare: { rest: [-1, 0.5, 0.5] } }), grids.custom);
    expectRatios(contrasts(odds, { scope, by: "f" }), grids.odds);
    expect(contrasts(odds, { scope, by: "f" })).toMatchObject({ label: "Odds ratio", quantity: "odds of success" });
  });

  test.each([
    [model, grids.tests],
    [laplace("y ~ x + h * f + offset(log(t)) + (1 | g)", { reference: { f: "c", h: "v" } }), grids.tests],
    [gap, grids.gapTests.slice(0, 2)],
  ])("joint tests %#", (fitted, expected) => {
    const tests = jointTests(fitted).filter(({ df }) => df > 0);
    expect(tests).toHaveLength(expected.length);
    for (const { term, df, statistic } of expected) {
      const found = tests.find((each) => each.term.split(":").sort().join(":") === term)!;
      expect(found.df).toBe(df);
      expectNear(found.statistic, statistic, 2e-3 * (1 + statistic), term);
    }
  });
});

test("a joint test holds an interacting number at its mean, or where it is told", () => {
  const centre = data.t.reduce((a, b) => a + b) / data.t.length;
  const slopes = fitSync("y ~ h * t", data);
  for (const [t, at] of [
    [centre, undefined],
    [4, { t: 4 }],
  ]) {
    const shifted = fitSync("y ~ h * t", { ...data, t: data.t.map((value) => value - t) });
    expectNear(jointTests(slopes, { at })[0].statistic, shifted.coefficients[1].statistic ** 2, 1e-3);
  }
  expect(jointTests(fitSync("y ~ f / h + poly(x, 3)", data)).map(({ df }) => df)).toEqual([2, 3, 3]);
  expectNear(
    jointTests(fitSync("y ~ 0 + f", data))[0].statistic,
    jointTests(fitSync("y ~ f", data))[0].statistic,
    1e-3,
  );
});

describe("scopes and parts", () => {
  test("a defined model gives the worked marginal mean, and ratios that differ with a random slope", () => {
    const defined = defineModel("y ~ arm + (1 + arm || g)", {
      coefficients: { "(Intercept)": Math.log(2), armdrug: Math.log(1.5) },
      varianceComponents: [{ group: "g", sd: [0.3, 0.4] }],
      levels: { arm: ["placebo", "drug"] },
    });
    const means = marginalMeans(defined, { scope: "marginal", by: "arm" });
    expect(means).toMatchObject({ scope: "marginal", rows: [{ levels: { arm: "placebo" } }, { confLow: NaN }] });
    expectNear(means.rows[1].mean, 3.399445, 1e-6);
    expectNear(contrasts(defined, { scope: "marginal", by: "arm" }).rows[0].ratio, 1.5 * Math.exp(0.08), 1e-12);
    const held = marginalMeans(defined, { scope: "conditional", effects: { g: [Math.log(0.8), 0] }, by: "arm" });
    expectNear(held.rows[1].mean, 2.4, 1e-12);
  });

  test.each([
    ["zi ~ f + x + (1 + x | g)", { zeroInflation: "~ f" }],
    ["zi ~ f + x + (1 | clinic/g)", { family: "truncatedNbinom2", zeroInflation: "~ x" }],
    ["I(s > 3) ~ f + x + (1 | g) + (1 | day)", { family: "binomial" }],
  ] as const)("with nothing to average over, the marginal means of %s are its predictions", (formula, options) => {
    const fitted = fitSync(formula, data, options);
    const expected = predict(fitted, { f: ["a", "b", "c"], x: [1, 1, 1] }, { scope: "marginal" });
    marginalMeans(fitted, { scope: "marginal", by: "f", at: { x: 1 } }).rows.forEach((row, k) => {
      for (const key of ["mean", "stdError", "confHigh"]) expectNear(row[key] / expected[key][k], 1, 1e-6, key);
    });
  });

  test.each(["poisson", "truncatedPoisson"] as const)(
    "each part of a two-part %s model can be read alone",
    (family) => {
      const fitted = fitSync("zi ~ h + (1 | g)", data, { family, zeroInflation: "~ h" });
      const ratio = (part, which: "typical" | "marginal" = "marginal") =>
        contrasts(fitted, { scope: which, by: "h", part });
      expectNear(ratio("count").rows[0].estimate, fitted.coefficients[1].estimate, 1e-10);
      expectNear(ratio("count").rows[0].stdError, fitted.coefficients[1].stdError, 1e-10);
      expectNear(ratio("count", "typical").rows[0].estimate, fitted.coefficients[1].estimate, 1e-10);
      expectNear(ratio("zero").rows[0].stdError, fitted.zeroCoefficients![1].stdError, 1e-10);
      expect([ratio("zero").label, ratio("overall").quantity]).toEqual(["Odds ratio", "overall mean count"]);
      expectNear(jointTests(fitted, { part: "zero" })[0].pValue, fitted.zeroCoefficients![1].pValue, 1e-10);
    },
  );
});

describe.each(["typical", "marginal"] as const)(
  "where the reference level has only zeros, in the scope %s",
  (which) => {
    const separated = fitSync("noA ~ f + h + x + (1 | g)", data);
    const others = fitSync(
      "noA ~ f + h + x + (1 | g)",
      rowsWhere((row) => data.f[row] !== "a"),
    );

    test("contrasts among the other levels are those of a fit without it", () => {
      const [first, , last] = contrasts(separated, { scope: which, by: "f" }).rows;
      expect(first).toMatchObject({ ratio: Infinity, pValue: NaN });
      for (const [found, by] of [
        [last, "f"],
        [contrasts(separated, { scope: which, by: "h" }).rows[0], "h"],
      ] as const) {
        const [expected] = contrasts(others, { scope: which, by }).rows;
        for (const key of ["estimate", "stdError", "pValue"]) expectNear(found[key] / expected[key], 1, 2e-3, key);
      }
    });

    test("its mean is 0, and only its own term cannot be tested", () => {
      expect(marginalMeans(separated, { scope: which, by: "f" }).rows.map(({ mean }) => Math.sign(mean))).toEqual([
        0, 1, 1,
      ]);
      expect(jointTests(separated).map(({ pValue }) => Number.isNaN(pValue))).toEqual([true, false, false]);
    });
  },
);

test("a contrast may be estimable where the means are not, and two levels of zeros have no ratio", () => {
  const nested = fitSync("y ~ h + f + I(f == 'c')", { ...data });
  const twin = fitSync("y ~ h + f + twin", { ...data, twin: data.f });
  expect(marginalMeans(twin, { scope, by: "h", at: { f: "b" } }).rows[0].mean).toBeNaN();
  expectNear(
    contrasts(twin, { scope: "marginal", by: "h", at: { f: "b" } }).rows[0].estimate,
    nested.coefficients[1].estimate,
    1e-6,
  );
  const two = fitSync("y ~ f", { ...data, y: data.y.map((y, i) => (data.f[i] === "a" ? y : 0)) });
  expect(contrasts(two, { scope, by: "f" }).rows.map(({ ratio }) => ratio)).toEqual([0, 0, NaN]);
});

test("the grid follows the model's factors, on the fitted rows", () => {
  const rows = { ...data, ["__proto__"]: data.x.map((x) => x > 0), x: data.x.with(0, 900), y: data.y.with(0, null) };
  const fitted = fitSync("y ~ factor(day) + `__proto__` + x", rows, { reference: { day: 3 } });
  const means = marginalMeans(fitted, { scope, by: "day" });
  expect(means.rows.map(({ levels }) => levels.day)).toEqual([3, 1, 2, 4, 5, 6]);
  expect(means.averagedOver).toEqual(["__proto__"]);
  expect(Math.abs(Number(means.at.x))).toBeLessThan(0.2);
  const bare = loadModel(saveModel(fitted));
  expect(marginalMeans(bare, { scope, by: "day", at: means.at })).toEqual(means);
  expect(refusal(() => marginalMeans(bare, { scope, by: "day" })).code).toBe("needs-data");
  expect(contrasts(fitted, { scope, by: "day", compare: "reference" }).rows.at(-1)!.contrast).toBe("6 / 3");
});

test.each([
  [{ by: "f", scope: undefined }, "scope is required"],
  [{ by: "f", scope: "conditional" }, "use predict()"],
  [{ by: "ff" }, 'Did you mean "f"'],
  [{ by: "x" }, "too many values"],
  [{ by: "f", at: { z: 1 } }, 'at names "z"'],
  [{ by: "f", at: { h: "w" } }, "no such level"],
  [{ by: "f", at: { x: NaN } }, "a number or a level"],
  [{ by: "f", within: "f" }, "different columns"],
  [{ by: "f", compare: { bad: [1, 1, 0] } }, "sum to 0"],
  [{ by: "f", part: "zero" }, "part must be"],
  [{ by: "x", at: { x: Array.from({ length: 400 }, (_, k) => k) } }, "Too many contrasts"],
  [{}, "two or more values"],
])("contrasts refuses %#", (options, message) => {
  expect(refusal(() => contrasts(model, { scope, ...options } as never)).message).toContain(message);
});
