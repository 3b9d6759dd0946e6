import { describe, expect, test } from "vitest";
import {
  fitSync,
  loadModel,
  logLikelihood,
  predict,
  predictionIntervals,
  probabilities,
  saveModel,
} from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";
import { expectRelative } from "../support/relative.ts";
import { groupedRows, modelOf, normalGrid, poissonPmf, range, sum, VARIANTS } from "./support.ts";

const scope = "posterior";
const components = (sds) => Object.entries(sds).map(([group, sd]) => ({ group, sd: [sd].flat() }));
const history = [
  { a: "A", g: 1, x: -1, y: 1, n: 9 },
  { a: "A", g: 1, x: 0.5, y: 4, n: 9 },
  { a: "A", g: 2, x: 1, y: 1, n: 9 },
];

/** Compares with a dense grid over standard normals, from which `effect(row, u)` makes a row's random part. */
function expectBruteForce(model, row, options, grid, effect) {
  const tolerance = 1e-7;
  const eta = (each, u) => 0.4 + 0.3 * each.x + effect(each, u);
  const weights = grid.map(([weight, ...u]) =>
    history.reduce((p, each) => p * poissonPmf(each.y, eta(each, u)), weight),
  );
  const etas = grid.map(([, ...u]) => eta(row, u));
  const average = (value) => sum(weights.map((weight, k) => weight * value(etas[k]))) / sum(weights);
  const counts = [0, 2, 9];
  const { values, approximation } = probabilities(model, [row], { ...options, history, counts });
  counts.forEach((y, k) => {
    const expected = average((each) => poissonPmf(y, each));
    expectRelative(values[0][k], expected, tolerance);
    const likelihood = logLikelihood(model, [{ ...row, y }], { ...options, history });
    expectRelative(Math.exp(likelihood.value), expected, likelihood.approximation ? 2e-2 : tolerance);
  });
  const { mean, variance } = predict(model, [row], { ...options, history });
  const first = average(Math.exp);
  expectRelative(mean[0], first, tolerance);
  expectRelative(variance[0], first + average((each) => Math.exp(2 * each)) - first ** 2, tolerance);
  return approximation;
}

describe("against a dense grid", () => {
  test("one intercept", () => {
    const model = modelOf({}, "(1 | a)", components({ a: 1.5 }));
    expect(
      expectBruteForce(model, { a: "A", x: 2 }, { scope }, normalGrid(1, 0.02), (_, [u]) => 1.5 * u),
    ).toBeUndefined();
  });

  test.each(["(1 + x || a)", "(1 | a) + (0 + x | a)"])("a slope: %s", (random) => {
    const sds = random.includes("||")
      ? components({ a: [0.8, 0.4] })
      : [...components({ a: 0.8 }), ...components({ a: 0.4 })];
    const effect = ({ x }, [u, v]) => 0.8 * u + 0.4 * v * x;
    for (const x of [0, -3]) {
      expect(
        expectBruteForce(modelOf({}, random, sds), { a: "A", x }, { scope }, normalGrid(2, 0.15, 8.4), effect),
      ).toBeUndefined();
    }
  });

  test("a slope alone, also where it has no effect", () => {
    const model = modelOf({}, "(0 + x | a)", components({ a: 0.6 }));
    for (const x of [0, 1e-3, 2])
      expectBruteForce(model, { a: "A", x }, { scope }, normalGrid(1, 0.05), (row, [u]) => 0.6 * u * row.x);
  });

  const nested = modelOf({}, "(1 | a/g)", components({ a: 0.6, "g:a": 0.5 }));
  const cube = normalGrid(3, 0.35);

  test("a known patient in a known clinic", () => {
    const effect = ({ g }, u) => 0.6 * u[0] + 0.5 * u[g];
    expect(expectBruteForce(nested, { a: "A", g: 1, x: 1 }, { scope }, cube, effect)).toBeUndefined();
  });

  test("a typical patient in a known clinic", () => {
    const row = { a: "A", g: 1, x: 1 };
    const effect = (each, u) => 0.6 * u[0] + (each === row ? 0 : 0.5 * u[each.g]);
    expectBruteForce(nested, row, { scope: { a: scope, g: "typical" } }, cube, effect);
  });

  test("a known patient in a clinic that is held", () => {
    const options = { scope: { a: "conditional", g: scope }, effects: { a: [0.7] } };
    expectBruteForce(nested, { a: "A", g: 2, x: 1 }, options, normalGrid(2, 0.2), ({ g }, u) => 0.7 + 0.5 * u[g - 1]);
  });

  test("crossed effects are near, and say that they are approximate", () => {
    const model = modelOf({}, "(1 | a) + (1 | g)", components({ a: 0.3, g: 0.8 }));
    const past = [...history, { a: "B", g: 1, x: 0, y: 0 }, { a: "B", g: 3, x: 0, y: 2 }];
    const row = { a: "B", g: 2, x: 0 };
    const { values, approximation } = probabilities(model, [row], { scope, history: past, counts: [0, 1, 2, 3] });
    const axis = normalGrid(1, 0.25);
    const likelihood = (rows) =>
      sum(
        normalGrid(2, 0.5).map(([weight, ...u]) =>
          [1, 2, 3].reduce((product, g) => {
            const own = rows.filter((each) => each.g === g);
            const given = (v) =>
              own.reduce(
                (p, { a, x, y }) => p * poissonPmf(y, 0.4 + 0.3 * x + 0.3 * u[a === "A" ? 0 : 1] + 0.8 * v),
                1,
              );
            return product * sum(axis.map(([w, v]) => w * given(v)));
          }, weight),
        ),
      );
    values[0].forEach((value, y) =>
      expectRelative(value, likelihood([...past, { ...row, y }]) / likelihood(past), 0.03),
    );
    expect(approximation).toMatch("partly normal");
  });
});

const STRUCTURES = [
  ["(1 | a)", { a: 0.9 }, { a: "A" }],
  ["(1 + x || a)", { a: [0.7, 0.3] }, { a: "A" }],
  ["(1 + x + I(x^2) || a)", { a: [0.7, 0.3, 0.2] }, { a: "A" }],
  ["(1 | a/g)", { a: 0.6, "g:a": 0.5 }, { a: "A", g: 2 }],
  ["(1 | a/g)", { a: 0.6, "g:a": 0.5 }, { a: "A", g: "new" }],
  ["(1 | a/g/x)", { a: 0.6, "g:a": 0.5, "x:g:a": 0.3 }, { a: "A", g: 1 }],
];

describe.each(VARIANTS)("$family, two parts: $twoPart", (variant) => {
  test.each(STRUCTURES)("P(new | history) is L(history + new) / L(history): %s %j %j", (random, sds, labels) => {
    const model = modelOf(variant, random, components(sds));
    const past = variant.twoPart ? [...history, { ...history[0], y: 0 }] : history;
    const row = { ...labels, x: 0.5, n: 9 };
    const marginal = (rows) => logLikelihood(model, rows, { scope: "marginal" }).value;
    const { values, approximation } = probabilities(model, [row], { scope, history: past, counts: range(250) });
    expect(approximation).toBeUndefined();
    for (const y of [1, 4, 9, ...(variant.twoPart ? [0] : [])]) {
      expectRelative(values[0][y], Math.exp(marginal([...past, { ...row, y }]) - marginal(past)), 1e-6);
    }
    const { mean } = predict(model, [row], { scope, history: past });
    expectRelative(mean[0], sum(values[0].map((p, y) => p * y)), 1e-5);
  });
});

test("huge counts pin the effect down, and far tails keep their digits", () => {
  const model = modelOf({}, "(1 | a)", components({ a: 3 }));
  const marginal = (rows) => logLikelihood(model, rows, { scope: "marginal" }).value;
  for (const [seen, y] of [
    [1e6, 1e6 + 5e3],
    [1e4, 8000],
    [0, 300],
  ]) {
    const past = range(3).map(() => ({ a: 1, x: 0, y: seen }));
    const { values } = probabilities(model, past, { scope, history: past, counts: [y] });
    expectRelative(values[2][0], Math.exp(marginal([...past, { a: 1, x: 0, y }]) - marginal(past)), 1e-6);
  }
  const past = [{ a: 1, x: 0, y: 1e8 }];
  const thrice = { scope, history: [...past, ...past, ...past], counts: [1e8 + 5e4] };
  // By mpmath, to 40 digits.
  expectRelative(probabilities(model, past, thrice).values[0][0], 2.93449623664766e-9, 1e-6);
  expectRelative(predict(model, past, { scope, history: past }).variance[0], 2e8, 1e-6);
  const { low, high } = predictionIntervals(model, past, { scope, history: past });
  expectRelative(high[0] - low[0], 2 * 1.959964 * Math.sqrt(2e8), 1e-4);
});

test("a tiny inner variance under a strong history is as good as none", () => {
  const past = range(30).map((k) => ({ a: 1, g: k % 3, x: 0, y: 290 + k }));
  const [nested, single] = [
    modelOf({ intercept: -4 }, "(1 | a/g)", components({ a: 0.3, "g:a": 1e-4 })),
    modelOf({ intercept: -4 }, "(1 | a)", components({ a: 0.3 })),
  ].map((model) => probabilities(model, [past[0]], { scope, history: past, counts: [300] }).values[0][0]);
  expectRelative(nested, single, 1e-4);
});

test("nbinom1 finds the higher of two peaks", () => {
  const model = modelOf({ family: "nbinom1", intercept: -4, dispersion: 0.3 }, "(1 | a)", components({ a: 0.3 }));
  const effects = range(8000).map((k) => [0.002 * k - 3]);
  const copies = effects.map((_, a) => ({ a, x: 0, y: 295 }));
  const { byGroup } = logLikelihood(model, copies, { scope: "conditional", effects: { a: { ...effects } } });
  const logSum = (times) => {
    const terms = effects.map(([b], k) => times * byGroup[k] - (b * b) / 0.18);
    const peak = Math.max(...terms);
    return peak + Math.log((0.002 * sum(terms.map((term) => Math.exp(term - peak)))) / Math.sqrt(0.18 * Math.PI));
  };
  const chance = (options) => Math.log(probabilities(model, [copies[0]], { ...options, counts: [295] }).values[0][0]);
  expect(chance({ scope: "marginal" })).toBeCloseTo(logSum(1), 7);
  expect(chance({ scope, history: [copies[0]] })).toBeCloseTo(logSum(2) - logSum(1), 7);
});

test("a likelihood that runs out of nodes says so", () => {
  const model = modelOf({ twoPart: true, intercept: 3 }, "(1 | a)", components({ a: 30 }));
  const zeros = range(4).map(() => ({ a: 1, x: 0, y: 0 }));
  expect(logLikelihood(model, zeros, { scope: "marginal" }).approximation).toMatch("skewed");
});

describe("a fitted model", () => {
  const rows = groupedRows();
  const model = fitSync("y ~ x + (1 | g)", rows, { inference: "asymptotic" });
  const own = rows.filter(({ g }) => g === "g3");
  const next = [
    { g: "g3", x: 1 },
    { g: "stranger", x: 1 },
  ];
  const fitted = predict(model, next, { scope });

  test("a new group gets the population's counts, the interval of its own mean, and a mark", () => {
    const marginal = predict(model, next, { scope: "marginal" });
    for (const field of ["mean", "variance"]) expectRelative(fitted[field][1], marginal[field][1], 1e-12);
    const typical = predict(model, next, { scope: "typical" });
    const reach = 1.959964 * Math.hypot(model.varianceComponents[0].sd[0], typical.stdError[1] / typical.mean[1]);
    expectRelative(fitted.confLow[1], typical.mean[1] * Math.exp(-reach), 1e-6);
    expectRelative(fitted.confHigh[1], typical.mean[1] * Math.exp(reach), 1e-6);
    expect(fitted.newGroup).toEqual([false, true]);
    expect(marginal.newGroup).toBeUndefined();
  });

  test("a known group's interval is about as wide as its conditional one", () => {
    const held = predict(model, [next[0]], { scope: "conditional" });
    expectRelative(fitted.confHigh[0] / fitted.confLow[0], held.confHigh[0] / held.confLow[0], 0.01);
  });

  test("history forecasts a stranger as the fit would have, with or without the fitted rows", () => {
    const renamed = own.map((row) => ({ ...row, g: "stranger" }));
    for (const each of [model, loadModel(saveModel(model))]) {
      const { mean, confLow } = predict(each, next, { scope, history: renamed });
      expectRelative(mean[1], fitted.mean[0], 1e-9);
      expectRelative(confLow[1], fitted.confLow[0], 1e-6);
    }
  });

  test("history replaces a subject's fitted rows, so none counts twice", () => {
    expectRelative(predict(model, next, { scope, history: own }).mean[0], fitted.mean[0], 1e-9);
  });

  test("what saving leaves out is asked for, or named as an approximation", () => {
    expect(predict(loadModel(saveModel(model, { include: ["effects", "data"] })), next, { scope })).toEqual(fitted);
    const bare = loadModel(saveModel(model));
    for (const scope of ["posterior", "conditional"])
      expect(refusal(() => predict(bare, own, { scope })).code).toBe("needs-data");
    const withEffects = loadModel(saveModel(model, { include: "effects" }));
    const { mean, approximation } = predict(withEffects, next, { scope });
    expectRelative(mean[0], fitted.mean[0], 1e-5);
    expect(approximation).toMatch("without its data");
    expect(refusal(() => logLikelihood(withEffects, own, { scope })).code).toBe("needs-data");
    expect(refusal(() => predict(withEffects, next, { scope, history: rows.slice(0, 8) })).code).toBe("needs-data");
  });

  test("a fault in history is named as such", () => {
    expect(refusal(() => predict(model, next, { scope, history: [{ g: 1, x: 0, y: -1 }] })).message).toMatch(
      "In history: In row 1",
    );
    expect(refusal(() => predict(model, next, { scope: "marginal", history: own })).details.option).toBe("history");
  });
});

describe("a model saved with its effects alone", () => {
  const rows = groupedRows({ groups: 40, sd: 1.2 })
    .filter((_, i) => i % 8 < 3)
    .map((row, i) => ({ ...row, site: Math.floor(i / 15), rater: i % 7, y: i % 5 ? row.y * (1 + (i % 7 > 4)) : 0 }));

  test.each([
    ["y ~ x + (1 | g)", {}],
    ["y ~ x + (1 | g)", { family: "nbinom1" }],
    ["y ~ x + (1 | g)", { family: "nbinom2", zeroInflation: "~ x" }],
    ["I(y > 2) ~ x + (1 | g)", { family: "binomial" }],
    ["y ~ x + (1 | site/g)", {}],
    ["y ~ x + (1 | g) + (1 | rater)", {}],
  ])("has the posterior means of %s, %j", (formula, options) => {
    const model = fitSync(formula, rows, options);
    const later = rows.map((row) => ({ ...row, x: 0.5 }));
    const [lean, whole] = [loadModel(saveModel(model, { include: "effects" })), model].map(
      (each) => predict(each, later, { scope }).mean,
    );
    whole.forEach((mean, i) => expectRelative(lean[i], mean, formula.includes("rater") ? 0.02 : 0.01));
  });
});

test("a kept posterior gives what a new one does, after other models have had its engine", () => {
  const models = range(7).map((seed) => fitSync("y ~ x + (1 | g)", groupedRows({ seed: seed + 1 })));
  const read = (model) => predict(model, [{ g: "g3", x: 1 }], { scope });
  const first = models.map(read);
  expect(models.toReversed().map(read).toReversed()).toEqual(first);
});

test("crossed rows of unseen pairs get the same errors, few or many at a time", () => {
  const rows = groupedRows({ groups: 120 }).map((row, i) => ({
    ...row,
    h: (i * 37) % 101,
    y: row.y + (((i * 37) % 101) % 4),
  }));
  const model = fitSync("y ~ x + (1 | g) + (1 | h)", rows);
  const next = rows.map((row) => ({ ...row, h: (row.h + 1) % 101 }));
  const [few, many] = [next.slice(0, 5), next].map((data) => predict(model, data, { scope }));
  range(5).forEach((i) => expectRelative(many.stdError[i], few.stdError[i], 1e-4));
});

test("rows far outside the fitted range are marked, after saving too", () => {
  const rows = groupedRows().map((row, i) => ({ ...row, x: (i % 11) * 10 }));
  const model = loadModel(saveModel(fitSync("y ~ x + (1 | g)", rows)));
  const { extrapolated } = predict(model, { x: [-70, -20, 50, null, 130, 170] }, { scope: "marginal" });
  expect(extrapolated).toEqual([true, false, false, false, false, true]);
});

test("the limits for a new group's count, after six groups, are Student's", () => {
  const rows = [0.3, -0.5, 0.1, 0.6, -0.2, -0.4].map((b, g) => ({ g, y: Math.round(1e6 * Math.exp(b)) }));
  const logs = rows.map(({ y }) => Math.log(y));
  const mean = sum(logs) / 6;
  // R: qt(0.975, 5).
  const reach = 2.570582 * Math.sqrt((sum(logs.map((log) => (log - mean) ** 2)) / 5) * (1 + 1 / 6));
  const { low, high } = predictionIntervals(fitSync("y ~ 1 + (1 | g)", rows), [{ g: 9 }], { scope: "marginal" });
  expectRelative(low[0], Math.exp(mean - reach), 0.01);
  expectRelative(high[0], Math.exp(mean + reach), 0.01);
});
