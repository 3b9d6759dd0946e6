// Any family without its zeros, from its own cells at the counts and at 0.
import { add, atLeast, atMost, choose, div, madd, mul, neg, splat, sub } from "../core/lanes";
import { Vector } from "../core/vector";
import { one, zero } from "../math/constants";
import { expAny } from "../math/exp";
import { logFast, logLanes } from "../math/log";
import { Random } from "../math/random";
import { Cells, Need } from "./cells";
import { beyondCaps, LOG_CAP } from "./extremes";
import { Family } from "./family";
import { ifPossible, truncation } from "./truncation";
import { BASE_CELLS, Wrapper } from "./wrapper";

/**
 * As the mean goes to 0, the log-density becomes a + b eta + c exp(eta), and the derivatives of its two terms cancel.
 * Below this mean (times a dispersion under 1) they follow that form instead, which leaves them seven digits at any eta.
 */
const TINY_MEAN = 1e-8;
/** The step in eta for the slope of a mean by differences. */
const NUDGE = 1e-4;

/** A family given that its count is not zero. eta is its predictor before truncation. */
export class Truncated extends Wrapper {
  /** The whole distribution at the counts, and at 0. */
  private readonly counted: Cells = new Cells(BASE_CELLS);
  private readonly zeros: Cells = new Cells(BASE_CELLS);

  constructor(whole: Family) {
    super(whole);
    this.truncated = true;
    whole.willTruncate();
    this.loosePhi = whole.loosePhi;
    this.looseDrift = whole.looseDrift;
    this.zeros.eta = this.counted.eta;
    this.zeros.mean = this.counted.mean;
  }

  protected evaluateChunk(cells: Cells, first: i32, count: i32, need: Need): void {
    const counted = this.counted;
    this.share(counted, cells, first);
    this.zeros.dispersion = counted.dispersion;
    if (this.hasTrials) this.zeros.anchor = counted.anchor;
    const raised = this.raiseTinyMeans(cells.eta.from(first), cells.mean.from(first), count);
    this.base.evaluate(counted, count, need);
    this.base.evaluate(this.zeros, count, need);
    this.truncate(cells, first, count, need);
    for (let i = 0; raised && i < count; i++) if (counted.y[i] > 0) this.lower(cells, first + i, counted.eta[i]);
  }

  /** Copies the predictors for the base, none below `TINY_MEAN`. Returns whether any was. */
  private raiseTinyMeans(eta: Vector, mean: Vector, count: i32): bool {
    const counted = this.counted;
    const dispersion = splat(this.dispersion);
    let raised = false;
    for (let i = 0; i < count; i += 2) {
      const least = mul(splat(TINY_MEAN), atMost(counted.dispersionAt(i, dispersion), one()));
      const tiny = f64x2.lt(mean.pair(i), least);
      counted.mean.setPair(i, atLeast(mean.pair(i), least));
      counted.eta.setPair(i, eta.pair(i));
      if (!v128.any_true(tiny)) continue;
      counted.eta.setPair(i, choose(tiny, logLanes(least), eta.pair(i)));
      raised = true;
    }
    return raised;
  }

  /** Takes cell i from the eta at which it was evaluated down to its own. */
  private lower(cells: Cells, i: i32, from: f64): void {
    const gap = cells.eta[i] - from;
    if (!(gap < 0)) return;
    const shrink = expAny(gap);
    const bend = cells.d2[i];
    const slope = nearest(cells.d1[i] - bend);
    cells.value.add(i, slope * gap + bend * (shrink - 1));
    cells.d1[i] = slope + bend * shrink;
    cells.d2[i] = cells.d3[i] = bend * shrink;
    cells.dp.add(i, cells.d1p[i] * (shrink - 1));
    cells.d1p[i] = cells.d2p[i] = cells.d1p[i] * shrink;
  }

  /** Adds T by the chain rule through g = log h. */
  private truncate(cells: Cells, first: i32, count: i32, need: Need): void {
    const counted = this.counted;
    const zeros = this.zeros;
    const dispersed = this.hasDispersion;
    for (let i = 0, j = first; i < count; i += 2, j += 2) {
      const positive = f64x2.gt(counted.y.pair(i), zero());
      const terms = truncation(neg(zeros.value.pair(i)));
      const w = terms.w;
      const bend = terms.bend;
      const inverse = div(one(), zeros.value.pair(i));
      const g1 = mul(zeros.d1.pair(i), inverse);
      const g2 = sub(mul(zeros.d2.pair(i), inverse), mul(g1, g1));
      cells.value.setPair(j, ifPossible(positive, add(counted.value.pair(i), terms.value)));
      cells.d1.setPair(j, v128.and(positive, sub(counted.d1.pair(i), mul(w, g1))));
      cells.d2.setPair(j, v128.and(positive, add(counted.d2.pair(i), second(w, bend, g1, g1, g2))));
      if (need == Need.Mode) continue;
      const twist = terms.twist;
      if (need == Need.Third) {
        const change = third(w, bend, twist, g1, g2, g1, g2, mul(zeros.d3.pair(i), inverse));
        cells.d3.setPair(j, v128.and(positive, add(counted.d3.pair(i), change)));
      }
      if (!dispersed) continue;
      const gp = mul(zeros.dp.pair(i), inverse);
      const gpp = sub(mul(zeros.dpp.pair(i), inverse), mul(gp, gp));
      const g1p = sub(mul(zeros.d1p.pair(i), inverse), mul(g1, gp));
      cells.dp.setPair(j, v128.and(positive, sub(counted.dp.pair(i), mul(w, gp))));
      cells.dpp.setPair(j, v128.and(positive, add(counted.dpp.pair(i), second(w, bend, gp, gp, gpp))));
      cells.d1p.setPair(j, v128.and(positive, add(counted.d1p.pair(i), second(w, bend, g1, gp, g1p))));
      if (need == Need.Hessian) continue;
      const change = third(w, bend, twist, g1, g2, gp, g1p, mul(zeros.d2p.pair(i), inverse));
      cells.d2p.setPair(j, v128.and(positive, add(counted.d2p.pair(i), change)));
    }
  }

  /** Near a limit that eta drifts to with phi, it is their difference that matters. */
  isFar(eta: f64): bool {
    return super.isFar(eta - this.looseDrift * min(this.phi, 0));
  }

  /** P(Y > 0) before truncation. */
  private positive(eta: f64, trials: f64): f64 {
    return complement(this.base.logPmf(0, eta, trials));
  }

  logPmf(y: f64, eta: f64, trials: f64): f64 {
    if (y == 0) return -Infinity;
    const held = max(eta, -LOG_CAP);
    const value = min(this.base.logPmf(y, held, trials) - logFast(this.positive(held, trials)), 0);
    if (!(eta < held)) return value;
    return value + beyondCaps(eta, nearest(this.logPmf(y, held + 1, trials) - value), 0);
  }

  /** The mean less 1, or with `power` 2 the mean square about 1, where each count is 100 times rarer than the last. */
  private nearOne(power: i32, eta: f64, trials: f64): f64 {
    let sum = 0.0;
    for (let excess = 1.0, term = 1.0; term > 1e-17 * sum; excess++) {
      term = (power == 1 ? excess : excess * excess) * expAny(this.logPmf(1 + excess, eta, trials));
      sum += term;
    }
    return sum;
  }

  /** The mean less 1, with all its digits. */
  private excess(eta: f64, trials: f64): f64 {
    const held = max(eta, -LOG_CAP);
    const excess = this.base.mean(held, trials) / this.positive(held, trials) - 1;
    return excess < 0.005 ? this.nearOne(1, eta, trials) : excess;
  }

  mean(eta: f64, trials: f64): f64 {
    const held = max(eta, -LOG_CAP);
    const mean = this.base.mean(held, trials) / this.positive(held, trials);
    return mean < 1 + 1e-12 ? 1 + this.excess(eta, trials) : mean;
  }

  meanSlope(eta: f64, trials: f64): f64 {
    const above = this.excess(eta + NUDGE, trials);
    const below = this.excess(eta - NUDGE, trials);
    return below > 0 && isFinite(above) ? (sqrt(above) * sqrt(below) * logFast(above / below)) / (2 * NUDGE) : above;
  }

  variance(eta: f64, trials: f64): f64 {
    const excess = this.excess(eta, trials);
    if (excess < 0.005) return this.nearOne(2, eta, trials) - excess * excess;
    const held = max(eta, -LOG_CAP);
    const logZero = this.base.logPmf(0, held, trials);
    const second = this.base.variance(held, trials) / complement(logZero);
    return second == Infinity ? second : second - (1 + excess) * expAny(logZero) * (1 + excess);
  }

  tail(y: f64, eta: f64, trials: f64, upper: bool): f64 {
    if (y == 0) return f64(upper);
    const whole = this.base;
    const held = max(eta, -LOG_CAP);
    const positive = this.positive(held, trials);
    if (!upper && positive > 0.5) {
      return min(max(whole.tail(y, held, trials, false) - expAny(whole.logPmf(0, held, trials)), 0) / positive, 1);
    }
    let above = min(whole.tail(y, held, trials, true) / positive, 1);
    // Below the floor a tail is in proportion to its first term.
    if (eta < held && above > 0) above *= expAny(this.logPmf(y + 1, eta, trials) - this.logPmf(y + 1, held, trials));
    return upper ? above : 1 - above;
  }

  /** By rejection where that takes a few draws. */
  sample(random: Random, eta: f64, trials: f64): f64 {
    if (this.positive(eta, trials) < 0.2) return super.sample(random, eta, trials);
    let y = 0.0;
    while (y == 0) y = this.base.sample(random, eta, trials);
    return y;
  }
}

/** 1 - exp(x). The slower function is needed only where that cancels. */
function complement(x: f64): f64 {
  return x < -0.5 ? 1 - expAny(x) : -Math.expm1(x);
}

/** The derivative of T in a and b, from those of g. */
@inline
function second(w: v128, bend: v128, ga: v128, gb: v128, gab: v128): v128 {
  return sub(mul(bend, mul(ga, gb)), mul(w, gab));
}

/** The derivative of T twice in eta and once in a. `ratio` is that derivative of h, over h. */
function third(w: v128, bend: v128, twist: v128, g1: v128, g2: v128, ga: v128, g1a: v128, ratio: v128): v128 {
  const triple = mul(mul(g1, g1), ga);
  const mixed = madd(g2, ga, mul(add(g1, g1), g1a));
  return sub(madd(twist, triple, mul(bend, mixed)), mul(w, sub(sub(ratio, mixed), triple)));
}
