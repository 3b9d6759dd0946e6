// What the two negative binomials share. With size r and mean mu, and x = (y - mu) / (r + mu),
//   log P(y) = logSaturated(y) + C(y, r) + y (eta - log y) + (y + r) log(1 + x),
// where C is `Rising`. The last two terms vanish at mu = y, and as r grows they become the Poisson's.
import { add, atLeast, choose, div, madd, mul, neg, splat, sub } from "../core/lanes";
import { betaTail } from "../math/beta";
import { expAny } from "../math/exp";
import { logCount } from "../math/gamma";
import { log1pLanes } from "../math/log";
import { Random } from "../math/random";
import { betaDrop, betaPeak } from "../math/saddle";
import { sampleGamma, samplePoisson } from "../math/samplers";
import { beyondCaps, capped, isLarge, LIMIT_PHI } from "./extremes";
import { Family } from "./family";

/** y (eta - log y) + (y + r) log(1 + x), given that last log. */
@inline
export function nbinomValue(y: v128, logY: v128, eta: v128, size: v128, x: v128, log1pX: v128): v128 {
  const linear = mul(y, sub(eta, logY));
  const value = madd(add(y, size), log1pX, linear);
  const large = isLarge(atLeast(y, linear));
  if (!v128.any_true(large)) return value;
  // The terms in y cancel: eta - log y + log(1 + x) = log(1 - r x / y).
  const shortfall = div(mul(size, x), y);
  const merged = madd(y, log1pLanes(neg(shortfall)), mul(size, log1pX));
  return choose(v128.and(large, f64x2.lt(shortfall, splat(0.5))), merged, value);
}

/** A Poisson count whose mean is exp(eta) times a gamma variable of mean 1 and shape `size`. */
export abstract class NegativeBinomial extends Family {
  constructor(widens: f64) {
    super();
    this.scales = true;
    this.widens = widens;
    this.tightPhi = -widens * LIMIT_PHI;
  }

  abstract size(mean: f64): f64;

  /** The slope of log P(y) in eta as the mean goes to 0. */
  abstract lowSlope(y: f64): f64;

  /** log P(y) at mean y, for y > 0. */
  peak(y: f64, size: f64): f64 {
    return betaPeak(y, size) - logCount(y);
  }

  anchor(y: f64, trials: f64): f64 {
    return logCount(y);
  }

  logPmf(y: f64, eta: f64, trials: f64): f64 {
    const mean = expAny(capped(eta));
    const size = this.size(mean);
    const beyond = beyondCaps(eta, this.lowSlope(y), -size);
    if (y == 0) return eta == -Infinity ? 0 : beyond - size * Math.log1p(mean / size);
    return this.peak(y, size) - betaDrop(y, size, mean, y - mean) + beyond;
  }

  variance(eta: f64, trials: f64): f64 {
    const mean = expAny(eta);
    return mean == Infinity ? mean : mean * (this.linearVariance + this.quadraticVariance * mean);
  }

  tail(y: f64, eta: f64, trials: f64, upper: bool): f64 {
    if (abs(eta) == Infinity) return f64(eta > 0 == upper);
    const mean = expAny(capped(eta));
    return betaTail(y + 1, this.size(mean), mean, !upper);
  }

  /** The size is held at its fitted value. */
  deviance(y: f64, eta: f64, trials: f64): f64 {
    const mean = expAny(capped(eta));
    const size = this.size(mean);
    return 2 * (betaDrop(y, size, mean, y - mean) - beyondCaps(eta, this.lowSlope(y), -size));
  }

  sample(random: Random, eta: f64, trials: f64): f64 {
    const mean = expAny(eta);
    if (mean == 0 || mean == Infinity) return mean;
    const size = min(max(this.size(mean), 1e-250), 1e250);
    return samplePoisson(random, mean * (sampleGamma(random, size) / size));
  }
}
