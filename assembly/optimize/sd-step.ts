// A log-likelihood is far from quadratic in an SD: convex above its peak, and steep below it. In the variance t it is close to
// that of K normal groups with noise c, -K / 2 (log(t + c) + s / (t + c)), whose peak one step of Fisher's scoring finds.
// These functions give the information with which Newton's method in the SD takes that step.

/** Groups of unequal weight act like fewer equal ones. */
const EFFECTIVE_SHARE = 0.5;
/** Below this variance, rounding swamps the curvature in it. */
const LEAST_VARIANCE = 1e-4;
/** A peak this near 0, as a share of the SD, is the boundary. A step toward it may cross it by as much. */
const NEAR_BOUNDARY = 0.2;

/** From the `slope` and the `observed` information in the SD, which it equals where the slope is 0. */
export function steeringInformation(sd: f64, slope: f64, observed: f64, levels: f64): f64 {
  const variance = sd * sd;
  const groups = EFFECTIVE_SHARE * levels;
  const score = slope / (2 * sd);
  const curvature = (observed + 2 * score) / (4 * variance);
  // With y = 1 / (t + c), the expected information is K y^2 / 2, and the observed one is 2 y score more.
  const root = (sqrt(max(4 * score * score + 2 * groups * curvature, 0)) - 2 * score) / groups;
  const y = min(root, 1 / variance);
  if (!(variance > LEAST_VARIANCE && y > 0)) return observed;
  return scoringInformation(sd, slope, max(curvature - 2 * score * y, 0.5 * groups * y * y), observed);
}

/** From the `slope` in the SD and the `expected` information in the variance. Toward the boundary it is at least `least`. */
export function scoringInformation(sd: f64, slope: f64, expected: f64, least: f64): f64 {
  const peak = sqrt(sd * sd + slope / (2 * sd * expected));
  if (peak > NEAR_BOUNDARY * abs(sd)) return 2 * abs(sd) * (abs(sd) + peak) * expected;
  return max(least, -slope / (sd * (1 + NEAR_BOUNDARY)));
}
