import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { Accuracy } from "../accuracy";
import { LAST_DECREMENT } from "../likelihood";
import { Anchor } from "./anchor";
import { GroupDerivatives } from "./derivatives";
import { GroupedLikelihood } from "./likelihood";
import { PoissonQuadrature } from "./poisson";
import { GroupQuadrature } from "./quadrature";

/** From this many effects, the nodes cost more than going through a group twice does. */
const MANY_EFFECTS = 3;

/** Errors of this much in each group, over the root of their number, move the maximum by about a tenth of a standard error. */
const LEADING_ERROR = 0.1;
/** Below this decrement, a step that gains too little may have been misled by such errors, and leaves this share of them. */
const MISLED = 0.3;
const STALLED = 0.7;
/** A search that has left the leading rule would be led back to that rule's maximum, so it returns only from this decrement. */
const ASTRAY = 5.0;
/** Away from the maximum, the curvature in many variances is near 0 along some direction, and would send a step far off. */
const FIRST_STEP = 0.1;

/**
 * The error that a group's rule may have and still give its Hessian, as a share of the tolerance of the whole value: so much
 * for each group, up to the second figure. With few groups the information is nearly singular, which magnifies its errors.
 */
const SLACK_PER_GROUP = 3e-3;
const MOST_SLACK = 0.5;
/** The error estimates of a few groups can be low by half, with too few others to make up for it. */
const SPARE_SHARES = 20.0;
/** `PoissonQuadrature` holds a group's rows all at once. */
const MOST_HALVED_ROWS = 4096;

export function groupedLikelihood(problem: Problem, accuracy: Accuracy): GroupedLikelihood {
  let effects = 0;
  for (let f = 0; f < problem.factors.length; f++) effects += problem.factors[f].q;
  return effects < MANY_EFFECTS ? new GroupedLikelihood(problem, accuracy) : new StagedLikelihood(problem, accuracy);
}

/**
 * Many effects, by three rules. The roughest leads the search. The errors of the groups add up in the value, but only average
 * in the Hessian, which costs most. So near the maximum a middle rule gives the Hessian, and a fine one the value and the
 * gradient. The last steps are taken from that `Anchor`.
 */
@final
class StagedLikelihood extends GroupedLikelihood {
  private middle!: GroupDerivatives;
  private fine!: GroupQuadrature;
  private anchor!: Anchor;
  private slopes!: Vector;
  /** Whether the pass under way is on the leading rule. */
  private leads: bool = true;

  constructor(original: Problem, accuracy: Accuracy) {
    super(original, accuracy, true);
    const mode = this.mode;
    const problem = mode.problem;
    const halves = problem.family.collapses && !problem.input.twoPart && problem.order.largest <= MOST_HALVED_ROWS;
    const share = 1 / (problem.order.groups + SPARE_SHARES);
    this.middle = new GroupDerivatives(new GroupQuadrature(mode, accuracy, 0), this.rows);
    this.fine = halves ? new PoissonQuadrature(mode, accuracy, share) : new GroupQuadrature(mode, accuracy, share);
    this.anchor = new Anchor(this);
    this.slopes = Vector.create(mode.q);
    this.firstStep = FIRST_STEP;
    this.roughUntil = LAST_DECREMENT;
  }

  pivot(x: Vector): bool {
    const moved = super.pivot(x);
    if (moved) this.anchor.lift();
    return moved;
  }

  protected differentiate(x: Vector, gradient: Vector): f64 {
    const anchor = this.anchor;
    const accuracy = this.accuracy;
    const anchored = this.exact && this.remaining > 0 && !accuracy.frozen;
    this.roughUntil = anchored ? ASTRAY : LAST_DECREMENT;
    if (anchored && anchor.reaches(x)) {
      accuracy.frozen = true;
      this.lead(x, gradient);
      accuracy.frozen = false;
      if (anchor.holds()) return anchor.carry(gradient);
      accuracy.error = 0;
    }
    anchor.lift();
    if (!this.exact) return this.lead(x, gradient);
    this.leads = false;
    this.middle.quadrature.slack = min(SLACK_PER_GROUP * this.problem.order.groups, MOST_SLACK) * this.tolerance;
    const value = super.differentiate(x, gradient);
    if (!anchored || !isFinite(value)) return value;
    anchor.drop(x, value, gradient);
    // Only now are the modes as well centred as they will be at the points beside this one.
    this.lead(x, gradient);
    anchor.rough.copy(this.information, this.size * this.size);
    return anchor.carry(gradient);
  }

  /** The leading rule starts afresh each time, or one wild step would slow all that follow. That counts as no change. */
  private lead(x: Vector, gradient: Vector): f64 {
    const quadrature = this.derivatives.quadrature;
    const changed = this.accuracy.changed;
    if (this.remaining > ASTRAY || quadrature.slack == 0)
      quadrature.slack = LEADING_ERROR / sqrt(f64(this.problem.order.groups));
    this.leads = true;
    const value = super.differentiate(x, gradient);
    if (!this.exact && !this.shrinks && this.remaining < MISLED) quadrature.slack *= STALLED;
    this.accuracy.changed = changed;
    return value;
  }

  protected integrateGroup(group: i32, gradient: Vector, information: Vector): f64 {
    const leading = this.derivatives.quadrature;
    if (this.leads) {
      if (!this.accuracy.frozen) leading.restart(group);
      return super.integrateGroup(group, gradient, information);
    }
    const middle = this.middle;
    const quadrature = middle.quadrature;
    if (this.shrinks) quadrature.shrink(group);
    quadrature.follow(leading, group);
    const value = quadrature.integrate(group, Need.Hessian);
    const refines = quadrature.error > this.fine.allowed;
    middle.find(group);
    middle.addTo(refines ? Vector.none() : gradient, information);
    if (refines) return this.integrateFinely(group, gradient);
    this.accuracy.error += quadrature.error;
    return value;
  }

  private integrateFinely(group: i32, gradient: Vector): f64 {
    const fine = this.fine;
    const local = this.middle.local;
    fine.follow(this.middle.quadrature, group);
    const value = fine.integrate(group, this.problem.blocks.length > 1 ? Need.Hessian : Need.Mode);
    fine.addScores(this.rows, gradient, this.slopes);
    // The score is E[h_theta - A h_u].
    for (let a = 0; a < this.mode.q; a++) {
      const regression = this.middle.regression.from(a * local.size);
      for (let j = 0; j < local.size; j++) gradient.add(local.index[j], -regression[j] * this.slopes[a]);
    }
    this.accuracy.error += fine.error;
    return value;
  }
}
