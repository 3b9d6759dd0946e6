import { describe, expect, test } from "vitest";
import {
  countCovariance,
  fitSync,
  logLikelihood,
  predict,
  predictionIntervals,
  probabilities,
} from "../../src/index.ts";
import { readTarget, rowMeans } from "../../src/inference/target.ts";
import { designOf } from "../../src/predict/forecast.ts";
import fixture from "../fixtures/predict.json" with { type: "json" };
import { expectRelative } from "../support/relative.ts";
import { groupedRows, modelOf, normalGrid, range, sum, VARIANTS } from "./support.ts";

const scope = "marginal";
const SLOPES = [
  {
    group: "g",
    sd: [0.5, 0.2],
    correlation: [
      [1, -0.4],
      [-0.4, 1],
    ],
  },
];

test("probabilities and tails agree with R's quadrature, far out and for huge counts", () => {
  const cases = fixture.probabilities;
  cases.value.forEach((value, k) => {
    const [family, event, y, intercept, sd, dispersion, n] = Object.values(cases).map((column) => column[k]);
    const model = modelOf({ family, intercept, dispersion }, "(1 | g)", [{ group: "g", sd: [sd] }]);
    const { values } = probabilities(model, [{ x: 0, n }], { scope, event, counts: [y] });
    expect
      .soft(Math.abs(values[0][0] / value - 1), [family, event, y, intercept, sd, dispersion, n, value].join())
      .toBeLessThan(1e-7);
  });
});

describe.each(VARIANTS)("$family, two parts: $twoPart", (variant) => {
  const model = modelOf(variant, "(1 + x | g)", SLOPES);
  const rows = [
    { x: 1.5, n: 12 },
    { x: -2, n: 5 },
  ];
  const counts = range(600);

  test.each(["marginal", "typical"])("%s moments, tails and intervals follow from the probabilities", (scope) => {
    const { mean, variance } = predict(model, rows, { scope });
    const { low, high } = predictionIntervals(model, rows, { scope, level: 0.8 });
    const [exactly, atMost, atLeast] = ["exactly", "atMost", "atLeast"].map(
      (event) => probabilities(model, rows, { scope, event, counts: event === "exactly" ? counts : range(30) }).values,
    );
    exactly.forEach((p, i) => {
      expectRelative(sum(p), 1, 1e-9);
      expectRelative(mean[i], sum(p.map((each, y) => each * y)), 1e-8);
      expectRelative(variance[i], sum(p.map((each, y) => each * (y - mean[i]) ** 2)), 1e-7);
      for (const y of range(30)) {
        expectRelative(atMost[i][y], sum(p.slice(0, y + 1)), 1e-8);
        expectRelative(atLeast[i][y], sum(p.slice(y)), 1e-6);
      }
      expect([low[i], high[i]]).toEqual([0.1, 0.9].map((share) => atMost[i].findIndex((each) => each >= share)));
    });
  });

  test("a group's covariance and likelihood are those of its conditional ones, averaged", () => {
    const grid = normalGrid(2, 0.5);
    const subject = Object.fromEntries(
      grid.map(([, u, v], k) => [k, [0.5 * u, 0.2 * (-0.4 * u + Math.sqrt(0.84) * v)]]),
    );
    const observed = rows.map((row, i) => ({ ...row, y: 3 - i, g: "a" }));
    const copies = grid.flatMap((_, g) => observed.map((row) => ({ ...row, g })));
    const held = { scope: "conditional", effects: { g: subject } };
    const { mean } = predict(model, copies, held);
    const { byGroup } = logLikelihood(model, copies, held);
    const average = (value) => sum(grid.map(([weight], k) => weight * value(k)));
    const expected =
      average((k) => mean[2 * k] * mean[2 * k + 1]) - average((k) => mean[2 * k]) * average((k) => mean[2 * k + 1]);
    const { covariance, correlation } = countCovariance(model, rows, { scope });
    expectRelative(covariance[0][1], expected, 1e-6);
    expectRelative(correlation[1][0], expected / Math.sqrt(covariance[0][0] * covariance[1][1]), 1e-6);
    expect(countCovariance(model, copies.slice(1, 3), { scope }).covariance[0][1]).toBe(0);
    expect(logLikelihood(model, observed, { scope }).value).toBeCloseTo(
      Math.log(average((k) => Math.exp(byGroup[k]))),
      7,
    );
  });

  test("gradients match differences of the means", () => {
    const perTrial = rows.map(({ x }) => ({ x }));
    const design = designOf(model, perTrial, { response: false, groups: [] }, false);
    const { gradient } = rowMeans(readTarget(model, { scope }, []), design);
    gradient.forEach((column, j) => {
      const [below, above] = [-1e-4, 1e-4].map((step) => {
        const values = model.parameters.values.map((value, k) => value + (k === j ? step : 0));
        return predict({ ...model, parameters: { ...model.parameters, values } }, perTrial, { scope }).mean;
      });
      for (const i of [0, 1]) expect(column[i]).toBeCloseTo((above[i] - below[i]) / 2e-4, 5);
    });
  });
});

test("the marginal mean is exp(variance / 2) times the typical, and its interval allows for the variance", () => {
  const model = fitSync("y ~ x + (1 | g)", groupedRows({ sd: 1 }), { inference: "asymptotic" });
  const [marginal, typical] = ["marginal", "typical"].map((scope) => predict(model, [{ x: 2 }], { scope, level: 0.9 }));
  expectRelative(marginal.mean[0] / typical.mean[0], Math.exp(model.varianceComponents[0].sd[0] ** 2 / 2), 1e-12);
  for (const [result, slopes] of [
    [marginal, [1, 2, 0.5]],
    [typical, [1, 2, 0]],
  ]) {
    const error = Math.sqrt(
      sum(range(9).map((k) => slopes[k % 3] * slopes[Math.floor(k / 3)] * model.parameters.covariance[k])),
    );
    expectRelative(result.stdError[0], result.mean[0] * error, 1e-10);
    expectRelative(result.confLow[0], result.mean[0] * Math.exp(-1.644853627 * error), 1e-8);
    expectRelative(result.confHigh[0], result.mean[0] * Math.exp(1.644853627 * error), 1e-8);
  }
});

test("a binomial interval is the logit's, and a mean without trials is a probability", () => {
  const model = fitSync(
    "cbind(y, n - y) ~ x",
    groupedRows().map((row) => ({ ...row, n: 25 })),
    { family: "binomial" },
  );
  const { confLow, confHigh } = model.coefficients[0];
  const result = predict(model, [{ x: 0, n: 10 }], { scope });
  expectRelative(result.confLow[0], 10 / (1 + Math.exp(-confLow)), 1e-10);
  expectRelative(result.confHigh[0], 10 / (1 + Math.exp(-confHigh)), 1e-10);
  const single = predict(model, [{ x: 0 }], { scope });
  expect(single.perTrial).toBe(true);
  expectRelative(single.mean[0], result.mean[0] / 10, 1e-12);
  expect(() => probabilities(model, [{ x: 0 }], { scope, counts: [1] })).toThrow('no column "n"');
});

test.each(fixture.models)("conditional means and errors of $formula, $family agree with glmmTMB", (peer) => {
  const { formula, family, zeroInflation } = peer;
  const model = fitSync(formula, fixture.data, {
    family,
    zeroInflation,
    quadrature: "laplace",
    inference: "asymptotic",
  });
  const { mean, stdError, approximation } = predict(model, fixture.data, { scope: "conditional" });
  expect(approximation).toBeUndefined();
  fixture.rows.forEach((row, k) => {
    expectRelative(mean[row], peer.mean[k], 2e-4);
    expectRelative(stdError[row], peer.stdError[k], 1e-3);
  });
});

test.each(fixture.models)("the marginal log-likelihood of the fitted rows is the fit's: $formula, $family", (peer) => {
  const model = fitSync(peer.formula, fixture.data, { family: peer.family, zeroInflation: peer.zeroInflation });
  const { value, byGroup, approximation } = logLikelihood(model, fixture.data, { scope });
  expect(Math.abs(value - model.logLik)).toBeLessThan(2e-3);
  expect(sum(Object.values(byGroup))).toBeCloseTo(value, 9);
  const crossed = peer.formula.includes("year");
  expect(Object.keys(byGroup)).toHaveLength(crossed ? 1 : 8);
  expect(approximation !== undefined).toBe(crossed);
});
