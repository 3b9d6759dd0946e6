import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { pullBack } from "../../design/slots";
import { Need } from "../../families/cells";
import { addScaled, dot, scale } from "../../linalg/level1";
import { Accuracy, LAPLACE } from "../accuracy";
import { Likelihood, Method } from "../likelihood";
import { Effects } from "./effects";
import { GroupIntegral } from "./elimination";
import { FixedRuleElimination } from "./fixed-rule";
import { JointMode } from "./joint-mode";
import { LaplaceElimination } from "./laplace";
import { PoissonElimination } from "./poisson";
import { QuadratureElimination } from "./quadrature";
import { Remainder } from "./remainder";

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
  private readonly joint: JointMode | null;
  private readonly direction: Vector;
  private readonly t: Vector;

  /** `joint` takes over another likelihood's analysis of the same problem, and its mode. */
  constructor(problem: Problem, accuracy: Accuracy, joint: JointMode | null = null) {
    super(problem, accuracy, methodFor(problem, accuracy), false);
    if (!joint && problem.factors.length > 1) joint = new JointMode(problem, new Remainder(problem));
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
      : new CrossedLikelihood(this.problem, new Accuracy(LAPLACE), this.joint);
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const leading = this.leading;
    const joint = this.joint;
    if (joint && !this.settle(joint, this.remaining > 2 ? 1e-9 : 1e-13)) return NaN;
    let value = leading.prepare(joint ? joint.eta : this.problem.eta);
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
    // The last term is what the log-determinant would gain from the Newton step that was not taken.
    return (
      value -
      0.5 * (dot(joint.v, joint.v, size) + remainder.precision.matrix.logDeterminant()) +
      dot(joint.gradient, this.t, size)
    );
  }

  gradientNear(x: Vector, gradient: Vector): void {
    const joint = this.joint;
    if (joint) joint.remainder.precision.followByScaling(true);
    this.evaluate(x, gradient);
    if (joint) joint.remainder.precision.followByScaling(false);
  }

  /** The columns of the count coefficients, less what the log-determinants add to them. */
  approximate(): i32 {
    const x = this.problem.blocks[0].x;
    const joint = this.joint;
    for (let j = 0; j < x.size; j++) {
      const column = this.slotGradient;
      column.fill(0, this.problem.slots);
      column[j] = 1;
      this.direction.fill(0, x.rows);
      x.addTimes(column, this.direction);
      column[j] = 0;
      this.rows.clearScores();
      this.addDirectional(column);
      if (joint) {
        this.t.fill(0, joint.remainder.size);
        this.followMode(joint.remainder, column);
      }
      this.rows.addScores(column);
      scale(column, -1, this.problem.slots);
      pullBack(this.problem, this.problem.x, column, this.information.from(j * this.size));
    }
    return x.size;
  }

  /** The conditional modes and their covariances at x. The method must be Laplace. */
  effects(x: Vector): Effects {
    const effects = new Effects(this.problem);
    const joint = this.joint;
    this.problem.setParameters(x);
    this.leading.seeksHighest = true;
    if (joint) this.settle(joint, 1e-13);
    else this.leading.prepare(this.problem.eta);
    for (let g = 0; g < this.problem.order.groups; g++) {
      this.visit(g);
      this.leading.writeEffects(effects.mode(0, g), effects.covariance(0, g));
      if (joint) joint.remainder.writeEffects(g, this.leading, joint.v, effects);
    }
    this.leading.seeksHighest = false;
    return effects;
  }

  private settle(joint: JointMode, precision: f64): bool {
    if (!joint.find(this.leading, precision)) return false;
    joint.remainder.precision.invert();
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
    remainder.precision.solve(this.t);
    this.direction.fill(0, this.problem.rows);
    remainder.addTimes(this.t, this.direction);
    this.addDirectional(gradient);
  }

  private addDirectional(gradient: Vector): void {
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
