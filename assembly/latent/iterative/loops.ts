import { mark, release } from "../../core/arena";
import { Vector } from "../../core/vector";
import { dot, scale } from "../../linalg/level1";
import { logFast } from "../../math/log";
import { square } from "../../math/power";
import { Random } from "../../math/random";
import { Sites } from "../sites";
import { ConjugateGradients } from "./conjugate";
import { CellPrecision } from "./precision";

/** Levels are sampled until their noise moves an SD by this many of its standard errors, within these bounds. */
const SAMPLING_ERROR = 0.01;
const FEWEST_SAMPLES = 8;
const MOST_SAMPLES = 256;
/** Of a variance, what a solve may leave: this times the root of the levels is far below the sampling error. */
const SOLVE_SHARE = 1e-6;
/** A column of L with less than this on the diagonal shows no direction. */
const LEAST_PIVOT = 1e-2;
/** The correction has the right slopes, and its value is right to about this share. */
const LEFT_OF_CORRECTION = 0.5;

/**
 * What belief propagation misses in log det H: the loops among the blocks, such as the doctors of one town make with their
 * patients. Its slope in the log of a variance is minus the sum, over the levels, of what their variances lack. That is
 * measured on a sample of levels by exact solves, so it has no noise where nothing is missed. It is carried by
 *
 *     the sum over entries e of  c_e  times the sum over levels of log(1 + t),
 *
 * with t the precision that a level's sites give its effect, and each c_e set to give that slope. What the covariances
 * within a level lack is carried by a term that is linear in L.
 */
@final
export class Loops {
  /** By pair of entries of one factor: the mean covariance that their effects lack. */
  readonly lacking: Vector;
  value: f64 = 0;
  /** What is left in the log-determinant. */
  error: f64 = 0;
  /** By effect: the derivative of the value in t, which adds to its variance as its sites see it. */
  readonly slopes: Vector;
  private readonly sites: Sites;
  private readonly multiples: Vector;
  private measured: bool = false;

  constructor(
    private readonly precision: CellPrecision,
    private readonly gradients: ConjugateGradients,
    private readonly tilts: Vector,
  ) {
    const sites = precision.sites;
    this.sites = sites;
    this.slopes = Vector.create(sites.size);
    this.lacking = Vector.create(sites.width * sites.width);
    this.multiples = Vector.create(sites.width);
  }

  /** Call with the blocks settled. */
  measure(): void {
    const sites = this.sites;
    let noise = 0.0;
    this.measured = true;
    for (let e = 0; e < sites.width; e++) {
      const f = sites.factorOf[e];
      let slope = 0.0;
      for (let j = sites.firstEffect(e); j < sites.firsts[f + 1]; j += sites.factors[f].q)
        slope += 1 - this.precision.rates[j];
      noise += this.sample(e);
      this.multiples[e] =
        slope > SOLVE_SHARE ? (-this.lacking[e * (sites.width + 1)] * sites.factors[f].levels) / slope : 0;
    }
    for (let f = 0; f < sites.factors.length; f++) this.tilt(f);
    this.update();
    this.error = LEFT_OF_CORRECTION * abs(this.value) + sqrt(noise);
  }

  /** Takes up the current weights and loadings. */
  update(): void {
    if (!this.measured) return;
    const sites = this.sites;
    const rates = this.precision.rates;
    const precisions = this.precision.diagonal;
    this.value = 0;
    for (let f = 0; f < sites.factors.length; f++) {
      const factor = sites.factors[f];
      for (let k = 0; k < factor.entries; k++)
        this.value += this.tilts[factor.firstSlot + k] * factor.root[factor.row[k] + factor.column[k] * factor.q];
    }
    for (let e = 0; e < sites.width; e++) {
      const f = sites.factorOf[e];
      const multiple = this.multiples[e];
      let total = 0.0;
      for (let j = sites.firstEffect(e), q = sites.factors[f].q, end = sites.firsts[f + 1]; j < end; j += q) {
        // Weights may be negative, and there the logarithm goes on as its tangent.
        total += precisions[j] > 0 ? logFast(1 + precisions[j]) : precisions[j];
        this.slopes[j] = multiple * rates[j];
      }
      this.value += multiple * total;
    }
  }

  /** Adding a little of column a of L to column b has the slope -2 times what (a, b) lacks, of which the logarithms give some. */
  private tilt(f: i32): void {
    const sites = this.sites;
    const factor = sites.factors[f];
    const q = factor.q;
    const width = sites.width;
    const first = sites.offsets[f];
    const position = mark();
    const slopes = Vector.create(q * q);
    for (let b = 0; b < q; b++) {
      const column = slopes.from(b * q);
      for (let a = q - 1; a >= b; a--) {
        let slope = 0.0;
        if (a > b) {
          const weights = this.precision.weights(first + a, first + b);
          const effects = this.precision.effects[first + b];
          for (let c = 0; c < this.precision.root.count; c++) slope += weights[c] * this.precision.rates[effects[c]];
          slope =
            -2 * (this.multiples[first + b] * slope + factor.levels * this.lacking[(first + a) * width + first + b]);
        }
        const own = factor.root.from(a * q);
        column[a] = abs(own[a]) > LEAST_PIVOT ? (slope - dot(own, column, q)) / own[a] : 0;
      }
    }
    for (let k = 0; k < factor.entries; k++)
      this.tilts[factor.firstSlot + k] = slopes[factor.row[k] + factor.column[k] * q];
    release(position);
  }

  /** Fills `lacking` for an entry, from levels in a fixed random order. Returns the variance of its sum over all levels. */
  private sample(e: i32): f64 {
    const sites = this.sites;
    const size = sites.size;
    const factor = sites.factors[sites.factorOf[e]];
    const levels = factor.levels;
    const position = mark();
    const unit = Vector.create(size);
    const x = Vector.create(size);
    const product = Vector.create(size);
    const taken = Vector.create(levels);
    const random = new Random();
    const believed = Vector.create(factor.q);
    const first = sites.offsets[sites.factorOf[e]];
    const sums = this.lacking.from(e * sites.width + first);
    sums.fill(0, factor.q);
    let count = 0;
    let squares = 0.0;
    let information = 0.0;
    let noise = 0.0;
    while (count < min(levels, MOST_SAMPLES)) {
      const level = i32(random.uniform() * levels);
      if (taken[level] > 0) continue;
      const j = sites.firstEffect(e) + level * factor.q;
      taken[level] = unit[j] = 1;
      this.precision.solveBlocks(unit, x, true);
      this.precision.prior.times(x, product);
      believed.copy(product.from(j + first - e), factor.q);
      x.fill(0, size);
      this.gradients.improve(x, unit, SOLVE_SHARE);
      this.precision.prior.times(x, product);
      unit[j] = 0;
      count++;
      for (let a = 0; a < factor.q; a++) sums.add(a, product[j + first - e + a] - believed[a]);
      const total = sums[e - first];
      squares += square(product[j] - believed[e - first]);
      information += square(1 - product[j]);
      noise = (max(squares - (total * total) / count, 0) / max(count - 1, 1) / count) * levels * (levels - count);
      if (count >= FEWEST_SAMPLES && noise <= (square(SAMPLING_ERROR) * 2 * information * levels) / count) break;
    }
    scale(sums, 1.0 / count, factor.q);
    release(position);
    return noise;
  }
}
