// Quantiles of counts. Each probability is an integral, so the search asks for as few as it can.
import { Indices, Vector } from "../core/vector";
import { normalQuantile } from "../math/normal";
import { Averaged, Counts } from "./counts";

/** What the search learns is remembered for counts below this. */
const REMEMBERED = 4096;
const SECANT_STEPS = 6;

/** Finds the least y with P(Y > y) <= tail if `upper`, or else with P(Y <= y) >= tail, for the row that `counts` is at. */
@final
export class QuantileSearch {
  private readonly z: f64;
  /** The normal score of P(Y <= y), if the last count that was tried needed it. */
  private score: f64 = 0;
  /** By count: the shape for which it was tried, the highest eta at which it was enough, and the lowest at which not. */
  private readonly shapes: Indices = Indices.create(REMEMBERED);
  private readonly enoughTo: Vector = Vector.create(REMEMBERED);
  private readonly shortFrom: Vector = Vector.create(REMEMBERED);

  constructor(
    private readonly counts: Counts,
    private readonly tail: f64,
    private readonly upper: bool,
  ) {
    this.z = upper ? -normalQuantile(tail) : normalQuantile(tail);
  }

  /**
   * Starts at the quantile of a gamma distribution with these moments, and takes secant steps in the normal score of the
   * probability. Failing those it strides out, then bisects. Gives at most `high`.
   */
  find(mean: f64, variance: f64, high: f64): f64 {
    // Wilson and Hilferty's approximation.
    const c = variance / (9 * mean * mean);
    const root = 1 - c + this.z * sqrt(c);
    let y = root > 0 ? nearest(mean * root * root * root) : 0;
    let stride = variance < Infinity ? floor(0.05 * sqrt(variance)) + 1 : Infinity;
    let slope = root * root * sqrt(variance);
    let low = 0.0;
    for (let tries = 0, lastY = NaN, lastScore = NaN; low < high; tries++) {
      if (!(y >= low && y < high)) y = floor(low + 0.5 * (high - low));
      this.score = NaN;
      const enough = this.isEnough(y);
      if (enough) high = y;
      else low = y + 1;
      if (isFinite(lastScore)) slope = (y - lastY) / (this.score - lastScore);
      lastY = y;
      lastScore = this.score;
      y += (this.z - lastScore) * slope;
      if (tries < SECANT_STEPS && isFinite(y)) y = min(max(ceil(y), low), high - 1);
      else y = lastY + (enough ? -stride : stride);
      stride *= 2;
    }
    return high;
  }

  /** Counts rise with eta, so among rows of one shape an answer at one eta settles all on one side of it. */
  private isEnough(y: f64): bool {
    if (y >= REMEMBERED) return this.compute(y);
    const slot = i32(y);
    const eta = this.counts.eta;
    if (this.shapes[slot] != this.counts.shape) {
      this.shapes[slot] = this.counts.shape;
      this.enoughTo[slot] = NaN;
      this.shortFrom[slot] = NaN;
    }
    if (eta <= this.enoughTo[slot]) return true;
    if (eta >= this.shortFrom[slot]) return false;
    const enough = this.compute(y);
    if (enough) this.enoughTo[slot] = eta;
    else this.shortFrom[slot] = eta;
    return enough;
  }

  private compute(y: f64): bool {
    const chance = this.counts.probability(this.upper ? Averaged.AtLeast : Averaged.AtMost, y + f64(this.upper));
    this.score = this.upper ? -normalQuantile(chance) : normalQuantile(chance);
    return this.upper ? chance <= this.tail : chance >= this.tail;
  }
}
