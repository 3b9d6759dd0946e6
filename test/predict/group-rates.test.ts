import { expect, test } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";
import { fitSync, groupRates, poisson, toRows } from "../../src/index.ts";
import { groupedRows, normalGrid, range, sum } from "./support.ts";

const here = { workers: 0 };
const rows = groupedRows({ groups: 12 });

test("ratios, totals and exceedances are those of a dense grid", async () => {
  const model = fitSync("y ~ x + (1 | g)", rows, { inference: "asymptotic" });
  const [a, b] = model.coefficients.map(({ estimate }) => estimate);
  const [sd] = model.varianceComponents[0].sd;
  const rates = await groupRates(model, { threshold: 1.2, ...here });
  for (const rate of rates) {
    const own = rows.filter(({ g }) => g === rate.level);
    const [observed, expected] = [sum(own.map(({ y }) => y)), sum(own.map(({ x }) => Math.exp(a + b * x)))];
    const grid = normalGrid(1, 0.01).map(([w, u]) => [
      w * poisson.pmf(observed, expected * Math.exp(sd * u)),
      Math.exp(sd * u),
    ]);
    const mean = (f) => sum(grid.map(([w, ratio]) => w * f(ratio))) / sum(grid.map(([w]) => w));
    expect(rate.observed).toBe(observed);
    expect(rate.expected).toBeCloseTo(expected, 8);
    expect(rate.expectedSd ** 2).toBeCloseTo(expected, 8);
    expect(rate.ratio).toBeCloseTo(mean(Number), 5);
    // Allowing for the parameters draws the probability toward a half.
    const known = mean((ratio) => Number(ratio > 1.2)) - 0.5;
    expect((rate.exceedance - 0.5) / known).toBeGreaterThan(0.6);
    expect((rate.exceedance - 0.5) / known).toBeLessThan(1.02);
  }
  expect(rates.toSorted((p, q) => p.ratio - q.ratio).map(({ rank }) => rank)).toEqual(range(12).map((k) => k + 1));
  expect(toRows(rates)).toEqual(rates);
});

const ring = { neighbours: { from: range(40), to: range(40).map((k) => (k + 1) % 40) } };

/** A random walk around the ring, summing to zero: each variance is (n^2 - 1) / (12 n) of a step's. */
function ringEffects(random, sd) {
  const centred = (values) => values.map((value) => value - sum(values) / 40);
  const steps = centred(range(40).map(random.normal));
  return centred(steps.map((_, k) => (sd * sum(steps.slice(0, k))) / Math.sqrt(1599 / 480)));
}

test.each([
  ["(1 | g)", (random) => range(40).map(() => 0.35 * random.normal()), undefined],
  ["car(g)", (random) => ringEffects(random, 0.35), { g: ring }],
])("under %s, intervals, exceedances and ranks are calibrated", async (term, draw, structures) => {
  const random = createRandom(3);
  const found = [];
  for (const seed of range(60)) {
    const ratios = draw(random).map(Math.exp);
    const data = ratios.map((ratio, g) => ({ g, e: 4 + g, y: poisson.quantile(random.uniform(), (4 + g) * ratio) }));
    const model = fitSync(`y ~ offset(log(e)) + ${term}`, data, { structures });
    for (const rate of await groupRates(model, { seed, level: 0.9, ...here })) {
      const truth = ratios[rate.level];
      found.push({ ...rate, truth, place: ratios.filter((ratio) => ratio <= truth).length });
    }
  }
  const share = (list, f) => sum(list.map((each) => Number(f(each)))) / list.length;
  const covered = share(found, ({ confLow, truth, confHigh }) => confLow < truth && truth < confHigh);
  const ranked = share(found, ({ rankLow, place, rankHigh }) => rankLow <= place && place <= rankHigh);
  const likely = found.filter(({ exceedance }) => exceedance > 0.5);
  const gap = share(likely, ({ truth, exceedance }) => Number(truth > 1) - exceedance);
  expect(Math.abs(covered - 0.9)).toBeLessThan(0.04);
  // An interval of whole ranks holds a little more than its level.
  expect(Math.abs(ranked - 0.92)).toBeLessThan(0.04);
  expect(Math.abs(gap)).toBeLessThan(0.05);
});

test("groups within a level are averaged over in its total", async () => {
  const data = groupedRows({ groups: 24 }).map((row, i) => ({ ...row, site: Math.floor(i / 32) }));
  const model = fitSync("y ~ (1 | site) + (1 | g)", data);
  const v = model.varianceComponents[1].sd[0] ** 2;
  const patient = 8 * Math.exp(model.coefficients[0].estimate + v / 2);
  const [{ expected, expectedSd }] = await groupRates(model, { group: "site", ...here });
  expect(expected).toBeCloseTo(4 * patient, 6);
  expect(expectedSd ** 2).toBeCloseTo(4 * (patient + patient ** 2 * Math.expm1(v)), 5);
  await expect(groupRates(model, here)).rejects.toThrow(/group must be one of "site", "g"/);
});

test.each([
  ["y ~ x + (1 + x | g)", { family: "nbinom2" }],
  ["y ~ x + (1 | g)", { zeroInflation: "~ (1 | g)" }],
  ["cbind(y, 30) ~ x + (1 | g) + (1 | t)", { family: "binomial" }],
  ["y ~ x + (1 | g) + ar1(t | g)", {}],
])("%s %j follows the totals", async (formula, options) => {
  const data = rows.map((row, i) => ({ ...row, t: i % 8 }));
  const rates = await groupRates(fitSync(formula, data, options), { group: "g", ...here });
  for (const rate of rates) {
    expect(rate.confLow < rate.ratio && rate.ratio < rate.confHigh && rate.expectedSd > 0).toBe(true);
    expect(Math.abs(Math.log((rate.expected * rate.ratio) / rate.observed))).toBeLessThan(0.5);
  }
});

test("groups that do not differ could have any rank", async () => {
  const data = range(20).map((i) => ({ g: i % 5, y: 3 + (i % 2) }));
  for (const inference of ["adjusted", "asymptotic"]) {
    for (const rate of await groupRates(fitSync("y ~ (1 | g)", data, { inference }), here))
      expect(rate).toMatchObject({ ratio: expect.closeTo(1, 6), rankLow: 1, rankHigh: 5 });
  }
});
