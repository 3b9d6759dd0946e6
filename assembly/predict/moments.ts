// The mean and variance of a count whose predictor is normal, for the count part alone.
import { add, choose, div, madd, mul, neg, splat, sub, total } from "../core/lanes";
import { Vector } from "../core/vector";
import { Family, FamilyKind } from "../families/family";
import { truncation } from "../families/truncated";
import { one, zero } from "../math/constants";
import { expLanes } from "../math/exp";
import { log1pLanes } from "../math/log";

/** The normal density is negligible beyond this many standard deviations. */
export const REACH = 7.0;

export function hasLogMean(family: Family): bool {
  return family.kind < FamilyKind.Binomial;
}

/** exp, with 0 and Infinity where `expLanes` stops short of them. */
function expUnclamped(x: v128): v128 {
  const value = choose(f64x2.gt(x, splat(709)), splat(Infinity), expLanes(x));
  return v128.andnot(value, f64x2.lt(x, splat(-708)));
}

/** The a of a variance a mu + b mu^2. */
export function linearVariance(family: Family): f64 {
  return family.kind == FamilyKind.Nbinom1 ? 1 + Math.exp(family.phi) : 1;
}

/** With mean exp(eta) and variance a mu + b mu^2: m = exp(eta + v / 2), and a m + m^2 ((1 + b) exp(v) - 1). */
export function logNormalMoments(
  family: Family,
  eta: Vector,
  v: Vector,
  rows: i32,
  mean: Vector,
  variance: Vector,
): void {
  const a = splat(linearVariance(family));
  const b = splat(family.kind == FamilyKind.Nbinom2 ? Math.exp(-family.phi) : 0);
  for (let i = 0; i < rows; i += 2) {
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

/** The same for any family, by quadrature where it has no closed form. */
@final
export class Moments {
  mean: f64 = 0;
  variance: f64 = 0;
  /** The derivatives of the mean in the predictor's mean and in its variance. */
  slope: f64 = 0;
  spread: f64 = 0;

  constructor(private readonly family: Family) {}

  integrate(eta: f64, v: f64, trials: f64): f64 {
    const family = this.family;
    const binomial = family.kind == FamilyKind.Binomial;
    if (!(v > 1e-10) || !isFinite(eta)) {
      this.variance = family.variance(eta, trials);
      this.slope =
        family.kind == FamilyKind.TruncatedNbinom2 ? this.variance / (1 + Math.exp(eta - family.phi)) : this.variance;
      this.spread = 0;
      return (this.mean = family.mean(eta, trials));
    }
    // Counting the rarer outcome keeps its digits.
    const flipped = binomial && eta > 0;
    const centre = flipped ? -eta : eta;
    const sd = sqrt(v);
    const step = stepFor(sd);
    // The square of a mean that grows as exp(eta) moves the peak up by 2 sd.
    const top = REACH + min(2 * sd, binomial ? min(-centre / sd, 30) : 30);
    const overSize = splat(family.kind == FamilyKind.TruncatedNbinom2 ? Math.exp(-family.phi) : 0);
    const middle = family.mean(centre, trials);
    let first = zero();
    let second = zero();
    let slope = zero();
    let spread = zero();
    for (let start = -REACH; start < top; start += 2 * step) {
      const x = f64x2(start, start + step);
      const square = mul(x, x);
      const mu = expLanes(madd(splat(sd), x, splat(centre)));
      let mean: v128;
      let variance: v128;
      if (binomial) {
        const q = div(one(), add(one(), mu));
        mean = mul(splat(trials), mul(mu, q));
        variance = mul(mean, q);
      } else {
        const hazard = family.kind == FamilyKind.TruncatedPoisson ? mu : div(log1pLanes(mul(mu, overSize)), overSize);
        const gain = mul(div(mu, hazard), truncation(hazard).w);
        mean = add(mu, gain);
        variance = mul(mean, madd(mu, overSize, sub(one(), gain)));
      }
      const weight = expLanes(mul(splat(-0.5), square));
      const gap = sub(mean, splat(middle));
      const weighted = mul(weight, gap);
      first = add(first, weighted);
      second = madd(weighted, gap, madd(weight, variance, second));
      // Stein's identity moves each derivative on to the normal density.
      slope = madd(weighted, x, slope);
      spread = madd(weighted, sub(square, one()), spread);
    }
    const scale = step * 0.3989422804014327;
    const shift = scale * total(first);
    this.variance = max(scale * total(second) - shift * shift, 0);
    this.slope = (scale * total(slope)) / sd;
    this.spread = (scale * total(flipped ? neg(spread) : spread)) / (2 * v);
    return (this.mean = flipped ? trials - middle - shift : middle + shift);
  }
}
