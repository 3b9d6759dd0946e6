import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { Accuracy } from "../accuracy";
import { GroupQuadrature } from "../grouped/quadrature";
import { RowTerms } from "../rows";
import { LaplaceElimination } from "./laplace";

/**
 * Quadrature with a set number of nodes, for a model with one factor. With few nodes the result depends on where they lie,
 * so its exact gradient has to follow them as the mode and the curvature move. Laplace is the case of one node, whose
 * curvature serves here for the optimiser's first guess.
 */
@final
export class FixedRuleElimination extends LaplaceElimination {
  private quadrature!: GroupQuadrature;

  constructor(problem: Problem, rows: RowTerms, accuracy: Accuracy) {
    super(problem, rows);
    this.quadrature = new GroupQuadrature(this.mode, accuracy, 0);
  }

  integrate(group: i32, need: Need): f64 {
    const peak = super.integrate(group, need);
    if (need != Need.Third) return peak;
    this.correction = this.quadrature.integrate(group, Need.Hessian) - peak;
    this.error = this.quadrature.error;
    return peak;
  }

  differentiate(gradient: Vector): void {
    const quadrature = this.quadrature;
    const q = this.mode.q;
    quadrature.addScores(this.rows, gradient, this.pull);
    for (let a = 0; a < q; a++) {
      for (let b = 0; b < q; b++) this.sensitivity[a + b * q] = quadrature.stretch(max(a, b), min(a, b));
    }
    this.addThroughCurvature(gradient);
  }
}
