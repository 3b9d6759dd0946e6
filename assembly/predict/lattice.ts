// The distribution of a row's predictor as weights on a lattice that rows share, so that an average over it is a sum of
// remembered values.
import { Vector } from "../core/vector";
import { addScaled, scale, sum } from "../linalg/level1";
import { NORMAL_PEAK } from "../math/constants";
import { expFast } from "../math/exp";
import { Curve, DEPTH } from "./integrate";

const MOST_NODES = 256;
/** A step of this share of the width of an integrand leaves 1e-23 if it is normal, and about 1e-9 if it is skewed. */
export const STEP_IN_WIDTHS = 0.6;
/** How many standard deviations of a normal density are laid on each side. */
const REACH = 8.0;
/** The weights must add up to 1 this nearly, or the step is too long or a peak was missed. */
const MASS_ERROR = 1e-7;
/** The terms of Stirling's interpolation formula that are kept. */
const TERMS = 7;

/** Node k is the predictor `(first + k) step`. */
@final
export class Lattice {
  step: f64 = 0;
  first: f64 = 0;
  count: i32 = 0;
  /** How many nodes at each end only pad the density. */
  margin: i32 = 0;
  weights: Vector = Vector.none();
  private readonly space: Vector = Vector.create(2 * MOST_NODES).from(MOST_NODES);
  private readonly spare: Vector = Vector.create(MOST_NODES);
  private readonly moments: Vector = Vector.create(TERMS + 1);

  /** For `eta` plus a draw from any `density` plus a normal term of this `sd`. False if the step does not suit. */
  lay(eta: f64, density: Curve | null, sd: f64, step: f64): bool {
    this.step = step;
    if (!density) {
      if (!this.clear(eta, eta, sd)) return false;
      this.addNormal(eta, sd, 1);
    } else if (sd < step) {
      if (!this.sample(eta, density, step)) return false;
      if (sd > 0) this.diffuse((sd * sd) / (step * step));
    } else {
      const fine = STEP_IN_WIDTHS * together(density.width, sd);
      if (!this.sample(eta, density, fine)) return false;
      const first = this.first;
      const count = this.count;
      const masses = this.weights;
      if (!this.clear(first * fine, (first + count) * fine, sd)) return false;
      for (let j = TERMS; j < count - TERMS; j++) this.addNormal((first + j) * fine, sd, masses[j]);
    }
    const mass = sum(this.weights, this.count);
    scale(this.weights, 1 / mass, this.count);
    return abs(mass - 1) < MASS_ERROR;
  }

  /** Makes room for normal densities whose means lie from `low` to `high`. */
  private clear(low: f64, high: f64, sd: f64): bool {
    const first = floor((low - REACH * sd) / this.step);
    const count = ceil((high + REACH * sd) / this.step) - first + 1;
    if (!(count <= MOST_NODES && abs(first) < 1e9)) return false;
    this.first = first;
    this.count = i32(count);
    this.margin = 1;
    this.weights = this.spare;
    this.spare.fill(0, this.count);
    return true;
  }

  private addNormal(mean: f64, sd: f64, mass: f64): void {
    const first = ceil((mean - REACH * sd) / this.step);
    const stride = this.step / sd;
    const z = (first * this.step - mean) / sd;
    const weights = this.weights.from(i32(first - this.first));
    const decay = expFast(-stride * stride);
    let ratio = expFast(-stride * (z + 0.5 * stride));
    let weight = mass * stride * NORMAL_PEAK * expFast(-0.5 * z * z);
    for (let k = 0, last = i32((REACH - z) / stride); k <= last; k++, weight *= ratio, ratio *= decay)
      weights.add(k, weight);
  }

  /** Outward from the peak until the density is negligible, and then `TERMS` zeros on each side. */
  private sample(eta: f64, density: Curve, step: f64): bool {
    const middle = nearest((eta + density.centre) / step);
    const values = this.space;
    const peak = density.at(middle * step - eta);
    let first = 0;
    let last = 0;
    values[0] = step * expFast(peak);
    for (let side = -1; side <= 1; side += 2) {
      first = last;
      last = 0;
      for (let height = peak; height > peak - DEPTH;) {
        last += side;
        if (abs(last - first) + 2 * TERMS >= MOST_NODES) return false;
        values[last] = step * expFast((height = density.at((middle + last) * step - eta)));
      }
    }
    values.from(last + 1).fill(0, TERMS);
    this.margin = TERMS;
    this.weights = values.from(first - TERMS);
    this.weights.fill(0, TERMS);
    this.first = middle + (first - TERMS);
    this.count = last - first + 1 + 2 * TERMS;
    return abs(middle) < 1e9;
  }

  /**
   * Adds a normal term z whose variance is less than one step squared. By Stirling's formula that adds the 2n-th central
   * differences, times E[z^2 (z^2 - 1) ... (z^2 - (n - 1)^2)] / (2n)!.
   */
  private diffuse(variance: f64): void {
    const moments = this.moments;
    const differences = this.spare;
    const count = this.count;
    moments[0] = 1;
    for (let k = 1; k <= TERMS; k++) moments[k] = moments[k - 1] * (2 * k - 1) * variance;
    differences.copy(this.weights, count);
    for (let n = 1; n <= TERMS; n++) {
      // Entry k becomes the mean of z^2k times the nth product.
      for (let k = 0; k <= TERMS - n; k++)
        moments[k] = (moments[k + 1] - (n - 1) * (n - 1) * moments[k]) / (2 * n * (2 * n - 1));
      differences[count] = 0;
      for (let k = 0, before = 0.0; k < count; k++) {
        const own = differences[k];
        differences[k] = before - 2 * own + differences[k + 1];
        before = own;
      }
      addScaled(this.weights, moments[0], differences, count);
    }
  }
}

/** The width of the product of two normal curves. */
export function together(a: f64, b: f64): f64 {
  return (a * b) / sqrt(a * a + b * b);
}
