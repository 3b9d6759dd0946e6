import { describe, expect, it } from "vitest";
import { readStructures } from "../../src/design/dependence/option.ts";
import { compare, confint, defineModel, fitSync, summary, vcov } from "../../src/index.ts";
import { nesting } from "../../src/inference/nesting.ts";
import { epilepsy } from "../../src/datasets/index.ts";
import { column, learn } from "../design/support.ts";
import { refusal } from "../support/refusal.ts";

describe("what lies within what", () => {
  const data = { y: column(24, (i) => i % 5), g: column(24, (i) => i >> 2), t: column(24, (i) => i % 4) };
  const structures = readStructures({ g: { neighbours: column(5, (i) => [i, i + 1]) } });
  const designOf = (text: string) => {
    const [terms, zeroInflation] = text.split(";");
    return learn(`y ~ ${terms}`, data, { structures, zeroInflation }).design;
  };
  const EACH = "0 + factor(t) | g";

  it.each([
    ["(1 | g)", "ar1(t | g)", 1],
    ["(1 | g)", "ou(t | g)", 1],
    ["(1 | g:t)", "ar1(t | g)", 0],
    ["(1 | g:t)", "ou(t | g)", 1],
    ["(1 | t)", "ar1(t)", 0],
    ["(1 | g:t)", "matern(g, t)", 1],
    ["ar1(t | g)", "(1 | g) + ar1(0 + factor(t) | g)", 1],
    ["car(g)", "car(g) + (1 | g)", 1],
    ["(1 | g)", "car(g) + (1 | g)", 1],
    ["ar1(t | g)", `(${EACH})`, 0],
    [`diag(${EACH})`, `cs(${EACH})`, 0],
    [`cs(${EACH})`, `us(${EACH})`, 0],
    ["(1 | g)", `cs(${EACH})`, 1],
    ["(1 | g);~ 1", "(1 | g);~ (1 | g)", 1],
  ])("%s within %s, on %i edges", (small, large, edges) => {
    expect(nesting(designOf(small), designOf(large))).toBe(edges);
  });

  it.each([
    ["(1 | g)", "car(g)"],
    ["(1 | g)", "ar1(t)"],
    ["ar1(t | g)", "ou(t | g)"],
    ["ar1(t | g)", `cs(${EACH})`],
    ["(1 | g) + (1 | g:t)", "ar1(t | g) + (1 | t)"],
    ["matern(g, t)", "matern(g, t, nu = 0.5)"],
    [`(${EACH})`, `cs(${EACH})`],
    ["(1 | g);~ 1", "1;~ (1 | g)"],
  ])("%s is not within %s", (small, large) => {
    expect(nesting(designOf(small), designOf(large))).toBe("random effects");
  });
});

describe("compound symmetry", () => {
  const fitOf = (name: string) =>
    fitSync(`seizures ~ treatment + ${name}(0 + factor(period) | subject)`, epilepsy, { quadrature: "laplace" });
  const model = fitOf("cs");

  it("has one correlation, with glmmTMB's intervals", async () => {
    expect(model.varianceComponents[0].rho).toBeCloseTo(0.87402, 3);
    expect(summary(model)).toMatch(/rho 0\.\d+/);
    expect(vcov(model, { full: true }).terms).toHaveLength(7);
    const [interval] = await confint(model, { terms: ["rho(cs | subject)"], workers: 0 });
    expect(interval.confLow).toBeCloseTo(0.78711, 2);
    expect(interval.confHigh).toBeCloseTo(0.93111, 2);
  });

  it("is tested against no correlation on one degree of freedom", () => {
    expect(compare(fitOf("diag"), model)).toMatchObject({ df: 1, nested: true, boundary: false });
  });
});

describe("a defined model", () => {
  const define = (terms: string, varianceComponents, more = {}) =>
    defineModel(`y ~ ${terms}`, { coefficients: { "(Intercept)": 1 }, varianceComponents, ...more });

  it("takes rho and range, and matches entries by structure", () => {
    const model = define("(1 | g) + ar1(t | g) + matern(x, z)", [
      { group: "g", structure: "ar1", sd: [0.5], rho: -0.3 },
      { group: "g", sd: [2] },
      { sd: [3], range: 40 },
    ]);
    expect([...model.parameters.values]).toEqual([1, 4, 0.25, -0.3, 9, 40]);
    expect(model.parameters.df).toBe(6);
    expect(summary(model)).toMatch(/ar1\(t\).*rho -0.300\n.*matern\(x, z\).*range 40/);
  });

  it.each([
    ["ar1(t)", { sd: [1] }, /needs rho/],
    ["ou(t)", { sd: [1], rho: 0.5 }, /no rho. Give its range/],
    ["cs(a + b | g)", { sd: [1, 1, 1], rho: -0.6 }, /impossible/],
    ["car(area)", { sd: [1] }, /needs its neighbours/],
  ])("refuses %s with %j", (terms, component, message) => {
    expect(refusal(() => define(terms, [component])).message).toMatch(message);
  });
});
