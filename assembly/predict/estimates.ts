import { Vector } from "../core/vector";
import { Family } from "../families/family";
import { createFamily } from "../families/index";
import { factorSemidefinite } from "../linalg/cholesky";
import { Input } from "../model/input";
import { Layout, unpacked } from "../model/layout";

/** A model's `Parameters` (see `src/core/model.ts`), and where each kind starts among them. */
@final
export class Estimates {
  readonly family: Family;
  readonly size: i32;
  /** The place of the log dispersion, or -1. */
  readonly phi: i32;
  readonly layout: Layout;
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
    const layout = new Layout(input);
    const phi = family.hasDispersion ? layout.coefficients - 1 : -1;
    if (phi >= 0) family.phi = values[phi];
    this.family = family;
    this.layout = layout;
    this.size = layout.size;
    this.phi = phi;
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
    return source.from(this.layout.terms[t]);
  }

  /** The same as a full matrix. */
  matrix(t: i32, source: Vector): Vector {
    return unpacked(this.triangle(t, source), this.input.terms[t].columns.length);
  }
}
