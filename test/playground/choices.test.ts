// What the page works out for its controls: the families to rank, a slider's stops and directions, and typed numbers.
import { expect, test } from "vitest";
import { directionsOf } from "../../playground/src/explore/directions.ts";
import { stopsOf } from "../../playground/src/explore/stops.ts";
import { variantName, variantsFor } from "../../playground/src/model/families.ts";
import { readAllocation, readNumber } from "../../playground/src/plan/answers.ts";
import { epilepsy } from "../../src/datasets/index.ts";
import { fitSync } from "../../src/index.ts";

test("the families that apply follow the response, and no two have one name", () => {
  const names = (kind) => variantsFor(kind, {}).map(variantName);
  const counts = names({ hasZeros: true });
  expect(counts).toEqual(expect.arrayContaining(["Zero-inflated negative binomial (nbinom1)", "Hurdle Poisson"]));
  expect(counts.filter((name) => /truncated|^Binomial/.test(name))).toEqual([]);
  expect(new Set(counts).size).toBe(counts.length);
  expect(names({ hasZeros: false }).filter((name) => /inflated|Hurdle/.test(name))).toEqual([]);
  expect(names({ hasZeros: false })).toContain("Zero-truncated Poisson");
  expect(names({ hasZeros: true, trials: "one" })).toEqual(["Binomial", "Binomial (probit)", "Binomial (cloglog)"]);
  expect(names({ hasZeros: true, trials: "many" })).toContain("Zero-inflated beta-binomial");
});

test("a slider covers a skewed column from end to end, with no step over many rows", () => {
  const sorted = Float64Array.from({ length: 10_000 }, (_, k) => Math.exp(k / 500));
  const stops = stopsOf(sorted);
  expect([stops[0], stops.at(-1)]).toEqual([sorted[0], sorted.at(-1)]);
  const passed = stops.slice(1).map((stop, k) => sorted.indexOf(stop) - sorted.indexOf(stops[k]));
  expect(Math.max(...passed)).toBeLessThan(50);
});

test("the sliders' directions add up to the effects' covariance, and are those of centred years", () => {
  const fitOn = (time) => fitSync(`seizures ~ ${time} + (1 + ${time} | subject)`, epilepsy);
  const [model, centred] = [fitOn("I(period + 2010)"), fitOn("I(period - 2.5)")];
  const directions = directionsOf(model, 0);
  const { sd, correlation } = model.varianceComponents[0];
  const covariance = (i, j) => directions.reduce((sum, direction) => sum + direction[i] * direction[j], 0);
  expect([covariance(0, 0) / sd[0] ** 2, covariance(1, 1) / sd[1] ** 2]).toEqual([
    expect.closeTo(1, 6),
    expect.closeTo(1, 6),
  ]);
  expect(covariance(0, 1) / (sd[0] * sd[1])).toBeCloseTo(correlation[0][1], 6);
  const inTheMiddle = directions.map(([intercept, slope]) => intercept + 2012.5 * slope);
  expect(inTheMiddle).toEqual([expect.closeTo(centred.varianceComponents[0].sd[0], 3), expect.closeTo(0, 6)]);
});

test.each([
  ["0,7", 0.7],
  [" .7 ", 0.7],
  ["0,700", 0.7],
  ["1.250", 1.25],
  ["1,250", expect.stringContaining("1250 or 1.250")],
  ["", expect.stringContaining("from 0 to 10")],
  ["7x", expect.stringContaining("from 0 to 10")],
  ["11", expect.stringContaining("from 0 to 10")],
])("the number %j", (text, expected) => {
  expect(readNumber(text, { range: [0, 10] })).toEqual(expected);
});

test("a whole number may have marks between its thousands", () => {
  const read = (text) => readNumber(text, { range: [1, 1e6], whole: true });
  expect(["2,000", "2.000", "2 000", "2,5"].map(read)).toEqual([2000, 2000, 2000, expect.stringContaining("whole")]);
});

test("an allocation is put in lowest terms", () => {
  expect(["2:1", "4 : 6", "1,5", "0.5", "1:2:3", "0:1"].map(readAllocation)).toEqual([
    [2, 1],
    [2, 3],
    [2, 3],
    [2, 1],
    expect.any(String),
    expect.any(String),
  ]);
});
