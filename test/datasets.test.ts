import { expect, test } from "vitest";
import { epilepsy } from "../src/datasets/index.ts";

// R: with(MASS::epil, c(sum(y), sum(base), sum(age), sum(y * subject * period), sum(y[trt == "placebo"])))
test("the epilepsy trial has the published figures", () => {
  const { seizures, baseline, age, subject, period, treatment } = epilepsy;
  const sum = (value) => seizures.reduce((total, _, row) => total + value(row), 0);
  expect([
    sum((row) => seizures[row]),
    sum((row) => baseline[row]),
    sum((row) => age[row]),
    sum((row) => seizures[row] * subject[row] * period[row]),
    sum((row) => (treatment[row] === "placebo" ? seizures[row] : 0)),
  ]).toEqual([1950, 7368, 6688, 144049, 963]);
});
