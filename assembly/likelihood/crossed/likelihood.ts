import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { addScaled, dot } from "../../linalg/level1";
import { Accuracy, LAPLACE } from "../accuracy";
import { Likelihood, Method } from "../likelihood";
import { AverageInformation } from "./average";
import { Effects } from "./effects";
import { GroupIntegral } from "./elimination";
import { FixedRuleElimination } from "./fixed-rule";
import { JointMode } from "./joint-mode";
import { LaplaceElimination } from "./laplace";
import { PoissonElimination } from "./poisson";
import { QuadratureElimination } from "./quadrature";
import { Remainder } from "./remainder";

// A mode that is off by a decrement of d leaves an error of about d standard errors in the gradient, and through the
// determinant, of sqrt(d) / 100.
/** On the way, d may be this share of the last step's length, and at most the second figure. */
const STEP_SHARE = 0.01;
const ROUGHEST = 0.1;
/** What will do at the maximum, and what will do for differences. */
const FINE = 1e-6;
const FINEST = 1e-12;
/** After a step whose decrement is below the first, the last factor of S still serves. Below the second, differences are next. */
const NEAR = 0.1;
const ARRIVING = 1e-2;

/**
 * Any random effects: the leading factor is eliminated group by group, by Laplace or by quadrature, and the effects v of
 * the other factors, if any, by Laplace:
 *
 *     log L = sum of (F + correction) - v'v / 2 - log det(S) / 2,    at the joint mode.
 *
 * The gradient is exact. The first pass differentiates at fixed v, the determinant through tr(S^-1 dS). The mode moves too,
 * by S^-1 times the change in Z~' F', so a second pass differentiates t' Z~' F' with t = S^-1 (the gradient in v).
 */
@final
export class CrossedLikelihood extends Likelihood {
  private leading!: GroupIntegral;
  private joint: JointMode | null = null;
  private readonly direction: Vector;
  private readonly t: Vector;
  private products: AverageInformation | null = null;

  /** `problem` is the original, or that `pooled`. `joint` takes over another likelihood's analysis of it, and its mode. */
  constructor(original: Problem, accuracy: Accuracy, problem: Problem = original, joint: JointMode | null = null) {
    super(original, accuracy, methodFor(original, accuracy), false, problem);
    if (!joint && problem.factors.length > 1) joint = new JointMode(problem, new Remainder(problem));
    this.approximatesClosely = joint != null;
    this.joint = joint;
    this.direction = Vector.create(problem.rows);
    this.t = Vector.create(joint ? joint.remainder.size : 0);
    if (this.method == Method.Quadrature) this.leading = new FixedRuleElimination(problem, this.rows, accuracy);
    else if (problem.collapses) this.leading = new PoissonElimination(problem, this.rows, accuracy);
    else if (this.method == Method.Laplace) this.leading = new LaplaceElimination(problem, this.rows);
    else this.leading = new QuadratureElimination(problem, this.rows, accuracy);
  }

  /** The Laplace approximation to the same problem. */
  laplace(): CrossedLikelihood {
    return this.method == Method.Laplace
      ? this
      : new CrossedLikelihood(this.problem, new Accuracy(LAPLACE), this.rows.problem, this.joint);
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    const value = super.evaluate(x, gradient);
    const left = this.joint ? this.joint!.decrement : 0;
    this.noise += left * sqrt(left);
    this.coarse = this.coarse || left > FINE;
    return value;
  }

  freeze(frozen: bool): bool {
    return super.freeze(frozen) || (this.joint != null && this.joint!.decrement > 10 * FINEST);
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const leading = this.leading;
    const joint = this.joint;
    const remaining = this.accuracy.frozen ? 0 : this.remaining;
    const tolerance = remaining < ARRIVING ? FINEST : min(STEP_SHARE * sqrt(remaining), ROUGHEST);
    if (joint && !this.settle(joint, tolerance, remaining < NEAR)) return NaN;
    let value = joint ? joint.shared : leading.prepare(this.rows.problem.eta);
    for (let g = 0, groups = this.problem.order.groups; g < groups; g++) {
      value += this.visit(g);
      this.accuracy.error += leading.error;
      leading.differentiate(gradient);
    }
    if (!joint) return value;
    const remainder = joint.remainder;
    const size = remainder.size;
    this.t.fill(0, size);
    addScaled(this.t, -1, joint.v, size);
    this.followMode(remainder, gradient);
    remainder.addGradient(this.rows.score[0], joint.v, joint.slopes, this.t, gradient);
    // The last terms are what the Newton step that was not taken would gain.
    return (
      value -
      0.5 * (dot(joint.v, joint.v, size) + remainder.matrix.logDeterminant()) +
      dot(joint.gradient, this.t, size) -
      0.5 * joint.decrement
    );
  }

  /** The columns of the count coefficients, less what the log-determinants add to them. */
  approximate(): i32 {
    const own = this.problem.blocks[0].x.size;
    const slots = this.slotMatrix();
    this.averageInformation().write(slots, false);
    for (let j = 0; j < own; j++) this.information.from(j * this.size).copy(slots.from(j * this.problem.slots), own);
    return own;
  }

  protected writeAverageInformation(target: Vector): bool {
    const average = this.averageInformation();
    average.directions.update(this.rows.score[0]);
    average.write(target, true);
    return true;
  }

  private averageInformation(): AverageInformation {
    const joint = this.joint;
    if (this.products) return this.products!;
    return (this.products = new AverageInformation(this.rows.problem, this.leading, joint ? joint.remainder : null));
  }

  /** The conditional modes and their covariances at x. The method must be Laplace. */
  effects(x: Vector): Effects {
    const effects = new Effects(this.problem);
    const joint = this.joint;
    this.setParameters(x);
    this.leading.seeksHighest = true;
    if (joint) this.settle(joint, FINEST, true);
    else this.leading.prepare(this.rows.problem.eta);
    for (let g = 0; g < this.problem.order.groups; g++) {
      this.visit(g);
      this.leading.writeEffects(effects.mode(0, g), effects.covariance(0, g));
    }
    if (joint) joint.remainder.writeEffects(joint.v, effects);
    this.leading.seeksHighest = false;
    return effects;
  }

  private settle(joint: JointMode, tolerance: f64, near: bool): bool {
    if (!joint.find(this.leading, tolerance, near)) return false;
    joint.remainder.matrix.invert();
    return true;
  }

  /** Integrates a group, and readies it for `differentiate` or `writeEffects`. */
  private visit(group: i32): f64 {
    const leading = this.leading;
    const joint = this.joint;
    const value = leading.integrate(group, Need.Third);
    leading.describeCurvature();
    if (joint) joint.remainder.trace(group, leading);
    return value + leading.correction;
  }

  /** t = S^-1 (t + Z~' score); then adds what comes of the mode's moving by t. */
  private followMode(remainder: Remainder, gradient: Vector): void {
    remainder.addTransposed(this.rows.score[0], this.t);
    remainder.matrix.solve(this.t);
    this.direction.fill(0, this.rows.problem.rows);
    remainder.addTimes(this.t, this.direction);
    for (let g = 0, groups = this.problem.order.groups; g < groups; g++) {
      this.leading.integrate(g, Need.Hessian);
      this.leading.addDirectional(this.direction, gradient);
    }
  }
}

function methodFor(problem: Problem, accuracy: Accuracy): Method {
  if (accuracy.nodes == LAPLACE) return Method.Laplace;
  return problem.factors.length > 1 ? Method.QuadratureLaplace : Method.Quadrature;
}
