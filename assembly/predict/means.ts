import { mark, release } from "../core/arena";
import { div, mul, splat } from "../core/lanes";
import { Vector } from "../core/vector";
import { Part } from "../families/cells";
import { logNormalMoments, Moments } from "../families/moments";
import { addScaled, largest, multiply } from "../linalg/level1";
import { expFast, expLanes, logistic } from "../math/exp";
import { addColumns, addProducts, addVariances, entry, partChange } from "../model/linear";
import { Counts, Quantity } from "./counts";
import { Joint } from "./joint";
import { Posterior } from "./posterior";
import { Predictor } from "./predictor";

/** The step in the log dispersion for a derivative by differences. */
const NUDGE = 1e-6;
/** Scaling a variance up magnifies its error, so one row stands in for another at most this much higher in eta. */
const MOST_SHIFT = 4.0;

/** Each row's mean and variance, and how the mean moves with the parameters. */
@final
export class Means {
  readonly mean: Vector;
  readonly variance: Vector;
  /** The derivatives of the log mean in eta, its variance, zeta and phi. The first two are 1 and 1/2 when absent. */
  private slope: Vector = Vector.none();
  private spread: Vector = Vector.none();
  private zeroSlope: Vector = Vector.none();
  private phiSlope: Vector = Vector.none();

  constructor(
    private readonly rows: Predictor,
    posterior: Posterior | null,
  ) {
    const count = rows.input.rows;
    const family = rows.estimates.family;
    const mean = Vector.create(count);
    const variance = Vector.create(count);
    this.mean = mean;
    this.variance = variance;
    if (family.scales) logNormalMoments(family, rows.eta, rows.variance, rows.phi, count, mean, variance);
    else this.integrate();
    if (posterior) this.inform(posterior);
    if (rows.zeta.exists) this.mixZeros();
  }

  /** Writes the derivative of each log mean along a direction of the parameters. With a `joint`, fitted effects follow. */
  differentiate(direction: Vector, joint: Joint | null, target: Vector): void {
    const rows = this.rows;
    const input = rows.input;
    const count = input.rows;
    const position = mark();
    target.fill(0, count);
    addColumns(input.parts[0].columns, direction, target);
    if (joint) joint.addShift(direction, target);
    if (this.slope.exists) multiply(target, target, this.slope, count);
    if (this.phiSlope.exists) addProducts(target, partChange(input, Part.Dispersion, direction), this.phiSlope, count);
    for (let t = 0; t < input.terms.length; t++) {
      const term = input.terms[t];
      const fresh = rows.fresh[t];
      const size = term.columns.length * term.columns.length;
      const change = rows.estimates.matrix(t, direction);
      if (!fresh || largest(change, size) == 0) continue;
      const changes = Vector.create(i64(term.levels) * size);
      const weight = this.spread.exists ? 1 : 0.5;
      for (let level = 0; level < term.levels; level++)
        addScaled(changes.from(level * size), fresh[level] * weight, change, size);
      const own = this.spread.exists ? Vector.create(count) : target;
      addVariances(term, changes, count, own);
      if (this.spread.exists) addProducts(target, own, this.spread, count);
    }
    if (input.twoPart) {
      const own = Vector.create(count);
      addColumns(input.parts[1].columns, direction.from(rows.estimates.layout.parts[1]), own);
      addProducts(target, own, this.zeroSlope, count);
    }
    release(position);
  }

  /** Writes the derivative of each mean in its row's eta, or in its zeta. */
  slopes(zeroPart: bool, target: Vector): void {
    const count = this.rows.input.rows;
    const slope = zeroPart ? this.zeroSlope : this.slope;
    if (slope.exists) multiply(target, this.mean, slope, count);
    else if (!zeroPart) target.copy(this.mean, count);
  }

  /**
   * Delta-method intervals of `z` standard errors, on a scale that keeps them within what a mean can be: the log, the logit
   * of a share of the trials, or the log of a truncated mean less 1. `doubt` is what the effects add to the variance of eta.
   */
  intervals(z: f64, joint: Joint | null, doubt: Vector, error: Vector, low: Vector, high: Vector): void {
    const rows = this.rows;
    const estimates = rows.estimates;
    const count = rows.input.rows;
    const mean = this.mean;
    if (doubt.exists) high.copy(doubt, count);
    for (let k = 0; k < 2 && this.slope.exists; k++) multiply(high, high, this.slope, count);
    for (let k = 0; k < estimates.size; k++) {
      const direction = estimates.direction(k);
      if (largest(direction, estimates.size) == 0) continue;
      this.differentiate(direction, joint, low);
      addProducts(high, low, low, count);
    }
    for (let i = 0; i < count; i += 2) {
      const relative = f64x2.sqrt(high.pair(i));
      const factor = expLanes(mul(splat(z), relative));
      error.setPair(i, mul(relative, mean.pair(i)));
      low.setPair(i, div(mean.pair(i), factor));
      high.setPair(i, mul(mean.pair(i), factor));
    }
    const family = estimates.family;
    const least = rows.input.twoPart ? 0 : family.least;
    if (!family.hasTrials && least == 0 && !rows.limited) return;
    for (let i = 0; i < count; i++) {
      const most = family.most(entry(rows.input.trials, i));
      const offset = rows.input.parts[0].offset;
      if (rows.atLimit(i) && !isNaN(mean[i])) {
        // No exposure makes the mean certain. A diverging predictor leaves the other end open.
        const certain = offset.exists && offset[i] == -Infinity;
        error[i] = certain ? 0 : NaN;
        low[i] = least;
        high[i] = certain ? mean[i] : most;
        continue;
      }
      const above = mean[i] - least;
      const share = above / most;
      const factor = expFast((z * error[i]) / (above * (1 - share)));
      const inside = above > 0 && share < 1;
      low[i] = inside ? least + above / (share + (1 - share) * factor) : mean[i];
      high[i] = inside ? least + above / (share + (1 - share) / factor) : mean[i];
    }
  }

  /**
   * Under a log link, rows with one density have means m in proportion to exp(eta), and variances a m + c m^2. A further
   * normal term of variance v multiplies m by exp(v / 2), and 1 + c by exp(v).
   */
  private inform(posterior: Posterior): void {
    const rows = this.rows;
    const family = rows.estimates.family;
    const scales = family.scales;
    const counts = new Counts(rows, posterior);
    let shape = -1;
    let eta = 0.0;
    let mean = 0.0;
    let variance = 0.0;
    for (let k = 0; k < rows.input.rows; k++) {
      const i = counts.select(k, scales);
      if (rows.atLimit(i) || !posterior.informs(i)) continue;
      if (!scales || counts.shape != shape || counts.eta - eta > MOST_SHIFT || !isFinite(variance)) {
        shape = counts.shape;
        eta = counts.eta;
        mean = counts.average(Quantity.Mean, 0);
        variance = counts.average(Quantity.Spread, mean);
      }
      this.mean[i] = mean;
      this.variance[i] = variance;
      if (!scales || !isFinite(variance)) continue;
      family.phi = rows.phiOf(i);
      const a = family.linearVariance;
      const v = posterior.leftOut;
      const ratio = expFast(counts.eta - eta + 0.5 * v);
      const growth = Math.expm1(v);
      this.mean[i] = ratio * mean;
      this.variance[i] =
        a * ratio * mean + ratio * ratio * ((variance - a * mean) * (1 + growth) + mean * mean * growth);
    }
    posterior.finish();
  }

  private mixZeros(): void {
    const rows = this.rows;
    const count = rows.input.rows;
    const mean = this.mean;
    const variance = this.variance;
    this.zeroSlope = Vector.create(count);
    for (let i = 0; i < count; i++) {
      const zeta = rows.zeta[i];
      const zero = zeta == -Infinity ? 0 : logistic(zeta);
      const counted = zeta == Infinity ? 0 : logistic(-zeta);
      variance[i] = counted * (variance[i] + zero * mean[i] * mean[i]);
      mean[i] *= counted;
      this.zeroSlope[i] = -zero;
    }
  }

  private integrate(): void {
    const rows = this.rows;
    const count = rows.input.rows;
    const family = rows.estimates.family;
    const moments = new Moments(family);
    this.slope = Vector.create(count);
    this.spread = Vector.create(count);
    // Only truncation lets the dispersion move the mean.
    if (family.hasDispersion && family.truncated) this.phiSlope = Vector.create(count);
    for (let i = 0; i < count; i++) {
      const trials = entry(rows.input.trials, i);
      family.phi = rows.phiOf(i) - NUDGE;
      const nudged = this.phiSlope.exists ? moments.integrate(rows.eta[i], rows.variance[i], trials) : 0;
      family.phi = rows.phiOf(i);
      const mean = moments.integrate(rows.eta[i], rows.variance[i], trials);
      this.mean[i] = mean;
      this.variance[i] = moments.variance;
      if (mean == 0) continue;
      this.slope[i] = moments.slope / mean;
      this.spread[i] = moments.spread / mean;
      if (this.phiSlope.exists) this.phiSlope[i] = (1 - nudged / mean) / NUDGE;
    }
  }
}
