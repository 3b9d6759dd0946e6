import { latticeStep, Memo } from "../core/memo";
import { Vector } from "../core/vector";
import { Family } from "../families/family";
import { expAny, logistic } from "../math/exp";
import { logFast } from "../math/log";
import { entry } from "../model/linear";
import { Curve, Normal } from "./integrate";
import { Lattice, STEP_IN_WIDTHS, together } from "./lattice";
import { Outlook } from "./outlook";
import { Predictor } from "./predictor";
import { Blur } from "./tables";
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

/** A sum over the lattice stands if its even nodes agree this well with its odd ones: halving the step squares the error. */
const AGREEMENT = 3e-5;
/** And if the terms at its ends are at most this share of it. */
const END_SHARE = 1e-8;
/** The lattice leaves out about 1e-12 of the density, which could hold a second peak of a probability below this. */
const LEAST_SURE = 1e-4;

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
  /** A smaller probability needs only the absolute accuracy that this one has. */
  smallest: f64 = 0;
  private zeta: f64 = NaN;
  private phi: f64 = 0;
  private trials: f64 = 1;
  private builds: i32 = 0;
  private quantity: Averaged = Averaged.Exactly;
  private y: f64 = 0;
  private readonly lattice: Lattice = new Lattice();
  private readonly memo: Memo = new Memo();
  private readonly values: Vector = Vector.create(2);
  /** The step at which the lattice holds this row, or Infinity; and the longest step that proved too short for it. */
  private laid: f64 = 0;
  private refused: f64 = 0;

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
    this.laid = Infinity;
    this.refused = 0;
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
    if (y == 0 && this.zeta > -Infinity) return logFast(this.probability(Averaged.Exactly, y));
    const quick = this.sumLattice(Averaged.Exactly, y);
    return (isNaN(quick) ? this.integrateLogs() : logFast(quick)) + logFast(logistic(-this.zeta));
  }

  /** Of the count part alone. */
  average(quantity: Averaged, y: f64): f64 {
    const quick = this.sumLattice(quantity, y);
    return isNaN(quick) ? expAny(this.integrateLogs()) : quick;
  }

  /** Two numbers: the predictor at which the quantity changes fastest, and over what width. */
  private cliff(): Vector {
    const family = this.family;
    const isChance = this.quantity < Averaged.Mean;
    const count = isChance ? this.y + 0.5 : 0.5 * (this.trials + 1);
    this.memo.select(count, this.phi, this.trials, -f64(isChance), 0);
    const cliff = this.memo.at(0);
    if (!this.memo.fresh) return cliff;
    // For a probability that is where the mean passes y, and the width shrinks as y grows.
    const trials = family.hasTrials ? this.trials + 1 : 1;
    const place = (cliff[0] = family.link.apply(count / trials));
    const variance = isChance ? max(family.variance(place, trials), family.truncated ? count : 0) : Infinity;
    cliff[1] = min(1, sqrt(variance) / (trials * family.link.slope(place)));
    return cliff;
  }

  /** Turns to a quantity, and gives its average. NaN where the lattice cannot, as in far tails and at large counts. */
  private sumLattice(quantity: Averaged, y: f64): f64 {
    const density = this.density;
    this.family.phi = this.phi;
    this.quantity = quantity;
    this.y = y;
    if (!isFinite(this.eta) || density.width == 0) return NaN;
    const blur = density instanceof Blur ? (density as Blur) : null;
    const inner = blur ? blur.inner : this.informed ? density : null;
    const sd = blur ? blur.sd : inner ? 0 : density.width;
    let step = min(latticeStep(STEP_IN_WIDTHS * together(density.width, this.cliff()[1])), this.laid);
    for (let tries = 0; tries < 2 && step > this.refused; tries++, step /= 2) {
      if (step != this.laid) this.laid = this.lattice.lay(this.eta, inner, sd, step) ? step : Infinity;
      if (step != this.laid) {
        if (tries > 0) this.refused = 2 * step;
        continue;
      }
      const total = this.sumNodes();
      if (total != Infinity) return total;
    }
    return NaN;
  }

  /** Infinity if the step is too long, and NaN if the lattice does not reach all of the integrand. */
  private sumNodes(): f64 {
    const lattice = this.lattice;
    const memo = this.memo;
    const quantity = this.quantity;
    const isChance = quantity < Averaged.Mean;
    const weights = lattice.weights;
    let even = 0.0;
    let odd = 0.0;
    let first = 0.0;
    let last = 0.0;
    memo.select(isChance ? 3 * this.y + quantity : -1, this.phi, this.trials, lattice.step, lattice.first);
    for (let k = 0; k < lattice.count; k++) {
      const values = memo.at(k);
      if (memo.fresh) this.evaluate((lattice.first + k) * lattice.step, values);
      const term = weights[k] * (isChance ? values[0] : this.moment(values));
      const sum = odd + term;
      odd = even;
      even = sum;
      if (k == lattice.margin) first = term;
      if (k == lattice.count - 1 - lattice.margin) last = term;
    }
    const total = even + odd;
    const least = isChance && !this.family.logConcave ? LEAST_SURE : 1e-200;
    const size = max(total, this.smallest);
    if (!(size > least && size < Infinity && abs(first) + abs(last) < END_SHARE * size)) return NaN;
    return abs(even - odd) < AGREEMENT * size ? max(total, 0) : Infinity;
  }

  private integrateLogs(): f64 {
    const density = this.density;
    const family = this.family;
    const quantity = this.quantity;
    if (isNaN(this.eta)) return NaN;
    if (density.width == 0) return this.given(this.eta);
    this.centre = density.centre;
    this.width = density.width;
    if (quantity < Averaged.Mean && this.y > family.most(this.trials))
      return quantity == Averaged.AtMost ? 0 : -Infinity;
    const cliff = this.cliff();
    const edge = cliff[0] - this.eta;
    const sharpness = cliff[1];
    const above = edge > density.centre;
    if (quantity == Averaged.Exactly || (quantity < Averaged.Mean && above == (quantity == Averaged.AtLeast))) {
      const share = 1 / (1 + (sharpness * sharpness) / (density.width * density.width));
      this.centre += share * (edge - density.centre);
      this.width = sharpness * sqrt(share);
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
    const values = this.values;
    if (this.quantity != Averaged.Exactly) {
      this.evaluate(eta, values);
      if (this.quantity >= Averaged.Mean) return logFast(this.moment(values));
      if (values[0] > 1e-300) return logFast(values[0]);
    }
    // Where a tail underflows, its first term still shows the way to the peak.
    return this.family.logPmf(this.y, eta, this.trials);
  }

  /** Writes the probability at a known predictor, or else the mean and the variance there. */
  private evaluate(eta: f64, target: Vector): void {
    const family = this.family;
    const y = this.y;
    const trials = this.trials;
    if (this.quantity == Averaged.Exactly) target[0] = expAny(family.logPmf(y, eta, trials));
    else if (this.quantity == Averaged.AtMost) target[0] = family.cdf(y, eta, trials);
    else if (this.quantity == Averaged.AtLeast) target[0] = family.upperTail(y - 1, eta, trials);
    else {
      target[0] = family.mean(eta, trials);
      target[1] = family.variance(eta, trials);
    }
  }


  @inline private moment(values: Vector): f64 {
    const gap = values[0] - this.y;
    return this.quantity == Averaged.Mean ? gap : gap * gap + (this.quantity == Averaged.Spread ? values[1] : 0);
  }
}
