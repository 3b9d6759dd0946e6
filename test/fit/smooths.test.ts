// Penalised smooths: fits against mgcv, and against what the mathematics says.
import { describe, expect, test } from "vitest";
import { defineModel, fitSync, predict } from "../../src/index.ts";
import { cases, data } from "../support/smooths.ts";

/** The first 30 rows, and two beyond the knots. */
const BEYOND: Record<string, number[]> = { x: [-2, 13], month: [0.5, 26] };
const rows = Object.fromEntries(
  Object.entries(data).map(([name, values]) => [
    name,
    [...values.slice(0, 30), ...(BEYOND[name] ?? values.slice(0, 2))],
  ]),
);

describe.each(cases)("$formula", ({ formula, family, terms, edf, logLik, link, stdError }) => {
  test("agrees with mgcv", () => {
    const model = fitSync(formula, data, { family, inference: "asymptotic" });
    expect([model.converged, model.warnings]).toEqual([true, []]);
    expect(model.smooths.map(({ term }) => term)).toEqual(terms);
    model.smooths.forEach((smooth, k) => expect(Math.abs(smooth.edf - edf[k])).toBeLessThan(0.06));
    // mgcv integrates random effects by Laplace, and splits a varying coefficient from its line in another way.
    expect(Math.abs(model.logLik - logLik)).toBeLessThan(/by = z|\|/.test(formula) ? 0.15 : 0.003);
    const predicted = predict(model, rows, { scope: "typical" });
    link.forEach((expected, i) => {
      const mean = predicted.mean[i];
      const rest = family === "binomial" ? 1 - mean / 6 : 1;
      const found = Math.log(family === "binomial" ? mean / 6 / rest : mean);
      expect(Math.abs(found - expected) / stdError[i]).toBeLessThan(0.06);
      expect(Math.abs(predicted.stdError[i] / mean / rest / stdError[i] - 1)).toBeLessThan(0.03);
    });
  });
});

test("a smooth that shrinks to a line is that line, with one more parameter", () => {
  const [line, smooth] = ["hits ~ height", "hits ~ s(height)"].map((formula) => fitSync(formula, data));
  expect(smooth.smooths[0].edf).toBeCloseTo(1, 3);
  expect(smooth.logLik).toBeCloseTo(line.logLik, 3);
  expect([smooth.nParameters, smooth.warnings, smooth.singular]).toEqual([3, [], false]);
  expect(smooth.coefficients.map(({ term }) => term)).toEqual(["(Intercept)"]);
});

test("the units of the variable change nothing", () => {
  const [a, b] = ["plain ~ s(x)", "plain ~ s(I(1e9 + 1e5 * x))"].map((formula) => fitSync(formula, data));
  expect(b.logLik).toBeCloseTo(a.logLik, 6);
  expect(b.smooths[0].edf).toBeCloseTo(a.smooths[0].edf, 5);
});

test("a cyclic smooth repeats", () => {
  const model = fitSync("spread ~ s(month, period = 12)", data);
  const [first, ...others] = predict(model, { month: [2.5, 14.5, -21.5] }, { scope: "typical" }).mean;
  for (const other of others) expect(other).toBeCloseTo(first, 10);
});

test("a smooth in a group's own variable can stand beside a coefficient for each group", () => {
  const [plain, both] = ["y ~ factor(g)", "y ~ factor(g) + s(height)"].map((formula) => fitSync(formula, data));
  expect(both.logLik).toBeCloseTo(plain.logLik, 3);
  expect(both.warnings.map(({ message }) => message).join()).toContain("the straight line in s(height)");
});

test("a hurdle's two smooths are those of its two models", () => {
  const hurdle = fitSync("plain ~ s(x)", data, { family: "truncatedPoisson", zeroInflation: "~ s(x)" });
  const zeros = fitSync("I(plain == 0) ~ s(x)", data, { family: "binomial" });
  expect(hurdle.smooths.map(({ part }) => part)).toEqual(["count", "zero"]);
  expect(hurdle.smooths[1].edf).toBeCloseTo(zeros.smooths[0].edf, 2);
  expect(hurdle.zeroCoefficients![0].estimate).toBeCloseTo(zeros.coefficients[0].estimate, 3);
});

test("a smooth in the dispersion finds a spread that changes", () => {
  const mixed = {
    ...data,
    count: data.x.map((x, i) => (x < 5 ? data.hits[i] + 3 : 3 * data.spread[i] * data.rare[i])),
  };
  const [flat, curved] = ["~ 1", "~ s(x)"].map((dispersion) =>
    fitSync("count ~ 1", mixed, { family: "nbinom2", dispersion }),
  );
  expect(curved.converged).toBe(true);
  expect(curved.dispersionCoefficients!.map(({ term }) => term)).toEqual(["(Intercept)"]);
  expect(curved.smooths).toMatchObject([{ term: "s(x)", part: "dispersion" }]);
  expect(curved.logLik).toBeGreaterThan(flat.logLik + 50);
});

test("a curve that dives over a run of zeros converges, and is no separation", () => {
  for (const edge of [3, 3.5, 4, 4.5, 5, 6]) {
    const model = fitSync(`I(plain * (x > ${edge})) ~ s(x)`, data);
    expect([model.converged, model.warnings]).toEqual([true, []]);
  }
});

test("the curve of a level with no counts has no test", () => {
  const { smooths, warnings } = fitSync('I(plain * (f != "a")) ~ f + s(x, by = f)', data);
  expect(warnings.map(({ code }) => code)).toEqual(["separation"]);
  expect(smooths.map(({ pValue }) => Number.isNaN(pValue))).toEqual([true, false, false]);
});

test("an integrator without an exact information reaches the same fit", () => {
  const named = { ...data, g: data.g.map((level) => `g${level}`) };
  const labels = [...new Set(named.g)];
  const identity = labels.map((label) => [label, labels.map((other) => Number(other === label))]);
  const covariance = { g: labels, ...Object.fromEntries(identity) };
  const exact = fitSync("y ~ s(x) + s(height) + (1 | g)", data, { quadrature: "laplace" });
  const other = fitSync("y ~ s(x) + s(height) + related(g)", named, {
    quadrature: "laplace",
    structures: { g: { covariance } },
  });
  expect(other.logLik).toBeCloseTo(exact.logLik, 2);
  expect(other.varianceComponents[0].sd[0]).toBeCloseTo(exact.varianceComponents[0].sd[0], 2);
  exact.smooths.forEach(({ edf }, k) => expect(other.smooths[k].edf).toBeCloseTo(edf, 1));
});

test.each([
  ["plain ~ s(month, k = 13)", /13 knots, but "month" has only 12 distinct values. Set k = 12/],
  ["plain ~ s(month, period = 6)", /only 6 distinct values within the period/],
  ["plain ~ s(trials)", /only 1 distinct value\./],
  ["plain ~ s(f)", /"f" is a factor/],
  ["plain ~ s(factor(month))", /"month" is a factor/],
  ["plain ~ s(x, k = 2)", /k, the number of knots/],
  ["plain ~ s(x, k = 4.5)", /k, the number of knots/],
  ["plain ~ s(x, period = -1)", /period must be a positive number/],
  ["plain ~ s(x, period = 3, bs = 'cr')", /is cyclic/],
  ["plain ~ s(x, bs = 'tp')", /bs must be "cr"/],
  ["plain ~ s(x, z)", /takes one variable/],
  ["plain ~ s(x) * f", /by = f/],
  ["plain ~ log(s(x))", /term of its own/],
  ["plain ~ (s(x) | g)", /cannot hold a smooth/],
  ["plain ~ s(x, k = 30, by = factor(g))", /coefficients in smooths/],
])("%s is refused", (formula, message) => {
  expect(() => fitSync(formula, data)).toThrow(message);
});

test("a defined model cannot have a smooth, and is told what to write", () => {
  expect(() => defineModel("~ s(x)", { coefficients: { "(Intercept)": 0 } })).toThrow(/Write ns\(/);
});
