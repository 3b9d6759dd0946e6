import { Scratch } from "../../core/scratch";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { RowTerms } from "../rows";

/**
 * A way to integrate one group of the leading factor out, given all other effects. What is left is a function F of the
 * group's row predictors, with the Hessian
 *
 *     F'' = -diag(weights) + A diag(scales) A',    A having `rank` columns.
 *
 * After `integrate`, the other methods speak of the same group. Row arrays here hold that group's rows alone.
 */
export abstract class GroupIntegral {
  first: i32 = 0;
  count: i32 = 0;
  /** A term of the likelihood that takes no part in the search for modes: Laplace's log-determinant. */
  correction: f64 = 0;
  error: f64 = 0;
  /**
   * Whether to look for a second peak. While fitting, Laplace stays with the one it has: jumping between peaks would make
   * the approximation discontinuous.
   */
  seeksHighest: bool = false;

  rank: i32 = 0;
  readonly weights: Vector;
  /** A, row by row. */
  vectors: Vector = Vector.none();
  scales: Vector = Vector.none();

  /** With C the covariance that the other factors' effects leave in the rows: diag(C), and C A row by row. 0 if there are none. */
  readonly variances: Vector;
  covariances: Vector = Vector.none();

  private readonly rankSpace: Scratch = new Scratch();

  constructor(
    protected readonly problem: Problem,
    protected readonly rows: RowTerms,
  ) {
    this.weights = Vector.create(problem.order.largest);
    this.variances = Vector.create(problem.order.largest);
  }

  /** Call when the predictors or the parameters have changed. Returns the part of the sum of F that no group returns. */
  abstract prepare(eta: Vector): f64;

  /** Returns F. */
  abstract integrate(group: i32, need: Need): f64;

  /** Writes F' at the group's rows of a full-length array. Groups must come in order. */
  abstract writeSlopes(slopes: Vector): void;

  /** Describes F''. */
  abstract describeCurvature(): void;

  /** Differentiates F + correction + tr(C F'') / 2 at fixed C: writes the row scores, and adds to the gradient in L. */
  abstract differentiate(gradient: Vector): void;

  /** Adds the derivatives of direction' F' to the same. `direction` is a full-length array. */
  abstract addDirectional(direction: Vector, gradient: Vector): void;

  /** Under Laplace, writes the group's mode u and its q by q covariance. */
  abstract writeEffects(u: Vector, covariance: Vector): void;

  protected select(group: i32): void {
    const starts = this.problem.order.starts;
    this.first = starts[group];
    this.count = starts[group + 1] - this.first;
  }

  protected setRank(rank: i32): void {
    const size = this.count * rank;
    this.rank = rank;
    this.scales = this.rankSpace.take(2 * (i64(this.count) + 1) * rank);
    this.vectors = this.scales.from(rank);
    this.covariances = this.vectors.from(size);
    if (this.problem.factors.length == 1) this.covariances.fill(0, size);
  }
}
