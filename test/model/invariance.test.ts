// What is read from a model does not depend on the origin of a covariate, nor on the scale of the weights.
import { describe, expect, test } from "vitest";
import { contrasts, fitSync, icc, jointTests, loadModel, marginalMeans, predict, residuals } from "../../src/index.ts";
import { medianRateRatio, rSquared, saveModel, simulate } from "../../src/index.ts";
import { groupedRows } from "../predict/support.ts";
import { expectRelative } from "../support/relative.ts";

function numbersIn(value): number[] {
  if (typeof value === "number") return [value];
  return typeof value === "object" ? Object.values(value).flatMap(numbersIn) : [];
}

function expectSame(found, expected, tolerance = 1e-3): void {
  const [left, right] = [found, expected].map(numbersIn);
  expect(left).toHaveLength(right.length);
  right.forEach((value, k) =>
    Number.isNaN(value) ? expect(left[k]).toBeNaN() : expectRelative(left[k], value, tolerance),
  );
}

const base = groupedRows().map((row, i) => ({ ...row, step: i % 8, f: "abc"[i % 3] }));
const sloped = base.map((row, i) => ({ ...row, y: row.y + (Math.floor(i / 8) % 3) * row.step }));

describe.each([
  ["y ~ f + poly(t, 3, raw = TRUE) + (1 | g)", 2010, {}, base],
  ["y ~ f + poly(t, 2, raw = TRUE) + (1 | g)", 19_800, { family: "nbinom2", zeroInflation: "~ 1" }, base],
  ["y ~ f + t + (1 + t | g)", 1.7e9, {}, sloped],
])("%s with t from %d", (formula, origin, options, rows) => {
  const [shifted, centred] = [origin, -3.5].map((first) => {
    const data = rows.map((row) => ({ ...row, t: first + row.step }));
    const model = loadModel(saveModel(fitSync(formula, data, options), { include: ["effects", "data"] }));
    return { model, data: data.slice(0, 12), lean: loadModel(saveModel(model, { include: "effects" })) };
  });

  test.each([
    ...["typical", "marginal", "conditional", "posterior"].flatMap((scope) => [
      [`${scope} predictions`, ({ model, data }) => predict(model, data, { scope })],
      [`${scope} predictions without data`, ({ lean, data }) => predict(lean, data, { scope })],
    ]),
    ["means", ({ model }) => marginalMeans(model, { scope: "marginal", by: "f" }).rows],
    ["contrasts", ({ model }) => contrasts(model, { scope: "marginal", by: "f" }).rows],
    ["joint tests", ({ model }) => jointTests(model).map(({ statistic }) => statistic)],
    ["shares of variation", ({ model }) => [icc(model), rSquared(model), medianRateRatio(model)]],
    ["residuals", ({ model }) => residuals(model).map((residual) => residual + 10)],
  ])("has the %s of a centred t", (_, read) => expectSame(read(shifted), read(centred)));

  test("draws the counts of a centred t", async () => {
    const totals = [shifted, centred].map(async ({ model }) => {
      const { counts } = await simulate(model, { scope: "marginal", seed: 1, replicates: 20, workers: 0 });
      return numbersIn(counts).reduce((sum, count) => sum + count);
    });
    expectRelative(await totals[0], await totals[1], 0.01);
  });
});

test("small weights do not make the other levels diverge with an empty one", () => {
  const [light, plain] = [1e-6, 1].map((w) => {
    const data = base.map((row) => ({ ...row, w, y: row.f === "a" ? 0 : row.y }));
    const model = fitSync("y ~ f", data, { weights: "w" });
    return [
      predict(model, data.slice(0, 3), { scope: "typical" }).mean,
      marginalMeans(model, { scope: "typical", by: "f" }).rows.map(({ mean }) => mean),
      contrasts(model, { scope: "typical", by: "f" }).rows.map(({ ratio }) => ratio),
    ];
  });
  const average = (f) => base.reduce((sum, row) => sum + (row.f === f ? row.y : 0), 0) / 80;
  expectSame(plain[1], [0, average("b"), average("c")]);
  expectSame(light, plain);
});
