import { Indices, Vector } from "../../core/vector";
import { multiply } from "../../linalg/level1";
import { SparseCholesky } from "../../linalg/sparse/cholesky";

/** S counts as nearly diagonal when S_jj (S^-1)_jj, which is 1 for a diagonal matrix, averages less than this. */
const NEARLY_DIAGONAL = 1.1;
/** Scaling is safe only where the data, not the prior, hold the effects: 1 / S_jj must average less than this. */
const PRIOR_SHARE = 0.1;

/**
 * The matrix S of a `Remainder`, built from blocks. Where factoring it is the main cost and it is nearly diagonal, a small
 * change in S is followed by scaling the last inverse to the new diagonal. What that misses is a small share of the
 * log-determinant's curvature, itself a small share of the information on the coefficients.
 */
@final
export class Precision {
  /** Whether the last inverse may be scaled in this way. */
  private scalable: bool = false;
  /** Whether it is being: then only the diagonal is built. */
  private scaled: bool = false;
  private readonly diagonal: Vector;
  /** The diagonal that was last factored, and the root of its ratio to the present one. */
  private readonly anchor: Vector;
  private readonly scales: Vector;

  constructor(
    readonly matrix: SparseCholesky,
    private readonly size: i32,
    /** Whether a factorisation costs much more than a pass over the rows. */
    readonly costly: bool,
  ) {
    this.diagonal = Vector.create(size);
    this.anchor = Vector.create(size);
    this.scales = Vector.create(size);
  }

  /** Until it is turned off, follows S by scaling wherever that is safe. */
  followByScaling(on: bool): void {
    this.scaled = on && this.scalable;
  }

  /** Starts again from a multiple of the identity. */
  reset(diagonal: f64): void {
    this.diagonal.fill(diagonal, this.size);
    if (!this.scaled) this.matrix.reset(diagonal);
  }

  add(members: Indices, m: i32, block: Vector): void {
    if (this.costly) for (let j = 0; j < m; j++) this.diagonal.add(members[j], block[j * (m + 1)]);
    if (!this.scaled) this.matrix.addClique(members, m, block);
  }

  factor(): bool {
    if (this.scaled) {
      for (let j = 0; j < this.size; j++) this.scales[j] = sqrt(this.anchor[j] / this.diagonal[j]);
      return true;
    }
    this.scalable = false;
    this.anchor.copy(this.diagonal, this.size);
    return this.matrix.factor();
  }

  solve(x: Vector): void {
    if (this.scaled) multiply(x, x, this.scales, this.size);
    this.matrix.solve(x);
    if (this.scaled) multiply(x, x, this.scales, this.size);
  }

  invert(): void {
    if (this.scaled) return;
    this.matrix.invert();
    if (!this.costly) return;
    let total = 0.0;
    let prior = 0.0;
    for (let j = 0; j < this.size; j++) {
      total += this.matrix.inverseDiagonal(j) * this.anchor[j];
      prior += 1 / this.anchor[j];
    }
    this.scalable = total < NEARLY_DIAGONAL * this.size && prior < PRIOR_SHARE * this.size;
  }

  readInverse(members: Indices, m: i32, block: Vector): void {
    this.matrix.readInverse(members, m, block);
    if (!this.scaled) return;
    for (let j = 0; j < m; j++) {
      const scale = this.scales[members[j]];
      for (let i = 0; i < m; i++) block[i + j * m] *= scale * this.scales[members[i]];
    }
  }
}
