// A binomial count whose probability is a beta variable with shapes a = p s and b = q s. With f failures of n trials, and
// p* = (a + y) / (s + n) the probability once y is seen,
//   log P(y) = log Binomial(y; n, p*) + a log(p* / p) + b log(q* / q) + C(y, a) + C(f, b) - C(n, s),
// where C is `Rising`. As s grows, all but the first term vanish.
import { add, atMost, choose, div, madd, mul, neg, splat, sub } from "../core/lanes";
import { one } from "../math/constants";
import { stirlingError } from "../math/gamma";
import { log1pLanes, logRatioLanes, logRemainder } from "../math/log";
import { Random } from "../math/random";
import { Rising } from "../math/rising";
import { binomialPeak, devianceTerm } from "../math/saddle";
import { sampleLogGamma } from "../math/samplers";
import { logShare, sampleAtLogOdds } from "./binomial";
import { Cells, Need } from "./cells";
import { aboveCap, belowFloor, beyondCaps, capped, floored, LIMIT_PHI } from "./extremes";
import { Family } from "./family";
import { Logit } from "./links/link";

/** The log of the rising factorial r (r + 1) ... (r + y - 1): its C, and its derivatives in log r. */
@unmanaged
@final
class Factorial {
  value: v128;
  d1: v128;
  d2: v128;
  d3: v128;

  /** In the lanes marked `near`, the first derivative is less y, its limit: sums of those do not cancel at a large r. */
  at(y: v128, r: v128, near: v128): Factorial {
    const terms = Rising.at(y, r);
    const ratio = div(y, r);
    const log = log1pLanes(ratio);
    const remainder = mul(r, logRemainder(log, ratio));
    const share = div(y, add(r, y));
    const second = choose(f64x2.lt(r, y), mul(r, sub(log, share)), madd(y, share, remainder));
    this.value = terms.value;
    this.d1 = add(terms.d1, choose(near, remainder, mul(r, log)));
    this.d2 = add(terms.d2, second);
    this.d3 = add(terms.d3, sub(second, mul(mul(r, share), share)));
    return this;
  }
}

const SUCCESSES = memory.data(offsetof<Factorial>(), 16);
const FAILURES = memory.data(offsetof<Factorial>(), 16);
const TRIALS = memory.data(offsetof<Factorial>(), 16);

/** C, for any real y. */
function rising(y: f64, r: f64): f64 {
  return y == 0 ? 0 : stirlingError(r + y) - stirlingError(r) - 0.5 * Math.log1p(y / r);
}

/** Variance n p q (1 + (n - 1) / (s + 1)), with phi the log of s, and eta the log of the odds. */
@final
export class BetaBinomial extends Family {
  constructor() {
    super();
    this.link = new Logit();
    this.logMean = false;
    this.hasTrials = true;
    this.widens = -1;
    this.tightPhi = LIMIT_PHI;
    this.loosePhi = -LIMIT_PHI / 2;
  }

  excessVariance(mean: f64, trials: f64): f64 {
    return mean * (1 - mean / trials) * (trials - 1);
  }

  startingPhi(multiple: f64): f64 {
    return Math.log(1 / min(max(multiple, 0.01), 0.8) - 1);
  }

  anchor(y: f64, trials: f64): f64 {
    return trials;
  }

  constant(y: f64, trials: f64): f64 {
    return binomialPeak(y, trials);
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    const dispersion = splat(this.dispersion);
    for (let i = 0; i < length; i += 2) {
      const s = cells.dispersionAt(i, dispersion);
      const y = cells.y.pair(i);
      const n = cells.anchor.pair(i);
      const f = sub(n, y);
      const odds = floored(cells.mean.pair(i));
      const q = div(one(), add(one(), odds));
      const p = mul(odds, q);
      const a = mul(p, s);
      const b = mul(q, s);
      const near = f64x2.gt(s, n);
      const up = changetype<Factorial>(SUCCESSES).at(y, a, near);
      const down = changetype<Factorial>(FAILURES).at(f, b, near);
      const all = changetype<Factorial>(TRIALS).at(n, s, near);
      const inverse = div(one(), add(s, n));
      const pSeen = mul(add(a, y), inverse);
      const qSeen = mul(add(b, f), inverse);
      const residual = sub(mul(y, q), mul(f, p));
      const move = mul(residual, inverse);
      const binomial = add(logShare(y, mul(n, pSeen), mul(s, move)), logShare(f, mul(n, qSeen), neg(mul(s, move))));
      const beta = madd(
        a,
        logRatioLanes(div(pSeen, p), div(move, p)),
        mul(b, logRatioLanes(div(qSeen, q), neg(div(move, q)))),
      );
      const eta = cells.eta.pair(i);
      const beyond = sub(mul(atMost(y, one()), belowFloor(eta)), mul(atMost(f, one()), aboveCap(eta)));
      cells.value.setPair(i, add(add(add(binomial, beta), sub(add(up.value, down.value), all.value)), beyond));
      // In eta, log a has the derivatives q, -pq and -pq (q - p); log b has -p, and then the same.
      const pq = mul(p, q);
      const firsts = add(v128.and(near, n), add(up.d1, down.d1));
      const seconds = add(up.d2, down.d2);
      const cross = sub(mul(q, up.d2), mul(p, down.d2));
      cells.d1.setPair(i, add(v128.and(near, residual), sub(mul(q, up.d1), mul(p, down.d1))));
      cells.d2.setPair(i, sub(madd(mul(q, q), up.d2, mul(mul(p, p), down.d2)), mul(pq, firsts)));
      if (need == Need.Mode) continue;
      cells.dp.setPair(i, sub(add(up.d1, down.d1), all.d1));
      cells.dpp.setPair(i, sub(seconds, all.d2));
      cells.d1p.setPair(i, cross);
      if (need == Need.Hessian) continue;
      const upThird = mul(mul(q, q), up.d3);
      const downThird = mul(mul(p, p), down.d3);
      const bent = madd(splat(3), cross, mul(sub(q, p), firsts));
      cells.d3.setPair(i, sub(sub(mul(q, upThird), mul(p, downThird)), mul(pq, bent)));
      cells.d2p.setPair(i, sub(add(upThird, downThird), mul(pq, seconds)));
    }
  }

  logPmf(y: f64, eta: f64, trials: f64): f64 {
    if (y > trials) return -Infinity;
    const s = this.dispersion;
    const f = trials - y;
    const p = this.link.inverse(capped(eta));
    const q = this.link.complement(capped(eta));
    const pSeen = (p * s + y) / (s + trials);
    const qSeen = (q * s + f) / (s + trials);
    const gap = (s * (y * q - f * p)) / (s + trials);
    const binomial = devianceTerm(y, trials * pSeen, gap) + devianceTerm(f, trials * qSeen, -gap);
    const beta = devianceTerm(p * s, s * pSeen, -gap) + devianceTerm(q * s, s * qSeen, gap);
    const risings = rising(y, p * s) + rising(f, q * s) - rising(trials, s);
    return min(binomialPeak(y, trials) - binomial - beta + risings, 0) + beyondCaps(eta, min(y, 1), -min(f, 1));
  }

  variance(eta: f64, trials: f64): f64 {
    return this.meanSlope(eta, trials) * (1 + (trials - 1) / (this.dispersion + 1));
  }

  sample(random: Random, eta: f64, trials: f64): f64 {
    const a = this.dispersion * this.link.inverse(eta);
    const b = this.dispersion * this.link.complement(eta);
    const logOdds = sampleLogGamma(random, a) - sampleLogGamma(random, b);
    return sampleAtLogOdds(random, logOdds, trials);
  }
}
