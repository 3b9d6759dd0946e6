// What reads a model, on models with smooths.
import { describe, expect, test } from "vitest";
import * as countmix from "../../src/index.ts";
import { smoothCurves } from "../../src/inference/smooths.ts";
import { plotSmooths, report, svgText } from "../../src/plot/node.ts";
import { data } from "../support/smooths.ts";

const { compare, confint, fitSync, predict } = countmix;
const RUN = { seed: 1, workers: 0 };
const model = fitSync("y ~ f + s(x) + z + (1 | g)", data);
const means = (of: countmix.Model, rows: countmix.Data, scope: countmix.Scope = "typical"): number[] => [
  ...predict(of, rows, { scope }).mean,
];

test("the basis is in no table", async () => {
  const terms = ["(Intercept)", "fb", "fc", "z"];
  expect(model.coefficients.map(({ term }) => term)).toEqual(terms);
  expect(countmix.vcov(model).terms).toEqual(terms);
  expect(countmix.rateRatios(model).map(({ term }) => term)).toEqual(terms.slice(1));
  expect(countmix.jointTests(model).map(({ term }) => term)).toEqual(["f", "z"]);
  const page = await report(model, { replicates: 39, ...RUN });
  for (const text of [countmix.summary(model), countmix.modelTable({ model }), page]) {
    expect(text).toContain("Smooth terms");
    expect(text).not.toContain("s(x).");
  }
});

test("a contrast between values of the variable is the ratio of two predictions", () => {
  const [low, high] = means(model, { x: [2, 5], f: ["a", "a"], z: [0, 0] });
  const [{ ratio }] = countmix.contrasts(model, { scope: "marginal", by: "x", at: { x: [2, 5] } }).rows;
  expect(Math.abs(Math.log(ratio))).toBeCloseTo(Math.abs(Math.log(high / low)), 8);
  expect(countmix.averageRatios(model, { scope: "marginal" }).map(({ term }) => term)).toContain("x");
});

test("the zero part's coefficients are read from their own place", async () => {
  const hurdle = fitSync("plain ~ s(x)", data, { family: "truncatedPoisson", zeroInflation: "~ z" });
  const zeros = fitSync("I(plain == 0) ~ z", data, { family: "binomial" });
  const [own] = await confint(hurdle, { terms: ["zero~z"], workers: 0 });
  const [expected] = await confint(zeros, { terms: ["z"], workers: 0 });
  expect(own.confLow).toBeCloseTo(expected.confLow, 3);
  expect(countmix.jointTests(hurdle, { part: "zero" })[0].pValue).toBeCloseTo(zeros.coefficients[1].pValue, 4);
});

test.each(["profile", "wald", "robust"] as const)("%s intervals are near the errors of the fit", async (method) => {
  const [{ confLow, confHigh }] = await confint(model, { method, terms: ["z"], workers: 0 });
  const { estimate, stdError } = model.coefficients[3];
  for (const gap of [estimate - confLow, confHigh - estimate]) expect(Math.abs(gap / stdError - 2)).toBeLessThan(0.7);
});

test("a saved model predicts the same, and a damaged one is refused", () => {
  const text = countmix.saveModel(model);
  const loaded = countmix.loadModel(text);
  expect(loaded.smooths).toEqual(model.smooths);
  expect(means(loaded, data, "marginal")).toEqual(means(model, data, "marginal"));
  expect(() => countmix.loadModel(text.replace(/("basisSize": ?)9/, "$18"))).toThrow(/smooths are not those/);
});

describe("compare", () => {
  test("finds a line at the edge of a smooth", () => {
    const found = compare(fitSync("y ~ f + x + z + (1 | g)", data), model);
    expect(found).toMatchObject({ nested: true, boundary: true, df: 1 });
    expect(found.pValue).toBeLessThan(1e-10);
  });

  test("tests a term beside a smooth as its own row does", () => {
    const [small, large] = ["", "+ height"].map((term) => fitSync(`y ~ s(x) ${term} + (1 | g)`, data));
    const found = compare(small, large);
    expect(found).toMatchObject({ nested: true, boundary: false, df: 1 });
    expect(Math.abs(found.denominatorDf - large.coefficients[1].df)).toBeLessThan(0.5);
  });

  test("does not take an unpenalised spline for a special case", () => {
    const spline = fitSync("y ~ f + s(x, k = 4) + z + (1 | g)", data);
    expect(compare(spline, model).nested).toBe(false);
  });
});

test("refits choose the smoothness again", async () => {
  const [counts] = (await countmix.simulate(model, { scope: "marginal", replicates: 1, ...RUN })).counts;
  expect(fitSync(model.formula, { ...data, y: counts }).smooths[0].edf).toBeGreaterThan(5);
  for (const method of ["parametric", "groups"] as const) {
    const { coefficients } = await countmix.bootstrap(model, { method, replicates: 60, ...RUN });
    expect(coefficients.map(({ term }) => term)).toEqual(model.coefficients.map(({ term }) => term));
    expect(Math.abs(Math.log(coefficients[3].stdError / model.coefficients[3].stdError))).toBeLessThan(0.4);
  }
});

test.each([
  ["plain ~ s(x) + s(z)", "s(x)"],
  ["y ~ s(height) + (1 | g)", "s(height)"],
  ["plain ~ s(month, period = 12)", "s(month)"],
])("the test in %s keeps its size", async (formula, term) => {
  const { power } = await countmix.power(fitSync(formula, data), { term, ratio: 1, replicates: 600, ...RUN });
  expect(power).toBeGreaterThan(0.015);
  expect(power).toBeLessThan(0.075);
});

test("power finds a smooth, and a term beside one", async () => {
  for (const term of ["s(x)", "z"])
    expect((await countmix.power(model, { term, replicates: 20, ...RUN })).power).toBeGreaterThan(0.9);
});

test("a level's curve is the change in its predictions, and stops where its rows do", () => {
  const curves = fitSync("plain ~ early + s(x, by = early)", data);
  const [first, last] = smoothCurves(curves)[1].points(1, 0.95);
  const own = data.x.filter((_, i) => String(data.early[i]) === "yes");
  expect(first.x).toBe(Math.min(...own));
  expect(last.x).toBeCloseTo(Math.max(...own), 10);
  const [low, high] = means(curves, { x: [first.x, last.x], early: ["yes", "yes"] });
  expect(last.estimate - first.estimate).toBeCloseTo(Math.log(high / low), 8);
});

test("plotSmooths draws a panel for each curve", () => {
  const curves = fitSync("plain ~ f + s(x, by = f)", data);
  expect(svgText(plotSmooths(curves)).match(/>s\(x\):f[abc], \d\.\d df</g)).toHaveLength(3);
  expect(svgText(plotSmooths(curves, { terms: ["s(x):fb"] }))).not.toContain("s(x):fa");
  expect(() => plotSmooths(curves, { terms: ["s(z)"] })).toThrow(/no smooth "s\(z\)"/);
  expect(() => plotSmooths(fitSync("y ~ x", data))).toThrow(/no smooth to plot/);
});
