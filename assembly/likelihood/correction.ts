import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Problem } from "../design/problem";
import { logistic } from "../math/exp";
import { square } from "../math/power";
import { Objective } from "../optimize/objective";

/** An SD below this hardly changes a correction. */
const SMALL_SD = 0.1;
/** An SD must be this many steps from 0 to show its slope. */
const LEAST_STEPS = 10.0;

/**
 * A small term of the log-likelihood that has no gradient of its own, carried from the point where it was measured to the
 * points around. It follows its measured slopes, in the log of each SD, and in a bounded image of each other parameter:
 * the likelihood may be flat toward their limits, where any lasting slope would draw a search on. It levels off at 0 and at
 * twice its value, so that it can lead no search far.
 */
@final
export class Correction {
  private readonly origin: Vector;
  private readonly slopes: Vector;
  /** The image of a parameter is the logistic function of its rate times its distance from its centre. */
  private readonly centres: Vector;
  private readonly rates: Vector;
  /** A coefficient times its information, on the scale of its image. */
  private readonly pulls: Vector;
  private begun: bool = false;

  /** The likelihood's `information` must be about right. */
  constructor(
    private readonly problem: Problem,
    likelihood: Objective,
    x: Vector,
    readonly value: f64,
  ) {
    const size = problem.size;
    this.origin = Vector.create(size);
    this.slopes = Vector.create(size);
    this.centres = Vector.create(size);
    this.rates = Vector.create(size);
    this.pulls = Vector.create(size);
    this.origin.copy(x, size);
    this.centres.copy(x, size);
    // A coefficient that the data leave loose is on its way to a limit, and its slope would be only noise.
    for (let j = 0; j < size; j++) {
      const unit = likelihood.units[j];
      const information = likelihood.information[j * (size + 1)];
      if (j >= problem.coefficients || information > unit * unit) this.rates[j] = 2 * unit;
      this.pulls[j] = (information * x[j]) / unit;
    }
    for (let c = 0; c < problem.components.length; c++) {
      const structure = problem.components[c].structure;
      if (!structure.hasShape) continue;
      const j = problem.components[c].first + structure.roots;
      this.centres[j] = dependenceOf(structure)!.startingShape;
      this.rates[j] = 1;
    }
  }

  /**
   * Takes its `value` at an x that differs from the origin in one parameter more than those before: the next in order. The
   * first x may instead differ in many coefficients. The term depends on those through how far they spread the predictors,
   * so they share a slope in proportion to their `pulls`.
   */
  learn(x: Vector, value: f64): void {
    let j = this.problem.size - 1;
    while (j > 0 && x[j] == this.origin[j]) j--;
    // The function is even in an SD, so beside 0 a short step shows only noise.
    if (abs(this.sd(this.origin, j)) < LEAST_STEPS * abs(x[j] - this.origin[j])) return;
    const first = this.begun || j == 0 ? j : 1;
    let distance = 0.0;
    for (let k = first; k <= j; k++) distance += this.shareOf(k, first == j) * this.distance(x, k);
    const slope = (value / this.value - 1 - this.change(x)) / distance;
    for (let k = first; k <= j && isFinite(slope); k++) this.slopes.add(k, slope * this.shareOf(k, first == j));
    this.begun = true;
  }

  private shareOf(j: i32, alone: bool): f64 {
    return alone ? 1 : this.pulls[j];
  }

  /** Also adds to the gradient. */
  evaluate(x: Vector, gradient: Vector): f64 {
    const size = this.problem.size;
    const share = logistic(2 * this.change(x));
    for (let j = 0; j < size; j++) {
      const sd = this.sd(x, j);
      const image = this.image(x, j);
      const rate = isNaN(sd) ? this.rates[j] * image * (1 - image) : sd / (sd * sd + SMALL_SD * SMALL_SD);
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
    const sd = this.sd(x, j);
    if (isNaN(sd)) return this.image(x, j) - this.image(this.origin, j);
    return 0.5 * Math.log((square(sd) + square(SMALL_SD)) / (square(this.sd(this.origin, j)) + square(SMALL_SD)));
  }

  private image(x: Vector, j: i32): f64 {
    return logistic(this.rates[j] * (x[j] - this.centres[j]));
  }

  /** Parameter j from its boundary, about which the likelihood is even. NaN if it has none. */
  private sd(x: Vector, j: i32): f64 {
    const problem = this.problem;
    return j >= problem.coefficients && problem.isBoundary(j) ? x[j] - problem.nearestEdge(x, j) : NaN;
  }
}
