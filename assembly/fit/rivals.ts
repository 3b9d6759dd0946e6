// A likelihood can have several maxima. These are the places where another tends to lie, each tried by one evaluation.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { Component } from "../design/factor";
import { Correction } from "../likelihood/correction";
import { Likelihood } from "../likelihood/likelihood";
import { addScaled, dot } from "../linalg/level1";
import { Curvature } from "../optimize/curvature";
import { Maximiser } from "../optimize/maximiser";
import { shapeIndex, startingShape } from "./shapes";

/** Where a variance at its boundary is tried, as SDs of a predictor: a large one and a small one. */
const TRIAL_SDS = changetype<Vector>(memory.data<f64>([1, 0.3]));
/** A variance within this many standard errors of its boundary is tried there. */
const WEAK = 2.5;
/** A term within this many is tried at its usual starting shape, and this far to each side of that. */
const WEAK_FOR_SHAPE = 5.0;
const SHAPE_REACH = 3.0;
/** The gradient vanishes on the boundary itself, so that trial stops this share of the way from it. */
const NEAR_EDGE = 0.05;
/** A trial that promises to come within this of the maximum is worth a search: the promise is rough. */
const MARGIN = 0.25;
/** A step gains half its decrement, but more if that is judged by a rough information, or by that of the summit. */
const STALE_GAIN = 0.75;
/** Trials are integrated as roughly as a search would with this decrement left. */
const ROUGH = 10.0;
/** A step in the zero part is tried with the rows on either side of it this far out, in logits. */
const STEP_HEIGHT = 6.0;

/** A maximum, as a search left it. */
@final
export class Summit {
  readonly x: Vector;
  readonly value: f64;
  readonly covariance: Vector;
  /** The problem's `work` at the time. */
  private readonly work: f64;
  private readonly correction: Correction | null;
  private readonly information: Vector;
  private readonly step: Vector;
  private readonly smoothness: Vector;
  private readonly error: f64;
  private readonly mostNodes: i32;

  constructor(
    private readonly likelihood: Likelihood,
    private readonly maximiser: Maximiser,
    x: Vector,
  ) {
    const size = likelihood.size;
    const covariance = Vector.create(size * size);
    maximiser.curvature.inverse(covariance);
    this.x = copyOf(x, size);
    this.value = maximiser.value;
    this.covariance = covariance;
    this.work = likelihood.problem.work;
    this.correction = likelihood.correction;
    this.information = copyOf(likelihood.information, size * size);
    this.step = copyOf(maximiser.step, size);
    const penalty = likelihood.problem.penalty;
    this.smoothness = penalty ? copyOf(penalty.state, penalty.stateSize) : Vector.none();
    this.error = likelihood.accuracy.error;
    this.mostNodes = likelihood.accuracy.mostNodes;
  }

  /** Undoes whatever has been evaluated or searched since. */
  restore(x: Vector): void {
    const likelihood = this.likelihood;
    const size = likelihood.size;
    x.copy(this.x, size);
    if (likelihood.problem.work == this.work) return;
    likelihood.correction = this.correction;
    const penalty = likelihood.problem.penalty;
    if (penalty) penalty.state.copy(this.smoothness, penalty.stateSize);
    likelihood.problem.setParameters(x);
    likelihood.information.copy(this.information, size * size);
    likelihood.accuracy.error = this.error;
    likelihood.accuracy.mostNodes = this.mostNodes;
    this.maximiser.value = this.value;
    this.maximiser.step.copy(this.step, size);
    this.maximiser.curvature.decompose(this.information);
  }
}

function copyOf(source: Vector, length: i32): Vector {
  const copy = Vector.create(length);
  copy.copy(source, length);
  return copy;
}

/** Each method returns whether it has left in x a start from which a search may end above the summit. */
@final
export class Rivals {
  private readonly gradient: Vector;
  private readonly step: Vector;
  private readonly curvature: Curvature;

  constructor(
    private readonly likelihood: Likelihood,
    private readonly x: Vector,
  ) {
    this.gradient = Vector.create(likelihood.size);
    this.step = Vector.create(likelihood.size);
    this.curvature = new Curvature(likelihood.size, likelihood.concave);
  }

  /**
   * Groups of unequal weight can disagree on whether a variance is 0. So a variance parameter j on its boundary is
   * tried away from it, and one that is weakly determined is tried beside it.
   */
  acrossBoundary(summit: Summit, j: i32): bool {
    const problem = this.likelihood.problem;
    const size = problem.size;
    const x = this.x;
    if (!this.isWeak(summit, j)) return false;
    const edge = problem.nearestEdge(summit.x, j);
    const gap = summit.x[j] - edge;
    if (gap != 0) {
      const variance = summit.covariance[j * (size + 1)];
      x.copy(summit.x, size);
      addScaled(x, ((NEAR_EDGE - 1) * gap) / variance, summit.covariance.from(j * size), size);
      return this.promise(j) > summit.value || this.gradient[j] * gap < 0;
    }
    for (let k = 0; k < 2; k++) {
      x.copy(summit.x, size);
      x[j] = edge + TRIAL_SDS[k];
      if (this.promise(j) > summit.value - MARGIN || this.gradient[j] > 0) return true;
    }
    return false;
  }

  /**
   * Variances can explain the same spread, so those that are weakly determined are tried all at 0: with their spread given
   * to parameter `heir`, which is at 0 itself, or to none if that is -1.
   */
  withoutWeak(summit: Summit, heir: i32): bool {
    const problem = this.likelihood.problem;
    const x = this.x;
    if (heir >= 0 && (summit.x[heir] != 0 || !problem.isBoundary(heir))) return false;
    let variance = 0.0;
    let moved = 0;
    x.copy(summit.x, problem.size);
    for (let k = problem.coefficients; k < problem.size; k++) {
      if (x[k] == 0 || problem.nearestEdge(x, k) != 0 || !this.isWeak(summit, k)) continue;
      variance += x[k] * x[k];
      x[k] *= NEAR_EDGE;
      moved++;
    }
    if (heir >= 0) x[heir] = sqrt(variance);
    return moved > i32(heir < 0) && this.promise(-1) > summit.value;
  }

  /** Where the SD of a term is weakly determined, its correlation may have a maximum toward each edge, and one between. */
  otherShape(summit: Summit, component: Component, trial: i32): bool {
    const j = shapeIndex(component);
    if (!component.structure.hasShape || summit.x[j - 1] == 0 || !this.isWeak(summit, j - 1, WEAK_FOR_SHAPE))
      return false;
    const start = startingShape(component);
    const travelled = min(max(summit.x[j] - start, -SHAPE_REACH), SHAPE_REACH);
    if (abs(travelled - trial * SHAPE_REACH) < 1) return false;
    this.x.copy(summit.x, this.likelihood.size);
    this.x[j] = start + trial * SHAPE_REACH;
    return this.promise(j) > summit.value - 2 * MARGIN;
  }

  private isWeak(summit: Summit, j: i32, errors: f64 = WEAK): bool {
    const problem = this.likelihood.problem;
    // Very many variance parameters count as concave. Each search among them takes seconds, so none is tried again.
    if (j < this.likelihood.concave) return false;
    const gap = summit.x[j] - problem.nearestEdge(summit.x, j);
    return problem.isBoundary(j) && gap * gap < errors * errors * summit.covariance[j * (problem.size + 1)];
  }

  /**
   * Where all the rows that a mixture's zero part favours most are zeros, it can take those for certain and leave the
   * others alone. That step is a supremum of its own, which a smooth start need not lead to.
   */
  stepInZeros(summit: Summit): bool {
    const problem = this.likelihood.problem;
    const block = problem.blocks[1];
    const zeta = Vector.create(problem.rows);
    block.x.addTimes(summit.x.from(block.first), zeta);
    let below = -Infinity;
    let above = Infinity;
    for (let i = 0; i < problem.rows; i++) if (problem.y[i] > 0) below = max(below, zeta[i]);
    for (let i = 0; i < problem.rows; i++) if (zeta[i] > below + 1e-9) above = min(above, zeta[i]);
    const slope = (2 * STEP_HEIGHT) / (above - below);
    if (!(slope > 1)) return false;
    for (let i = 0; i < problem.rows; i++) zeta[i] = slope * (zeta[i] - below) - STEP_HEIGHT;
    this.x.copy(summit.x, problem.size);
    block.basis.project(zeta, this.x.from(block.first));
    return this.promise(-1) > summit.value - MARGIN;
  }

  /**
   * The value at x, plus what a Newton step would gain with parameter `held` fixed, or with every variance if that is -1.
   * Leaves in `gradient[held]` the slope that is left after that step.
   */
  private promise(held: i32): f64 {
    const likelihood = this.likelihood;
    const size = likelihood.size;
    const gradient = this.gradient;
    likelihood.aim(ROUGH);
    const value = likelihood.evaluate(this.x, gradient);
    if (!likelihood.analytic && isFinite(value)) likelihood.average(gradient);
    const slope = held < 0 ? 0 : gradient[held];
    const position = mark();
    const others = copyOf(likelihood.information, size * size);
    for (let j = likelihood.problem.coefficients; j < size; j++) {
      if (held >= 0 && j != held) continue;
      for (let k = 0; k < size; k++) others[k + j * size] = others[j + k * size] = f64(k == j);
      gradient[j] = 0;
    }
    const decomposed = this.curvature.decompose(others);
    release(position);
    if (!decomposed) return NaN;
    this.curvature.step(this.x, gradient, this.step);
    if (held >= 0) {
      const response = likelihood.analytic ? dot(likelihood.information.from(held * size), this.step, size) : 0;
      gradient[held] = slope - response;
    }
    return value + (likelihood.analytic ? 0.5 : STALE_GAIN) * this.curvature.decrement;
  }
}
