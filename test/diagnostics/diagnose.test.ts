import { expect, test } from "vitest";
import { generate, shapes } from "../../bench/shapes.mjs";
import { simulateScenario, trueModels } from "../../bench/studies/misfits.mjs";
import { epilepsy } from "../../src/datasets/index.ts";
import { diagnose, fitSync, residuals, simulate } from "../../src/index.ts";
import { rejection } from "../simulate/support.ts";
import { FORMULA } from "../support/epilepsy.ts";

const QUICK = { seed: 1, replicates: 99, workers: 0 };
const BASE = trueModels["Ordinary counts"];
const base = simulateScenario(BASE, 1);
const model = fitSync(FORMULA, epilepsy);
const named = ({ checks }, name) => checks.find((each) => each.name === name);
const sum = (values) => values.reduce((a, b) => a + b);
const pick = (data, rows) =>
  Object.fromEntries(Object.entries<unknown[]>(data).map(([name, column]) => [name, rows.map((row) => column[row])]));

test("the epilepsy fit is overdispersed, and a negative binomial is not", async () => {
  const result = await diagnose(model, { seed: 1, workers: 0 });
  expect(result).toMatchObject({ replicates: 1000, failed: 0, flagged: true });
  expect(named(result, "dispersion")).toMatchObject({ flagged: true, pValue: 2 / 1001 });
  expect(named(result, "zeros").observed).toBe(23);
  expect(structuredClone(result)).toEqual(result);
  expect((await diagnose(fitSync(FORMULA, epilepsy, { family: "nbinom2" }), QUICK)).flagged).toBe(false);
});

test("the result depends on the seed alone, which is drawn and reported", async () => {
  const seen = [];
  const first = await diagnose(model, { replicates: 300, workers: 2, onProgress: (each) => void seen.push(each) });
  expect(await diagnose(model, { replicates: 300, workers: 0, seed: first.seed })).toEqual(first);
  expect(seen.at(-1)).toEqual({ completed: 300, total: 300 });
  expect((await rejection(diagnose(model, { signal: AbortSignal.abort() }))).code).toBe("cancelled");
});

test("without random effects, the statistics follow their formulas", async () => {
  const plain = fitSync("y ~ x", base);
  const means = base.x.map((x) => Math.exp(plain.coefficients[0].estimate + plain.coefficients[1].estimate * x));
  const r = means.map((mean, i) => (base.y[i] - mean) / Math.sqrt(1 + mean));
  const squares = sum(r.map((value) => value * value));
  const result = await diagnose(plain, QUICK);
  expect(named(result, "dispersion").observed).toBeCloseTo(
    (squares / sum(means.map((mean) => mean / (1 + mean)))) * (240 / 238),
    5,
  );
  expect(named(result, "serialCorrelation").observed).toBeCloseTo(
    sum(r.slice(1).map((value, i) => value * r[i])) / squares,
    5,
  );
  expect(result.skipped.map(({ name }) => name)).toEqual(["randomEffects"]);
  expect(result.influence[0]).toMatchObject({ group: "row", count: 240 });
});

test("influence is what refitting without a group gives, and finds the largest", async () => {
  const estimates = Array.from({ length: 30 }, (_, g) => {
    const rows = base.g.flatMap((own, row) => (own === g ? [] : row));
    return fitSync("y ~ 0 + x + (1 | g)", pick(base, rows)).coefficients[0].estimate;
  });
  const whole = fitSync("y ~ 0 + x + (1 | g)", base);
  const [{ estimate, stdError }] = whole.coefficients;
  const changes = estimates.map((without) => (estimate - without) / stdError);
  const [{ levels, terms }] = (await diagnose(whole, QUICK)).influence;
  expect([terms, levels.length]).toEqual([["x"], 10]);
  for (const {
    level,
    changes: [change],
    distance,
  } of levels) {
    expect(change).toBeCloseTo(changes[Number(level)], 2);
    expect(distance).toBeCloseTo(change ** 2, 8);
  }
  expect(Math.abs(levels[0].changes[0])).toBeCloseTo(Math.max(...changes.map(Math.abs)), 2);
});

test("order restores the series of shuffled rows", async () => {
  const data = simulateScenario({ ...BASE, drift: 0.6, visits: 20 }, 1);
  const shuffled = pick(
    data,
    [...data.y.keys()].sort((a, b) => data.x[a] - data.x[b]),
  );
  const serial = async (rows, order?) =>
    named(await diagnose(fitSync("y ~ x + time + (1 | g)", rows), { ...QUICK, order }), "serialCorrelation");
  const { observed } = await serial(data);
  expect((await serial(shuffled)).observed).toBeLessThan(observed - 0.2);
  expect((await serial(shuffled, "time")).observed).toBeCloseTo(observed, 5);
  expect(
    (
      await serial(
        shuffled,
        shuffled.time.map((time) => new Date(1e12 + 1e9 * time)),
      )
    ).observed,
  ).toBeCloseTo(observed, 5);
});

test("rows that the fit left out change nothing", async () => {
  const gaps = pick(base, [0, ...base.y.keys()]);
  gaps.y[0] = gaps.time[0] = null;
  const result = await diagnose(fitSync(BASE.formula, gaps), { ...QUICK, order: gaps.time });
  expect(result).toEqual(await diagnose(fitSync(BASE.formula, base), QUICK));
});

test("underdispersion and one wild count are found, and 0 zeros are not too few", async () => {
  const regular = await diagnose(fitSync("y ~ x", { x: base.x, y: base.x.map((_, i) => 20 + (i % 3)) }), QUICK);
  expect(named(regular, "dispersion")).toMatchObject({
    flagged: true,
    message: expect.stringContaining("underdispersion"),
  });
  expect(named(regular, "zeros")).toMatchObject({ observed: 0, expected: 0, pValue: 1 });
  const wild = await diagnose(fitSync(BASE.formula, { ...base, y: base.y.with(17, 40) }), QUICK);
  expect(named(wild, "upperTail").flagged).toBe(true);
});

test.each([1, 1e3, 1e8])(
  "what the plots need is bounded and complete, with counts %d times as large",
  async (times) => {
    const data = generate(shapes["intercept-large"], { scale: 0.01 });
    const y = data.y.map((count, i) => count * times + (i % times));
    const fitted = fitSync("y ~ time + (1 | g)", { ...data, y });
    const { frequencies, quantiles } = await diagnose(fitted, { ...QUICK, replicates: 40 });
    const { from, to, observed, expected } = frequencies;
    expect(from.length).toBeLessThanOrEqual(60);
    expect(observed).toEqual(from.map((first, k) => y.filter((count) => count >= first && count <= to[k]).length));
    expect([sum(observed), Math.round(sum(expected))]).toEqual([2000, 2000]);
    const sorted = residuals(fitted, { type: "quantile", seed: 1 }).sort();
    expect(quantiles.observed.length).toBeLessThanOrEqual(200);
    for (const k of [0, 1, 2, -2, -1]) expect(quantiles.observed.at(k) / sorted.at(k)).toBeCloseTo(1, 4);
    expect(quantiles.theoretical.at(-1)).toBeCloseTo(3.480756, 5);
    expect(quantiles.observed).toEqual(quantiles.observed.toSorted());
  },
);

const layout = {
  ...base,
  h: base.g.map((_, i) => i % 7),
  site: base.g.map((g) => g % 6),
  row: [...base.g.keys()],
  n: base.g.map(() => 12),
  arm: base.g.map((g) => "abc"[g % 3]),
};
const [counts, positive] = [base.y.map((y) => Math.min(y, 12)), base.y.map((y) => y + 1)];
const inflated = base.y.map((y, i) => (i % 5 ? y + (i % 4) : 0));

test.each<[string, object, number[], string[]]>([
  ["y ~ x + (1 | g)", { family: "nbinom1" }, inflated, []],
  ["y ~ x + (1 | g)", { zeroInflation: "~ time" }, inflated, []],
  ["y ~ x + (1 | g)", { family: "truncatedNbinom2", zeroInflation: "~ 1" }, inflated, []],
  ["y ~ x + (1 | g)", { family: "truncatedPoisson" }, positive, ["zeros"]],
  ["cbind(y, n - y) ~ x + (1 | g)", { family: "binomial" }, counts, []],
  ["y ~ x + (1 | g)", { family: "binomial" }, base.y.map((y) => Number(y > 2)), ["dispersion", "zeros", "upperTail"]],
  ["y ~ arm + (1 | site/g)", {}, base.y, []],
  ["y ~ x + (1 | g) + (1 | h)", {}, base.y, []],
  ["y ~ x + (1 | g) + (0 + time | g)", { quadrature: "laplace" }, base.y, []],
  ["y ~ x + (1 | g) + (1 | row)", {}, inflated, ["serialCorrelation"]],
  ["y ~ arm", {}, base.y, ["fittedMean", "randomEffects"]],
  ["y ~ x + I(2 * x) + arm + (1 | g)", {}, base.y.map((y, i) => (layout.arm[i] === "c" ? 0 : y)), []],
])("counts drawn from %s with %j pass", async (formula, options, y, skipped) => {
  const truth = fitSync(formula, { ...layout, y }, options);
  const { counts: draws } = await simulate(truth, { scope: "marginal", replicates: 3, seed: 5, workers: 0 });
  let flags = 0;
  for (const drawn of draws) {
    const result = await diagnose(fitSync(formula, { ...layout, y: drawn }, options), { ...QUICK, replicates: 39 });
    flags += Number(result.flagged);
    expect(result.skipped.map(({ name }) => name)).toEqual(skipped);
    for (const { observed, expected, low, high, pValue, adjustedPValue } of result.checks) {
      expect(observed + expected + low + high).not.toBeNaN();
      expect(pValue > 0 && pValue <= adjustedPValue && adjustedPValue <= 1).toBe(true);
    }
    for (const { levels } of result.influence) expect(levels[0].distance).toBeGreaterThan(0);
  }
  // One in twenty is flagged by chance.
  expect(flags).toBeLessThan(2);
});

test("a perfect fit shows no pattern, and a saturated one is refused", async () => {
  const result = await diagnose(fitSync("y ~ 1 + (1 | g)", { g: base.g, y: base.g.map(() => 3) }), QUICK);
  expect(named(result, "serialCorrelation").observed).toBeCloseTo(0, 6);
  expect((await rejection(diagnose(fitSync("y ~ x", { y: [3, 5], x: [0, 1] })))).code).toBe("not-estimable");
});

test("refits that fail are counted and left out", async () => {
  const rare = fitSync("y ~ 1", { y: base.y.map((_, i) => Number(i === 0)) });
  const { failed, failures, warnings } = await diagnose(rare, { ...QUICK, replicates: 1000 });
  // A total of 0 has probability exp(-1).
  expect(Math.abs(failed - 368)).toBeLessThan(50);
  expect([failures.degenerate, warnings[0].code]).toEqual([failed, "failed"]);
  expect((await rejection(diagnose(rare, { ...QUICK, replicates: 40 }))).code).toBe("not-estimable");
});

test.each<[object, string]>([
  [{ order: "perod" }, 'Did you mean "period"?'],
  [{ order: "treatment" }, "numbers or dates"],
  [{ order: [1, 2] }, "each of the 236 rows"],
  [{ order: epilepsy.period.with(4, NaN) }, "missing in row 5"],
  [{ replicates: 10 }, "at least 39"],
  [{ replicates: 1e8 }, "Use fewer replicates"],
  [{ sead: 1 }, 'Did you mean "seed"?'],
])("bad options are refused: %#", async (options, text) => {
  expect((await rejection(diagnose(model, options))).message).toContain(text);
});
