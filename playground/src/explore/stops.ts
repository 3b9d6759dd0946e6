/** About as many as a slider has pixels. */
const MOST_STOPS = 300;

/**
 * A slider stops at values of the data, from the least to the greatest, and where there are many, at their quantiles.
 * Evenly spaced stops would pass over most rows of a skewed column in one step.
 */
export function stopsOf(sorted: Float64Array): number[] {
  const distinct = sorted.filter((value, k) => value !== sorted[k - 1]);
  if (distinct.length <= MOST_STOPS) return [...distinct];
  const ranks = Array.from({ length: MOST_STOPS + 1 }, (_, k) => Math.round((k * (distinct.length - 1)) / MOST_STOPS));
  return ranks.map((rank) => distinct[rank]);
}
