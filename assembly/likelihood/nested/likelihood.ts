import { Buckets } from "../../core/buckets";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Accuracy, AUTOMATIC, shareOf } from "../accuracy";
import { LAST_DECREMENT, Likelihood, Method } from "../likelihood";
import { Branches } from "./branches";
import { FamilyLeaves } from "./leaves";
import { PoissonLeaves } from "./poisson";
import { addLower, Sums } from "./sums";
import { Tier } from "./tier";

/**
 * Nested intercepts, by adaptive quadrature inside adaptive quadrature. The gradient is a posterior mean of scores, and
 * the Hessian comes from the same nodes, unless their number is set and so may be too small.
 */
@final
export class NestedLikelihood extends Likelihood {
  private top!: Tier;
  private readonly sums: Sums;
  private readonly unit: Indices = Indices.create(1);
  private readonly space: Scratch = new Scratch();

  /** `children` comes from `nesting`. */
  constructor(problem: Problem, accuracy: Accuracy, children: Buckets[]) {
    super(problem, accuracy, Method.NestedQuadrature, accuracy.nodes == AUTOMATIC);
    const share = shareOf(f64(problem.factors.length) * problem.order.groups);
    const sums = new Sums(problem, accuracy.nodes == AUTOMATIC);
    this.sums = sums;
    let tier: Tier;
    if (problem.collapses) tier = new PoissonLeaves(problem, accuracy, share, sums, this.rows);
    else tier = new FamilyLeaves(problem, accuracy, sums, this.rows);
    for (let f = 1; f < problem.factors.length; f++)
      tier = new Branches(problem, accuracy, sums, f, children[f - 1], tier);
    this.top = tier;
    if (this.analytic) this.roughUntil = LAST_DECREMENT;
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const factors = this.problem.factors;
    const top = this.top;
    const sums = this.sums;
    let value = top.prepare();
    for (let unit = 0; unit < factors[factors.length - 1].levels; unit++) {
      sums.reset();
      top.announce(unit);
      const size = sums.size;
      const head = sums.length(size);
      const totals = this.space.zeros(head + top.length(unit));
      this.unit[0] = unit;
      value += top.integrate(this.unit, 1, 0, totals, totals.from(head));
      top.settle(unit, totals.from(head));
      this.accuracy.error += totals[0];
      for (let f = 1; f <= factors.length; f++) gradient.add(sums.slots[f], sums.gradient(totals)[f]);
      for (let j = 1; j < size && this.analytic; j++) {
        const column = sums.hessian(totals).from(j * size);
        for (let i = j; i < size; i++)
          addLower(information, this.problem.slots, sums.slots[i], sums.slots[j], -column[i]);
      }
    }
    top.finish(this.analytic ? information : Vector.none());
    return value;
  }
}
