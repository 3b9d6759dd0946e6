import { Buckets } from "../../core/buckets";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { expFast } from "../../math/exp";
import { Accuracy } from "../accuracy";
import { hermiteNodes } from "../hermite";
import { SHIFT, Sums } from "./sums";
import { Tier } from "./tier";
import { precision, Units } from "./units";

/** A node at x has a weight of about exp(-x^2 / 2), so the tier below may be off there by exp(this x^2) times more. */
const LEEWAY = 0.4;

/** Units with another tier below them. A record is the records of a unit's children. */
@final
export class Branches extends Units {
  constructor(
    problem: Problem,
    accuracy: Accuracy,
    sums: Sums,
    f: i32,
    private readonly children: Buckets,
    private readonly below: Tier,
  ) {
    super(problem, accuracy, sums, f);
    for (let unit = 0; unit < problem.factors[f].levels; unit++) {
      for (let c = children.starts[unit]; c < children.starts[unit + 1]; c++)
        this.lengths.add(unit, below.length(children.items[c]));
    }
  }

  announce(unit: i32): void {
    const children = this.children;
    this.shelf.forget(unit);
    for (let c = children.starts[unit]; c < children.starts[unit + 1]; c++) this.below.announce(children.items[c]);
  }

  prepare(): f64 {
    return this.below.prepare();
  }

  finish(information: Vector): void {
    this.below.finish(information);
  }

  settle(unit: i32, record: Vector): void {
    for (let c = this.children.starts[unit]; c < this.children.starts[unit + 1]; c++) {
      const child = this.children.items[c];
      this.below.settle(child, record);
      record = record.from(this.below.length(child));
    }
  }

  protected head(): i32 {
    return this.sums.length(this.below.columns());
  }

  protected evaluate(unit: i32, shifts: Vector, count: i32, values: Vector, slopes: Vector, columns: Vector): void {
    const below = this.below;
    const first = this.children.starts[unit];
    const size = this.children.starts[unit + 1] - first;
    const head = this.head();
    const nodes = hermiteNodes(count);
    below.hub = 0.5 * (shifts[0] + shifts[count - 1]);
    for (let k = 0; k < count; k++, columns = columns.from(head + this.lengths[unit])) {
      below.leeway = this.leeway * expFast(LEEWAY * nodes[k] * nodes[k]);
      columns.fill(0, head);
      values.add(k, below.integrate(this.children.items.from(first), size, shifts[k], columns, columns.from(head)));
      slopes[k] = this.sums.gradient(columns)[SHIFT] = below.slope;
    }
  }

  /** Newton's method, kept within the bracket that the signs of the slopes have given so far. */
  protected findMode(unit: i32, shift: f64, sigma: f64, tolerance: f64): void {
    const below = this.below;
    const first = this.children.starts[unit];
    const count = this.children.starts[unit + 1] - first;
    const records = this.space.take(this.lengths[unit]);
    below.leeway = Infinity;
    let curvature = this.curvatures[unit];
    let u = this.predictMode(unit, shift, sigma);
    let low = -Infinity;
    let high = Infinity;
    for (let iteration = 0; iteration < 100; iteration++) {
      below.hub = shift + sigma * u;
      below.integrate(this.children.items.from(first), count, below.hub, Vector.none(), records);
      curvature = below.information;
      const slope = sigma * below.slope - u;
      const step = slope / precision(sigma, curvature);
      if (slope > 0) low = u;
      else high = u;
      u += step / max(1, 0.5 * abs(sigma * step));
      if (!(step * slope > tolerance)) break;
      if (u <= low || u >= high) u = 0.5 * (low + high);
    }
    this.keepMode(unit, shift, u, curvature);
  }
}
