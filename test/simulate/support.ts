import { expect } from "vitest";
import { defineModel, simulate, studyDesign } from "../../src/index.ts";
import type { CountmixError } from "../../src/index.ts";

export const HERE = { workers: 0 };

export function trialModel({ mean = 2, ratio = 1.5, sd = 0.5 } = {}) {
  return defineModel("y ~ treatment + offset(log(exposure)) + (1 | subject)", {
    coefficients: { "(Intercept)": Math.log(mean), treatment: Math.log(ratio) },
    varianceComponents: [{ group: "subject", sd: [sd] }],
  });
}

/** The rows of a layout, with counts drawn from a model. */
export async function trialData(model = trialModel(), layout = {}, seed = 1) {
  const data = studyDesign({ groups: 40, visits: 4, ...layout });
  const { counts } = await simulate(model, { scope: "marginal", data, seed, ...HERE });
  return { ...data, y: counts[0] };
}

export const mean = (values: ArrayLike<number>) => Array.from(values).reduce((a, b) => a + b) / values.length;

export function covariance(a: ArrayLike<number>, b = a) {
  const [first, second] = [mean(a), mean(b)];
  return (mean(Array.from(a, (value, i) => (value - first) * (b[i] - second))) * a.length) / (a.length - 1);
}

export const column = (counts: readonly Float64Array[], row: number) => counts.map((replicate) => replicate[row]);

/** Within 3.5 Monte Carlo errors. */
export function expectMean(values: ArrayLike<number>, expected: number) {
  expect(Math.abs(mean(values) - expected)).toBeLessThan(3.5 * Math.sqrt(covariance(values) / values.length));
}

export function expectShare(share: number, expected: number, count: number) {
  expect(Math.abs(share - expected)).toBeLessThan(3.5 * Math.sqrt((expected * (1 - expected)) / count));
}

export function rejection(promise: Promise<unknown>): Promise<CountmixError> {
  return promise.then(
    () => Promise.reject(new Error("The call was not refused.")),
    (error) => error,
  );
}
