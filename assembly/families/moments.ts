// The mean and variance of a count whose predictor is normal, for the count part alone.
import { add, choose, madd, mul, splat, sub } from "../core/lanes";
import { latticeStep, Memo } from "../core/memo";
import { Vector } from "../core/vector";
import { NORMAL_PEAK, one, zero } from "../math/constants";
import { expFast, expLanes } from "../math/exp";
import { Family } from "./family";

/** The normal density is negligible beyond this many standard deviations. */
export const REACH = 7.0;

/** exp, with 0 and Infinity where `expLanes` stops short of them. */
function expUnclamped(x: v128): v128 {
  const value = choose(f64x2.gt(x, splat(709)), splat(Infinity), expLanes(x));
  return v128.andnot(value, f64x2.lt(x, splat(-708)));
}

/**
 * For a family that `scales`: m = exp(eta + v / 2), and a m + m^2 ((1 + b) exp(v) - 1). `phi` is absent if there is no
 * dispersion.
 */
export function logNormalMoments(
  family: Family,
  eta: Vector,
  v: Vector,
  phi: Vector,
  rows: i32,
  mean: Vector,
  variance: Vector,
): void {
  let a = splat(family.linearVariance);
  let b = splat(family.quadraticVariance);
  for (let i = 0; i < rows; i += 2) {
    if (phi.exists) {
      family.phi = phi[i];
      a = splat(family.linearVariance);
      b = splat(family.quadraticVariance);
      family.phi = phi[min(i + 1, rows - 1)];
      a = f64x2.replace_lane(a, 1, family.linearVariance);
      b = f64x2.replace_lane(b, 1, family.quadraticVariance);
    }
    const m = expUnclamped(madd(splat(0.5), v.pair(i), eta.pair(i)));
    const growth = expLanes(v.pair(i));
    const excess = madd(b, growth, sub(growth, one()));
    mean.setPair(i, m);
    variance.setPair(i, mul(m, add(a, v128.and(mul(m, excess), f64x2.gt(excess, zero())))));
  }
}

/** The step in standard deviations at which the trapezoid rule integrates a mean to about 1e-10. */
export function stepFor(sd: f64): f64 {
  return max(min(0.8, 0.4 / sd), 2e-3);
}

/** Derivatives magnify the error of the rule, so they take this share of that step. */
const FINER = 0.8;

/** The same for any family at its current phi, by quadrature. */
@final
export class Moments {
  mean: f64 = 0;
  variance: f64 = 0;
  /** The derivatives of the mean in the predictor's mean and in its variance. */
  slope: f64 = 0;
  spread: f64 = 0;
  private readonly memo: Memo = new Memo();

  constructor(private readonly family: Family) {}

  integrate(eta: f64, v: f64, trials: f64): f64 {
    const family = this.family;
    if (!(v > 1e-10) || !isFinite(eta)) {
      this.variance = family.variance(eta, trials);
      this.slope = family.meanSlope(eta, trials);
      this.spread = 0;
      return (this.mean = family.mean(eta, trials));
    }
    // Counting the rarer outcome keeps its digits. Its tail, or that of an unbounded count, lies towards `side`.
    const side = family.hasTrials && !family.truncated && family.link.canonical(eta) > 0 ? -1.0 : 1.0;
    const sd = sqrt(v);
    const spacing = latticeStep(FINER * stepFor(sd) * sd);
    const step = spacing / sd;
    // The square of a mean that grows as exp(eta) moves the peak up by 2 sd.
    const top = REACH + min(2 * sd, family.hasTrials ? min(abs(eta) / sd, 30) : 30);
    // The nodes lie on a lattice, so that rows share the family's values.
    const start = floor((side * eta - REACH * sd) / spacing);
    this.memo.select(side, family.phi, trials, spacing, start);
    const middle = this.node(i32(REACH / step), start, side * spacing, trials)[0];
    let first = 0.0;
    let second = 0.0;
    let slope = 0.0;
    let spread = 0.0;
    for (let k = 0, x = (start * spacing - side * eta) / sd; x < top + step; k++, x += step) {
      const values = this.node(k, start, side * spacing, trials);
      const weight = step * NORMAL_PEAK * expFast(-0.5 * x * x);
      const gap = values[0] - middle;
      first += weight * gap;
      second += weight * (gap * gap + values[1]);
      // Stein's identity moves each derivative on to the normal density.
      slope += weight * gap * x;
      spread += weight * gap * (x * x - 1);
    }
    this.variance = max(second - first * first, 0);
    this.slope = slope / sd;
    this.spread = (side * spread) / (2 * v);
    return (this.mean = side < 0 ? trials - middle - first : middle + first);
  }

  /** The mean of the rarer outcome and the variance, at the predictor `(start + k) spacing`. */
  private node(k: i32, start: f64, spacing: f64, trials: f64): Vector {
    const values = this.memo.at(k);
    if (!this.memo.fresh) return values;
    const eta = (start + k) * spacing;
    values[0] = spacing < 0 ? trials * this.family.link.complement(eta) : this.family.mean(eta, trials);
    values[1] = this.family.variance(eta, trials);
    return values;
  }
}
