// What the zero-truncated families share. With the hazard h = -log P(0) of the whole distribution, truncation adds
//   T = -log(1 - exp(-h)) = log(1 + w / h),   w = h / (exp(h) - 1),
// to the log-density. In log h, the derivatives of T are -w, then `bend`, then `twist`.
import { atMost, choose, div, madd, mul, sub } from "../core/lanes";
import { constantAt, one } from "../math/constants";
import { expLanes } from "../math/exp";
import { log1pLanes } from "../math/log";
import { Random } from "../math/random";
import { Cells, Need } from "./cells";
import { beyondCaps, LOG_CAP } from "./extremes";
import { Family, FamilyKind } from "./family";

/** Where the series ends; where w has long been negligible; the value of an impossible count. */
const LIMITS = memory.data<f64>([0.1, 600, -1e300]);
const BERNOULLI = memory.data<f64>([1.0 / 2, -1.0 / 12, 1.0 / 720, -1.0 / 30240, 1.0 / 1209600]);

/** T and what its derivatives are made of, for two lanes. */
@unmanaged
@final
class Truncation {
  value: v128;
  w: v128;
  /** 1 - w, to full relative accuracy: a count of 1 at a tiny mean has derivatives of this size. */
  rest: v128;
  bend: v128;
  twist: v128;
}

const RESULT = memory.data(offsetof<Truncation>(), 16);

/** The result is overwritten by the next call. */
@inline
export function truncation(hazard: v128): Truncation {
  const h = atMost(hazard, constantAt(LIMITS, 1));
  const square = mul(h, h);
  let series = madd(square, constantAt(BERNOULLI, 4), constantAt(BERNOULLI, 3));
  series = madd(square, madd(square, series, constantAt(BERNOULLI, 2)), constantAt(BERNOULLI, 1));
  series = madd(square, series, mul(h, constantAt(BERNOULLI, 0)));
  const direct = div(h, sub(expLanes(h), one()));
  const small = f64x2.lt(h, constantAt(LIMITS, 0));
  const w = choose(small, sub(one(), series), direct);
  const rest = choose(small, series, sub(one(), direct));
  const bend = mul(w, sub(h, rest));
  const result = changetype<Truncation>(RESULT);
  result.value = log1pLanes(div(w, h));
  result.w = w;
  result.rest = rest;
  result.bend = bend;
  result.twist = sub(mul(w, sub(h, bend)), mul(bend, sub(h, rest)));
  return result;
}

/** `value` in the lanes marked `positive`, and that of an impossible count in the others. */
@inline
export function ifPossible(positive: v128, value: v128): v128 {
  return choose(positive, value, constantAt(LIMITS, 2));
}

/** A family given that its count is not zero. eta is the log of the mean before truncation. */
export abstract class Truncated extends Family {
  constructor(
    kind: FamilyKind,
    private readonly base: Family,
  ) {
    super(kind, base.limitPhi);
  }

  /** The family before truncation, at the same phi. */
  protected get whole(): Family {
    this.base.phi = this.phi;
    return this.base;
  }

  /** Turns cells of the whole distribution into cells of this one. */
  abstract truncate(cells: Cells, length: i32, need: Need): void;

  /** Draws a count, given its mean before truncation and the share of its window left after the first event. */
  abstract sampleFromFirst(random: Random, mean: f64, share: f64): f64;

  anchor(y: f64, trials: f64): f64 {
    return this.base.anchor(y, trials);
  }

  constant(y: f64, trials: f64): f64 {
    const whole = this.whole;
    const constant = whole.constant(y, trials);
    this.constantDp = whole.constantDp;
    this.constantDpp = whole.constantDpp;
    return constant;
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    this.whole.evaluate(cells, length, need);
    this.truncate(cells, length, need);
  }

  /** P(Y > 0) before truncation. */
  private positive(eta: f64): f64 {
    return -Math.expm1(this.whole.logPmf(0, eta, 0));
  }

  logPmf(y: f64, eta: f64, trials: f64): f64 {
    if (y == 0) return -Infinity;
    const held = max(eta, -LOG_CAP);
    return min(this.whole.logPmf(y, held, 0) - Math.log(this.positive(held)), 0) + beyondCaps(eta, y - 1, 0);
  }

  mean(eta: f64, trials: f64): f64 {
    return eta < -LOG_CAP ? 1 : max(Math.exp(eta) / this.positive(eta), 1);
  }

  variance(eta: f64, trials: f64): f64 {
    const mean = this.mean(eta, 0);
    if (!(mean < 1.005)) {
      const second = this.whole.variance(eta, 0) / this.positive(eta);
      const zero = Math.exp(this.whole.logPmf(0, eta, 0));
      return second == Infinity ? second : second - mean * zero * mean;
    }
    // Nearly every count is 1, and the formula above cancels; but each count is 100 times rarer than the one before.
    let first = 0.0;
    let second = 0.0;
    for (let excess = 1.0; excess <= 10; excess++) {
      const term = excess * Math.exp(this.logPmf(1 + excess, eta, 0));
      first += term;
      second += excess * term;
    }
    return second - first * first;
  }

  tail(y: f64, eta: f64, trials: f64, upper: bool): f64 {
    if (y == 0) return f64(upper);
    if (eta < -LOG_CAP) return upper ? Math.exp(this.logPmf(y + 1, eta, 0)) : 1;
    const whole = this.whole;
    const positive = this.positive(eta);
    if (!upper && positive > 0.5) {
      return min(max(whole.tail(y, eta, 0, false) - Math.exp(whole.logPmf(0, eta, 0)), 0) / positive, 1);
    }
    const above = min(whole.tail(y, eta, 0, true) / positive, 1);
    return upper ? above : 1 - above;
  }

  deviance(y: f64, eta: f64, trials: f64): f64 {
    const fitted = this.logPmf(y, eta, 0);
    if (y <= 1) return -2 * fitted;
    // Newton's method for the eta whose truncated mean is y, which makes y most likely.
    let best = Math.log(y);
    for (let iteration = 0, step = 1.0; iteration < 50 && abs(step) > 1e-8; iteration++) {
      const mean = this.mean(best, 0);
      const slope = (this.variance(best, 0) / mean) * (Math.exp(best) / this.whole.variance(best, 0));
      step = Math.log(y / mean) / slope;
      best += step;
    }
    return 2 * max(this.logPmf(y, best, 0) - fitted, 0);
  }

  /** Events arrive at rate h in a window of length 1. Drawing when the first comes needs no rejection at any mean. */
  sample(random: Random, eta: f64, trials: f64): f64 {
    const mean = Math.exp(eta);
    if (eta < -LOG_CAP || mean == Infinity) return max(mean, 1);
    const hazard = -this.whole.logPmf(0, eta, 0);
    const first = -Math.log1p(random.uniform() * Math.expm1(-hazard)) / hazard;
    return this.sampleFromFirst(random, mean, max(1 - first, 0));
  }
}
