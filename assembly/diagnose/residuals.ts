import { Vector } from "../core/vector";
import { Distribution } from "../families/distribution";
import { normalQuantile } from "../math/normal";
import { entry } from "../model/linear";
import { Simulator, Stream } from "../simulate/simulator";

/** In the order of `RESIDUAL_TYPES` in `src/diagnostics/types.ts`. */
export const enum ResidualType {
  Pearson,
  Deviance,
  Response,
  Quantile,
}

/** The number of the data among the replicates. */
export const OBSERVED = -1.0;

/** One row at a time: its count beside its distribution, given the effects that `fitted` has last applied. */
@final
export class RowFit {
  y: f64 = 0;
  mean: f64 = 0;
  variance: f64 = 0;
  private count: Distribution;
  /** P(Y = y), and the probability of the counts that lie beyond y as seen from the mean. */
  private mass: f64 = 0;
  private beyond: f64 = 0;

  constructor(
    private readonly fitted: Simulator,
    seed: f64,
    replicate: f64,
  ) {
    this.count = fitted.distribution(0, 0);
    fitted.random.reseed(seed, replicate, Stream.Free);
  }

  moveTo(i: i32): void {
    const fitted = this.fitted;
    this.y = fitted.input.y[i];
    this.count = fitted.distribution(i, fitted.eta[i]);
    this.mean = this.count.mean;
    this.variance = this.count.variance;
  }

  get pearson(): f64 {
    return this.variance > 0 ? (this.y - this.mean) / sqrt(this.variance) : 0;
  }

  get deviance(): f64 {
    const square = this.count.deviance(this.y);
    return copysign(sqrt(max(square, 0)), this.y - this.mean);
  }

  probability(y: f64): f64 {
    return Math.exp(this.count.logPmf(y));
  }

  /** The randomised quantile residual (Dunn and Smyth, 1996). */
  quantile(): f64 {
    const y = this.y;
    const u = this.fitted.random.uniform();
    this.mass = this.probability(y);
    this.beyond = y > this.mean ? this.count.upperTail(y) : this.count.cdf(y - 1);
    return this.normalScore(y > this.mean ? 1 - u : u);
  }

  /** After `quantile`: the same with `share` of the count's own probability given to its tail. */
  normalScore(share: f64): f64 {
    const tail = min(this.beyond + share * this.mass, 1 - f64.EPSILON);
    // Where the tail underflows, the deviance residual is its normal score to three digits.
    if (tail < 1e-300) return this.deviance;
    return this.y > this.mean ? -normalQuantile(tail) : normalQuantile(tail);
  }
}

export function writeResiduals(fitted: Simulator, type: ResidualType, seed: f64, target: Vector): void {
  fitted.drawEffects(seed, OBSERVED, Stream.Effects);
  fitted.applyEffects();
  const row = new RowFit(fitted, seed, OBSERVED);
  for (let i = 0; i < fitted.input.rows; i++) {
    row.moveTo(i);
    if (type == ResidualType.Response) target[i] = row.y - row.mean;
    else if (type == ResidualType.Quantile) target[i] = row.quantile();
    else target[i] = sqrt(entry(fitted.input.weights, i)) * (type == ResidualType.Pearson ? row.pearson : row.deviance);
  }
}
