import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bootstrap, compare, confint, contrasts, defineModel, fitSync, jointTests } from "../../src/index.ts";
import { loadModel, power, rateRatios, robust, saveModel, simulate, simulationStudy } from "../../src/index.ts";
import { summary, vcov } from "../../src/index.ts";
import { expectRelative } from "../support/relative.ts";

/** Made by test/fixtures/scripts/few-groups.R. */
const R = JSON.parse(readFileSync(new URL("../fixtures/few-groups.json", import.meta.url), "utf8"));
const HERE = { workers: 0 };
/** From tables: t on 4 df at 0.975, and chi-squared on 4 df at 0.975 and 0.025. */
const [T4, CHI_HIGH, CHI_LOW] = [2.776445, 11.143287, 0.484419];

const mean = (values) => values.reduce((sum, each) => sum + each) / values.length;
const squares = (values) => values.reduce((sum, each) => sum + (each - mean(values)) ** 2, 0);
const restrictedSds = ({ parameters }) => [...parameters.adjustment.restricted.subarray(3)].map(Math.sqrt);

// With counts near a million, a group's log mean is known exactly, and the textbook's analysis of those is the answer.
const LOGS = [0.31, 0.9, -0.42, 0.35, 0.05, 1.24];
const SLOPES = [0.2, -0.1, 0.5, 0.3, 0.65, 0.1];
const exact = (slope) =>
  LOGS.flatMap((log, g) =>
    [-1, 1].map((x) => ({ g, x, arm: g % 2, dose: "abc"[g >> 1], y: Math.round(Math.exp(14 + log + slope(g) * x)) })),
  );

describe("six groups with huge counts", () => {
  const rows = exact(() => 0);
  const model = fitSync("y ~ arm + (1 | g)", rows);
  const arms = [0, 1].map((arm) => LOGS.filter((_, g) => g % 2 === arm));
  const variance = (squares(arms[0]) + squares(arms[1])) / 4;
  const [difference, stdError] = [mean(arms[1]) - mean(arms[0]), Math.sqrt((2 * variance) / 3)];

  test("give the t-test, wherever it is asked for", async () => {
    const [ratio] = rateRatios(model);
    const [contrast] = contrasts(model, { scope: "marginal", by: "arm" }).rows;
    for (const found of [model.coefficients[1], ratio, contrast, robust(model).coefficients[1]]) {
      expectRelative(found.stdError, stdError, 1e-3);
      expectRelative(found.df, 4, 1e-3);
    }
    for (const method of ["profile", "wald", "robust"] as const) {
      const [, { confLow, confHigh }] = await confint(model, { method, ...HERE });
      expectRelative(difference - confLow, T4 * stdError, 2e-3);
      expectRelative(confHigh - difference, T4 * stdError, 2e-3);
    }
    expectRelative(Math.sqrt(vcov(model).matrix[1][1]), stdError, 1e-3);
    expectRelative(compare(fitSync("y ~ (1 | g)", rows), model).pValue, ratio.pValue, 1e-3);
  });

  test.each(["profile", "wald"] as const)("give the chi-squared interval of the SD by %s", async (method) => {
    const [, , { confLow, confHigh }] = await confint(model, { method, ...HERE });
    expectRelative(confLow, Math.sqrt((4 * variance) / CHI_HIGH), 2e-3);
    expectRelative(confHigh, Math.sqrt((4 * variance) / CHI_LOW), 2e-3);
  });

  test("give the F test of the analysis of variance", () => {
    const within = [0, 2, 4].reduce((sum, g) => sum + squares(LOGS.slice(g, g + 2)), 0);
    const fValue = (squares(LOGS) - within) / 2 / (within / 3);
    const doses = fitSync("y ~ dose + (1 | g)", rows);
    for (const found of [jointTests(doses)[0], compare(fitSync("y ~ (1 | g)", rows), doses)]) {
      expectRelative(found.fValue, fValue, 2e-3);
      expectRelative(found.denominatorDf, 3, 1e-3);
      expectRelative(found.pValue, (1 + (2 * fValue) / 3) ** -1.5, 1e-3);
    }
  });

  test.each(["(1 + x | g)", "(1 + x || g)"])("give the t-test of the groups' own slopes under %s", (term) => {
    const [, slope] = fitSync(
      `y ~ x + ${term}`,
      exact((g) => SLOPES[g]),
    ).coefficients;
    expectRelative(slope.stdError, Math.sqrt(squares(SLOPES) / 30), 1e-3);
    expectRelative(slope.df, 5, 1e-3);
  });

  test("give the same when a second factor has an SD of 0", () => {
    const crossed = fitSync(
      "y ~ arm + (1 | g) + (1 | x)",
      rows.flatMap((row) => [row, { ...row, x: 2 * row.x }]),
    );
    expect(crossed.varianceComponents[1].sd).toEqual([0]);
    expectRelative(crossed.coefficients[1].stdError, stdError, 1e-3);
    expectRelative(crossed.coefficients[1].df, 4, 1e-3);
  });

  test("keep their estimates, and the asymptotic errors are those of maximum likelihood", () => {
    const plain = fitSync(model.formula, rows, { inference: "asymptotic" });
    expect([plain.logLik, plain.parameters.values]).toEqual([model.logLik, model.parameters.values]);
    expect(plain.coefficients[1].df).toBe(Infinity);
    expectRelative(plain.coefficients[1].stdError, stdError * Math.sqrt(4 / 6), 1e-3);
    expect(summary(plain)).not.toMatch(/Restricted| df /);
    expect(summary(model)).toMatch(new RegExp(` 4\\.0 [^]*Restricted SD[^]*${Math.sqrt(variance).toFixed(3)}`));
  });

  test("are saved with all that their tests need", () => {
    for (const each of [model, robust(model)]) {
      const loaded = loadModel(saveModel(each));
      expect([summary(loaded), jointTests(loaded)]).toEqual([summary(each), jointTests(each)]);
    }
  });

  test.each(["parametric", "groups"] as const)("have a %s bootstrap interval near the t-test's", async (method) => {
    const { coefficients } = await bootstrap(model, { method, replicates: 2000, seed: 1, ...HERE });
    expectRelative(coefficients[1].confHigh - coefficients[1].confLow, 2 * T4 * stdError, 0.12);
  });

  test("cannot test a term that leaves them no degrees of freedom", () => {
    const [, { pValue }] = fitSync("y ~ arm + (1 | g)", rows.slice(0, 4)).coefficients;
    expect(pValue).toBeGreaterThan(0.9);
  });
});

test.each([
  ["nested", "(1 | g) + (1 | h)"],
  ["crossed", "(1 | g) + (1 | r) + (1 | h)"],
])("unbalanced %s factors are within one step of lme4's REML", (name, terms) => {
  const model = fitSync(`y ~ arm + x + ${terms}`, R.cells);
  restrictedSds(model).forEach((sd, k) => expectRelative(sd, R[name].sds[k], 0.02));
  model.coefficients.forEach(({ stdError }, j) => expectRelative(stdError, R[name].stdErrors[j], 0.02));
});

test("the level of a series that is nearly a random walk keeps a degree of freedom", () => {
  const t = Array.from({ length: 100 }, (_, k) => k);
  const { coefficients } = fitSync("y ~ ar1(t)", { t, y: t.map((k) => Math.round(50 * Math.exp(Math.cos(k / 32)))) });
  expect(coefficients[0].df).toBe(1);
});

describe("robust errors", () => {
  const model = fitSync("y ~ arm + x", R.small);

  test("are CR2, with Bell and McCaffrey's degrees of freedom", () => {
    expect(model.coefficients[1].df).toBe(Infinity);
    const sturdy = robust(model, { cluster: "g", data: R.small });
    sturdy.coefficients.forEach(({ stdError, df }, j) => {
      expectRelative(stdError, R.cr2.stdErrors[j], 1e-5);
      expectRelative(df, R.cr2.df[j], 1e-5);
    });
    expectRelative(contrasts(sturdy, { scope: "typical", by: "arm" }).rows[0].df, R.cr2.df[1], 1e-5);
  });

  test("have no likelihood ratio", async () => {
    expect(compare(fitSync("y ~ x", R.small), robust(model)).message).toMatch(/No test.*jointTests/);
    await expect(confint(robust(model), { method: "profile" })).rejects.toThrow(/robust/);
  });
});

describe("by simulation, with six unequal groups", () => {
  const data = [3, 24, 6, 12, 36, 4].flatMap((size, g) =>
    Array.from({ length: size }, (_, i) => ({ g: "abcdef"[g], arm: g % 2, x: (i % 2) - 0.5 })),
  );
  const coefficients = { "(Intercept)": 1.6, arm: 0.4, x: 0.3 };
  const truthOf = (random, more = {}) =>
    defineModel(`y ~ arm + x + ${random}`, { coefficients, varianceComponents: [{ sd: [0.5] }], ...more });
  const settings = { data, seed: 1, ...HERE };

  test.each([
    ["(1 | g)", {}],
    ["(1 | g)", { family: "nbinom2", dispersion: 4 }],
  ])("every interval of %s with %j covers", async (random, more) => {
    const { parameters } = await simulationStudy(truthOf(random, more), { replicates: 2000, ...settings });
    for (const { term, coverage } of parameters) {
      expect(coverage, term).toBeGreaterThan(0.935);
      expect(coverage, term).toBeLessThan(0.98);
    }
  });

  test.each(["wald", "lr"] as const)("the %s test has its size, which the asymptotic one has not", async (kind) => {
    const options = { term: "arm", ratio: 1, test: kind, replicates: 2000, ...settings };
    expect(Math.abs((await power(truthOf("(1 | g)"), options)).power - 0.045)).toBeLessThan(0.02);
    expect((await power(truthOf("(1 | g)", { inference: "asymptotic" }), options)).power).toBeGreaterThan(0.1);
  });

  test.each([{}, { family: "nbinom2" }, { zeroInflation: "~ x" }])(
    "the general route agrees with that for independent groups, with %j",
    async (options) => {
      const truth = truthOf("(1 | g)", { family: "nbinom2", dispersion: 2 });
      const { counts } = await simulate(truth, { scope: "marginal", ...settings });
      const rows = data.map((row, i) => ({ ...row, y: counts[0][i] }));
      const labels = [..."abcdef"];
      const covariance = labels.map((g) => ({ g, ...Object.fromEntries(labels.map((h) => [h, Number(g === h)])) }));
      const laplace = { quadrature: "laplace", ...options } as const;
      const quick = fitSync("y ~ arm + x + (1 | g)", rows, laplace);
      const general = fitSync("y ~ arm + x + related(g)", rows, { structures: { g: { covariance } }, ...laplace });
      quick.coefficients.forEach(({ stdError }, j) => expectRelative(general.coefficients[j].stdError, stdError, 1e-3));
      quick.parameters.adjustment!.restricted.forEach((value, j) =>
        expectRelative(general.parameters.adjustment!.restricted[j], value, 2e-3),
      );
    },
  );
});

test("a slope beside a second factor rests on its groups, when they are too many for a probe each", () => {
  const rows = Array.from({ length: 70 * 14 }, (_, i) => {
    const [g, h] = [i % 70, Math.floor(i / 70)];
    const x = 2 + Math.sin(i * i);
    return {
      g,
      h,
      x,
      y: Math.round(Math.exp(10 + Math.sin(g * g) * (1 + 0.3 * x) + 0.1 * Math.cos(g) * x + Math.sin(h))),
    };
  });
  expectRelative(fitSync("y ~ x + (1 + x | g) + (1 | h)", rows).coefficients[1].df, 69, 0.01);
});

test("the df of many nested levels do not depend on the order of the rows", () => {
  const rows = Array.from({ length: 2400 }, (_, i) => {
    const [g, h] = [i % 1200, (i % 1200) >> 2];
    return { g, h, arm: h % 2, y: Math.round(Math.exp(12 + Math.sin(g * g) + Math.sin(h * h + 1))) };
  });
  const shuffled = rows.map((_, i) => rows[(i * 1013) % rows.length]);
  const [first, second] = [rows, shuffled].map((data) => fitSync("y ~ arm + (1 | g) + (1 | h)", data));
  // Balanced: the 300 outer levels, less two coefficients.
  expectRelative(first.coefficients[1].df, 298, 0.01);
  expectRelative(second.coefficients[1].df, first.coefficients[1].df, 1e-6);
});
