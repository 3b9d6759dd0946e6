import { afterAll, expect, test } from "vitest";
import { crossValidate, fitSync, logLikelihood, poisson, predict, shutdown, toRows } from "../../src/index.ts";
import { groupedRows, range, sum } from "./support.ts";

const here = { workers: 0, folds: 3 };
const rows = groupedRows({ groups: 12 }).map((row, i) => ({ ...row, t: i % 8 }));
const mixed = fitSync("y ~ x + (1 | g)", rows);
afterAll(shutdown);

test.each([
  ["y ~ x + (1 | g)", {}, "rows"],
  ["y ~ x + (1 | g)", { family: "nbinom2", zeroInflation: "~ 1" }, "g"],
  ["cbind(y, 30) ~ x + (1 | g)", { family: "binomial" }, "g"],
])("%s %j by %s scores each row as a refit does", async (formula, options, by) => {
  const { fold, score, logScore } = await crossValidate(fitSync(formula, rows, options), { by, ...here });
  const rest = fitSync(
    formula,
    rows.filter((_, i) => fold[i] !== 1),
    options,
  );
  for (const i of range(rows.length).filter((row) => fold[row] === 1 && row % 3 === 0))
    expect(score[i]).toBeCloseTo(logLikelihood(rest, [rows[i]], { scope: "posterior" }).value, 4);
  expect(logScore).toBeCloseTo(sum(score), 9);
  expect(rows.every((_, i) => fold[i] === fold[i - (i % 8)])).toBe(by === "g");
});

test("leaving one out of a constant mean has a closed form, however unlikely the count", async () => {
  const y = [3, 5, NaN, 2, 4, 5000];
  const result = await crossValidate(fitSync("y ~ 1", { y }), { workers: 0 });
  const scores = y.filter(Number.isFinite).map((count) => poisson.logPmf(count, (5014 - count) / 4));
  expect(result).toMatchObject({ nObs: 5, folds: 5, logScore: expect.closeTo(sum(scores), 2) });
  expect(result.stdError).toBeCloseTo(Math.sqrt((5 / 4) * sum(scores.map((s) => (s - sum(scores) / 5) ** 2))), 2);
  expect(toRows(result).map(({ observed }) => observed)).toEqual(y);
});

test("models share their folds, and a difference has the error of the pairs", async () => {
  const plain = fitSync("y ~ 1", rows);
  const ranked = await crossValidate({ plain, mixed }, { by: "g", ...here });
  const [best, other] = ranked;
  expect([best.name, best.difference, best.differenceError]).toEqual(["mixed", 0, 0]);
  expect(other.score).toEqual((await crossValidate(plain, { by: "g", data: rows, ...here })).score);
  const gaps = range(12).map((g) => sum(range(8).map((k) => other.score[8 * g + k] - best.score[8 * g + k])));
  expect(other.difference).toBeCloseTo(sum(gaps), 9);
  expect(other.differenceError ** 2).toBeCloseTo((12 / 11) * sum(gaps.map((gap) => (gap - sum(gaps) / 12) ** 2)), 8);
  expect(toRows(ranked).map(({ name }) => name)).toEqual(["mixed", "plain"]);
});

test("the result depends on the seed alone", async () => {
  const result = await crossValidate(mixed, { seed: 5, ...here });
  expect(await crossValidate(mixed, { seed: 5, folds: 3, workers: 2 })).toEqual(result);
  expect((await crossValidate(mixed, { seed: 6, ...here })).fold).not.toEqual(result.fold);
});

test.each([
  ["y ~ x + ar1(t | g)", "rows"],
  ["y ~ s(x, k = 5) + (1 | g) + (1 | t)", "g"],
  ["y ~ x + ar1(t)", "t"],
])("%s by %s scores every row, and worse than its fit", async (formula, by) => {
  const model = fitSync(formula, rows);
  const { nObs, logScore } = await crossValidate(model, { by, ...here });
  expect(nObs).toBe(rows.length);
  expect(logScore).toBeLessThan(logLikelihood(model, rows, { scope: "conditional" }).value);
  expect(logScore).toBeGreaterThan(1.5 * model.logLik);
});

test("a row whose level is in no other fold is counted, not scored", async () => {
  const data = rows.map((row, i) => ({ ...row, f: i === 4 ? "rare" : "usual" }));
  const { nObs, score, warnings } = await crossValidate(fitSync("y ~ f + (1 | g)", data), here);
  expect([nObs, score[4], warnings.length]).toEqual([95, NaN, 1]);
});

test("bad requests are refused, and work can be cancelled", async () => {
  await expect(crossValidate(mixed, { by: "site" })).rejects.toThrow(/set data/);
  await expect(crossValidate(mixed, { by: "g", folds: 13 })).rejects.toThrow(/from 2 to 12/);
  await expect(crossValidate(fitSync("y ~ g", rows), { by: "g", ...here })).rejects.toThrow(/also a fixed effect/);
  await expect(crossValidate({ mixed, fewer: fitSync("y ~ x", rows.slice(1)) })).rejects.toThrow(/different rows/);
  const stop = new AbortController();
  const options = { ...here, signal: stop.signal, onProgress: () => stop.abort() };
  await expect(crossValidate(mixed, options)).rejects.toMatchObject({ code: "cancelled" });
});

test("predict marks a row far outside the fitted range", () => {
  expect(predict(mixed, { x: [0, 2, 40] }, { scope: "marginal" }).extrapolated).toEqual([false, false, true]);
});
