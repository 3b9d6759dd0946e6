import { describe, expect, it } from "vitest";
import {
  betaQuantile,
  chiSquaredQuantile,
  chiSquaredUpper,
  normalCdf,
  normalQuantile,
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
    expect([0, -Infinity, NaN].map(twoSidedP)).toEqual([1, 0, NaN]);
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
