import { Buckets } from "../../core/buckets";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Accuracy, shareOf } from "../accuracy";
import { Likelihood, Method } from "../likelihood";
import { Branches } from "./branches";
import { FamilyLeaves, PoissonLeaves } from "./leaves";
import { Tier } from "./tier";

/** Nested intercepts, by adaptive quadrature inside adaptive quadrature. The gradient is a posterior mean of scores. */
@final
export class NestedLikelihood extends Likelihood {
  private readonly top: Tier;
  private readonly totals: Vector;
  private readonly unit: Indices = Indices.create(1);
  private readonly record: Scratch = new Scratch();

  /** `children` comes from `nesting`. */
  constructor(problem: Problem, accuracy: Accuracy, children: Buckets[]) {
    super(problem, accuracy, Method.NestedQuadrature, false);
    const share = shareOf(f64(problem.factors.length) * problem.order.groups);
    let tier: Tier;
    if (problem.collapses) tier = new PoissonLeaves(problem, accuracy, share);
    else tier = new FamilyLeaves(problem, accuracy, share);
    for (let f = 1; f < problem.factors.length; f++) tier = new Branches(problem, accuracy, f, children[f - 1], tier);
    this.top = tier;
    this.totals = Vector.create(problem.factors.length + 1);
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const factors = this.problem.factors;
    const top = this.top;
    let value = top.prepare();
    this.totals.fill(0, factors.length + 1);
    for (let unit = 0; unit < factors[factors.length - 1].levels; unit++) {
      const record = this.record.take(top.length(unit));
      this.unit[0] = unit;
      value += top.integrate(this.unit, 1, 0, this.totals, record);
      top.writeScores(unit, record, this.rows);
    }
    this.accuracy.error = this.totals[0];
    for (let f = 0; f < factors.length; f++) gradient[factors[f].firstSlot] = this.totals[f + 1];
    return value;
  }
}
