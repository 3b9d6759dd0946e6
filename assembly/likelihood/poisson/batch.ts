import { Indices, Vector } from "../../core/vector";
import { PoissonIntegrals } from "./integrals";

/** The most groups that a batch holds. */
export const BATCH = 32;

/** Some of the Poisson groups, laid side by side as `PoissonIntegrals` takes them. */
@final
export class PoissonBatch {
  readonly counts: Vector = Vector.create(BATCH);
  readonly means: Vector = Vector.create(BATCH);
  private readonly rules: Indices = Indices.create(BATCH);

  /** The results of the kth group of a batch are at place k of `integrals`. */
  constructor(readonly integrals: PoissonIntegrals) {}

  /** Integrates the `chosen` groups, with their means times `growth`, and grows their `rules` where needed. */
  integrate(chosen: Indices, size: i32, counts: Vector, means: Vector, growth: f64, rules: Indices, sigma: f64): void {
    for (let k = 0; k < size; k++) {
      this.counts[k] = counts[chosen[k]];
      this.means[k] = means[chosen[k]] * growth;
      this.rules[k] = rules[chosen[k]];
    }
    this.counts[size] = this.means[size] = 0;
    this.integrals.integrate(this.counts, this.means, this.rules, size, sigma);
    for (let k = 0; k < size; k++) rules[chosen[k]] = this.rules[k];
  }
}
