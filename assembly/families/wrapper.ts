import { Vector } from "../core/vector";
import { Cells, Need } from "./cells";
import { Family } from "./family";

/** A wrapper works through its cells in chunks, so that those it hands to its base have a fixed size. */
export const BASE_CELLS = 62;

/** A family made from another, whose traits it starts with and whose dispersion it shares. */
export abstract class Wrapper extends Family {
  constructor(private readonly inner: Family) {
    super();
    this.link = inner.link;
    this.hasTrials = inner.hasTrials;
    this.logMean = false;
    this.logConcave = inner.logConcave;
    this.linear = inner.linear;
    this.widens = inner.widens;
    this.tightPhi = inner.tightPhi;
    this.loosePhi = inner.loosePhi;
    this.looseDrift = inner.looseDrift;
  }

  /** The other family, at the same phi. */
  protected get base(): Family {
    this.inner.phi = this.phi;
    return this.inner;
  }

  /** `evaluate`, for at most `BASE_CELLS` cells from `first`. */
  protected abstract evaluateChunk(cells: Cells, first: i32, count: i32, need: Need): void;

  evaluate(cells: Cells, length: i32, need: Need): void {
    for (let first = 0; first < length; first += BASE_CELLS)
      this.evaluateChunk(cells, first, min(BASE_CELLS, length - first), need);
  }

  /** Points `own` at the counts and the dispersions of a chunk. */
  protected share(own: Cells, cells: Cells, first: i32): void {
    own.y = cells.y.from(first);
    own.anchor = cells.anchor.from(first);
    own.dispersion = cells.dispersion.exists ? cells.dispersion.from(first) : Vector.none();
  }

  anchor(y: f64, trials: f64): f64 {
    return this.inner.anchor(y, trials);
  }

  constant(y: f64, trials: f64): f64 {
    const base = this.base;
    const constant = base.constant(y, trials);
    this.constantDp = base.constantDp;
    this.constantDpp = base.constantDpp;
    return constant;
  }

  excessVariance(mean: f64, trials: f64): f64 {
    return this.inner.excessVariance(mean, trials);
  }

  startingPhi(multiple: f64): f64 {
    return this.inner.startingPhi(multiple);
  }
}
