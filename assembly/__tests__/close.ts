/** Asserts |actual - expected| <= tolerance * max(floor, |expected|). A floor of 0 makes the test purely relative. */
export function expectClose(actual: f64, expected: f64, tolerance: f64, floor: f64 = 1): void {
  if (actual == expected || abs(actual - expected) <= tolerance * max(floor, abs(expected))) return;
  expect(actual).toBe(expected, "beyond a tolerance of " + tolerance.toString());
}
