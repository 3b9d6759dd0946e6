import { Vector } from "../core/vector";
import { chooseLikelihood } from "../likelihood/choose";
import { Likelihood } from "../likelihood/likelihood";
import { addScaled } from "../linalg/level1";
import { asBlock, asColumn, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { Objective } from "../optimize/objective";
import { Quantity } from "./profile-quantity";

const DIFFERENCE = 1e-7;

/**
 * The log-likelihood less stiffness / 2 (c(x) - target)^2. The penalty is the same for all x with one value of c, so any
 * maximum lies exactly on the profile of c, whose slope there is stiffness (c - target). No constraint need be solved.
 */
@final
export class Tethered extends Objective {
  quantity!: Quantity;
  target: f64 = 0;
  stiffness: f64 = 0;
  /** Once the problem's `work` passes this, every evaluation fails, and so every search ends. */
  lastWork: f64 = Infinity;
  /** The gradient of c at the last call of `measure`. */
  readonly slope: Vector;
  private readonly point: Vector;
  private readonly shifted: Vector;
  private readonly usualNodes: i32;

  constructor(private likelihood: Likelihood) {
    super(likelihood.size, likelihood.concave, likelihood.analytic);
    this.slope = Vector.create(likelihood.size);
    this.point = Vector.create(likelihood.size);
    this.shifted = Vector.create(likelihood.size);
    this.usualNodes = likelihood.accuracy.mostNodes;
    this.units.copy(likelihood.units, this.size);
    this.span = likelihood.span;
    likelihood.aim(0);
  }

  /** Rules of integration only grow, so those that one far excursion needed would slow every later search. */
  forgetExcursions(): void {
    const accuracy = this.likelihood.accuracy;
    if (accuracy.mostNodes <= 2 * this.usualNodes + 4) return;
    const correction = this.likelihood.correction;
    this.likelihood = chooseLikelihood(this.likelihood.problem, accuracy.nodes);
    this.likelihood.correction = correction;
  }

  measure(x: Vector): f64 {
    return this.quantity.evaluate(x.from(this.quantity.first), this.slope);
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    const likelihood = this.likelihood;
    if (likelihood.problem.work > this.lastWork) return NaN;
    const value = likelihood.evaluate(x, gradient);
    this.noise = likelihood.noise;
    this.revised = likelihood.revised;
    if (this.analytic) this.inform(likelihood.information, x);
    const gap = this.measure(x) - this.target;
    addScaled(gradient.from(this.quantity.first), -this.stiffness * gap, this.slope, this.quantity.count);
    return value - 0.5 * this.stiffness * gap * gap;
  }

  freeze(frozen: bool): bool {
    return this.likelihood.freeze(frozen);
  }

  /** Sets the information to that of the likelihood, `own`, plus that of the penalty at x. */
  inform(own: Vector, x: Vector): void {
    const quantity = this.quantity;
    const size = this.size;
    const count = quantity.count;
    const slope = this.slope;
    const corner = this.information.from(quantity.first * (size + 1));
    const gap = this.measure(x) - this.target;
    this.information.copy(own, size * size);
    // The curvature of c at a start far from an inner target is not that at the end, and BFGS would be slow to forget it.
    const inner = this.target > quantity.least && this.target < quantity.most;
    const far = !this.analytic && inner && this.stiffness * gap * gap > 4;
    if (quantity.linear || far)
      return addProduct(
        asBlock(corner, count, count, size),
        asColumn(slope, count),
        transposed(asColumn(slope, count)),
        this.stiffness,
      );
    // gap times the gradient of c is smooth even at an edge, where neither is alone.
    for (let j = 0; j < count; j++) {
      this.point.copy(x.from(quantity.first), count);
      this.point.add(j, DIFFERENCE);
      const moved = quantity.evaluate(this.point, this.shifted) - this.target;
      for (let i = 0; i < count; i++) {
        const half = (0.5 * this.stiffness * (moved * this.shifted[i] - gap * slope[i])) / DIFFERENCE;
        corner.add(i + j * size, half);
        corner.add(j + i * size, half);
      }
    }
  }
}
