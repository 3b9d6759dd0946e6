import { afterEach, describe, expect, test, vi } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { defineModel, fitSync, loadModel, powerCurve, randomEffects, saveModel } from "../../src/index.ts";
import {
  plotDistributions,
  plotPower,
  plotPredictions,
  plotRandomEffects,
  plotRateRatios,
  plotTrajectories,
} from "../../src/plot/node.ts";
import { refusal } from "../support/refusal.ts";
import { corners, marks, near, panelsOf, prose, ruler, texts, tickLabels } from "./reading.ts";

const warn = vi.spyOn(console, "warn");
afterEach(() => expect(warn).not.toHaveBeenCalled());

const trial = fitSync("seizures ~ treatment + period + (1 + period | subject)", epilepsy);
// The means are 2 and 6, from totals of 4 and 12: the log ratio has variance 1/4 + 1/12.
const ARMS = { y: [1, 3, 5, 7], arm: ["a", "a", "b", "b"] };
const assumed = defineModel("y ~ treated + (1 | subject)", {
  coefficients: { "(Intercept)": Math.log(2), treated: Math.log(1.5) },
  varianceComponents: [{ group: "subject", sd: [0.5] }],
});

describe("plotRateRatios", () => {
  test("draws the ratio and its interval where the axis says", () => {
    const svg = plotRateRatios(fitSync("y ~ arm", ARMS));
    const across = ruler(svg, "x", true);
    const margin = Math.exp(1.959964 * Math.sqrt(1 / 3));
    const [{ x1, x2 }] = marks(svg, 'g[stroke-width="2"] line');
    expect([x1, marks(svg, "circle")[0].cx, x2].map(across)).toEqual(near([3 / margin, 3, 3 * margin]));
    expect(texts(svg)).toEqual(expect.arrayContaining(["armb", "3.00 (0.968 to 9.30)"]));
  });

  test.each([
    ["a", /0 \(0 to 0\.\d+\)/],
    ["c", /∞ \([\d.]+ to ∞\)/],
  ])("with reference %s, a limit gets an arrow and an aliased term its words", (arm, figures) => {
    const data = { y: [1, 3, 5, 7, 0, 0], arm: [...ARMS.arm, "c", "c"], copy: [0, 0, 1, 1, 0, 0] };
    const svg = plotRateRatios(fitSync("y ~ arm + copy", data, { reference: { arm } }));
    expect(prose(svg)).toMatch(figures);
    expect(prose(svg)).toMatch(/not estimable.*An arrow marks/);
    expect(marks(svg, 'g[aria-label="dot"] path').length).toBeGreaterThan(0);
    expect(svg.outerHTML).not.toMatch(/NaN|Infinity/);
  });

  test("leaves out the columns of a curve, and takes terms and steps", () => {
    const model = fitSync("seizures ~ poly(period, 2) + age + treatment", epilepsy);
    const labels = (options?) => tickLabels(plotRateRatios(model, options), "y").map((label) => label.textContent);
    expect(labels()).toEqual(["age", "treatmentprogabide"]);
    expect(labels({ terms: ["treatmentprogabide", "age"] })).toEqual(["treatmentprogabide", "age"]);
    expect(prose(plotRateRatios(model, { per: { age: 10 } }))).toContain(
      Math.exp(10 * model.coefficients[3].estimate).toPrecision(3),
    );
    expect(refusal(() => labels({ terms: ["agee"] })).message).toContain('Did you mean "age"');
  });
});

describe("plotRandomEffects", () => {
  test("has a panel for each effect, from the highest level to the lowest", () => {
    const panels = panelsOf(plotRandomEffects(trial));
    expect(panels).toHaveLength(2);
    const slopes = randomEffects(trial)
      .filter(({ term }) => term === "period")
      .sort((a, b) => b.estimate - a.estimate);
    const across = ruler(panels[1], "x");
    expect(marks(panels[1], "circle").map(({ cx }) => across(cx))).toEqual(
      near(slopes.map(({ estimate }) => estimate)),
    );
    const { x1, x2 } = marks(panels[1], "g[stroke-width] line").at(-1);
    expect(across(x2) - across(x1)).toBeCloseTo(2 * 1.959964 * slopes.at(-1).stdError, 4);
  });

  test("names a few levels, unless told not to", () => {
    const model = fitSync("y ~ (1 | g)", { y: [1, 2, 30, 33, 9, 11], g: ["low", "low", "top", "top", "mid", "mid"] });
    expect(tickLabels(plotRandomEffects(model), "y").map((label) => label.textContent)).toEqual(["top", "mid", "low"]);
    expect(plotRandomEffects(model, { labels: false }).outerHTML).not.toContain(">top<");
  });
});

describe("plotDistributions", () => {
  test("shows the Poisson and the Poisson-lognormal probabilities", () => {
    const svg = plotDistributions(assumed, { at: { treated: 1 }, effects: { subject: [Math.log(0.8)] } });
    const up = ruler(svg, "y");
    const [conditional, marginal] = [...svg.querySelectorAll('g[aria-label="rect"]')].map((bars) =>
      [0, 1, 3].map((count) => up(marks(bars, "rect")[count].y)),
    );
    expect(conditional).toEqual(near([0.090718, 0.217723, 0.209014], 5));
    expect(marginal).toEqual(near([0.081086, 0.160907, 0.168999], 5));
    expect(prose(svg)).toMatch(/Conditional: mean 2.4, variance 2.4 Marginal: mean 3.4, variance 6.68 At treated = 1/);
  });

  test("pools large counts without losing probability", () => {
    const svg = plotDistributions(defineModel("y ~ 1", { coefficients: { "(Intercept)": 20 } }));
    const heights = marks(svg, 'g[aria-label="rect"] rect').map(({ y }) => ruler(svg, "y")(y));
    expect(heights.length).toBeLessThan(60);
    expect(heights.reduce((a, b) => a + b)).toBeGreaterThan(0.99);
    expect(prose(svg)).toContain("in bins of");
  });
});

describe("plotPredictions", () => {
  test.each([
    ["typical", 1],
    ["marginal", Math.exp(0.125)],
  ])("the %s curve is the mean of that scope", (scope, factor) => {
    const svg = plotPredictions(assumed, { scope, x: "treated", at: { treated: [0, 2] } });
    const points = corners(marks(svg, 'g[aria-label="line"] path')[0]);
    const means = points.map(([x]) => 2 * factor * 1.5 ** ruler(svg, "x")(x));
    expect(points.map(([, y]) => ruler(svg, "y")(y))).toEqual(near(means));
    expect(prose(svg).toLowerCase()).toContain(`${scope}:`);
  });

  test("a factor gets a point and an interval at each level", () => {
    const svg = plotPredictions(fitSync("y ~ arm", ARMS), { scope: "marginal", x: "arm" });
    const up = ruler(svg, "y");
    expect(marks(svg, "circle").map(({ cy }) => up(cy))).toEqual(near([2, 6]));
    expect(up(marks(svg, 'g[stroke-width="2"] line')[0].y2)).toBeCloseTo(2 * Math.exp(1.959964 / 2), 3);
  });

  test("by gives a curve for each level, and at may name a group", () => {
    const svg = plotPredictions(trial, { scope: "conditional", x: "period", by: "treatment", at: { subject: 25 } });
    expect(marks(svg, 'g[aria-label="area"] path')).toHaveLength(2);
    expect(prose(svg)).toMatch(/treatment = placebo treatment = progabide.*At subject = 25/);
  });
});

describe("plotTrajectories", () => {
  const observed = (panel) => marks(panel, "circle").map(({ cy }) => ruler(panel, "y")(cy));

  test("orders a group's counts by x, past rows that were left out", () => {
    const data = Object.fromEntries(
      Object.entries(epilepsy).map(([name, values]) => [name, [null, ...values.toReversed()]]),
    );
    const model = fitSync("seizures ~ period + (1 | subject)", data);
    const draw = (x?) => observed(plotTrajectories(model, { scope: "posterior", levels: [25], x }));
    expect(draw("period")).toEqual(near([18, 24, 76, 25]));
    expect(draw()).toEqual(near([25, 76, 24, 18]));
  });

  test("the conditional band is about 1.96 Poisson SDs to each side of the group's mean", () => {
    const model = fitSync("seizures ~ (1 | subject)", epilepsy);
    const svg = plotTrajectories(model, { scope: "conditional", levels: [49] });
    const edges = corners(marks(svg, 'g[aria-label="area"] path')[0]).map(([, y]) => Math.abs(ruler(svg, "y")(y) - 75));
    expect(edges.reduce((a, b) => a + b) / edges.length / Math.sqrt(75)).toBeCloseTo(1.96, 0);
  });

  test("depends on the seed alone", () => {
    const draw = (seed) => plotTrajectories(trial, { scope: "marginal", seed }).outerHTML;
    expect(draw(2)).toBe(draw(2));
    expect(draw(2)).not.toBe(draw(3));
  });
});

test("plotPower draws each point against what varies", async () => {
  const options = { term: "treatment", replicates: 20, seed: 1, workers: 0 };
  const model = fitSync("seizures ~ treatment + (1 | subject)", epilepsy);
  for (const [varied, log] of [
    [{ groups: [20, 60] }, false],
    [{ ratios: [0.4, 0.8] }, true],
  ]) {
    const curve = await powerCurve(model, { ...options, ...varied });
    const svg = plotPower(curve);
    const dots = marks(panelsOf(svg)[0], "circle");
    expect(dots.map(({ cx }) => ruler(svg, "x", log)(cx))).toEqual(near(Object.values(varied)[0]));
    expect(dots.map(({ cy }) => ruler(svg, "y")(cy) / 100)).toEqual(near(curve.points.map(({ power }) => power)));
  }
});

test.each([
  [() => plotRateRatios(Promise.resolve(trial)), "invalid-model", /await it/],
  [() => plotRateRatios(trial, { widht: 300 }), "invalid-option", /Did you mean "width"/],
  [() => plotRateRatios(trial, { width: 0 }), "invalid-option", /from 240/],
  [() => plotRateRatios(fitSync("y ~ 1", ARMS)), "not-estimable", /no ratio/],
  [() => plotPredictions(trial, { x: "period" }), "invalid-option", /scope is required/],
  [() => plotPredictions(trial, { scope: "marginal", x: "perod" }), "unknown-column", /Did you mean "period"/],
  [() => plotPredictions(assumed, { scope: "marginal", x: "treated" }), "needs-data", /range of "treated"/],
  [() => plotDistributions(trial, { at: { period: [1, 2] } }), "invalid-option", /one value/],
  [
    () =>
      plotDistributions(defineModel("cbind(y, n - y) ~ 1", { family: "binomial", coefficients: { "(Intercept)": 0 } })),
    "needs-data",
    /trials/,
  ],
  [() => plotTrajectories(trial), "invalid-option", /scope is required/],
  [() => plotTrajectories(trial, { scope: "marginal", levels: [99] }), "unknown-level", /"99"/],
  [() => plotRandomEffects(loadModel(saveModel(trial))), "needs-data", /include/],
  [() => plotRandomEffects(fitSync("y ~ arm", ARMS)), "unsupported", /no random effects/],
  [() => plotPower(trial), "invalid-option", /powerCurve/],
])("refusal %#", (call, code, message) => {
  expect(refusal(call)).toMatchObject({ code, message: expect.stringMatching(message) });
});
