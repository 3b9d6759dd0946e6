// What the families do far from ordinary values. A cell's mean is capped at 1e150 and may underflow; beyond either end
// a log-density is a straight line in eta, so the families work at the cap and add the rest of the line.
import { add, atLeast, atMost, sub } from "../core/lanes";
import { constantAt, zero } from "../math/constants";

/** log(1e150) */
export const LOG_CAP = 345.38776394910684;

/** What `Cells.mean` may not pass, and the least that the families take it to be. */
export const LARGEST_MEAN = 1e150;
export const SMALLEST_MEAN = 1e-150;

/** |phi| at which a mixture has no spread of its own: counts of 1e10 are then Poisson, or binomial, to rounding. */
export const LIMIT_PHI = 60.0;

const LIMITS = memory.data<f64>([LOG_CAP, SMALLEST_MEAN, 3e4]);

/** How far eta lies above the cap; otherwise 0. */
@inline
export function aboveCap(eta: v128): v128 {
  return atLeast(sub(eta, constantAt(LIMITS, 0)), zero());
}

/** How far eta lies below the floor, as a negative number; otherwise 0. */
@inline
export function belowFloor(eta: v128): v128 {
  return atMost(add(eta, constantAt(LIMITS, 0)), zero());
}


@inline
export function floored(mean: v128): v128 {
  return atLeast(mean, constantAt(LIMITS, 1));
}

/** Marks counts so large that rounding in y eta would pass 1e-10. They get slower formulas that do not cancel. */
@inline
export function isLarge(count: v128): v128 {
  return f64x2.gt(count, constantAt(LIMITS, 2));
}

/** eta, held between the floor and the cap. */
@inline
export function capped(eta: f64): f64 {
  return min(max(eta, -LOG_CAP), LOG_CAP);
}

/** The rest of the line: what a log-density with these slopes at its two ends gains from `capped(eta)` to eta. */
export function beyondCaps(eta: f64, lowSlope: f64, highSlope: f64): f64 {
  if (abs(eta) <= LOG_CAP) return 0;
  const slope = eta < 0 ? lowSlope : highSlope;
  return slope == 0 ? 0 : slope * (eta - capped(eta));
}
