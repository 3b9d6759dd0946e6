// Where the log-likelihood has a known shape that is far from quadratic, another information in place of the true one makes
// Newton's method take a better step. Each of these leaves it as it is where the slope is 0.
import { logFast } from "../math/log";

/** Groups of unequal weight act like fewer equal ones. */
const EFFECTIVE_SHARE = 0.5;
/** Below this variance, rounding swamps the observed information in it. */
const LEAST_VARIANCE = 1e-4;
/** A peak this near 0, as a share of the SD, is the boundary. A step toward it may cross it by as much. */
const NEAR_BOUNDARY = 0.2;

/** A log or a logit is heading for infinity if it is this far out, with less than the second figure left to gain. */
const FAR_OUT = 2.0;
const LITTLE_LEFT = 0.3;
/** A step toward infinity leaves this share of the way, on the scale of exp(-x). */
const LEFT_OF_WAY = 0.02;

/**
 * In an SD it is convex above the peak and steep below. In the variance t it is close to that of K normal groups with noise c,
 * -K / 2 (log(t + c) + s / (t + c)), whose peak one step of Fisher's scoring finds. `known` is the observed information, or if
 * `averaged`, the mean of that and the expected one.
 */
export function informationInSd(sd: f64, slope: f64, known: f64, averaged: bool, levels: f64): f64 {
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

/**
 * Far out in the log of a dispersion or the logit of extra zeros, it is close to quadratic in exp(-|x|). Newton's method in x
 * itself would go on by 1 a step.
 */
export function informationInLog(x: f64, slope: f64, known: f64): f64 {
  const outward = slope * copysign(1, x);
  if (!(abs(x) > FAR_OUT && outward > 0 && outward < LITTLE_LEFT && known > 0)) return known;
  const left = known > outward ? 1 - outward / (known - outward) : 0;
  return left < 1 - 1e-6 ? -outward / logFast(max(left, LEFT_OF_WAY)) : known;
}
