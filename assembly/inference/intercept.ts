// The traces of a working model with one random intercept, from sums by group.
import { Vector } from "../core/vector";
import { GroupTotals, sumByGroup } from "../design/group-totals";
import { Predictors } from "../design/predictors";
import { mirror } from "../linalg/eigen";
import { addScaled, dot, multiply, sum } from "../linalg/level1";
import { symmetrise } from "../linalg/symmetric";
import { Route } from "./working";

/** As `GroupedRoute`, whose B, E, M and R are here one number a group, so that its sums are weighted Gram matrices of F. */
@final
export class InterceptRoute extends Route {
  private readonly groups: i32 = this.model.problem.order.groups;
  private readonly gram: Vector = Vector.create(this.model.coefficients * this.model.coefficients);

  fill(): void {
    const model = this.model;
    const traces = this.traces;
    const groups = this.groups;
    const root = model.problem.factors[0].root[0];
    const b = this.sums(model.weight(0, 0));
    const f = [this.totals(0, model.weight(0, 0))];
    if (model.parts > 1) f.push(this.totals(1, model.weight(0, 1)));
    const r = Vector.create(groups);
    const m = Vector.create(groups);
    const squares = Vector.create(groups);
    for (let g = 0; g < groups; g++) {
      const e = 1 / (1 + b[g] * root * root);
      r[g] = root * root * e;
      m[g] = e * b[g];
      squares[g] = e * e;
    }
    const scores = this.sums(model.scores[0]);
    traces.expected[0] = sum(m, groups);
    traces.observed[0] = dot(scores, scores, groups);
    traces.products[0] = dot(m, m, groups);
    traces.absorbed[0] = this.trace(f, this.times(m, squares), f);
    this.addLoss(0, 1, f, squares, f);
    if (model.widening.exists) this.addDispersion(f, r, squares);
  }

  /** `squares` holds E^2. */
  private addDispersion(f: Predictors[], r: Vector, squares: Vector): void {
    const traces = this.traces;
    const groups = this.groups;
    const once = this.addRows(this.model.weight(0, 0), 1);
    const twice = this.addRows(once, 2);
    const b1 = this.sums(once);
    const b2 = this.sums(twice);
    const f1 = [this.totals(0, once)];
    const f2 = [this.totals(0, twice)];
    // J = F1 - s F.
    const s = this.times(r, b1);
    const rs = this.times(r, s);
    this.addLoss(1, -2, f, r, f1);
    this.addLoss(1, 1, f, rs, f);
    traces.expected.add(1, -sum(s, groups));
    traces.products[1] = dot(squares, b1, groups);
    traces.products.add(3, dot(s, s, groups) - 2 * dot(r, b2, groups));
    traces.absorbed[1] = this.trace(f, squares, f1) - this.trace(f, this.times(squares, s), f);
    const own = this.times(this.times(r, r), b2);
    addScaled(own, -1, this.times(rs, s), groups);
    const crossed = this.trace(f, rs, f1) - this.trace(f, r, f2);
    traces.absorbed.add(3, this.trace(f, own, f) + 2 * crossed - this.trace(f1, r, f1));
  }

  private sums(values: Vector): Vector {
    const sums = Vector.create(this.groups);
    sumByGroup(values, this.model.problem.order, sums);
    return sums;
  }

  private totals(block: i32, weights: Vector): Predictors {
    const totals = new GroupTotals(this.model.problem.blocks[block].x, this.model.problem.order);
    totals.update(weights);
    return totals.x;
  }

  private times(a: Vector, b: Vector): Vector {
    const product = Vector.create(this.groups);
    multiply(product, a, b, this.groups);
    return product;
  }

  /** Makes `gram` the symmetric part of A' diag(weights) B, where each has the columns of one part or of both. */
  private findGram(a: Predictors[], weights: Vector, b: Predictors[]): void {
    const p = this.model.coefficients;
    const blocks = this.model.problem.blocks;
    const gram = this.gram;
    gram.fill(0, p * p);
    for (let j = 0; j < b.length; j++) {
      for (let i = j; i < a.length; i++)
        a[i].addGram(weights, b[j], gram.from(blocks[i].first + blocks[j].first * p), p);
    }
    if (a == b) mirror(gram, p);
    else symmetrise(gram, p);
  }

  private addLoss(k: i32, multiple: f64, a: Predictors[], weights: Vector, b: Predictors[]): void {
    const p = this.model.coefficients;
    this.findGram(a, weights, b);
    addScaled(this.traces.loss(k), multiple, this.gram, p * p);
  }

  /** tr(C A' diag(weights) B). */
  private trace(a: Predictors[], weights: Vector, b: Predictors[]): f64 {
    const p = this.model.coefficients;
    this.findGram(a, weights, b);
    return dot(this.gram, this.model.covariance, p * p);
  }
}
