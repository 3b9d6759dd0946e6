import { expAny, expFast, logistic } from "../../math/exp";
import { logFast } from "../../math/log";

/**
 * From a predictor eta to a mean per trial, by way of the canonical predictor t: the log of a count's mean, or the log of
 * the odds of a success. Families are written in t.
 */
export abstract class Link {
  /** The first three derivatives in eta of the last `canonical`. */
  d1: f64 = 1;
  d2: f64 = 0;
  d3: f64 = 0;

  /** t. It rises with eta, which may be infinite. */
  canonical(eta: f64): f64 {
    return eta;
  }

  /** The eta that gives this mean. */
  abstract apply(mean: f64): f64;

  abstract inverse(eta: f64): f64;

  /** 1 less the inverse, with all its digits. */
  abstract complement(eta: f64): f64;

  /** The derivative of the inverse. */
  abstract slope(eta: f64): f64;
}


@final
export class Log extends Link {
  apply(mean: f64): f64 {
    return logFast(mean);
  }

  inverse(eta: f64): f64 {
    return expAny(eta);
  }

  complement(eta: f64): f64 {
    return -Math.expm1(eta);
  }

  slope(eta: f64): f64 {
    return expAny(eta);
  }
}

/** Any other link of a probability extends this one with its own `canonical` and `apply`. */
export class Logit extends Link {
  apply(mean: f64): f64 {
    return logFast(mean / (1 - mean));
  }

  inverse(eta: f64): f64 {
    return probability(this.canonical(eta));
  }

  complement(eta: f64): f64 {
    return probability(-this.canonical(eta));
  }

  slope(eta: f64): f64 {
    const t = this.canonical(eta);
    const variance = probability(t) * probability(-t);
    return variance == 0 ? 0 : variance * this.d1;
  }
}

/** `logistic`, by the quick `exp` within that one's range. */
function probability(logOdds: f64): f64 {
  return abs(logOdds) < 700 ? 1 / (1 + expFast(-logOdds)) : logistic(logOdds);
}
