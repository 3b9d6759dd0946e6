import { afterAll, describe, expect, test } from "vitest";
import {
  bootstrap,
  bootstrapTest,
  compare,
  defineModel,
  fitSync,
  predict,
  shutdown,
  simulate,
} from "../../src/index.ts";
import type { BootstrapProgress } from "../../src/index.ts";
import { covariance, expectShare, HERE, mean, rejection, trialData, trialModel } from "./support.ts";

afterAll(shutdown);

const FORMULA = "y ~ treatment + offset(log(exposure)) + (1 | subject)";
const data = await trialData(trialModel(), { exposure: [1, 10, 30, 100] });
const model = fitSync(FORMULA, data);

describe("the parametric bootstrap", () => {
  const rich = defineModel("y ~ treatment + (1 | subject) + (1 + visit | member)", {
    family: "nbinom2",
    dispersion: 6,
    zeroInflation: "~ 1",
    coefficients: { "(Intercept)": 1.5, treatment: 0.3 },
    zeroCoefficients: { "(Intercept)": -1.5 },
    varianceComponents: [
      { group: "subject", sd: [0.5] },
      { group: "member", sd: [0.4, 0.15] },
    ],
  });

  test.each([
    ["y ~ treatment + (1 + visit | member)", {}],
    ["y ~ treatment + (1 | subject/member)", { family: "nbinom1" }],
    ["y ~ treatment + (1 | member) + (1 | visit)", { quadrature: "laplace" }],
    ["y ~ treatment + (1 | member)", { family: "nbinom2", zeroInflation: "~ 1" }],
    ["y ~ treatment + (1 | member)", { family: "truncatedPoisson", zeroInflation: "~ treatment" }],
    ["I(y > 3) ~ treatment + (1 | member)", { family: "binomial" }],
  ] as const)("of %s with %j is `fit` on the counts of `simulate`", async (formula, options) => {
    const rows = await trialData(rich, { groups: 16, members: 3 });
    const fitted = fitSync(formula, rows, options);
    const settings = { replicates: 8, seed: 5, ...HERE };
    const { coefficients, sds, failed } = await bootstrap(fitted, settings);
    const { counts } = await simulate(fitted, { scope: "marginal", ...settings });
    expect(failed).toBe(0);
    counts.forEach((y, r) => {
      const refit = fitSync(formula.replace("I(y > 3)", "y"), { ...rows, y }, options);
      const { estimate, stdError } = refit.coefficients[1];
      expect(Math.abs(coefficients[1].draws[r] - estimate)).toBeLessThan(0.002 * stdError);
      expect(sds[0].draws[r]).toBeCloseTo(refit.varianceComponents[0].sd[0], 2);
    });
  });

  test("summarises its draws, and uses the exposure", async () => {
    const plain = fitSync(FORMULA, data, { inference: "asymptotic" });
    const { coefficients, ratios, sds } = await bootstrap(plain, { replicates: 1999, seed: 1, ...HERE });
    for (const [j, { draws, estimate, bias, stdError, confLow, confHigh }] of coefficients.entries()) {
      const sorted = draws.toSorted();
      expect(bias).toBeCloseTo(mean(draws) - estimate, 10);
      expect(stdError).toBeCloseTo(Math.sqrt(covariance(draws)), 10);
      expect([confLow, confHigh]).toEqual([expect.closeTo(sorted[49], 10), expect.closeTo(sorted[1949], 10)]);
      expect(Math.abs(bias)).toBeLessThan(0.02);
      expect(stdError / model.coefficients[j].stdError).toBeCloseTo(1, 1);
    }
    expect(ratios.map(({ term, confLow }) => [term, confLow])).toEqual([
      ["treatment", expect.closeTo(Math.exp(coefficients[1].confLow), 10)],
    ]);
    expect(sds[0].term).toBe("sd((Intercept) | subject)");
  });

  test("has Monte Carlo errors that match the spread over seeds", async () => {
    const runs = [];
    for (let seed = 0; seed < 60; seed++)
      runs.push((await bootstrap(model, { replicates: 400, seed, ...HERE })).coefficients[1]);
    for (const figure of ["bias", "stdError", "confLow", "confHigh"] as const) {
      const ratio =
        mean(runs.map(({ mcError }) => mcError[figure])) / Math.sqrt(covariance(runs.map((run) => run[figure])));
      expect(Math.abs(Math.log(ratio))).toBeLessThan(0.35);
    }
  });

  test("follows the means of new rows", async () => {
    const rows = { treatment: [0, null, 1], exposure: [1, 1, 2] };
    const options = { replicates: 50, seed: 1, predict: { data: rows, scope: "marginal" } } as const;
    const { coefficients, sds, predictions } = await bootstrap(model, options);
    const { scope, means } = predictions!;
    expect(scope).toBe("marginal");
    expect(means.map(({ estimate }) => estimate)).toEqual([...predict(model, rows, { scope: "marginal" }).mean]);
    expect(means[1].confLow).toBeNaN();
    means[2].draws.forEach((draw, r) => {
      expect(draw).toBeCloseTo(
        2 * Math.exp(coefficients[0].draws[r] + coefficients[1].draws[r] + sds[0].draws[r] ** 2 / 2),
        10,
      );
    });
    const held = await bootstrap(model, {
      ...options,
      predict: { data: rows, scope: "conditional", effects: { subject: [1] } },
    });
    expect(held.predictions!.means[0].draws[7]).toBeCloseTo(Math.exp(coefficients[0].draws[7] + 1), 10);
    expect((await rejection(bootstrap(model, { predict: { data, scope: "conditional" } }))).code).toBe("unsupported");
  });

  test("keeps infinite estimates in its intervals, and counts them and the failures", async () => {
    const sparse = fitSync("y ~ arm", { y: [1, 1, 0, 1], arm: [..."aabb"] });
    const result = await bootstrap(sparse, { replicates: 4000, seed: 1, ...HERE });
    const { draws, confLow, confHigh, stdError, infinite, used } = result.coefficients[1];
    expectShare(result.failures.degenerate / 4000, Math.exp(-3), 4000);
    expectShare(draws.filter((draw) => draw === -Infinity).length / 4000, Math.exp(-1) * -Math.expm1(-2), 4000);
    expect([confLow, confHigh, Number.isFinite(stdError)]).toEqual([-Infinity, Infinity, true]);
    expect([infinite, used]).toEqual([result.separated, 4000 - result.failed]);
    expect(result.warnings.map(({ code }) => code)).toEqual(["failed", "separation"]);
  });
});

test("a coefficient that is infinite in the fit gets no interval, and nor do its ratio and means", async () => {
  const separated = fitSync("y ~ arm", { y: [9, 14, 0, 0], arm: [..."aabb"] });
  const predict = { data: { arm: ["a", "b"] }, scope: "typical" } as const;
  const { coefficients, ratios, predictions } = await bootstrap(separated, { replicates: 50, predict, ...HERE });
  const [control, treated] = predictions!.means;
  expect([coefficients[1].confHigh, ratios[0].confHigh, treated.confHigh]).toEqual([NaN, NaN, NaN]);
  expect([coefficients[1].estimate, ratios[0].ratio, treated.estimate]).toEqual([-Infinity, 0, 0]);
  expect(control.confHigh).toBeGreaterThan(11.5);
});

describe("the bootstrap of whole groups", () => {
  test("of a Poisson mean has the sampling error of the rows, whatever the model says", async () => {
    const y = Array.from({ length: 200 }, (_, i) => (i % 2 ? 30 : 10));
    const { coefficients } = await bootstrap(fitSync("y ~ 1", { y }), {
      method: "groups",
      replicates: 3000,
      seed: 1,
      ...HERE,
    });
    expect(coefficients[0].stdError / (10 / 20 / Math.sqrt(200))).toBeCloseTo(1, 1);
  });

  test("makes a group that is drawn twice into two, with its nested groups", async () => {
    const y = [
      [1, 2, 9, 12, 4, 3],
      [40, 45, 15, 18, 80, 70],
    ];
    const rowsOf = (sites: number[]) =>
      sites.flatMap((k, site) => y[k].map((count, i) => ({ y: count, site, plot: i >> 1 })));
    const formula = "y ~ 1 + (1 | site/plot)";
    const possible = [
      [0, 0],
      [0, 1],
      [1, 1],
    ].map((sites) => fitSync(formula, rowsOf(sites)));
    const { coefficients, sds } = await bootstrap(possible[1], { method: "groups", replicates: 30, seed: 1, ...HERE });
    const seen = Array.from(coefficients[0].draws, (draw, r) => {
      const match = possible.find((each) => Math.abs(each.coefficients[0].estimate - draw) < 2e-3)!;
      sds.forEach(({ draws }, term) => expect(draws[r]).toBeCloseTo(match.varianceComponents[term].sd[0], 2));
      return match;
    });
    expect(new Set(seen).size).toBe(3);
  });

  test("gives no value for a contrast whose reference level was not drawn", async () => {
    const rows = { y: [3, 5, 6, 8, 7, 9], arm: [..."abbbcc"] };
    const { coefficients } = await bootstrap(fitSync("y ~ arm", rows), {
      method: "groups",
      replicates: 2000,
      seed: 1,
      ...HERE,
    });
    expectShare(coefficients[0].used / 2000, 1 - (5 / 6) ** 6, 2000);
    expect([coefficients[0].confLow, coefficients[0].confHigh]).toEqual(Array(2).fill(expect.closeTo(Math.log(3), 5)));
  });

  test("takes weights, which the parametric one refuses; and asks which of two crossed factors to take", async () => {
    const weighted = fitSync(FORMULA, data, { weights: "visit" });
    expect((await bootstrap(weighted, { method: "groups", replicates: 5 })).failed).toBe(0);
    expect((await rejection(bootstrap(weighted))).code).toBe("unsupported");
    const crossed = fitSync("y ~ (1 | subject) + (1 | visit)", data);
    expect((await rejection(bootstrap(crossed, { method: "groups" }))).details.option).toBe("group");
    expect((await bootstrap(crossed, { method: "groups", group: "subject", replicates: 5 })).failed).toBe(0);
  });
});

test.each(["parametric", "groups"] as const)("%s intervals cover the truth at their level", async (method) => {
  const studies = 300;
  let covered = 0;
  for (let seed = 0; seed < studies; seed++) {
    const fitted = fitSync(FORMULA, await trialData(trialModel(), { groups: 60, visits: 1, exposure: 4 }, seed));
    const { ratios } = await bootstrap(fitted, { method, level: 0.9, replicates: 99, seed: -1 - seed, ...HERE });
    covered += Number(ratios[0].confLow < 1.5 && 1.5 < ratios[0].confHigh);
  }
  expectShare(covered / studies, 0.9, studies);
});

describe("the bootstrap test", () => {
  test("has its nominal size for a variance, which lies on a boundary", async () => {
    const studies = 400;
    let rejected = 0;
    for (let seed = 0; seed < studies; seed++) {
      const rows = await trialData(trialModel({ sd: 0 }), { groups: 8 }, seed);
      const models = [fitSync("y ~ treatment", rows), fitSync("y ~ treatment + (1 | subject)", rows)] as const;
      const { pValue, statistic } = await bootstrapTest(...models, { replicates: 39, seed: -1 - seed, ...HERE });
      if (statistic === 0) expect(pValue).toBe(1);
      rejected += Number(pValue <= 0.1);
    }
    expectShare(rejected / studies, 0.1, studies);
  });

  test("agrees with chi-squared where that holds, and refuses models that are not nested", async () => {
    const rows = await trialData(trialModel({ ratio: 1.1 }), { groups: 200, visits: 1, exposure: 4 });
    const [smaller, larger] = [fitSync("y ~ (1 | subject)", rows), fitSync("y ~ treatment + (1 | subject)", rows)];
    const { pValue, statistic } = await bootstrapTest(larger, smaller, { replicates: 1000, seed: 1 });
    expect(statistic).toBe(compare(smaller, larger).statistic);
    expectShare(pValue, compare(smaller, larger).pValue, 1000);
    expect((await rejection(bootstrapTest(smaller, fitSync("y ~ treatment", rows)))).code).toBe("not-comparable");
  });
});

describe("running", () => {
  test.each(["parametric", "groups"] as const)("a %s result is the same on any workers", async (method) => {
    const [here, ...others] = await Promise.all(
      [0, 1, 3].map((workers) => bootstrap(model, { method, replicates: 1500, seed: 9, workers })),
    );
    for (const other of others) expect(other).toEqual(here);
  });

  test("progress carries running estimates, and a cancelled run leaves the workers usable", async () => {
    const controller = new AbortController();
    const onProgress = ({ completed }: { completed: number }) => void (completed > 50 && controller.abort());
    expect((await rejection(bootstrap(model, { replicates: 1e6, signal: controller.signal, onProgress }))).code).toBe(
      "cancelled",
    );
    const reports: BootstrapProgress[] = [];
    const { coefficients } = await bootstrap(model, {
      replicates: 200,
      onProgress: (state) => void reports.push(state),
    });
    expect(reports.length).toBeGreaterThan(1);
    expect(reports.at(-1)).toMatchObject({ completed: 200, total: 200, failed: 0 });
    expect(reports.at(-1)!.coefficients[1].stdError).toBe(coefficients[1].stdError);
  });

  test.each([
    [{ replicates: 0 }, "invalid-option"],
    [{ replicates: 1e8 }, "too-large"],
    [{ replicates: 1e12 }, "too-large"],
    [{ seed: 0.5 }, "invalid-option"],
    [{ replicate: 10 }, "invalid-option"],
    [{ group: "subject" }, "invalid-option"],
  ])("%j is refused", async (options, code) => {
    expect((await rejection(bootstrap(model, options as object))).code).toBe(code);
  });

  test("a defined model has nothing to bootstrap", async () => {
    expect((await rejection(bootstrap(trialModel()))).code).toBe("needs-data");
  });
});
