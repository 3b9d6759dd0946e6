import { expect, test } from "vitest";
import { defineModel, logLikelihood, poisson, predict, probabilities, rateRatios } from "../../src/index.ts";

const trial = defineModel("y ~ treated + (1 | subject)", {
  coefficients: { "(Intercept)": Math.log(2), treated: Math.log(1.5) },
  varianceComponents: [{ group: "subject", sd: [0.5] }],
});
const treated = [{ treated: 1 }];
const both = { treated: [0, 1], y: [1, 3], subject: ["A", "A"] };
const low = { scope: "conditional", effects: { subject: [Math.log(0.8)] } };

function expectAll(values, expected) {
  expect(values).toHaveLength(expected.length);
  expected.forEach((value, k) => expect(values[k]).toBeCloseTo(value, 6));
}

test("one Poisson count", () => {
  expectAll([poisson.pmf(3, 2), poisson.pmf(0, 3), poisson.pmf(0, 1.2)], [0.180447, 0.049787, 0.301194]);
  expect(poisson.logPmf(1e9, 1e9)).toBeCloseTo(-11.280571451761, 11);
});

test("several Poisson counts", () => {
  expect(poisson.logLikelihood([0, 2, 3], 2)).toBeCloseTo(-5.019171, 6);
  expect(Math.exp(poisson.logLikelihood([0, 2, 3], 2))).toBeCloseTo(0.00661001, 8);
  expect(Math.exp(poisson.logLikelihood([1, 2], 1))).toBeCloseTo(0.0676676, 7);
});

test("a subject with a known effect", () => {
  const { scope, mean, variance, confLow, confHigh } = predict(trial, treated, low);
  expect(scope).toBe("conditional");
  expectAll([mean[0], variance[0], confLow[0], confHigh[0]], [2.4, 2.4, 2.4, 2.4]);
  expectAll(probabilities(trial, treated, { ...low, counts: [0, 1, 3] }).values[0], [0.090718, 0.217723, 0.209014]);
  expect(Math.exp(logLikelihood(trial, both, low).value)).toBeCloseTo(0.0675188, 7);
  expect(Math.exp(logLikelihood(trial, { treated: [0, 1], y: [1, 3] }, low).value)).toBeCloseTo(0.0675188, 7);
});

test("ratios", () => {
  const model = defineModel("y ~ up + down", { coefficients: { "(Intercept)": 0, up: 0.4055, down: -0.2231 } });
  const shown = rateRatios(model)
    .filter(({ term }) => term !== "(Intercept)")
    .map(({ ratio, percentChange }) => [ratio.toFixed(3), Math.round(percentChange)]);
  expect(shown).toEqual([
    ["1.500", 50],
    ["0.800", -20],
  ]);
});

test("two groups with known effects", () => {
  const data = { treated: [0, 0, 0, 0], y: [0, 2, 1, 4], subject: ["A", "A", "B", "B"] };
  const effects = { subject: { A: [0], B: [Math.log(2)] } };
  const { value, group, byGroup } = logLikelihood(trial, data, { scope: "conditional", effects });
  expect(Math.exp(value)).toBeCloseTo(0.000524306, 9);
  expect(group).toBe("subject");
  expectAll([byGroup.A, byGroup.B], [poisson.logLikelihood([0, 2], 2), poisson.logLikelihood([1, 4], 4)]);
});

test("the population", () => {
  for (const scope of ["marginal", "posterior"]) {
    const rows = [{ treated: 1, subject: "new" }];
    const { mean, variance } = predict(trial, rows, { scope });
    expectAll([mean[0], variance[0]], [3.399445, 6.681708]);
    expectAll(probabilities(trial, rows, { scope, counts: [0, 1, 3] }).values[0], [0.081086, 0.160907, 0.168999]);
    expect(Math.exp(logLikelihood(trial, both, { scope }).value)).toBeCloseTo(0.0440939, 7);
  }
  expect(predict(trial, treated, { scope: "typical" }).mean[0]).toBeCloseTo(3, 12);
});
