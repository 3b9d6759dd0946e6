import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { fitSync } from "../../src/index.ts";

/** Made by test/fixtures/scripts/inference.R. */
export const R = JSON.parse(readFileSync(new URL("../fixtures/inference.json", import.meta.url), "utf8"));

/** With the tests and intervals that R gives. */
export function fitAsR(formula, data, options = {}) {
  return fitSync(formula, data, { inference: "asymptotic", ...options });
}

/** As glmmTMB fits it. */
export function laplace(formula, options = {}, data = R.data) {
  return fitAsR(formula, data, { quadrature: "laplace", ...options });
}

export function expectNear(actual, expected, tolerance, label = "") {
  expect(Math.abs(actual - expected), `${label}: ${actual} against ${expected}`).toBeLessThanOrEqual(tolerance);
}

export function rowsWhere(keep, data = R.data) {
  return Object.fromEntries(Object.keys(data).map((name) => [name, data[name].filter((_, row) => keep(row))]));
}
