import { expect, test } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";
import { irregularVisits, squareMap } from "../../bench/studies/dependence.mjs";
import { nearestPairs } from "../../src/diagnostics/nearest.ts";
import { diagnose, fitSync, residuals } from "../../src/index.ts";
import { column } from "../design/support.ts";

const RUN = { seed: 1, replicates: 99, workers: 0 };

async function checksOf(model, options, name) {
  return (await diagnose(model, { ...RUN, ...options })).checks.filter((check) => check.name === name);
}

test("the nearest places are those that brute force finds", () => {
  const random = createRandom(3);
  const points = Float64Array.from(column(400, (k) => random.normal() * (k % 2 ? 1 : 30)));
  const distance = (a, b) => Math.hypot(points[2 * a] - points[2 * b], points[2 * a + 1] - points[2 * b + 1]);
  const pairs = nearestPairs(points, 4);
  for (let k = 0; k < pairs.length; k += 8) {
    const sorted = column(200, (b) => b).sort((a, b) => distance(pairs[k], a) - distance(pairs[k], b));
    expect([1, 3, 5, 7].map((j) => pairs[k + j])).toEqual(sorted.slice(1, 5));
  }
  expect(pairs).toHaveLength(200 * 8);
});

test("a lone series is told to add ar1, on the column that numbers its rows", async () => {
  const month = column(120, (i) => i + 1);
  const data = { y: month.map((t) => Math.round(20 + 9 * Math.sin(t / 7))), month, shape: month.map(() => ({})) };
  const [check] = await checksOf(fitSync("y ~ 1", data), { data }, "serialCorrelation");
  expect(check).toMatchObject({ flagged: true, remedies: [{ formula: "y ~ 1 + ar1(month)" }] });
  expect(check.message).toContain("ar1(month)");
  expect(check.message).not.toContain("robust");
});

test("correlation at irregular times is found, and ou is advised", async () => {
  const data = irregularVisits(1, { groups: 60, drift: 0.6 });
  const [check] = await checksOf(fitSync("y ~ (1 | g)", data), { data, order: "day" }, "timeCorrelation");
  expect(check).toMatchObject({ subject: "g", flagged: true, remedies: [{ formula: "y ~ (1 | g) + ou(day | g)" }] });
});

test("correlation in space is found by coordinates and by neighbours", async () => {
  const { data, structures } = squareMap(1, { drift: 0.5 });
  const model = fitSync("y ~ (1 | area)", data, { structures });
  const checks = await checksOf(model, { data, coordinates: ["east", "north"] }, "spatialCorrelation");
  expect(checks.map(({ flagged, remedies }) => flagged && remedies[0].label)).toEqual([
    "Add matern(east, north)",
    "Add car(area)",
  ]);
});

test("with equal means, the spatial statistic is Moran's I", async () => {
  const { data, structures } = squareMap(2, { drift: 0.2 });
  const model = fitSync("y ~ 1", data);
  const r = residuals(model);
  const { neighbours } = structures.area;
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const moran = mean(neighbours.map(([a, b]) => r[a] * r[b])) / mean(r.map((value) => value ** 2));
  const [check] = await checksOf(model, { data, structures }, "spatialCorrelation");
  expect(check.observed).toBeCloseTo(moran, 8);
});

test("extra spread comes with the families to try", async () => {
  const [check] = await checksOf(fitSync("y ~ 1", squareMap(3, { sd: 0.8 }).data), {}, "dispersion");
  expect(check.remedies[0].options).toEqual({ family: "nbinom2" });
});

test("too little spread, and spread that follows a predictor, have remedies that fit better", async () => {
  const random = createRandom(4);
  const arm = column(200, (i) => (i % 2 ? "a" : "b"));
  const tight = { y: arm.map((_, i) => 9 + (i % 3)), arm };
  const uneven = { y: arm.map((each) => random.poisson(10 * (each === "a" ? 1 : random.gamma(2)))), arm };
  for (const [data, name, options] of [
    [tight, "dispersion", { family: "comPoisson" }],
    [uneven, "covariate", { family: "nbinom2", dispersion: "~ arm" }],
  ] as const) {
    const model = fitSync("y ~ arm", data);
    expect((await checksOf(model, {}, name))[0].remedies[0].options).toEqual(options);
    expect(fitSync("y ~ arm", data, options).aic).toBeLessThan(model.aic - 10);
  }
});

test("a model's own series sets the order, and passes when it is true", async () => {
  const data = irregularVisits(2, { sd: 0, drift: 0.6 });
  const reversed = Object.fromEntries(Object.entries(data).map(([name, values]) => [name, values.toReversed()]));
  const [forward, backward] = await Promise.all(
    [data, reversed].map(async (rows) => (await checksOf(fitSync("y ~ ou(day | g)", rows), {}, "timeCorrelation"))[0]),
  );
  expect(backward.observed).toBeCloseTo(forward.observed, 4);
  expect(forward.flagged).toBe(false);
});
