import { Family } from "../families/family";
import { logistic } from "../math/exp";
import { entry } from "../model/linear";
import { Curve, Normal } from "./integrate";
import { Outlook } from "./outlook";
import { Predictor } from "./predictor";
import { Zeros } from "./zeros";

/** The first three are in the order of `EVENTS` in `src/predict/probabilities.ts`. */
export const enum Averaged {
  Exactly,
  AtMost,
  AtLeast,
  Mean,
  /** The mean square about a given value. */
  Spread,
  /** The mean of the square of the row's mean. */
  Square,
}

/** The distribution of one row's count: its family, averaged over the density of its predictor. As a curve, that integrand. */
@final
export class Counts extends Curve {
  private readonly family: Family;
  private readonly normal: Normal = new Normal();
  /** The row's predictor is `eta` plus a draw from `density`. */
  density: Curve = new Normal();
  /** The variance of the normal term that a density of known effects includes. */
  added: f64 = 0;
  eta: f64 = 0;
  /** Goes up at each row whose distribution differs from the last one's in more than `eta`. */
  shape: i32 = 0;
  private zeta: f64 = NaN;
  private phi: f64 = 0;
  private trials: f64 = 1;
  private builds: i32 = 0;
  private quantity: Averaged = Averaged.Exactly;
  private y: f64 = 0;

  constructor(
    private readonly rows: Predictor,
    private readonly outlook: Outlook | null,
    private readonly zeros: Zeros | null,
  ) {
    super();
    this.family = rows.estimates.family;
  }

  /**
   * Moves to the kth row in the order that costs least, and returns which that is. With `sharp`, the density of a row with
   * known effects leaves out those that come from the population.
   */
  select(k: i32, sharp: bool = false): i32 {
    const rows = this.rows;
    const outlook = this.outlook;
    const i = outlook ? outlook.rowAt(k) : k;
    this.added = sharp ? 0 : rows.variance[i];
    const own = outlook ? outlook.density(i, this.added) : null;
    const sd = !rows.atLimit(i) && rows.variance[i] > 1e-20 ? sqrt(rows.variance[i]) : 0;
    const zeta = this.zeros ? this.zeros!.zeta[i] : -Infinity;
    const trials = entry(rows.input.trials, i);
    const same = own
      ? this.density == own && this.builds == outlook!.builds
      : this.density == this.normal && this.normal.width == sd;
    if (!same || zeta != this.zeta || rows.phiOf(i) != this.phi || trials != this.trials) this.shape++;
    if (outlook) this.builds = outlook.builds;
    this.density = own ? own : this.normal.place(0, sd);
    this.eta = own ? outlook!.base : rows.eta[i];
    this.zeta = zeta;
    this.phi = rows.phiOf(i);
    this.trials = trials;
    return i;
  }

  /** Whether the row has known effects. */
  get informed(): bool {
    return this.density != this.normal;
  }

  probability(event: Averaged, y: f64): f64 {
    if (event == Averaged.AtLeast && y == 0) return isNaN(this.eta) ? NaN : 1;
    const own = this.average(event, y);
    if (this.zeta == -Infinity) return min(own, 1);
    const withZero = event == Averaged.AtMost || (event == Averaged.Exactly && y == 0);
    return min(logistic(-this.zeta) * own + (withZero ? logistic(this.zeta) : 0), 1);
  }

  /** log P(Y = y), also where that underflows. */
  logProbability(y: f64): f64 {
    if (y == 0 && this.zeta > -Infinity) return Math.log(this.probability(Averaged.Exactly, y));
    return this.logAverage(Averaged.Exactly, y) + Math.log(logistic(-this.zeta));
  }

  /** Of the count part alone. */
  average(quantity: Averaged, y: f64): f64 {
    return Math.exp(this.logAverage(quantity, y));
  }

  private logAverage(quantity: Averaged, y: f64): f64 {
    const density = this.density;
    const family = this.family;
    family.phi = this.phi;
    this.quantity = quantity;
    this.y = y;
    if (isNaN(this.eta)) return NaN;
    if (density.width == 0) return this.given(this.eta);
    this.centre = density.centre;
    this.width = density.width;
    // A probability changes fastest where the mean passes y, over a width that shrinks as y grows.
    const count = quantity < Averaged.Mean ? y + 0.5 : 0.5 * (this.trials + 1);
    const rest = family.most(this.trials) + 1 - count;
    if (rest < 0) return quantity == Averaged.AtMost ? 0 : -Infinity;
    const place = family.link.apply(family.hasTrials ? count / (count + rest) : count);
    const edge = place - this.eta;
    let sharpness = 1.0;
    if (quantity < Averaged.Mean) {
      const trials = family.hasTrials ? count + rest : 1;
      const variance = max(family.variance(place, trials), family.truncated ? count : 0);
      sharpness = min(1, sqrt(variance) / (trials * family.link.slope(place)));
      const above = edge > density.centre;
      if (quantity == Averaged.Exactly || above == (quantity == Averaged.AtLeast)) {
        const share = 1 / (1 + (sharpness * sharpness) / (density.width * density.width));
        this.centre += share * (edge - density.centre);
        this.width = sharpness * sqrt(share);
      }
    }
    const total = this.integrate(edge, sharpness, density.width > 2.5 * sharpness ? 8 * density.width : 0);
    if (family.logConcave || quantity >= Averaged.Mean) return total;
    // Here a large count has two explanations, a large mean and a freak at a small one, each with its peak.
    return this.extend(this.extend(total, density.centre), edge);
  }

  at(t: f64): f64 {
    return this.density.at(t) + this.given(this.eta + t);
  }

  /** The log of the quantity at a known predictor. */
  private given(eta: f64): f64 {
    const family = this.family;
    const y = this.y;
    const trials = this.trials;
    const quantity = this.quantity;
    if (quantity >= Averaged.Mean) {
      const gap = family.mean(eta, trials) - y;
      return Math.log(
        quantity == Averaged.Mean ? gap : gap * gap + (quantity == Averaged.Spread ? family.variance(eta, trials) : 0),
      );
    }
    let tail = 0.0;
    if (quantity == Averaged.AtMost) tail = family.cdf(y, eta, trials);
    if (quantity == Averaged.AtLeast) tail = family.upperTail(y - 1, eta, trials);
    // Where a tail underflows, its first term still shows the way to the peak.
    return tail > 1e-300 ? Math.log(tail) : family.logPmf(y, eta, trials);
  }
}
