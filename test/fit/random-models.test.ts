import { expect, test } from "vitest";
import { classify, randomModel } from "../../bench/random-models.mjs";
import { createRandom } from "../../bench/shapes.mjs";
import { confint, fitSync } from "../../src/index.ts";
import { codesOf, coefficient, expectSameEstimate, expectWithin } from "./support.ts";

/** The models among the first seeds that are small enough to be quick. */
const models = Array.from({ length: 160 }, (_, seed) => ({ seed, ...randomModel(seed) })).filter(
  ({ data, design }) => data.y.length <= (design.structure === "three effects" ? 40 : 300),
);

test("random models converge or name their cause", () => {
  const failures = models
    .map((model) => [model.seed, classify(fitSync, model).outcome])
    .filter(([, outcome]) => outcome !== "converged" && outcome !== "named");
  expect(models.length).toBeGreaterThan(60);
  expect(failures).toEqual([]);
});

test("a nested mixture is not led to where Laplace is unbounded", () => {
  const { formula, data, options, design } = randomModel(3043);
  const { converged, varianceComponents } = fitSync(formula, data, options);
  expect(converged).toBe(true);
  expectWithin(varianceComponents.find(({ group }) => group === "row").sd[0], design.otherSd, 0.1);
});

test("a search whose variances head for infinity gives up before its limit of 200 steps, and says so", () => {
  const { formula, data, options } = randomModel(4975);
  let steps = 0;
  const model = fitSync(formula, data, { ...options, onProgress: ({ iteration }) => (steps = iteration) });
  expect(codesOf(model)).toEqual(expect.arrayContaining(["not-converged", "integration"]));
  expect(steps).toBeLessThan(200);
});

const mapColumns = (data, change) =>
  Object.fromEntries(Object.entries(data).map(([name, v]) => [name, change(v, name)]));

/** Each returns other data for the same model, and the factor by which the coefficient of t shrinks. */
const CHANGES = {
  "the order of rows": (data, random) => {
    const keys = data.y.map(random.uniform);
    const order = keys.map((_, i) => i).sort((a, b) => keys[a] - keys[b]);
    return [mapColumns(data, (values) => order.map((i) => values[i])), 1];
  },
  "the labels of groups and levels": (data) => {
    const relabel = (label) => `${(Number(label.slice(1)) * 7919 + 5) % 1009} ${label}`;
    return [mapColumns(data, (values) => (typeof values[0] === "string" ? values.map(relabel) : values)), 1];
  },
  "the units of predictors and exposure": (data, random) => {
    const scale = 10 ** (12 * random.uniform() - 6);
    const scaled = (values, name) => (["x", "t", "exposure"].includes(name) ? values.map((v) => v * scale) : values);
    return [mapColumns(data, scaled), scale];
  },
};

test.each(Object.keys(CHANGES))("%s changes nothing", (kind) => {
  let compared = 0;
  for (const { seed, formula, data, options } of models) {
    const { model, outcome } = classify(fitSync, { formula, data, options });
    if (outcome !== "converged") continue;
    const [other, scale] = CHANGES[kind](data, createRandom(seed));
    const again = fitSync(formula, other, options);
    const { estimate, stdError } = coefficient(again, "t");
    expect(codesOf(again), `seed ${seed}`).toEqual(codesOf(model));
    expectWithin(again.logLik, model.logLik, 2e-3, `seed ${seed}`);
    const expected = { ...coefficient(model, "t"), term: `seed ${seed}` };
    expectSameEstimate({ estimate: estimate * scale, stdError: stdError * scale }, expected, 0.01);
    compared++;
  }
  expect(compared).toBeGreaterThan(30);
});

test.each([274, 433, 1082])("sparse counts beside a boundary keep errors of an ordinary size: seed %i", (seed) => {
  const { formula, data, options } = randomModel(seed);
  const [adjusted, plain] = (["adjusted", "asymptotic"] as const).map((inference) =>
    coefficient(fitSync(formula, data, { ...options, inference }), "t"),
  );
  expectWithin(Math.log(adjusted.stdError / plain.stdError), 0, 1);
  expect(adjusted.df).toBeGreaterThanOrEqual(1);
});

test("a crossed fit is no lower than one of its factors alone, across a valley", () => {
  const { formula, data, options } = randomModel(509);
  const alone = fitSync(formula.replace(" + (1 | g)", ""), data, options);
  expect(fitSync(formula, data, options).logLik).toBeGreaterThan(alone.logLik - 1e-3);
});

test("a minute SD that huge counts determine is not taken for 0", () => {
  const { formula, data, options } = randomModel(397);
  const without = fitSync(formula.replace(" + (1 | h)", ""), data, options);
  expect(fitSync(formula, data, options).logLik).toBeGreaterThan(without.logLik + 2);
});

test.each([768, 780])("crossed groups with thousands of events converge: seed %i", (seed) =>
  expect(classify(fitSync, randomModel(seed)).model.converged).toBe(true),
);

test.each([75, 689, 1327, 4568])("a crossed search settles beside diverging coefficients: seed %i", (seed) =>
  expect(classify(fitSync, randomModel(seed)).outcome).toBe("named"),
);

test("an estimate with one degree of freedom has a profile interval", async () => {
  const { formula, data, options } = randomModel(212);
  const [{ lowStatus, highStatus }] = await confint(fitSync(formula, data, options), { terms: ["arm"], workers: 0 });
  expect([lowStatus, highStatus]).toEqual(["found", "found"]);
});
