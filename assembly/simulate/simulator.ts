import { Vector } from "../core/vector";
import { Part } from "../families/cells";
import { Distribution } from "../families/distribution";
import { Family } from "../families/family";
import { createFamily } from "../families/index";
import { Random } from "../math/random";
import { Input } from "../model/input";
import { Layout } from "../model/layout";
import { addEffects, entry, fixedPredictor } from "../model/linear";
import { EffectSource } from "./effects";

/** The uses of random numbers within one replicate. Streams from `Free` on are the caller's. */
export const enum Stream {
  Effects,
  Counts,
  Groups,
  Posterior,
  Free,
}

/**
 * Draws counts for the rows of an input, in their order. The scope is marginal until `effects[t].hold` says
 * otherwise for a term. The input's counts and weights play no part. Drawing does not allocate.
 */
@final
export class Simulator {
  readonly family: Family;
  /** One per random term. */
  readonly effects: EffectSource[] = [];
  /** The count part's predictor without the random effects, and with those of the last draw. */
  readonly fixedEta: Vector;
  readonly eta: Vector;
  /** The same of the zero part; absent if there is none. */
  private readonly fixedZeta: Vector;
  readonly zeta: Vector;
  /** The log of the dispersion; absent if there is none. */
  readonly phi: Vector;
  private readonly row: Distribution;
  readonly random: Random = new Random();

  /** `parameters` are the user's. */
  constructor(
    readonly input: Input,
    parameters: Vector,
  ) {
    const family = createFamily(input.family);
    this.family = family;
    this.row = new Distribution(family);
    this.phi = fixedPredictor(input, Part.Dispersion, parameters);
    this.fixedEta = fixedPredictor(input, Part.Count, parameters);
    this.eta = Vector.create(input.rows);
    this.fixedZeta = fixedPredictor(input, Part.Zero, parameters);
    this.zeta = fixedPredictor(input, Part.Zero, parameters);
    const layout = new Layout(input);
    for (let t = 0; t < input.terms.length; t++)
      this.effects.push(new EffectSource(input.terms[t], parameters.from(layout.terms[t])));
  }

  /** Row i's distribution at this eta, until the next call. */
  @inline distribution(i: i32, eta: f64): Distribution {
    const zeta = this.zeta.exists ? this.zeta[i] : -Infinity;
    return this.row.set(eta, zeta, this.phi.exists ? this.phi[i] : 0, entry(this.input.trials, i));
  }

  /** Fills `counts`. They depend on the seed and the replicate alone. */
  draw(seed: f64, replicate: f64, counts: Vector): void {
    this.drawEffects(seed, replicate, Stream.Effects);
    this.drawCounts(seed, replicate, counts);
  }

  drawEffects(seed: f64, replicate: f64, stream: Stream): void {
    this.random.reseed(seed, replicate, stream);
    for (let t = 0; t < this.effects.length; t++) this.effects[t].draw(this.random);
  }

  /** Sets `eta` and `zeta` from the effects as they stand. */
  applyEffects(): void {
    const rows = this.input.rows;
    this.eta.copy(this.fixedEta, rows);
    if (this.zeta.exists) this.zeta.copy(this.fixedZeta, rows);
    for (let t = 0; t < this.effects.length; t++) {
      const term = this.effects[t].term;
      addEffects(term, this.effects[t].values, rows, term.part == Part.Zero ? this.zeta : this.eta);
    }
  }

  /** Draws counts given the effects as they stand. */
  drawCounts(seed: f64, replicate: f64, counts: Vector): void {
    const random = this.random;
    this.applyEffects();
    random.reseed(seed, replicate, Stream.Counts);
    for (let i = 0, rows = this.input.rows; i < rows; i++) counts[i] = this.distribution(i, this.eta[i]).sample(random);
  }
}
