import { add, atLeast, atMost, choose, div, madd, mul, neg, sub } from "../core/lanes";
import { betaTail } from "../math/beta";
import { one, zero } from "../math/constants";
import { expAny, logistic } from "../math/exp";
import { logFactorial } from "../math/gamma";
import { log1pLanes, logRatioLanes } from "../math/log";
import { Random } from "../math/random";
import { binomialDrop, binomialPeak } from "../math/saddle";
import { sampleBinomial } from "../math/samplers";
import { Cells, Need } from "./cells";
import { aboveCap, belowFloor, beyondCaps, capped, floored, isLarge } from "./extremes";
import { Family } from "./family";
import { Logit } from "./links/link";

/** count log(expected / count), given gap = count - expected. */
@inline
export function logShare(count: v128, expected: v128, gap: v128): v128 {
  const inverse = div(one(), atLeast(count, one()));
  return mul(count, logRatioLanes(mul(expected, inverse), neg(mul(gap, inverse))));
}

/** Half the deviance. */
function drop(y: f64, eta: f64, trials: f64): f64 {
  const odds = expAny(capped(eta));
  return binomialDrop(y, trials, odds / (1 + odds), 1 / (1 + odds)) - beyondCaps(eta, y, y - trials);
}

export function sampleAtLogOdds(random: Random, logOdds: f64, trials: f64): f64 {
  const rarer = sampleBinomial(random, trials, logistic(-abs(logOdds)));
  return logOdds > 0 ? trials - rarer : rarer;
}

/** Successes in a known number of trials, with eta the log of the odds. A cell's `mean` holds the odds. */
@final
export class Binomial extends Family {
  constructor() {
    super();
    this.link = new Logit();
    this.logMean = false;
    this.hasTrials = this.logConcave = this.linear = true;
  }

  anchor(y: f64, trials: f64): f64 {
    return trials;
  }

  /** The log of the binomial coefficient; but with many trials, values are measured from the peak. */
  constant(y: f64, trials: f64): f64 {
    if (y == 0 || y == trials) return 0;
    if (v128.any_true(isLarge(f64x2.splat(trials)))) return binomialPeak(y, trials);
    return logFactorial(trials) - logFactorial(y) - logFactorial(trials - y);
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    for (let i = 0; i < length; i += 2) {
      const y = cells.y.pair(i);
      const trials = cells.anchor.pair(i);
      const failures = sub(trials, y);
      const eta = cells.eta.pair(i);
      const odds = floored(cells.mean.pair(i));
      const q = div(one(), add(one(), odds));
      const p = mul(odds, q);
      const d1 = sub(mul(y, q), mul(failures, p));
      const d2 = neg(mul(trials, mul(p, q)));
      // y log p + (n - y) log q, from the log of the larger of p and q: the other log is |eta| less.
      const linear = sub(mul(y, atMost(eta, zero())), mul(failures, atLeast(eta, zero())));
      let value = madd(trials, log1pLanes(neg(atMost(p, q))), linear);
      const large = isLarge(trials);
      if (v128.any_true(large)) {
        const fromPeak = add(logShare(y, mul(trials, p), d1), logShare(failures, mul(trials, q), neg(d1)));
        const beyond = sub(mul(y, belowFloor(eta)), mul(failures, aboveCap(eta)));
        value = choose(large, add(fromPeak, beyond), value);
      }
      cells.value.setPair(i, value);
      cells.d1.setPair(i, d1);
      cells.d2.setPair(i, d2);
      if (need == Need.Third) cells.d3.setPair(i, mul(d2, sub(q, p)));
    }
  }

  logPmf(y: f64, eta: f64, trials: f64): f64 {
    return y > trials ? -Infinity : binomialPeak(y, trials) - drop(y, eta, trials);
  }

  variance(eta: f64, trials: f64): f64 {
    return this.meanSlope(eta, trials);
  }

  tail(y: f64, eta: f64, trials: f64, upper: bool): f64 {
    if (y >= trials) return f64(!upper);
    // Counting the rarer outcome keeps the odds below 1.
    if (eta > 0) return this.tail(trials - y - 1, -eta, trials, !upper);
    return betaTail(y + 1, trials - y, expAny(eta) * (trials - y), !upper);
  }

  deviance(y: f64, eta: f64, trials: f64): f64 {
    return 2 * drop(y, eta, trials);
  }

  sample(random: Random, eta: f64, trials: f64): f64 {
    return sampleAtLogOdds(random, eta, trials);
  }
}
