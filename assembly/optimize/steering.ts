// A log-likelihood is far from quadratic in an SD: convex above its peak, and steep below it. In the variance t it is close to
// that of K normal groups with noise c, -K / 2 (log(t + c) + s / (t + c)), whose peak one step of Fisher's scoring finds.

/** Groups of unequal weight act like fewer equal ones. */
const EFFECTIVE_SHARE = 0.5;
/** Below this variance, rounding swamps the observed information in it. */
const LEAST_VARIANCE = 1e-4;
/** A peak this near 0, as a share of the SD, is the boundary. A step toward it may cross it by as much. */
const NEAR_BOUNDARY = 0.2;

/**
 * The information with which Newton's method in an SD takes that step. `known` is the observed information, or if `averaged`,
 * the mean of that and the expected one. It is left as it is where the `slope` is 0.
 */
export function steeringInformation(sd: f64, slope: f64, known: f64, averaged: bool, levels: f64): f64 {
  const variance = sd * sd;
  const groups = EFFECTIVE_SHARE * levels;
  const score = slope / (2 * sd);
  const inVariance = (averaged ? known : known + 2 * score) / (4 * variance);
  // With y = 1 / (t + c), the expected information is K y^2 / 2, and the observed one is 2 y score more.
  const excess = averaged ? score : 2 * score;
  const y = min((sqrt(max(excess * excess + 2 * groups * inVariance, 0)) - excess) / groups, 1 / variance);
  if (!(y > 0 && (averaged || variance > LEAST_VARIANCE))) return known;
  const expected = max(inVariance - excess * y, 0.5 * groups * y * y);
  const peak = sqrt(variance + score / expected);
  if (peak > NEAR_BOUNDARY * abs(sd)) return 2 * abs(sd) * (abs(sd) + peak) * expected;
  return max(averaged ? known - 2 * score : known, (-2 * score) / (1 + NEAR_BOUNDARY));
}
