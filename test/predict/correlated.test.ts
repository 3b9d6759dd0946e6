// Posteriors of terms whose levels are correlated, and of effects in the zero part, against dense grids.
import { describe, expect, test } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";
import { countCovariance, defineModel, fitSync, loadModel, logLikelihood, predict } from "../../src/index.ts";
import { poisson, predictionIntervals, probabilities, saveModel, simulate } from "../../src/index.ts";
import { levelPosteriors } from "../../src/predict/level-posteriors.ts";
import { refusal } from "../support/refusal.ts";
import { expectRelative } from "../support/relative.ts";
import { groupedRows, normalGrid, poissonPmf, range, sum } from "./support.ts";

const scope = "posterior";
const SD = 0.7;
const grid = normalGrid(4, 0.6, 4.8);

/** Columns that are dependent on earlier ones are 0. */
function cholesky(matrix) {
  const root = matrix.map((row) => row.map(() => 0));
  matrix.forEach((row, i) => {
    for (let j = 0; j <= i; j++) {
      const rest = row[j] - sum(range(j).map((k) => root[i][k] * root[j][k]));
      root[i][j] = i === j ? Math.sqrt(rest > 1e-12 ? rest : 0) : root[j][j] && rest / root[j][j];
    }
  });
  return root;
}

const square = (entry) => range(4).map((i) => range(4).map((j) => entry(i, j)));
const times = [1, 2, 4, 6];
const days = [0, 1.5, 4, 2.5];
const places = [
  [0, 0],
  [1, 0],
  [0, 2],
  [1, 1],
];
const labels = ["a", "b", "c", "d"];
const kinship = square((i, j) => (i === j ? 1 + i / 4 : i >> 1 === j >> 1 ? 0.6 : 0.1));
// The pseudo-inverse of a ring's Laplacian, over its diagonal.
const ring = square((i, j) => [1, -0.2, -0.6, -0.2][Math.abs(i - j)]);
const distance = (i, j) => Math.hypot(places[i][0] - places[j][0], places[i][1] - places[j][1]) / 2;
const sites = range(4).map((k) => ({
  g: "A",
  t: times[k],
  day: days[k],
  east: places[k][0],
  north: places[k][1],
  label: labels[k],
}));
const history = [0, 5, 2].map((y, k) => ({ ...sites[k], y }));

describe.each([
  ["ar1(t | g)", { group: "g", rho: 0.8 }, square((i, j) => 0.8 ** Math.abs(times[i] - times[j]))],
  ["ou(day)", { group: "day", range: 3 }, square((i, j) => Math.exp(-Math.abs(days[i] - days[j]) / 3))],
  [
    "matern(east, north)",
    { group: "east:north", range: 2 },
    square((i, j) => (1 + distance(i, j)) * Math.exp(-distance(i, j))),
  ],
  [
    "related(label)",
    { group: "label" },
    kinship,
    { covariance: { label: labels, ...Object.fromEntries(labels.map((label, k) => [label, kinship[k]])) } },
  ],
  ["car(label)", { group: "label" }, ring, { neighbours: { from: labels, to: ["b", "c", "d", "a"] } }],
])("%s", (term, component, correlation, table = undefined) => {
  const model = defineModel(`y ~ 1 + ${term}`, {
    coefficients: { "(Intercept)": 0.4 },
    varianceComponents: [{ ...component, sd: [SD] }],
    ...(table && { structures: { label: table } }),
  });
  const root = cholesky(correlation);
  const etas = grid.map(([, ...u]) => root.map((row) => 0.4 + SD * sum(row.map((entry, k) => entry * u[k]))));
  const weights = grid.map(([weight], k) => history.reduce((p, { y }, i) => p * poissonPmf(y, etas[k][i]), weight));
  const average = (value) => sum(weights.map((weight, k) => weight * value(etas[k]))) / sum(weights);
  const means = range(4).map((i) => average((eta) => Math.exp(eta[i])));

  test("gives the means at known sites and at a new one", () => {
    const { mean, approximation } = predict(model, sites, { scope, history });
    means.forEach((expected, i) => expectRelative(mean[i], expected, 5e-3));
    expect(approximation).toBeDefined();
  });

  test("gives a new site's probabilities and likelihood", () => {
    const { values } = probabilities(model, [sites[3]], { scope, history, counts: [0, 2, 5] });
    [0, 2, 5].forEach((y, k) => {
      const expected = average((eta) => poissonPmf(y, eta[3]));
      expectRelative(values[0][k], expected, 0.01);
      expectRelative(Math.exp(logLikelihood(model, [{ ...sites[3], y }], { scope, history }).value), expected, 0.01);
    });
  });

  test("gives the covariances of counts, before and after the history", () => {
    const before = countCovariance(model, sites, { scope: "marginal" }).covariance;
    const prior = (i) => Math.exp(0.4 + (SD ** 2 * correlation[i][i]) / 2);
    expectRelative(before[3][2], prior(3) * prior(2) * Math.expm1(SD ** 2 * correlation[3][2]), 1e-6);
    const after = countCovariance(model, sites, { scope, history }).correlation;
    const moment = (i, j) =>
      average((eta) => Math.exp(eta[i] + eta[j])) - means[i] * means[j] + (i === j ? means[i] : 0);
    expect(Math.abs(after[3][2] - moment(3, 2) / Math.sqrt(moment(3, 3) * moment(2, 2)))).toBeLessThan(0.01);
  });
});

describe.each(["poisson", "truncatedPoisson"])("effects in the zero part of %s", (family) => {
  const model = defineModel("y ~ 1 + (1 | g)", {
    family,
    coefficients: { "(Intercept)": 0.8 },
    zeroInflation: "~ 1 + (1 | g)",
    zeroCoefficients: { "(Intercept)": -0.5 },
    varianceComponents: [
      { group: "g", sd: [0.5] },
      { group: "g", sd: [1], part: "zero" },
    ],
  });
  const pmf = (y, [u, v]) => {
    const [eta, zero] = [0.8 + 0.5 * u, 1 / (1 + Math.exp(0.5 - v))];
    const counted =
      family === "poisson" ? poissonPmf(y, eta) : (y > 0 ? poissonPmf(y, eta) : 0) / (1 - poissonPmf(0, eta));
    return (1 - zero) * counted + (y === 0 ? zero : 0);
  };
  const plane = normalGrid(2, 0.4);
  const likelihood = (counts) => sum(plane.map(([weight, ...u]) => counts.reduce((p, y) => p * pmf(y, u), weight)));
  const row = { g: "A" };

  test.each([
    ["marginal", [], 1e-6],
    [scope, [0, 0, 4, 0, 2], family === "poisson" ? 0.05 : 0.005],
  ])("in the scope %s", (own, past, tolerance) => {
    const options = { scope: own, ...(past.length > 0 && { history: past.map((y) => ({ ...row, y })) }) };
    const expected = range(60).map((y) => likelihood([...past, y]) / likelihood(past));
    const { values } = probabilities(model, [row], { ...options, counts: [0, 1, 4] });
    [0, 1, 4].forEach((y, k) => expectRelative(values[0][k], expected[y], tolerance));
    expectRelative(predict(model, [row], options).mean[0], sum(expected.map((p, y) => p * y)), tolerance);
  });

  test("two counts of a group vary together through both parts", () => {
    const mean = (u) => sum(range(150).map((y) => y * pmf(y, u)));
    const moments = [1, 2].map((power) =>
      sum(normalGrid(2, 0.6, 6).map(([weight, ...u]) => weight * mean(u) ** power)),
    );
    const { covariance } = countCovariance(model, [row, row], { scope: "marginal" });
    expectRelative(covariance[0][1], moments[1] - moments[0] ** 2, 1e-4);
  });
});

describe("a fitted series", () => {
  const random = createRandom(3);
  let effect = 0;
  const rows = range(320).map((i) => {
    effect = i % 8 ? 0.6 * effect + 0.8 * random.normal() : random.normal();
    const x = random.normal();
    return {
      g: `g${i >> 3}`,
      t: i % 8,
      x,
      y: poisson.quantile(random.uniform(), Math.exp(0.8 + 0.3 * x + 0.7 * effect)),
    };
  });
  const model = fitSync("y ~ x + ar1(t | g)", rows, { inference: "asymptotic" });
  const next = [3, 8, 9, 500].map((t) => ({ g: "g2", x: 0, t }));

  test("forgets its past far ahead", () => {
    const [ahead, marginal] = [scope, "marginal"].map((own) => predict(model, next, { scope: own }));
    expectRelative(ahead.mean[3], marginal.mean[3], 1e-6);
    expect(ahead.newGroup).toEqual([false, false, false, false]);
    expect(predictionIntervals(model, next, { scope }).high[3]).toBe(
      predictionIntervals(model, next, { scope: "marginal" }).high[3],
    );
  });

  test("is simulated as it is predicted", async () => {
    const replicates = 4000;
    const { counts } = await simulate(model, { scope, data: next, replicates, seed: 1, workers: 0 });
    const { mean, variance } = predict(model, next, { scope });
    next.forEach((_, i) => {
      const found = sum(counts.map((replicate) => replicate[i])) / replicates;
      expect(Math.abs(found - mean[i])).toBeLessThan(3.5 * Math.sqrt(variance[i] / replicates));
    });
  });

  test("needs its data to forecast, but not at a fitted time", () => {
    const lean = loadModel(saveModel(model, { include: "effects" }));
    expectRelative(predict(lean, [next[0]], { scope }).mean[0], predict(model, [next[0]], { scope }).mean[0], 0.01);
    expect(refusal(() => predict(lean, next, { scope })).code).toBe("needs-data");
  });
});

test("each level's posterior is that of a dense grid, widened a little", () => {
  const rows = groupedRows({ groups: 200, sd: 0.8 }).filter((_, i) => i % 8 < 2);
  const model = fitSync("y ~ x + (1 | g)", rows);
  const [[intercept, slope], [sd]] = [
    model.coefficients.map(({ estimate }) => estimate),
    model.varianceComponents[0].sd,
  ];
  const found = levelPosteriors(model, "g", 0.9, 1.2);
  for (const label of ["g0", "g1", "g2"]) {
    const k = found.levels.indexOf(label);
    const own = rows.filter(({ g }) => g === label);
    const points = normalGrid(1, 0.002).map(([weight, u]) => [
      own.reduce((p, { x, y }) => p * poissonPmf(y, intercept + slope * x + sd * u), weight),
      Math.exp(sd * u),
    ]);
    const average = (value) => sum(points.map(([p, ratio]) => p * value(ratio))) / sum(points.map(([p]) => p));
    expectRelative(
      found.ratio[k],
      average((ratio) => ratio),
      1e-6,
    );
    for (const tail of [average((ratio) => ratio < found.low[k]), average((ratio) => ratio > found.high[k])]) {
      expect(tail).toBeGreaterThan(0.04);
      expect(tail).toBeLessThan(0.051);
    }
    expect(Math.abs(found.exceedance[k] - average((ratio) => ratio > 1.2))).toBeLessThan(0.01);
  }
});
