import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { triangle } from "../covariance/structure";
import { Family } from "../families/family";
import { createFamily } from "../families/index";
import { factorSemidefinite } from "../linalg/cholesky";
import { dot } from "../linalg/level1";
import { asBlock, asSquare } from "../linalg/matrix";
import { addCrossProduct } from "../linalg/product";
import { Input } from "../model/input";
import { Layout, unpacked } from "../model/layout";

/** A model's `Parameters` (see `src/core/model.ts`), and where each kind starts among them. */
@final
export class Estimates {
  readonly family: Family;
  readonly size: i32;
  readonly layout: Layout;
  /** As in `Adjustment`: the reference and then each spread, and the degrees of freedom of each parameter. */
  forms: Vector = Vector.none();
  formCount: i32 = 0;
  df: Vector = Vector.none();
  private factored: bool = false;

  constructor(
    private readonly input: Input,
    readonly values: Vector,
    private readonly covariance: Vector,
    /** As in `Scaled`; absent if the covariance matrix is that of `values` themselves. */
    private readonly basis: Vector,
  ) {
    const family = createFamily(input.family);
    const layout = new Layout(input);
    this.family = family;
    this.layout = layout;
    this.size = layout.size;
  }

  /**
   * Column k of the Cholesky factor of the covariance matrix. The variance of any smooth function, by the delta method, is
   * the sum of the squares of its derivatives along these.
   */
  direction(k: i32): Vector {
    this.factor();
    return this.covariance.from(k * this.size);
  }

  factor(): void {
    if (this.factored) return;
    const size = this.size;
    const count = this.layout.coefficients;
    const root = this.covariance;
    this.factored = true;
    factorSemidefinite(root, size, size, 1e-15);
    for (let k = 0; k < size; k++) root.from(k * size).fill(0, k);
    if (!this.basis.exists) return;
    const position = mark();
    const user = Vector.create(count * count);
    addCrossProduct(asSquare(user, count), asSquare(this.basis, count), asBlock(root, count, count, size));
    for (let k = 0; k < count; k++) root.from(k * size).copy(user.from(k * count), count);
    release(position);
  }

  /** Writes column j of form m, or of the identity if m is -1, as a direction of the user's coefficients. */
  writeFormColumn(m: i32, j: i32, target: Vector): void {
    const count = this.layout.coefficients;
    for (let i = 0; i < count; i++) {
      const row = this.basis.from(i * count);
      target[i] = m < 0 ? row[j] : dot(row, this.forms.from((m * count + j) * count), count);
    }
  }

  /** The fewest degrees of freedom among the variances of a term. */
  termDf(t: i32): f64 {
    let fewest = Infinity;
    for (let a = 1; this.df.exists && a <= this.input.terms[t].columns.length; a++) {
      const df = this.triangle(t, this.df)[triangle(a) - 1];
      if (df > 0) fewest = min(fewest, df);
    }
    return fewest;
  }

  /** The lower triangle of term t's G within `source`, which holds values or a direction. */
  triangle(t: i32, source: Vector): Vector {
    return source.from(this.layout.terms[t]);
  }

  /** The same as a full matrix. */
  matrix(t: i32, source: Vector): Vector {
    return unpacked(this.triangle(t, source), this.input.terms[t].columns.length);
  }
}
