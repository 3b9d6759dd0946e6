import { afterAll, describe, expect, test } from "vitest";
import {
  defineModel,
  fitSync,
  loadModel,
  probabilities,
  saveModel,
  shutdown,
  simulate,
  simulateStream,
  studyDesign,
} from "../../src/index.ts";
import {
  column,
  covariance,
  expectMean,
  expectShare,
  HERE,
  mean,
  rejection,
  trialData,
  trialModel,
} from "./support.ts";

afterAll(shutdown);

const pair = { subject: ["a", "a"], treatment: [0, 1], exposure: [1, 1] };
const MANY = { replicates: 40_000, seed: 1, ...HERE };
const shareOf = (values: number[], count: number) => mean(values.map((value) => Number(value === count)));

describe("scopes", () => {
  test("marginal counts have the worked moments and probabilities, and share their group's effect", async () => {
    const { scope, counts } = await simulate(trialModel(), { scope: "marginal", data: pair, ...MANY });
    const [control, treated] = [column(counts, 0), column(counts, 1)];
    const means = [2, 3].map((typical) => typical * Math.exp(0.125));
    expect(scope).toBe("marginal");
    expectMean(treated, 3.399445);
    expectShare(shareOf(treated, 0), 0.081086, MANY.replicates);
    expectShare(mean(counts.map(([a, b]) => Number(a === 1 && b === 3))), 0.0440939, MANY.replicates);
    expectMean(
      control.map((count, r) => (count - means[0]) * (treated[r] - means[1])),
      means[0] * means[1] * Math.expm1(0.25),
    );
  });

  test("typical and conditional counts are Poisson, and need no group labels", async () => {
    const data = { treatment: [0, 1], exposure: [1, 1] };
    const typical = await simulate(trialModel(), { scope: "typical", data, ...MANY });
    expectShare(shareOf(column(typical.counts, 1), 0), 0.049787, MANY.replicates);
    const held = await simulate(trialModel(), {
      scope: "conditional",
      effects: { subject: [Math.log(0.8)] },
      data,
      ...MANY,
    });
    expectShare(shareOf(column(held.counts, 1), 3), 0.209014, MANY.replicates);
  });

  test("each factor has its own scope, and slopes are correlated as defined", async () => {
    const model = defineModel("y ~ 1 + (1 + x | g) + (1 | h)", {
      coefficients: { "(Intercept)": 1 },
      varianceComponents: [
        {
          group: "g",
          sd: [0.4, 0.3],
          correlation: [
            [1, -0.5],
            [-0.5, 1],
          ],
        },
        { group: "h", sd: [2] },
      ],
    });
    const options = { scope: { g: "marginal", h: "conditional" }, effects: { h: [0.5] }, data: [{ x: 2 }] } as const;
    const { counts } = await simulate(model, { ...options, ...MANY });
    expectMean(column(counts, 0), Math.exp(1.5 + (0.16 - 2 * 2 * 0.06 + 4 * 0.09) / 2));
  });

  test("posterior counts of a group of zeros follow its skewed posterior", async () => {
    const data = await trialData(trialModel({ mean: 1, sd: 2 }), { groups: 30 });
    data.y.fill(0, 0, 4);
    const model = fitSync("y ~ offset(log(exposure)) + (1 | subject)", data);
    const [intercept, sd] = [model.coefficients[0].estimate, model.varianceComponents[0].sd[0]];
    const rates = Array.from({ length: 4001 }, (_, k) => Math.exp(intercept + (sd * (k - 2000)) / 250));
    const weights = rates.map((rate, k) => Math.exp(-4 * rate - ((k - 2000) / 250) ** 2 / 2));
    const average = (f: (rate: number) => number) => mean(rates.map((rate, k) => f(rate) * weights[k])) / mean(weights);
    const { counts } = await simulate(model, {
      scope: "posterior",
      data: { subject: [1, 999], exposure: [20, 1] },
      ...MANY,
    });
    expectMean(
      column(counts, 0),
      average((rate) => 20 * rate),
    );
    expectShare(
      shareOf(column(counts, 0), 0),
      average((rate) => Math.exp(-20 * rate)),
      MANY.replicates,
    );
    expectMean(column(counts, 1), Math.exp(intercept + (sd * sd) / 2));
  });

  test.each([
    ["y ~ visit + (1 + visit | member)", "nbinom2", "posterior"],
    ["y ~ 1 + (1 | subject) + (1 | member)", "poisson", "posterior"],
    ["y ~ 1 + (1 | subject) + (1 | member)", "poisson", { subject: "conditional", member: "posterior" }],
  ] as const)("posterior counts of %s agree with integration", async (formula, family, scope) => {
    const truth = defineModel("y ~ 1 + (1 | subject) + (1 + visit | member)", {
      coefficients: { "(Intercept)": 1.5 },
      varianceComponents: [
        { group: "subject", sd: [0.7] },
        { group: "member", sd: [0.6, 0.2] },
      ],
    });
    const model = fitSync(formula, await trialData(truth, { groups: 12, members: 3 }), { family });
    const data = { subject: [1, 1], member: [2, 999], visit: [5, 5] };
    const { counts } = await simulate(model, { scope, data, ...MANY, replicates: 8000 });
    const exact = probabilities(model, data, { scope, counts: [0, 2, 4, 8] });
    for (const row of [0, 1]) {
      exact.counts.forEach((count, k) => expectShare(shareOf(column(counts, row), count), exact.values[row][k], 8000));
    }
  });

  test("the scope is required, and the posterior needs the fitted rows", async () => {
    const data = await trialData();
    const saved = loadModel(saveModel(fitSync("y ~ 1 + (1 | subject)", data), { include: ["effects"] }));
    expect((await rejection(simulate(saved, { data } as never))).message).toMatch(/scope is required/);
    expect((await rejection(simulate(saved, { scope: "posterior", data }))).code).toBe("needs-data");
  });
});

test.each([
  [{ family: "nbinom2", dispersion: 2 }, 3, 3 + 9 / 2],
  [{ family: "nbinom1", dispersion: 2 }, 3, 9],
  [{ zeroInflation: "~ 1", zeroCoefficients: { "(Intercept)": 0 } }, 1.5, 1.5 + 2.25],
  [{ family: "truncatedPoisson" }, 3 / -Math.expm1(-3), 12 / -Math.expm1(-3) - (3 / Math.expm1(-3)) ** 2],
] as const)("counts of %j have their mean and variance", async (options, expectedMean, variance) => {
  const model = defineModel("y ~ 1", { coefficients: { "(Intercept)": Math.log(3) }, ...options });
  const values = column((await simulate(model, { scope: "marginal", data: [{}], ...MANY })).counts, 0);
  expectMean(values, expectedMean);
  expectMean(
    values.map((value) => (value - expectedMean) ** 2),
    variance,
  );
});

describe("rows", () => {
  test("doubling the exposure doubles the mean, none gives 0, and it cannot be left out", async () => {
    const data = { treatment: [0, 0, 0], exposure: [50, 100, 0] };
    const { counts } = await simulate(trialModel(), { scope: "typical", data, ...MANY });
    expectMean(column(counts, 0), 100);
    expectMean(column(counts, 1), 200);
    expect(mean(column(counts, 2))).toBe(0);
    const error = await rejection(simulate(trialModel(), { scope: "typical", data: { treatment: [0] } }));
    expect(error.details.column).toBe("exposure");
  });

  test("a binomial model draws successes out of each row's trials", async () => {
    const model = defineModel("cbind(y, n - y) ~ 1", { family: "binomial", coefficients: { "(Intercept)": 0 } });
    const values = column((await simulate(model, { scope: "typical", data: { n: [10] }, ...MANY })).counts, 0);
    expectMean(values, 5);
    expect(covariance(values)).toBeCloseTo(2.5, 1);
  });

  test("rows that were left out, and cells that the fit never saw, get NaN", async () => {
    const data = { y: [1, 2, null, 4, 3, 5, 2], a: [..."ppqqppq"], b: [..."uuuuvvu"] };
    const model = fitSync("y ~ a * b", data);
    const missing = async (options: object) =>
      Array.from((await simulate(model, { scope: "typical", replicates: 2, ...options })).counts[1], Number.isNaN);
    expect(await missing({})).toEqual([false, false, true, false, false, false, false]);
    expect(await missing({ data: { a: ["q", null, "q"], b: ["v", "u", "u"] } })).toEqual([true, true, false]);
  });
});

describe("running", () => {
  const options = { scope: "marginal", data: studyDesign({ groups: 20, visits: 3 }), replicates: 500 } as const;

  test("a drawn seed is reported, and repeats the counts on any workers and as a stream", async () => {
    const first = await simulate(trialModel(), { ...options, ...HERE });
    expect(await simulate(trialModel(), { ...options, seed: first.seed, workers: 2 })).toEqual(first);
    const streamed = [];
    for await (const counts of simulateStream(trialModel(), { ...options, seed: first.seed })) streamed.push(counts);
    expect(streamed).toEqual(first.counts);
    expect((await simulate(trialModel(), { ...options, seed: first.seed + 1 })).counts).not.toEqual(first.counts);
  });

  test("a stream of any length waits for its reader, and ends with its loop or its signal", async () => {
    let drawn = 0;
    const endless = {
      ...options,
      replicates: 1e9,
      onProgress: ({ completed }: { completed: number }) => void (drawn = completed),
    };
    for await (const counts of simulateStream(trialModel(), endless)) {
      expect(counts).toHaveLength(60);
      await new Promise((resolve) => setTimeout(resolve, 200));
      break;
    }
    expect(drawn).toBeLessThan(100);
    const controller = new AbortController();
    async function read() {
      for await (const _ of simulateStream(trialModel(), { ...endless, signal: controller.signal })) controller.abort();
    }
    expect((await rejection(read())).code).toBe("cancelled");
  });

  test("too many counts to keep are refused at once", async () => {
    const error = await rejection(simulate(trialModel(), { ...options, replicates: 1e8 }));
    expect([error.code, error.message]).toEqual(["too-large", expect.stringContaining("simulateStream")]);
  });
});
