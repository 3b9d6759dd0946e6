// Rows that are asked for together share work, which must not change any row's answer.
import { describe, expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { fitSync, predict, predictionIntervals, probabilities } from "../../src/index.ts";

const rows = Array.from({ length: 40 }, (_, i) => ({
  subject: [49, 58, 1, 1, "new"][i % 5],
  baseline: 20 * Math.exp(3 * Math.sin(i * i)),
  period: 1 + Math.floor(i / 15),
}));

describe.each([
  ["poisson", "(1 | subject)"],
  ["poisson", "(1 + period | subject)"],
  ["nbinom1", "(1 | subject)"],
  ["nbinom2", "(1 | subject)", "~ period"],
  ["truncatedPoisson", "(1 | subject)", "~ 1"],
])("%s with %s", (family, random, zeroInflation) => {
  const model = fitSync(`seizures ~ log(baseline) + period + ${random}`, epilepsy, {
    family,
    zeroInflation,
    inference: "asymptotic",
  });

  test("posterior moments are those of each row alone", () => {
    const together = predict(model, rows, { scope: "posterior" });
    rows.forEach((row, i) => {
      const alone = predict(model, [row], { scope: "posterior" });
      for (const field of ["mean", "variance"]) expect(together[field][i] / alone[field][0]).toBeCloseTo(1, 7);
    });
  });

  test.each(["typical", "marginal", "posterior"])(
    "%s intervals end where the probabilities pass the tails",
    (scope) => {
      const { low, high } = predictionIntervals(model, rows, { scope, level: 0.9 });
      rows.forEach((row, i) => {
        const atMost = (count) =>
          count < 0 ? 0 : probabilities(model, [row], { scope, event: "atMost", counts: [count] }).values[0][0];
        expect(atMost(low[i] - 1)).toBeLessThan(0.05);
        expect(atMost(low[i])).toBeGreaterThanOrEqual(0.05);
        expect(atMost(high[i] - 1)).toBeLessThan(0.95);
        expect(atMost(high[i])).toBeGreaterThanOrEqual(0.95);
      });
    },
  );
});

test.each(["poisson", "nbinom2"])(
  "%s posterior moments under crossed factors are those of the probabilities",
  (family) => {
    const rater = epilepsy.period.map((_, row) => row % 7);
    const data = { ...epilepsy, rater, seizures: epilepsy.seizures.map((count, row) => count + 2 * (rater[row] % 2)) };
    const model = fitSync("seizures ~ period + (1 | subject) + (1 | rater)", data, { family, inference: "asymptotic" });
    const visits = [1, 2, "new"].map((level, period) => ({ subject: 1, rater: level, period }));
    const counts = Array.from({ length: 150 }, (_, count) => count);
    const { mean, variance } = predict(model, visits, { scope: "posterior" });
    probabilities(model, visits, { scope: "posterior", counts }).values.forEach((values, i) => {
      expect(values.reduce((sum, p, count) => sum + p * count, 0)).toBeCloseTo(mean[i], 5);
      expect(values.reduce((sum, p, count) => sum + p * (count - mean[i]) ** 2, 0)).toBeCloseTo(variance[i], 4);
    });
  },
);
