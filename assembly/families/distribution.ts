import { logistic } from "../math/exp";
import { softplus } from "../math/log";
import { Random } from "../math/random";
import { Family } from "./family";

/** The step in eta for the slope of log P(0) by differences. */
const NUDGE = 1e-5;

/**
 * One row's count given its predictors: zero with probability logistic(zeta), and otherwise from the family. At
 * zeta = -Infinity it is just the family, random draws included, so callers need no second path for models with one part.
 */
@final
export class Distribution {
  eta: f64 = 0;
  zeta: f64 = -Infinity;
  phi: f64 = 0;
  trials: f64 = 1;

  constructor(private readonly own: Family) {}

  set(eta: f64, zeta: f64, phi: f64, trials: f64): Distribution {
    this.eta = eta;
    this.zeta = zeta;
    this.phi = phi;
    this.trials = trials;
    return this;
  }

  /** The count part, at this row's phi. */
  @inline get family(): Family {
    this.own.phi = this.phi;
    return this.own;
  }

  logPmf(y: f64): f64 {
    const own = this.family.logPmf(y, this.eta, this.trials);
    if (this.zeta == -Infinity) return own;
    const counted = own - softplus(this.zeta);
    if (y > 0) return counted;
    const excess = -softplus(-this.zeta);
    return min(max(excess, counted) + softplus(-abs(excess - counted)), 0);
  }

  get mean(): f64 {
    return this.counted(this.family.mean(this.eta, this.trials));
  }

  get variance(): f64 {
    const variance = this.family.variance(this.eta, this.trials);
    if (this.zeta == -Infinity) return variance;
    const mean = this.family.mean(this.eta, this.trials);
    return this.counted(variance + logistic(this.zeta) * mean * mean);
  }

  /** The working weight of eta. A zero that either part could have given says less than one from the family. */
  get weight(): f64 {
    const family = this.family;
    const weight = family.weight(this.eta, this.trials);
    if (this.zeta == -Infinity || family.truncated) return this.counted(weight);
    const above = family.logPmf(0, this.eta + NUDGE, this.trials);
    const below = family.logPmf(0, this.eta - NUDGE, this.trials);
    const logZero = 0.5 * (above + below);
    const slope = (above - below) / (2 * NUDGE);
    const lost = Math.exp(logZero) * logistic(this.zeta - logZero) * slope * slope;
    return this.counted(lost > 0 ? max(weight - lost, 0) : weight);
  }

  /** P(Y <= y), for any whole y. */
  cdf(y: f64): f64 {
    const own = this.family.cdf(y, this.eta, this.trials);
    return y < 0 || this.zeta == -Infinity ? own : min(logistic(this.zeta) + this.counted(own), 1);
  }

  /** P(Y > y), for any whole y. */
  upperTail(y: f64): f64 {
    return y < 0 ? 1 : this.counted(this.family.upperTail(y, this.eta, this.trials));
  }

  /** The saturated model is sure of a zero, and gives any other count wholly to the family. */
  deviance(y: f64): f64 {
    if (y == 0 && this.zeta != -Infinity) return -2 * this.logPmf(0);
    return this.family.deviance(y, this.eta, this.trials) + 2 * softplus(this.zeta);
  }

  sample(random: Random): f64 {
    const isZero = this.zeta != -Infinity && random.uniform() < logistic(this.zeta);
    return isZero ? 0 : this.family.sample(random, this.eta, this.trials);
  }

  /** A value, which may be infinite, times the probability that the family gives the count. */
  private counted(value: f64): f64 {
    return this.zeta == -Infinity ? value : this.zeta == Infinity ? 0 : logistic(-this.zeta) * value;
  }
}
