import { expect } from "vitest";

/** Asserts |actual - expected| <= tolerance * |expected|, however tiny the expected value. */
export function expectRelative(actual: number, expected: number, tolerance: number): void {
  if (actual === expected) return;
  expect(Math.abs(actual / expected - 1), `${actual} against ${expected}`).toBeLessThanOrEqual(tolerance);
}
