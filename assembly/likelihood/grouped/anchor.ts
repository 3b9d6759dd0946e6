import { Vector } from "../../core/vector";
import { addScaled, dot } from "../../linalg/level1";
import { reach } from "../../optimize/differences";
import { Likelihood } from "../likelihood";

/** How far from the anchor its results are carried: in standard errors, squared, and in any predictor. */
const FARTHEST_DECREMENT = 0.03;
const FARTHEST_REACH = 0.03;
/** Nor may the information in any parameter change by more than this share. */
const MOST_CHANGE = 0.1;

/**
 * An evaluation to full accuracy, carried to the points beside it. A rough rule is off by nearly the same at both, so it
 * gives the change in the information. The gradient and the value then follow by the trapezoid rule, and are good to the second
 * and the third order of the step.
 */
@final
export class Anchor {
  private value: f64 = NaN;
  private error: f64 = 0;
  private mostNodes: i32 = 0;
  private readonly x: Vector;
  private readonly gradient: Vector;
  private readonly information: Vector;
  /** The rough rule's information there. */
  readonly rough: Vector;
  private readonly step: Vector;
  /** An information times the step. */
  private readonly change: Vector;

  constructor(private readonly likelihood: Likelihood) {
    const size = likelihood.size;
    this.x = Vector.create(size);
    this.gradient = Vector.create(size);
    this.information = Vector.create(size * size);
    this.rough = Vector.create(size * size);
    this.step = Vector.create(size);
    this.change = Vector.create(size);
  }

  /** Keeps the evaluation that was just made. */
  drop(x: Vector, value: f64, gradient: Vector): void {
    const likelihood = this.likelihood;
    const size = likelihood.size;
    this.value = value;
    this.error = likelihood.accuracy.error;
    this.mostNodes = likelihood.accuracy.mostNodes;
    this.x.copy(x, size);
    this.step.fill(0, size);
    this.gradient.copy(gradient, size);
    this.information.copy(likelihood.information, size * size);
  }

  /** Forgets it. */
  lift(): void {
    this.value = NaN;
  }

  reaches(x: Vector): bool {
    const likelihood = this.likelihood;
    this.step.copy(x, likelihood.size);
    addScaled(this.step, -1, this.x, likelihood.size);
    const decrement = abs(this.curveAlong(this.information));
    return isFinite(this.value) && decrement < FARTHEST_DECREMENT && reach(likelihood, this.step) < FARTHEST_REACH;
  }

  /** Whether a rough evaluation at the point that `reaches` was last asked about finds the function near enough a quadratic. */
  holds(): bool {
    const size = this.likelihood.size;
    for (let at = 0; at < size * size; at += size + 1)
      if (!(abs(this.likelihood.information[at] - this.rough[at]) <= MOST_CHANGE * abs(this.information[at])))
        return false;
    return true;
  }

  /** Corrects that evaluation, or one at the anchor itself. Returns the value. */
  carry(gradient: Vector): f64 {
    const likelihood = this.likelihood;
    const size = likelihood.size;
    likelihood.accuracy.error = this.error;
    likelihood.accuracy.mostNodes = this.mostNodes;
    addScaled(likelihood.information, -1, this.rough, size * size);
    addScaled(likelihood.information, 1, this.information, size * size);
    gradient.copy(this.gradient, size);
    let value = this.value + dot(gradient, this.step, size);
    for (let end = 0; end < 2; end++) {
      value -= this.curveAlong(end ? likelihood.information : this.information) / (end ? 6 : 3);
      addScaled(gradient, -0.5, this.change, size);
    }
    return value;
  }

  /** The information along the step. Leaves its product with the step in `change`. */
  private curveAlong(information: Vector): f64 {
    const size = this.likelihood.size;
    for (let j = 0; j < size; j++) this.change[j] = dot(information.from(j * size), this.step, size);
    return dot(this.change, this.step, size);
  }
}
