import { describe, expect, it } from "vitest";
import { poisson } from "../../src/index.ts";
import fromR from "../fixtures/distributions.json";
import { refusal } from "../support/refusal.ts";
import { expectRelative } from "../support/relative.ts";

describe("poisson", () => {
  it("gives the worked values", () => {
    expect(poisson.pmf(3, 2)).toBeCloseTo(0.180447, 6);
    expect(poisson.pmf(0, 3)).toBeCloseTo(0.049787, 6);
    expect(poisson.pmf(0, 1.2)).toBeCloseTo(0.301194, 6);
    expect(poisson.logLikelihood([0, 2, 3], 2)).toBeCloseTo(-5.019171, 6);
    expect(Math.exp(poisson.logLikelihood([0, 2, 3], 2))).toBeCloseTo(0.00661001, 8);
    expect(Math.exp(poisson.logLikelihood([1, 2], 1))).toBeCloseTo(0.0676676, 7);
    expect([...poisson.pmf([0, 1, 3], 2.4)].map((p) => p.toFixed(6))).toEqual(["0.090718", "0.217723", "0.209014"]);
    expect(Math.exp(poisson.logLikelihood([1, 3], [1.6, 2.4]))).toBeCloseTo(0.0675188, 7);
    expect(Math.exp(poisson.logLikelihood([0, 2, 1, 4], [2, 2, 4, 4]))).toBeCloseTo(0.000524306, 9);
    expect(poisson.logPmf(1e9, 1e9)).toBeCloseTo(-11.280571451761, 11);
  });

  it.each(fromR.poisson)("agrees with R at count %d and mean %d", (y, mean, logPmf, cdf, upperTail) => {
    expectRelative(poisson.logPmf(y, mean), logPmf, 1e-12);
    expectRelative(poisson.pmf(y, mean), Math.exp(logPmf), 1e-12);
    expectRelative(poisson.cdf(y, mean), cdf, 1e-12);
    expectRelative(poisson.upperTail(y, mean), upperTail, 1e-12);
    expectRelative(poisson.logLikelihood([y, y, y], mean), 3 * logPmf, 1e-12);
  });

  it("has R's quantiles", () => {
    for (const [p, mean, y] of fromR.poissonQuantile)
      expect(poisson.quantile(p, mean), `${p}, ${mean}`).toBe(Math.abs(y));
  });

  it("inverts its own cdf, and steps just past it", () => {
    for (const [y, mean, , cdf] of fromR.poisson.filter((row) => row[3] > 0 && row[3] < 0.999)) {
      expect(poisson.quantile(poisson.cdf(y, mean), mean)).toBe(y);
      expect(poisson.quantile(cdf * (1 + 1e-11), mean)).toBe(y + 1);
    }
    expect(poisson.quantile(Math.exp(-2), 2)).toBe(0);
    expect([...poisson.quantile([0, 1], 2)]).toEqual([0, Infinity]);
  });

  it("takes an array for either argument or both", () => {
    const expected = Float64Array.of(poisson.cdf(1, 2), poisson.cdf(4, 3));
    expect(poisson.cdf(Int32Array.of(1, 4), [2, 3])).toEqual(expected);
    expect(poisson.cdf([1, 4], 2)[0]).toBe(expected[0]);
    expect(poisson.cdf(4, [2, 3])[1]).toBe(expected[1]);
    expect(poisson.pmf([], 2)).toHaveLength(0);
    expect(poisson.logLikelihood([], [])).toBe(0);
  });

  it("takes any bound for a tail", () => {
    const bounds = [-Infinity, -0.5, 2.9, Infinity];
    expect([...poisson.cdf(bounds, 2)]).toEqual([0, 0, poisson.cdf(2, 2), 1]);
    expect([...poisson.upperTail(bounds, 2)]).toEqual([1, 1, poisson.upperTail(2, 2), 0]);
  });

  it("is sure of zero at mean 0", () => {
    expect([...poisson.pmf([0, 1], 0)]).toEqual([1, 0]);
    expect([poisson.cdf(0, 0), poisson.upperTail(0, 0), poisson.quantile(1, 0)]).toEqual([1, 0, 0]);
    expect(poisson.logLikelihood([0, 0], [0, 2])).toBe(-2);
    expect(poisson.logLikelihood([1, 0], [0, 2])).toBe(-Infinity);
  });

  it("loses no digits over a long sum with a few huge counts", () => {
    const counts = new Float64Array(1_000_001).fill(3);
    const means = new Float64Array(counts.length).fill(2);
    for (const i of [0, 777, 1_000_000]) counts[i] = means[i] = 1e9;
    expectRelative(poisson.logLikelihood(counts, means), 999_998 * (Math.log(4 / 3) - 2) - 3 * 11.280571451761, 1e-13);
  });

  it.each([
    [() => poisson.pmf(2.5, 1), "invalid-count", "poisson.pmf: the count must be a whole number from 0; got 2.5."],
    [() => poisson.logLikelihood([1, -1], 1), "invalid-count", "the count at index 1 must be"],
    [() => poisson.logPmf(["3"] as never, 1), "invalid-count", 'got the string "3"'],
    [() => poisson.cdf(NaN, 1), "invalid-count", "got NaN"],
    [() => poisson.pmf(null as never, 1), "invalid-count", "got null"],
    [() => poisson.cdf(1, [1, -0.2]), "invalid-data", "the mean at index 1"],
    [() => poisson.pmf(1, undefined as never), "invalid-data", "got undefined"],
    [() => poisson.pmf(1, Infinity), "invalid-data", "got Infinity"],
    [() => poisson.quantile(95, 1), "invalid-data", "the probability must be a number from 0 to 1; got 95."],
    [() => poisson.logLikelihood([1, 2, 3], [1, 2]), "invalid-data", "lengths 3 and 2"],
  ])("refuses bad input (%#)", (call, code, message) => {
    expect(refusal(call)).toMatchObject({ code, message: expect.stringContaining(message) });
  });
});
