import { Vector } from "../core/vector";

/** The predictors that a row's density depends on. Each has its own coefficients. */
export const enum Part {
  /** eta: the family's link of the mean. */
  Count = 0,
  /** zeta: the logit of the probability of the zero component. */
  Zero = 1,
  /** phi: the log of the dispersion. */
  Dispersion = 2,
}

export const PARTS = 3;

/** Which derivatives a caller needs. Each level includes the ones before it. */
export const enum Need {
  /** `value`, `d1`, `d2`: enough to find a mode. */
  Mode,
  /** Also every first and second derivative that involves zeta or phi. */
  Hessian,
  /** Also `d3`, `d2z` and `d2p`, for the gradient of a log-determinant. */
  Third,
}

/**
 * A batch of densities to evaluate, two at a time. A cell is one row at one value of its random effects.
 * In the names of derivatives a digit counts those in eta, z is one in zeta and p is one in phi.
 */
export class Cells {
  // What the caller fills.
  y: Vector;
  /** `Family.anchor` of the row. */
  anchor: Vector;
  eta: Vector;
  /** exp(eta), at most 1e150. Callers supply it because on a grid of nodes it is a product, not an `exp`. */
  mean: Vector;
  /** Filled only in two-part models. */
  zeta: Vector;
  /** exp(phi). Absent where every cell has the family's own. */
  dispersion: Vector = Vector.none();

  // What the family fills: the log-density less `Family.constant`, and its derivatives.
  value: Vector;
  d1: Vector;
  d2: Vector;
  d3: Vector;
  dp: Vector;
  dpp: Vector;
  d1p: Vector;
  d2p: Vector;

  // What `mixZeros` adds.
  dz: Vector;
  dzz: Vector;
  d1z: Vector;
  d2z: Vector;
  dzp: Vector;

  constructor(readonly capacity: i32) {
    // The odd stride keeps the arrays from sharing cache sets.
    const stride = (capacity | 63) + 9;
    const block = Vector.create(18 * i64(stride));
    this.y = block;
    this.anchor = block.from(stride);
    this.eta = block.from(2 * stride);
    this.mean = block.from(3 * stride);
    this.zeta = block.from(4 * stride);
    this.value = block.from(5 * stride);
    this.d1 = block.from(6 * stride);
    this.d2 = block.from(7 * stride);
    this.d3 = block.from(8 * stride);
    this.dp = block.from(9 * stride);
    this.dpp = block.from(10 * stride);
    this.d1p = block.from(11 * stride);
    this.d2p = block.from(12 * stride);
    this.dz = block.from(13 * stride);
    this.dzz = block.from(14 * stride);
    this.d1z = block.from(15 * stride);
    this.d2z = block.from(16 * stride);
    this.dzp = block.from(17 * stride);
  }

  /** The dispersions of cells i and i + 1, given the family's own. */
  @inline dispersionAt(i: i32, shared: v128): v128 {
    return this.dispersion.exists ? this.dispersion.pair(i) : shared;
  }

  first(a: Part): Vector {
    return a == Part.Count ? this.d1 : a == Part.Zero ? this.dz : this.dp;
  }

  /** Needs a <= b. */
  second(a: Part, b: Part): Vector {
    if (a == Part.Count) return b == Part.Count ? this.d2 : b == Part.Zero ? this.d1z : this.d1p;
    if (a == Part.Zero) return b == Part.Zero ? this.dzz : this.dzp;
    return this.dpp;
  }

  /** Twice in eta, and once in `a`. */
  third(a: Part): Vector {
    return a == Part.Count ? this.d3 : a == Part.Zero ? this.d2z : this.d2p;
  }
}
