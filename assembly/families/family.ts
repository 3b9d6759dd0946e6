import { Random } from "../math/random";
import { Cells, Need } from "./cells";

/** In the order of `FAMILIES` in `src/core/family.ts`. */
export const enum FamilyKind {
  Poisson,
  Nbinom2,
  Nbinom1,
  Binomial,
  TruncatedPoisson,
  TruncatedNbinom2,
}

/**
 * A distribution of counts. For fitting, its log-density is split in two: `evaluate` gives the part that moves with
 * eta, and runs for every row at every node; `constant` gives the rest, and runs once a row.
 */
export abstract class Family {
  /** The log of the dispersion, in families that have one. */
  phi: f64 = 0;
  /** The first two derivatives in phi of the last `constant`. */
  constantDp: f64 = 0;
  constantDpp: f64 = 0;

  constructor(
    readonly kind: FamilyKind,
    /** The phi at which the family is its Poisson limit to rounding; NaN if it has no dispersion. */
    readonly limitPhi: f64,
  ) {}

  get hasDispersion(): bool {
    return !isNaN(this.limitPhi);
  }

  /** The one number that `evaluate` wants about a row besides its count, such as log y or the trials. */
  abstract anchor(y: f64, trials: f64): f64;

  /** The part of the log-density that is free of eta. It is 0 at y = 0, which the zero mixture relies on. */
  abstract constant(y: f64, trials: f64): f64;

  /**
   * Fills the first `length` cells (an even number). Every result is finite for any finite eta. A count that the family
   * cannot produce (zero, when truncated) gets the value -1e300 and derivatives of 0.
   */
  abstract evaluate(cells: Cells, length: i32, need: Need): void;

  // The distribution itself, at the current phi. Here y is a whole number from 0, and eta may be infinite.

  /** log P(Y = y), every constant included; -Infinity outside the support. */
  abstract logPmf(y: f64, eta: f64, trials: f64): f64;

  abstract mean(eta: f64, trials: f64): f64;

  abstract variance(eta: f64, trials: f64): f64;

  /** P(Y > y) if `upper`, or else P(Y <= y). Each keeps its relative accuracy when it is tiny. */
  abstract tail(y: f64, eta: f64, trials: f64, upper: bool): f64;

  /** Twice the log-probability that y would gain if the mean were y. */
  abstract deviance(y: f64, eta: f64, trials: f64): f64;

  abstract sample(random: Random, eta: f64, trials: f64): f64;

  /** P(Y <= y), for any whole y. */
  cdf(y: f64, eta: f64, trials: f64): f64 {
    return y < 0 ? 0 : this.tail(y, eta, trials, false);
  }

  /** P(Y > y), for any whole y. */
  upperTail(y: f64, eta: f64, trials: f64): f64 {
    return y < 0 ? 1 : this.tail(y, eta, trials, true);
  }
}
