import { Vector } from "../core/vector";

/** A smooth function to maximise, on the scale of a log-likelihood. */
export abstract class Objective {
  /** Minus the Hessian, both triangles. If `analytic`, each `evaluate` fills it; otherwise the optimiser keeps it. */
  readonly information: Vector;
  /** How far a unit of each parameter moves a linear predictor. */
  readonly units: Vector;
  /** 1 or -1 for a parameter that is by itself plus or minus the log of an extra spread or of the odds of extra zeros. */
  readonly signs: Vector;
  /** For an SD, how many effects have it, and for the log of a spread, how many rows. 0 for the others. */
  readonly levels: Vector;
  /** A difference spans this many standard errors, and moves no linear predictor further than this either. */
  span: f64 = 5e-4;
  /** How far the parameters that are not `concave` may move in any one direction, until whole steps have earned more. */
  firstStep: f64 = Infinity;
  /** How far the last value may be from the truth. */
  noise: f64 = 0;
  /** Whether what `approximate` leaves out is often too slight to matter. */
  approximatesClosely: bool = false;
  /** The share of the information that is so slight: it moves a standard error by half as much. */
  negligible: f64 = 1e-3;
  /** So many first columns are measured in any case. */
  unapproximated: i32 = 0;
  /** Whether so much work has gone into values which could not be made accurate that a search should give up. */
  exhausted: bool = false;
  /** Whether the last evaluation cut corners because of `aim`. */
  coarse: bool = false;
  /** Whether the last evaluation changed a rule of integration, which leaves earlier results slightly out of step. */
  revised: bool = false;

  constructor(
    readonly size: i32,
    /** The function is close to concave in this many first parameters, and may have any shape in the few others. */
    readonly concave: i32,
    readonly analytic: bool,
  ) {
    const units = Vector.create(size);
    units.fill(1, size);
    this.units = units;
    this.levels = Vector.create(size);
    this.signs = Vector.create(size);
    this.information = Vector.create(size * size);
  }

  /** Returns the value, which is not finite where the function cannot be evaluated, and fills the gradient. */
  abstract evaluate(x: Vector, gradient: Vector): f64;

  /** Says that about `decrement` / 2 is still to be gained, so that evaluations need be only so accurate. */
  aim(decrement: f64): void {}

  /**
   * While frozen, the function keeps its rules of integration, and so is smooth enough to difference. Returns whether the
   * last evaluation must be repeated to serve as the base of differences.
   */
  freeze(frozen: bool): bool {
    return false;
  }

  /** Changes to parameters in which the function is nearer a quadratic, if it has any. Returns whether x was rewritten. */
  pivot(x: Vector): bool {
    return false;
  }

  /** Fills the first columns of `information` roughly, at the last point evaluated. Returns how many. */
  approximate(): i32 {
    return 0;
  }

  /** Fills `information` with the mean of the observed and the expected one at the last point, which has this `gradient`, if it can. */
  average(gradient: Vector): bool {
    return false;
  }
}
