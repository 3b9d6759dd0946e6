import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { Accuracy, shareOf } from "../accuracy";
import { Likelihood, Method } from "../likelihood";
import { GroupDerivatives } from "./derivatives";
import { GroupMode } from "./mode";
import { GroupQuadrature } from "./quadrature";

/** The error that a group's rule may have and still give its Hessian, as a share of the tolerance of the whole value. */
const HESSIAN_SLACK = 0.1;
/** From this many effects, the nodes cost more than going through a group twice does. */
const MANY_EFFECTS = 3;

/**
 * One grouping factor with any effects, in either part, and any family, by quadrature.
 *
 * The errors of the groups add up in the value, but only average in the Hessian, which costs most. So with many effects
 * a rough rule gives the Hessian and leads the search, and a fine one then gives the value and the gradient.
 */
@final
export class GroupedLikelihood extends Likelihood {
  private readonly mode: GroupMode;
  private readonly rough: GroupQuadrature;
  private readonly fine: GroupQuadrature;
  private derivatives!: GroupDerivatives;

  constructor(problem: Problem, accuracy: Accuracy) {
    super(problem, accuracy, Method.Quadrature, true);
    const mode = new GroupMode(problem, problem.factors.length);
    const groups = problem.order.groups;
    const rough = new GroupQuadrature(mode, accuracy, shareOf(groups), mode.q >= MANY_EFFECTS);
    this.mode = mode;
    this.rough = rough;
    this.fine = mode.q >= MANY_EFFECTS ? new GroupQuadrature(mode, accuracy, 1.0 / groups) : rough;
    this.derivatives = new GroupDerivatives(rough, this.rows, false);
    this.rows.addsNotZero = !mode.factor.movesZeros;
    this.thrifty = mode.q >= MANY_EFFECTS || problem.factors.length > 1;
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const mode = this.mode;
    const rough = this.rough;
    let total = 0.0;
    mode.prepare();
    this.rows.clearScores();
    const twice = this.fine != rough;
    if (twice) rough.slack = HESSIAN_SLACK * this.tolerance;
    for (let g = 0; g < this.problem.order.groups && isFinite(total); g++) {
      // The nodes need only be centred roughly.
      mode.centre(g, 1e-2);
      if (mode.count == 0) continue;
      const value = rough.integrate(g, Need.Hessian);
      const refines = this.exact && twice && rough.error > this.fine.allowed;
      this.derivatives.find(g);
      this.addDerivatives(refines ? Vector.none() : gradient, information);
      total += refines ? this.integrateFinely(g, gradient) : value;
      this.accuracy.error += refines ? this.fine.error : rough.error;
    }
    return total;
  }

  private addDerivatives(gradient: Vector, information: Vector): void {
    const derivatives = this.derivatives;
    const index = derivatives.local.index;
    for (let j = 0, size = derivatives.local.size; j < size; j++) {
      const column = information.from(index[j] * this.problem.slots);
      if (gradient.exists) gradient.add(index[j], derivatives.score[j]);
      for (let i = j; i < size; i++) column.add(index[i], -derivatives.hessian[i + j * size]);
    }
  }

  private integrateFinely(group: i32, gradient: Vector): f64 {
    const fine = this.fine;
    const axes = this.mode.factor;
    const blocks = this.problem.blocks;
    fine.follow(this.rough, group);
    const value = fine.integrate(group, blocks.length > 1 ? Need.Hessian : Need.Mode);
    fine.balanceWeights();
    for (let b = 0; b < blocks.length; b++) fine.rowScores(blocks[b].part, this.rows.score[b].from(this.mode.first));
    for (let k = 0; k < axes.entries; k++) gradient.add(axes.firstSlot + k, fine.rootScore(k));
    return value;
  }
}
