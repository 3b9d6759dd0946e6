import { describe, expect, it } from "vitest";
import {
  betaQuantile,
  chiSquaredQuantile,
  chiSquaredUpper,
  fUpper,
  normalCdf,
  normalQuantile,
  studentQuantile,
  twoSidedP,
} from "../../src/wasm/distributions.ts";
import fromR from "../fixtures/distributions.json";
import { expectRelative } from "../support/relative.ts";

describe("the normal distribution", () => {
  it.each(fromR.normalCdf)("has R's tails at %d", (z, p) => {
    expectRelative(normalCdf(z), p, 1e-14 + 3e-16 * z * z);
    if (z <= 0) expectRelative(twoSidedP(-z), 2 * p, 1e-14 + 3e-16 * z * z);
  });

  it.each(fromR.normalQuantile)("has R's quantile at %d", (p, z) => expectRelative(normalQuantile(p), z, 2e-15));

  it("handles the ends of its range", () => {
    expect([0, 1, NaN, -1, 2].map(normalQuantile)).toEqual([-Infinity, Infinity, NaN, NaN, NaN]);
    expect([-Infinity, -1e150, Infinity, NaN].map(normalCdf)).toEqual([0, 0, 1, NaN]);
    expect([0, -Infinity, NaN].map((z) => twoSidedP(z))).toEqual([1, 0, NaN]);
  });
});

describe("Student's t and F", () => {
  it.each([
    [2, 4.3, 0.11118773896862943],
    [-0.1, 1, 0.9365489651388929],
    [40, 2.5, 0.00014195634290493385],
    [3, 1e7, 0.002699802711037162],
  ])("have R's tails at %d on %d degrees of freedom", (t, df, p) => expectRelative(twoSidedP(t, df), p, 1e-12));

  it.each([
    [0.025, 4.3, -2.701694898282231],
    [1e-12, 3, -10331.108244292485],
    [0.6, 0.7, 0.3560313652346707],
    [0.995, 1, 63.65674116287153],
    [0.025, 1e9, -1.959963986912325],
    [0.025, Infinity, -1.959963984540054],
  ])("have R's quantile at %d on %d", (p, df, t) => expectRelative(studentQuantile(p, df), t, 1e-10));

  it.each([
    [3, 2, 7.5, 0.11033876174442438],
    [0.2, 5, 1, 0.9244131815783876],
    [50, 3, Infinity, 2.634913928488045e-32],
  ])("have R's upper tail of F at %d on %d and %d", (x, a, b, p) => expectRelative(fUpper(x, a, b), p, 1e-12));

  it("handle the ends of their ranges", () => {
    expect([0, 0.5, 1, NaN].map((p) => studentQuantile(p, 3))).toEqual([-Infinity, 0, Infinity, NaN]);
    expect([0, Infinity, NaN].map((t) => twoSidedP(t, 3))).toEqual([1, 0, NaN]);
    expect([twoSidedP(1, NaN), studentQuantile(0.1, 0), fUpper(1, 0, 3)]).toEqual([NaN, NaN, NaN]);
  });
});

describe("the chi-squared distribution", () => {
  it.each(fromR.chiSquared)("agrees with R at p = %d on %d degrees of freedom", (p, df, x, upper) => {
    expectRelative(chiSquaredUpper(x, df), upper, 1e-12);
    // Near 1, R's own quantile is loose; its tail at our quantile is not.
    if (p > 0.99) expectRelative(chiSquaredUpper(chiSquaredQuantile(p, df), df), 1 - p, 1e-11);
    else expectRelative(chiSquaredQuantile(p, df), x, 1e-12);
  });

  it("handles the ends of its range", () => {
    expect([-1, 0, Infinity, NaN].map((x) => chiSquaredUpper(x, 3))).toEqual([1, 1, 0, NaN]);
    expect([0, 0.1].map((x) => chiSquaredUpper(x, 0))).toEqual([1, 0]);
    expect([0, 1, 2].map((p) => chiSquaredQuantile(p, 3))).toEqual([0, Infinity, NaN]);
    expect(chiSquaredQuantile(1e-200, 0.5)).toBe(0);
    expectRelative(chiSquaredQuantile(1e-200, 2), 2e-200, 1e-12);
  });
});

describe("the beta quantile", () => {
  it("agrees with R", () => {
    for (const [p, a, b, x] of fromR.betaQuantile) expectRelative(betaQuantile(p, a, b), x, 1e-12);
  });

  it("gives the ends of a Clopper-Pearson interval for no successes, or no failures", () => {
    expect([betaQuantile(0.025, 0, 11), betaQuantile(0.975, 11, 0)]).toEqual([0, 1]);
    expect([0, 1, NaN].map((p) => betaQuantile(p, 2, 3))).toEqual([0, 1, NaN]);
  });
});
