import { mark, release } from "../../core/arena";
import { Vector } from "../../core/vector";
import { dot, scale } from "../../linalg/level1";
import { logFast } from "../../math/log";
import { Random } from "../../math/random";
import { Prior } from "../prior";
import { Sites } from "../sites";
import { FactorBlock } from "./block";
import { ConjugateGradients } from "./conjugate";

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
  private readonly multiples: Vector;
  /** By effect: 1 / (1 + t). */
  private readonly rates: Vector;
  private measured: bool = false;

  constructor(
    private readonly sites: Sites,
    private readonly prior: Prior,
    private readonly blocks: FactorBlock[],
    private readonly gradients: ConjugateGradients,
    private readonly tilts: Vector,
  ) {
    this.lacking = Vector.create(sites.width * sites.width);
    this.multiples = Vector.create(sites.width);
    this.rates = Vector.create(sites.size);
  }

  /** Call with the blocks settled. */
  measure(): void {
    const sites = this.sites;
    let noise = 0.0;
    this.measured = true;
    this.update();
    for (let e = 0; e < sites.width; e++) {
      const f = sites.factorOf[e];
      let slope = 0.0;
      for (let j = sites.firstEffect(e); j < sites.firsts[f + 1]; j += sites.factors[f].q) slope += 1 - this.rates[j];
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
    const rates = this.rates;
    const width = sites.width;
    const index = sites.index;
    const loadings = sites.loadings;
    rates.fill(0, sites.size);
    this.value = 0;
    for (let f = 0; f < sites.factors.length; f++) {
      const factor = sites.factors[f];
      for (let k = 0; k < factor.entries; k++)
        this.value += this.tilts[factor.firstSlot + k] * factor.root[factor.row[k] + factor.column[k] * factor.q];
    }
    for (let e = 0; e < width; e++) {
      const f = sites.factorOf[e];
      const weights = this.gradients.weights[2 * sites.axisOf[e]];
      for (let s = 0, k = e, count = sites.count; s < count; s++, k += width)
        rates.add(index[k], weights[s] * loadings[k] * loadings[k]);
      for (let j = sites.firstEffect(e), q = sites.factors[f].q; j < sites.firsts[f + 1]; j += q) {
        // Weights may be negative, and there the logarithm goes on as its tangent.
        this.value += this.multiples[e] * (rates[j] > 0 ? logFast(1 + rates[j]) : rates[j]);
        rates[j] = 1 / (1 + max(rates[j], 0));
      }
    }
  }

  /** Adds the derivatives of the correction to those of the log-determinant, as a `Solver` keeps them. */
  addTo(variances: Vector[], responses: Vector[]): void {
    const sites = this.sites;
    const width = sites.width;
    const index = sites.index;
    const loadings = sites.loadings;
    for (let e = 0; e < width && this.measured; e++) {
      const multiple = this.multiples[e];
      const variance = variances[2 * sites.axisOf[e]];
      const response = responses[sites.axisOf[e]];
      for (let s = 0, k = e, count = sites.count; s < count; s++, k += width) {
        const change = multiple * loadings[k] * this.rates[index[k]];
        response.add(k, change);
        variance.add(s, change * loadings[k]);
      }
    }
  }

  /** Adding a little of column a of L to column b has the slope -2 times what (a, b) lacks, of which the logarithms give some. */
  private tilt(f: i32): void {
    const sites = this.sites;
    const factor = sites.factors[f];
    const q = factor.q;
    const width = sites.width;
    const first = sites.offsets[f];
    const weights = this.gradients.weights[2 * factor.part];
    const position = mark();
    const slopes = Vector.create(q * q);
    for (let b = 0; b < q; b++) {
      const column = slopes.from(b * q);
      for (let a = q - 1; a >= b; a--) {
        let slope = 0.0;
        if (a > b) {
          for (let s = 0, k = first; s < sites.count; s++, k += width)
            slope += weights[s] * sites.loadings[k + a] * sites.loadings[k + b] * this.rates[sites.index[k + b]];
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
      for (let b = 0; b < this.blocks.length; b++) this.blocks[b].solve(unit, x);
      this.prior.times(x, product);
      believed.copy(product.from(j + first - e), factor.q);
      x.fill(0, size);
      this.gradients.improve(x, unit, SOLVE_SHARE);
      this.prior.times(x, product);
      unit[j] = 0;
      count++;
      for (let a = 0; a < factor.q; a++) sums.add(a, product[j + first - e + a] - believed[a]);
      const total = sums[e - first];
      squares += (product[j] - believed[e - first]) ** 2;
      information += (1 - product[j]) ** 2;
      noise = (max(squares - (total * total) / count, 0) / max(count - 1, 1) / count) * levels * (levels - count);
      if (count >= FEWEST_SAMPLES && noise <= (SAMPLING_ERROR ** 2 * 2 * information * levels) / count) break;
    }
    scale(sums, 1.0 / count, factor.q);
    release(position);
    return noise;
  }
}
