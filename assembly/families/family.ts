import { Random } from "../math/random";
import { Cells, Need } from "./cells";
import { Link, Log } from "./links/link";
import { bestLogPmf, invertTails, Tails } from "./search";

/** No step of an optimiser can overflow a density whose phi is held within this. */
const LARGEST_PHI = 100.0;

/** A log or a logit this far out gives a mean, or a probability, within 1e-5 of an end of its range. */
export const FAR = 12.0;

/** exp(phi), as `Cells.dispersion` holds it. */
export function dispersionAt(phi: f64): f64 {
  return Math.exp(min(max(phi, -LARGEST_PHI), LARGEST_PHI));
}

/**
 * A distribution of counts, which answers every question that the rest of the engine has about it. For fitting, its
 * log-density is split in two: `evaluate` gives the part that moves with eta, and runs for every row at every node;
 * `constant` gives the rest, and runs once a row.
 */
export abstract class Family {
  // Traits, which a constructor sets.

  link: Link = new Log();
  /** Whether a count is the successes among a row's trials, and whether it cannot be 0. */
  hasTrials: bool = false;
  truncated: bool = false;
  /** Whether the mean is exp(eta). */
  logMean: bool = true;
  /** Whether, besides, the variance is `linearVariance` mu + `quadraticVariance` mu^2. */
  scales: bool = false;
  /** Whether the log-density is concave in eta, so that a posterior has one peak. */
  logConcave: bool = false;
  /** Whether rows that share an intercept enter only through their total count and their total mean. */
  collapses: bool = false;
  /** Whether the cells of `evaluate` are linear in y and in y times its anchor, for counts that are not large. */
  linear: bool = false;
  /** 1 if the counts spread more as phi grows, -1 if they spread less, and 0 if there is no dispersion. */
  widens: f64 = 0;
  /** The phi at which the family is, to rounding, its limit of least spread, and of most. NaN if that is no distribution. */
  tightPhi: f64 = NaN;
  loosePhi: f64 = NaN;
  /** How far eta must move with each unit of phi on the way to `loosePhi`. */
  looseDrift: f64 = 0;

  /** The log of the dispersion: of the scalar methods, and of cells that have none of their own. */
  phi: f64 = 0;
  /** The first two derivatives in phi of the last `constant`. */
  constantDp: f64 = 0;
  constantDpp: f64 = 0;
  /** What the last `evaluate` cost beyond its cells, in cells. */
  extraWork: f64 = 0;
  private readonly tails: Tails = new Tails();
  private knownPhi: f64 = 0;
  private knownDispersion: f64 = 1;


  @inline get hasDispersion(): bool {
    return this.widens != 0;
  }

  get dispersion(): f64 {
    if (this.phi != this.knownPhi) this.knownDispersion = dispersionAt((this.knownPhi = this.phi));
    return this.knownDispersion;
  }

  get linearVariance(): f64 {
    return 1;
  }

  get quadraticVariance(): f64 {
    return 0;
  }

  /** The least and the largest count. */
  @inline get least(): f64 {
    return f64(this.truncated);
  }


  @inline most(trials: f64): f64 {
    return this.hasTrials ? trials : Infinity;
  }

  /** Lets a family whose counts are about to lose their zeros name the limit that they then have. */
  willTruncate(): void {}

  // For fitting.

  /** The one number that `evaluate` wants about a row besides its count, such as log y or the trials. */
  abstract anchor(y: f64, trials: f64): f64;

  /** The part of the log-density that is free of eta. It is 0 at y = 0, which zero inflation and truncation rely on. */
  abstract constant(y: f64, trials: f64): f64;

  /**
   * Fills the first `length` cells (an even number). Every result is finite for any finite eta. A count that the family
   * cannot produce (zero, when truncated) gets the value -1e300 and derivatives of 0.
   */
  abstract evaluate(cells: Cells, length: i32, need: Need): void;

  /** To first order the variance is that of the Poisson or the binomial, plus a multiple of this. */
  excessVariance(mean: f64, trials: f64): f64 {
    return mean;
  }

  /** A phi to start from, given an estimate of that multiple. It stays well clear of either limit. */
  startingPhi(multiple: f64): f64 {
    return 0;
  }

  /** Whether eta is all but at an infinity that the data could favour. */
  isFar(eta: f64): bool {
    const t = this.link.canonical(eta);
    return (this.hasTrials ? abs(t) : -t) > FAR;
  }

  /** Whether eta is far out only because it has drifted with phi, on the way to `loosePhi`. */
  follows(eta: f64): bool {
    return this.looseDrift != 0 && this.phi * this.widens > FAR / 2 && !this.isFar(eta);
  }

  // The distribution itself, at the current phi. Here y is a whole number from 0, and eta may be infinite.

  /** log P(Y = y), every constant included; -Infinity outside the support. */
  abstract logPmf(y: f64, eta: f64, trials: f64): f64;

  mean(eta: f64, trials: f64): f64 {
    return (this.hasTrials ? trials : 1) * this.link.inverse(eta);
  }

  /** The derivative of the mean in eta. */
  meanSlope(eta: f64, trials: f64): f64 {
    return (this.hasTrials ? trials : 1) * this.link.slope(eta);
  }

  abstract variance(eta: f64, trials: f64): f64;

  /** The working weight: the expected information in eta, or in a family that is not exponential, that of quasi-likelihood. */
  weight(eta: f64, trials: f64): f64 {
    const slope = this.meanSlope(eta, trials);
    const variance = this.variance(eta, trials);
    return variance > 0 ? slope * (slope / variance) : 0;
  }

  /** P(Y > y) if `upper`, or else P(Y <= y). Each keeps its relative accuracy when it is tiny. */
  tail(y: f64, eta: f64, trials: f64, upper: bool): f64 {
    return this.tails.tail(this, y, eta, trials, upper);
  }

  /** Twice the log-probability that y would gain at the eta that suits it best. */
  deviance(y: f64, eta: f64, trials: f64): f64 {
    return 2 * max(bestLogPmf(this, y, trials) - this.logPmf(y, eta, trials), 0);
  }

  sample(random: Random, eta: f64, trials: f64): f64 {
    return invertTails(this, random.uniform(), eta, trials);
  }

  /** P(Y <= y), for any whole y. */
  cdf(y: f64, eta: f64, trials: f64): f64 {
    return y < 0 ? 0 : this.tail(y, eta, trials, false);
  }

  /** P(Y > y), for any whole y. */
  upperTail(y: f64, eta: f64, trials: f64): f64 {
    return y < 0 ? 1 : this.tail(y, eta, trials, true);
  }
}
