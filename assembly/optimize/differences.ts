// The information matrix of an objective that has an exact gradient but no Hessian.
import { Vector } from "../core/vector";
import { backSolve, factor, forwardSolve } from "../linalg/cholesky";
import { mirror } from "../linalg/eigen";
import { addScaled, dot, largest, scale } from "../linalg/level1";
import { asBlock, asColumn, asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { Objective } from "./objective";

/** A difference that turns out to span more standard errors than this is taken again. */
const WIDEST_SPAN = 0.1;
/** A direction that has less than this share of its guessed information is swamped by the errors of the others. */
const OVERRATED = 1e-3;
/** As the length of a step, this gives its column no say beside those that were measured. */
const UNMEASURED = 1e-30;

/** The largest change that a step makes to a linear predictor through any one parameter. */
export function reach(objective: Objective, step: Vector): f64 {
  let longest = 0.0;
  for (let j = 0; j < objective.size; j++) longest = max(longest, abs(step[j]) * objective.units[j]);
  return longest;
}


@final
export class Differences {
  private readonly point: Vector;
  private readonly moved: Vector;
  private readonly change: Vector;
  private readonly root: Vector;
  private readonly whitened: Vector;

  constructor(private readonly objective: Objective) {
    const size = objective.size;
    this.point = Vector.create(size);
    this.moved = Vector.create(size);
    this.change = Vector.create(size);
    this.root = Vector.create(size * size);
    this.whitened = Vector.create(size * size);
  }

  /** A first guess: the objective's own for as many columns as it offers, and differences for the rest. */
  guess(x: Vector, gradient: Vector): void {
    const objective = this.objective;
    const size = objective.size;
    const information = objective.information;
    const known = objective.approximate();
    if (objective.freeze(true)) objective.evaluate(x, gradient);
    for (let j = known; j < size; j++) {
      this.point.fill(0, size);
      this.point[j] = 1 / objective.units[j];
      const column = information.from(j * size);
      this.differentiate(x, gradient, column, 1);
      scale(column, objective.units[j], size);
      for (let i = 0; i < j; i++) information[j + i * size] = column[i];
    }
    mirror(information, size);
    objective.freeze(false);
  }

  /**
   * Replaces a positive definite guess L L' by the real thing. Differencing along the columns of L^-T, in which the guess
   * is the identity, keeps the errors of well-determined directions out of poorly determined ones. Returns false if
   * the guess overrated some direction so much that it cannot have done so.
   */
  measure(x: Vector, gradient: Vector): bool {
    const objective = this.objective;
    const size = objective.size;
    const information = objective.information;
    const root = this.root;
    const whitened = this.whitened;
    const lengths = this.change;
    root.copy(information, size * size);
    if (!factor(root, size, size)) {
      root.fill(0, size * size);
      for (let j = 0; j < size; j++) root[j * (size + 1)] = sqrt(abs(information[j * (size + 1)])) + 1e-5;
    }
    if (objective.freeze(true)) objective.evaluate(x, gradient);
    for (let j = 0; j < size; j++) root.from(j * size).fill(0, j);
    const known = this.confirmApproximation(x, gradient);
    for (let j = 0; j < size; j++) {
      const column = whitened.from(j * size);
      this.aimAlong(j, j + 1, x);
      const predicted = j < known && j >= objective.unapproximated;
      if (predicted) this.predict(known, column);
      lengths[j] = predicted ? UNMEASURED : this.differentiate(x, gradient, column);
      forwardSolve(root, size, size, column);
    }
    objective.freeze(false);
    // Each entry of W was measured twice, with a rounding error that is greater for the shorter step.
    for (let j = 0; j < size; j++) {
      for (let i = 0; i < j; i++) {
        const ratio = lengths[i] / lengths[j];
        const entry = (whitened[i + j * size] + ratio * ratio * whitened[j + i * size]) / (1 + ratio * ratio);
        whitened[i + j * size] = whitened[j + i * size] = entry;
      }
    }
    information.copy(whitened, size * size);
    for (let j = 0; j < size; j++) information.add(j * (size + 1), -OVERRATED);
    const fair = factor(information, size, size);
    // The answer is L W L'.
    information.fill(0, size * size);
    addProduct(asSquare(information, size), asSquare(root, size), asSquare(whitened, size));
    whitened.copy(information, size * size);
    information.fill(0, size * size);
    addProduct(asSquare(information, size), asSquare(whitened, size), transposed(asSquare(root, size)));
    mirror(information, size);
    return fair;
  }

  /** The BFGS update for a `step` that took the gradient from `before` to `after`. */
  update(step: Vector, before: Vector, after: Vector): void {
    const size = this.objective.size;
    const information = this.objective.information;
    const predicted = this.point;
    const change = this.change;
    predicted.fill(0, size);
    addProduct(asColumn(predicted, size), asSquare(information, size), asColumn(step, size));
    change.copy(before, size);
    addScaled(change, -1, after, size);
    const expected = dot(step, predicted, size);
    const observed = dot(step, change, size);
    if (!(expected > 0)) return;
    // Powell's damping keeps the matrix positive definite where the function is not concave.
    if (observed < 0.2 * expected) {
      const share = (0.8 * expected) / (expected - observed);
      scale(change, share, size);
      addScaled(change, 1 - share, predicted, size);
    }
    addProduct(
      asSquare(information, size),
      asColumn(predicted, size),
      transposed(asColumn(predicted, size)),
      -1 / expected,
    );
    addProduct(
      asSquare(information, size),
      asColumn(change, size),
      transposed(asColumn(change, size)),
      1 / dot(step, change, size),
    );
  }

  /**
   * How many first columns the objective's own approximation gives well enough. One difference along the sum of their
   * directions shows what it leaves out of each.
   */
  private confirmApproximation(x: Vector, gradient: Vector): i32 {
    const objective = this.objective;
    if (!objective.approximatesClosely || objective.concave < 2) return 0;
    const known = objective.approximate();
    const predicted = this.change;
    const gap = this.whitened;
    this.aimAlong(objective.unapproximated, known, x);
    this.predict(known, predicted);
    this.differentiate(x, gradient, gap);
    addScaled(gap, -1, predicted, known);
    forwardSolve(this.root, objective.size, known, gap);
    return largest(gap, known) < objective.negligible ? known : 0;
  }

  /** Sets `point` to the sum of the columns `from` .. `to` of L^-T. If there are several, each takes x further from 0. */
  private aimAlong(from: i32, to: i32, x: Vector): void {
    const size = this.objective.size;
    this.point.fill(0, size);
    for (let j = from; j < to; j++) this.point[j] = to > from + 1 ? copysign(1, x[j]) : 1;
    backSolve(this.root, size, size, this.point);
  }

  /** target = the first `known` rows and columns of the information, times `point`. */
  private predict(known: i32, target: Vector): void {
    const size = this.objective.size;
    target.fill(0, size);
    addProduct(
      asColumn(target, known),
      asBlock(this.objective.information, known, known, size),
      asColumn(this.point, known),
    );
  }

  /** target = minus the derivative of the gradient along the direction held in `point`. Returns the step. */
  private differentiate(x: Vector, gradient: Vector, target: Vector, attempts: i32 = 3): f64 {
    const objective = this.objective;
    const size = objective.size;
    const span = objective.span;
    let length = span / max(1, reach(objective, this.point));
    let errors = span;
    for (let attempt = 0; attempt == 0 || (attempt < attempts && errors > max(WIDEST_SPAN, 3 * span)); attempt++) {
      length *= span / errors;
      this.moved.copy(x, size);
      addScaled(this.moved, length, this.point, size);
      objective.evaluate(this.moved, target);
      addScaled(target, -1, gradient, size);
      scale(target, -1 / length, size);
      errors = length * sqrt(abs(dot(target, this.point, size)));
    }
    return length;
  }
}
