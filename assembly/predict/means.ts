import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { triangle } from "../covariance/structure";
import { Part } from "../families/cells";
import { logNormalMoments, Moments } from "../families/moments";
import { addScaled, largest, multiply } from "../linalg/level1";
import { expFast, logistic } from "../math/exp";
import { addProducts, entry, partChange } from "../model/linear";
import { Averaged, Counts } from "./counts";
import { Outlook } from "./outlook";
import { Predictor } from "./predictor";
import { Ranges } from "./ranges";
import { Zeros } from "./zeros";

/** The step in the log dispersion for a derivative by differences. */
const NUDGE = 1e-6;
/** Scaling a variance up magnifies its error, so one row stands in for another at most this much higher in eta. */
const MOST_SHIFT = 4.0;

/** Each row's mean and variance, and how the mean moves with the parameters. */
@final
export class Means {
  readonly mean: Vector;
  readonly variance: Vector;
  readonly zeros: Zeros | null;
  /** The derivatives of the log mean in eta, its variance and phi. The first two are 1 and 1/2 when absent. */
  slope: Vector = Vector.none();
  private spread: Vector = Vector.none();
  private phiSlope: Vector = Vector.none();

  /** `ranges` is told each row's known effects while their density is at hand. */
  constructor(
    readonly rows: Predictor,
    outlook: Outlook | null,
    ranges: Ranges | null = null,
  ) {
    const count = rows.input.rows;
    const family = rows.estimates.family;
    const mean = Vector.create(count);
    const variance = Vector.create(count);
    this.mean = mean;
    this.variance = variance;
    this.zeros = rows.zeta.exists ? new Zeros(rows, outlook) : null;
    if (family.scales) logNormalMoments(family, rows.eta, rows.variance, rows.phi, count, mean, variance);
    else this.integrate();
    if (outlook) this.inform(outlook, ranges);
    if (this.zeros) this.mixZeros(this.zeros!);
  }

  /**
   * Turns the changes in eta along a direction of the parameters into those of the log mean. `zeta` holds the zero part's,
   * if there is one, and is overwritten.
   */
  chain(direction: Vector, eta: Vector, zeta: Vector): void {
    const rows = this.rows;
    const input = rows.input;
    const count = input.rows;
    const zeros = this.zeros;
    const position = mark();
    if (this.slope.exists) multiply(eta, eta, this.slope, count);
    if (this.phiSlope.exists) addProducts(eta, partChange(input, Part.Dispersion, direction), this.phiSlope, count);
    if (zeros) addProducts(eta, zeta, zeros.slope, count);
    for (let t = 0; t < input.terms.length; t++) {
      const term = input.terms[t];
      const moves = largest(rows.estimates.triangle(t, direction), triangle(term.columns.length)) > 0;
      if (!rows.integrated[t] || rows.owned[t] || !moves) continue;
      const change = Vector.create(count);
      const spread = term.part == Part.Zero ? zeros!.spread : this.spread;
      rows.addVariance(t, direction, change);
      if (spread.exists) addProducts(eta, change, spread, count);
      else addScaled(eta, 0.5, change, count);
    }
    release(position);
  }

  /** Writes the derivative of each mean in its row's predictor in one part. */
  slopes(part: Part, target: Vector): void {
    const count = this.rows.input.rows;
    const slope = part == Part.Count ? this.slope : this.zeros ? this.zeros!.slope : Vector.none();
    if (slope.exists) multiply(target, this.mean, slope, count);
    else if (part == Part.Count) target.copy(this.mean, count);
  }

  /**
   * Where the family scales, rows with one density have means m in proportion to exp(eta), and variances a m + c m^2. A
   * further normal term of variance v multiplies m by exp(v / 2), and 1 + c by exp(v).
   */
  private inform(outlook: Outlook, ranges: Ranges | null): void {
    const rows = this.rows;
    const family = rows.estimates.family;
    const scales = family.scales;
    const counts = new Counts(rows, outlook, null);
    let shape = -1;
    let eta = 0.0;
    let mean = 0.0;
    let variance = 0.0;
    for (let k = 0; k < rows.input.rows; k++) {
      const i = counts.select(k, scales && outlook.exact);
      if (!counts.informed) continue;
      if (!scales || counts.shape != shape || counts.eta - eta > MOST_SHIFT || !isFinite(variance)) {
        shape = counts.shape;
        eta = counts.eta;
        mean = counts.average(Averaged.Mean, 0);
        variance = counts.average(Averaged.Spread, mean);
      }
      this.mean[i] = mean;
      this.variance[i] = variance;
      if (scales && isFinite(variance)) {
        family.phi = rows.phiOf(i);
        const a = family.linearVariance;
        const v = rows.variance[i] - counts.added;
        const ratio = expFast(counts.eta - eta + 0.5 * v);
        const growth = Math.expm1(v);
        this.mean[i] = ratio * mean;
        this.variance[i] =
          a * ratio * mean + ratio * ratio * ((variance - a * mean) * (1 + growth) + mean * mean * growth);
      }
      if (!ranges) continue;
      const own = rows.ownOf(Part.Count, i);
      ranges.set(i, outlook, own == counts.added ? counts.density : outlook.density(i, own)!);
    }
    outlook.finish();
  }

  private mixZeros(zeros: Zeros): void {
    const mean = this.mean;
    for (let i = 0; i < this.rows.input.rows; i++) {
      const zero = zeros.zeta[i] == -Infinity ? 0 : logistic(zeros.zeta[i]);
      this.variance[i] = zeros.counted(i) * (this.variance[i] + zero * mean[i] * mean[i]);
      mean[i] *= zeros.counted(i);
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
