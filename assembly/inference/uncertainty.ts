// How well the coefficients' covariance matrix is itself known, and the tests that allow for it.
import { Vector } from "../core/vector";
import { factorSemidefinite, forwardSolve } from "../linalg/cholesky";
import { dot } from "../linalg/level1";
import { restrictedTo } from "../linalg/symmetric";

/** Far past where t is normal. Without it, rounding would decide the df of a contrast that no variance touches. */
const MOST_DF = 1e6;
/** With fewer degrees of freedom than this, a variance has not been estimated at all. */
const UNESTIMATED = 1e-3;
/** A pivot this small, beside its variance, marks a function that depends on those before it. */
const DEPENDENT = 1e-13;

/** An estimate that cannot be negative has at least 1, though a tangent may say less, as near a correlation of 1. */
export function boundedDf(df: f64): f64 {
  return min(max(df, min(df / UNESTIMATED, 1)), MOST_DF);
}

/**
 * The covariance matrix that some estimates would have were the variances known: `reference` at the fitted variances, and
 * `increase` more on average at the restricted. It varies from sample to sample as the sum of the spreads, each times a standard
 * normal variable of its own.
 */
@final
export class Uncertainty {
  readonly increase: Vector;
  readonly reference: Vector;
  private readonly spreads: Vector;

  constructor(
    readonly size: i32,
    readonly count: i32,
    /** Whether it is a sandwich, whose spreads are right only for one function at a time. */
    readonly robust: bool = false,
  ) {
    const all = Vector.create(i64(size) * size * (count + 2));
    this.increase = all;
    this.reference = all.from(size * size);
    this.spreads = all.from(2 * size * size);
  }


  @inline spread(m: i32): Vector {
    return this.spreads.from(m * this.size * this.size);
  }

  /** The same for the functions whose gradients are the columns of a matrix. */
  along(gradients: Vector, columns: i32): Uncertainty {
    const result = new Uncertainty(columns, this.count, this.robust);
    const area = columns * columns;
    for (let m = -2; m < this.count; m++)
      result.spread(m).copy(restrictedTo(gradients, columns, this.spread(m), this.size), area);
    return result;
  }
}

/**
 * The test that r estimates are all 0. With S the error in their covariance matrix, relative to the truth, let
 * A1 = E tr(S)^2 and A2 = E tr(S^2). Then df = 2 r (r + 2) / (A1 + 2 A2), of which df (A2 - A1 / r) / (r + 2) go on the
 * matrix's shape. That is exact both where one variance scales it (the F test) and where it is Wishart (Hotelling's).
 */
@final
export class JointTest {
  df: f64 = Infinity;
  denominatorDf: f64 = Infinity;
  /** How much larger the covariance matrix is than its reference. */
  inflation: f64 = 1;

  /** It uses the uncertainty up. */
  constructor(private readonly uncertainty: Uncertainty) {
    const r = uncertainty.size;
    if (r == 0 || uncertainty.count == 0 || factorSemidefinite(uncertainty.reference, r, r, DEPENDENT) > 0) return this;
    this.inflation = max(1 + this.whiten(uncertainty.increase) / r, 1);
    let first = 0.0;
    let second = 0.0;
    for (let m = 0; m < uncertainty.count; m++) {
      const trace = this.whiten(uncertainty.spread(m));
      first += trace * trace;
      second += dot(uncertainty.spread(m), uncertainty.spread(m), r * r);
    }
    if (uncertainty.robust) {
      // A sum of outer products of normal vectors has the same moments, with their indices paired the other way.
      const crossed = 0.5 * (first + second);
      first = second;
      second = crossed;
    }
    this.df = boundedDf((2.0 * r * (r + 2)) / (first + 2 * second));
    this.denominatorDf = max(this.df * (1 - (second - first / r) / (r + 2)), min(this.df, 1));
  }

  /** The Wald statistic that goes with a deviance, which among n normal units is n log(1 + Wald / df). */
  fromDeviance(deviance: f64): f64 {
    return this.df < Infinity ? this.df * Math.expm1(deviance / (this.df * this.inflation)) : deviance;
  }

  /** What is referred to F on `rank` and `denominatorDf` degrees of freedom. */
  fValue(wald: f64, rank: i32): f64 {
    return (wald / rank) * (this.df < Infinity ? this.denominatorDf / this.df : 1);
  }

  /** Replaces A by L^-1 A L^-T, for the factor L of the reference. Returns its trace. */
  private whiten(a: Vector): f64 {
    const r = this.uncertainty.size;
    let trace = 0.0;
    for (let j = 0; j < r; j++) forwardSolve(this.uncertainty.reference, r, r, a.from(j * r));
    for (let j = 0; j < r; j++) {
      for (let i = j + 1; i < r; i++) {
        const below = a[i + j * r];
        a[i + j * r] = a[j + i * r];
        a[j + i * r] = below;
      }
      forwardSolve(this.uncertainty.reference, r, r, a.from(j * r));
      trace += a[j * (r + 1)];
    }
    return trace;
  }
}
