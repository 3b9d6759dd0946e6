import { Indices, Vector } from "../core/vector";
import { Input } from "../design/input";
import { createFamily } from "../families/index";
import { Family } from "../families/family";
import { factorSemidefinite } from "../linalg/cholesky";

/** A model's `Parameters` (see `src/core/model.ts`), and where each kind starts among them. */
@final
export class Estimates {
  readonly family: Family;
  readonly size: i32;
  /** The place of the log dispersion, or -1. */
  readonly phi: i32;
  private readonly firsts: Indices;
  private factored: bool = false;

  constructor(
    private readonly input: Input,
    readonly values: Vector,
    private readonly covariance: Vector,
    /** One direction after another. */
    readonly aliases: Vector,
    readonly aliasCount: i32,
    /** Whether some coefficient stands for an infinite one. */
    readonly separated: bool,
  ) {
    const family = createFamily(input.family);
    const firsts = Indices.create(input.terms.length);
    let size = input.fixed.length + input.zero.length;
    const phi = family.hasDispersion ? size++ : -1;
    if (phi >= 0) family.phi = values[phi];
    for (let t = 0; t < input.terms.length; t++) {
      const q = input.terms[t].columns.length;
      firsts[t] = size;
      size += (q * (q + 1)) / 2;
    }
    this.family = family;
    this.size = size;
    this.phi = phi;
    this.firsts = firsts;
  }

  /**
   * Column k of the Cholesky factor of the covariance matrix. The variance of any smooth function, by the delta method, is
   * the sum of the squares of its derivatives along these.
   */
  direction(k: i32): Vector {
    const size = this.size;
    if (!this.factored) factorSemidefinite(this.covariance, size, size, 1e-15);
    this.factored = true;
    const column = this.covariance.from(k * size);
    column.fill(0, k);
    return column;
  }

  /** The lower triangle of term t's G within `source`, which holds values or a direction. */
  triangle(t: i32, source: Vector): Vector {
    return source.from(this.firsts[t]);
  }

  /** The same as a full matrix. */
  matrix(t: i32, source: Vector): Vector {
    const q = this.input.terms[t].columns.length;
    const lower = this.triangle(t, source);
    const matrix = Vector.create(q * q);
    for (let a = 0, k = 0; a < q; a++) for (let b = 0; b <= a; b++) matrix[a + b * q] = matrix[b + a * q] = lower[k++];
    return matrix;
  }
}
