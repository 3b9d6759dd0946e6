import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Problem } from "../design/problem";
import { logistic } from "../math/exp";
import { square } from "../math/power";

/** An SD below this hardly changes a correction. */
const SMALL_SD = 0.1;

/**
 * A small term of the log-likelihood that has no gradient of its own, carried from the point where it was measured to the
 * points around. It follows its measured slopes, in the log of each SD, in a bounded image of each shape and in the other
 * parameters as they are. It levels off at 0 and at twice its value, so that it can lead no search far.
 */
@final
export class Correction {
  private readonly origin: Vector;
  private readonly slopes: Vector;
  /** The usual start of each parameter that is a shape, and NaN for the others. */
  private readonly starts: Vector;

  constructor(
    private readonly problem: Problem,
    x: Vector,
    readonly value: f64,
  ) {
    this.origin = Vector.create(problem.size);
    this.slopes = Vector.create(problem.size);
    this.starts = Vector.create(problem.size);
    this.origin.copy(x, problem.size);
    this.starts.fill(NaN, problem.size);
    for (let c = 0; c < problem.components.length; c++) {
      const structure = problem.components[c].structure;
      if (structure.hasShape)
        this.starts[problem.components[c].first + structure.roots] = dependenceOf(structure)!.startingShape;
    }
  }

  /** Takes its `value` at an x that differs from the origin in one parameter more than those before: the next in order. */
  learn(x: Vector, value: f64): void {
    let j = this.problem.size - 1;
    while (j > 0 && x[j] == this.origin[j]) j--;
    const slope = (value / this.value - 1 - this.change(x)) / this.distance(x, j);
    if (isFinite(slope)) this.slopes.add(j, slope);
  }

  /** Also adds to the gradient. */
  evaluate(x: Vector, gradient: Vector): f64 {
    const size = this.problem.size;
    const share = logistic(2 * this.change(x));
    for (let j = 0; j < size; j++) {
      const sd = this.sd(x, j);
      const image = this.image(x, j);
      let rate = isNaN(sd) ? 1 : sd / (sd * sd + SMALL_SD * SMALL_SD);
      if (!isNaN(image)) rate = image * (1 - image);
      gradient.add(j, 4 * this.value * share * (1 - share) * this.slopes[j] * rate);
    }
    return 2 * this.value * share;
  }

  /** As a share of the value, before it levels off. */
  private change(x: Vector): f64 {
    let change = 0.0;
    for (let j = 0; j < this.problem.size; j++) change += this.slopes[j] * this.distance(x, j);
    return change;
  }

  private distance(x: Vector, j: i32): f64 {
    if (!isNaN(this.starts[j])) return this.image(x, j) - this.image(this.origin, j);
    const sd = this.sd(x, j);
    if (isNaN(sd)) return x[j] - this.origin[j];
    return 0.5 * Math.log((square(sd) + square(SMALL_SD)) / (square(this.sd(this.origin, j)) + square(SMALL_SD)));
  }

  /** The likelihood is flat toward the edges of a shape, where any lasting slope would draw a search on. NaN for others. */
  private image(x: Vector, j: i32): f64 {
    return isNaN(this.starts[j]) ? NaN : logistic(x[j] - this.starts[j]);
  }

  /** Parameter j from its boundary, about which the likelihood is even. NaN if it has none. */
  private sd(x: Vector, j: i32): f64 {
    const problem = this.problem;
    return j >= problem.coefficients && problem.isBoundary(j) ? x[j] - problem.nearestEdge(x, j) : NaN;
  }
}
