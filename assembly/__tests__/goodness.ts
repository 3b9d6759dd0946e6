import { gammaTail } from "../math/beta";

/** Pearson's test of draws against the probabilities of their bins. Bins that expect few draws join the next. */
export function expectGoodFit(observed: f64[], probabilities: f64[], label: string): void {
  let draws = 0.0;
  for (let i = 0; i < observed.length; i++) draws += observed[i];
  let statistic = 0.0;
  let bins = 0.0;
  let seen = 0.0;
  let expected = 0.0;
  let left = draws;
  for (let i = 0; i < observed.length; i++) {
    seen += observed[i];
    expected += draws * probabilities[i];
    left -= draws * probabilities[i];
    if (i + 1 < observed.length && (expected < 10 || left < 10)) continue;
    statistic += ((seen - expected) * (seen - expected)) / expected;
    bins++;
    seen = expected = 0;
  }
  expect(bins).toBeGreaterThan(1, label);
  expect(gammaTail((bins - 1) / 2, statistic / 2, true)).toBeGreaterThan(1e-4, label);
}
