import { progress } from "../core/host";
import { Vector } from "../core/vector";
import { addScaled, dot, scale } from "../linalg/level1";
import { Curvature } from "./curvature";
import { Differences, reach } from "./differences";
import { Objective } from "./objective";
import { Steering } from "./steering";

/** No step moves a linear predictor further than this through one parameter, or than half of where it stands. */
const LONGEST_STEP = 4.0;
/** Where rounding stops progress, a decrement below this (0.005 standard errors) still counts as converged. */
const GOOD_ENOUGH = 2.5e-5;
/** A move with such a decrement that also changes no predictor by more than this leaves the information as it was. */
const SHORT_MOVE = 1e-3;
/** After a step has had to be cut, the next ones keep to its length, but to no less than this. Each whole one lengthens that. */
const LEAST_TRUSTED = 0.02;
const REGAINED = 1.4;
/** How many times its stated noise a value may be off when its rules are too coarse. */
const UNDERSTATED = 30.0;
/** A step that ends within this decrement of a known maximum, and this near in every predictor, has come back to it. */
const RETURN_DECREMENT = 0.05;
const RETURN_REACH = 0.1;
/** The log of a spread or of odds that is as good as at minus infinity, for that purpose. */
const VANISHING = -6.0;
/** A search that lies further below a known maximum than 1 and this many times its decrement will not pass it. */
const HOPELESS = 10.0;
/** After a step with a larger decrement, the information has changed by more than BFGS can learn. */
const AVERAGE_ABOVE = 0.5;
/** An average that has not led near the maximum in this many steps is a poor guide. */
const MOST_AVERAGES = 8;
/** With a larger decrement, the point says too little about which parameters will suit the maximum. */
const PIVOT_BELOW = 3.0;

/**
 * Newton's method with a line search. Where the objective has no Hessian, its `average` information and then BFGS updates
 * stand in for it on the way, and differences of the gradient give it at the end. Convergence is judged by the Newton
 * decrement, which has no units.
 */
@final
export class Maximiser {
  /** Stop when the decrement is below this. The last step is still taken, which leaves far less. */
  tolerance: f64;
  /**
   * Also stop at a step this short, as a change in a predictor or a share of an SD. With many rows a standard error is
   * itself short, so the function is quadratic, and its information constant, over more than `tolerance` allows.
   */
  shortStep: f64 = 0;
  iterations: i32 = 0;
  limit: i32 = 200;
  /** Whether to tell the host of each iteration. */
  reports: bool = false;
  /** False leaves the final information at its BFGS estimate, for a search that is only a stage or needs no errors. */
  measures: bool = true;
  /** Whether the objective may `pivot`, which leaves any other point that is held meaningless. */
  pivots: bool = false;
  /** A maximum that is not to be found again: a search that comes back to it, or cannot pass its value, has `returned`. */
  known: Vector = Vector.none();
  knownValue: f64 = NaN;
  returned: bool = false;
  value: f64 = NaN;
  readonly gradient: Vector;
  /** The last Newton step. It stays long at convergence along a direction in which the maximum is at infinity. */
  readonly step: Vector;
  /** The decomposed information at the end. */
  readonly curvature: Curvature;
  private readonly differences: Differences | null;
  private readonly steering: Steering;
  private readonly move: Vector;
  private readonly trial: Vector;
  private readonly trialGradient: Vector;

  constructor(readonly objective: Objective) {
    const size = objective.size;
    this.tolerance = objective.analytic ? 1e-8 : 1e-6;
    this.gradient = Vector.create(size);
    this.step = Vector.create(size);
    this.trial = Vector.create(size);
    this.trialGradient = Vector.create(size);
    this.move = Vector.create(size);
    const curvature = new Curvature(size, objective.concave);
    this.curvature = curvature;
    this.steering = new Steering(objective, curvature);
    this.differences = objective.analytic ? null : new Differences(objective);
  }

  /**
   * Moves x to the maximum, and says whether it got there. `informed`: `objective.information` holds a good guess.
   * `measured`: it is the real thing.
   */
  run(x: Vector, informed: bool = false, measured: bool = false): bool {
    const objective = this.objective;
    const curvature = this.curvature;
    const differences = this.differences;
    this.value = objective.evaluate(x, this.gradient);
    if (!isFinite(this.value)) return false;
    curvature.trusted = objective.firstStep;
    // Whether the information is the objective's `average` at x.
    let averaged = !!differences && !informed && objective.average(this.gradient);
    if (differences && !informed && !averaged) differences.guess(x, this.gradient);
    // Steps since the information was exact.
    let age = differences && !measured ? 1 : 0;
    let previous = Infinity;
    let stalls = 0;
    let stuck = false;
    // Whether the information has just been measured from a poor guess, and so is to be measured again from itself.
    let doubted = false;
    for (const last = this.iterations + this.limit; this.iterations < last && !objective.exhausted;) {
      if (!curvature.decompose(objective.information)) return false;
      curvature.step(x, this.gradient, this.step);
      this.steering.straighten();
      if (averaged) this.steering.steer(x, this.gradient, true, this.step);
      averaged = false;
      if (differences) curvature.makePositive(objective.information);
      const decrement = curvature.decrement;
      this.returned = this.known.exists && (this.leadsTo(this.known, x) || this.lags());
      if (!isFinite(decrement) || this.returned) return false;
      const close = decrement < this.tolerance || this.isShortStep(x);
      const arrived = close || (decrement < GOOD_ENOUGH && stalls >= 2);

      if ((arrived || stuck) && objective.coarse) {
        objective.aim(0);
        this.value = objective.evaluate(x, this.gradient);
        stuck = false;
      } else if (differences && age > 0 && ((arrived && this.measures) || stuck || age > 10 + objective.size)) {
        doubted = !differences.measure(x, this.gradient) && arrived && !doubted;
        age = i32(doubted);
        stuck = false;
      } else if (stuck || (arrived && !curvature.saddle)) {
        if (arrived && !curvature.saddle) this.takeLastStep(x);
        return (close || decrement < GOOD_ENOUGH) && curvature.ridge < 1e-4;
      } else if (this.pivots && decrement < PIVOT_BELOW && objective.pivot(x)) {
        this.value = objective.evaluate(x, this.gradient);
        this.iterations++;
      } else {
        stalls = decrement > 0.9 * previous && decrement < GOOD_ENOUGH ? stalls + 1 : 0;
        previous = decrement;
        if (!differences && !arrived) this.steering.steer(x, this.gradient, false, this.step);
        // So short a step leaves exact information as it is, and an update would only add the gradient's noise.
        const stands = age == 0 && !arrived && decrement < GOOD_ENOUGH && reach(objective, this.step) < SHORT_MOVE;
        stuck = !this.search(x, arrived, stands ? null : differences);
        const far = decrement > AVERAGE_ABOVE && this.iterations < last - this.limit + MOST_AVERAGES;
        averaged = !!differences && !stuck && far && objective.average(this.gradient);
        if (differences && !stuck && !stands) age++;
        this.iterations++;
        if (this.reports) progress(this.iterations, this.value);
      }
    }
    if (differences && this.measures) differences.measure(x, this.gradient);
    curvature.decompose(objective.information);
    return false;
  }

  /** Takes a parameter that has been put at a limit as known: what was measured of its flat direction is noise. */
  hold(held: i32): void {
    const size = this.objective.size;
    const information = this.objective.information;
    for (let j = 0; j < size; j++) information[j + held * size] = information[held + j * size] = f64(j == held);
    this.curvature.decompose(information);
  }

  private lags(): bool {
    const left = this.curvature.decrement + f64(this.curvature.saddle);
    return this.knownValue - this.value > 1 + HOPELESS * left + this.objective.noise;
  }

  /** Whether the step from x ends at a point, but for the signs of its SDs and how far out its vanishing spreads are. */
  private leadsTo(point: Vector, x: Vector): bool {
    const objective = this.objective;
    const size = objective.size;
    const gap = this.trial;
    if (this.curvature.saddle || this.curvature.decrement > 10 * RETURN_DECREMENT) return false;
    for (let j = 0; j < size; j++) {
      const end = x[j] + this.step[j];
      const sign = objective.signs[j];
      if (sign != 0) gap[j] = max(sign * end, sign * point[j]) < VANISHING ? 0 : end - point[j];
      else gap[j] = end - (objective.levels[j] > 0 ? copysign(point[j], end) : point[j]);
    }
    let distance = 0.0;
    for (let j = 0; j < size; j++) distance += gap[j] * dot(objective.information.from(j * size), gap, size);
    return abs(distance) < RETURN_DECREMENT && reach(objective, gap) < RETURN_REACH;
  }

  private isShortStep(x: Vector): bool {
    const objective = this.objective;
    const limit = objective.analytic ? 1e-2 : 1e-3;
    if (this.curvature.decrement > limit || !(reach(objective, this.step) < this.shortStep)) return false;
    for (let j = objective.concave; j < objective.size; j++) {
      if (abs(this.step[j]) > 2 * this.shortStep * abs(x[j])) return false;
    }
    return true;
  }

  private takeLastStep(x: Vector): void {
    // A long step with nothing to gain follows a flat or endless direction: there is no better point along it.
    if (reach(this.objective, this.step) > 0.05) return;
    addScaled(x, 1, this.step, this.objective.size);
    this.value += 0.5 * this.curvature.decrement;
  }

  /** Backtracks along the step. Leaving a saddle takes a real gain; elsewhere a loss within the noise is accepted. */
  private search(x: Vector, fromSaddle: bool, differences: Differences | null): bool {
    const objective = this.objective;
    const size = objective.size;
    const step = this.step;
    const noise = objective.noise;
    const curvature = this.curvature;
    objective.aim(curvature.decrement);
    scale(step, min(1, max(LONGEST_STEP, 0.5 * reach(objective, x)) / reach(objective, step)), size);
    for (let attempt = 0, most = fromSaddle ? 8 : 20; attempt < most && !objective.exhausted; attempt++) {
      this.steering.follow(x, step, this.move);
      this.trial.copy(x, size);
      addScaled(this.trial, 1, this.move, size);
      const value = objective.evaluate(this.trial, this.trialGradient);
      const gain = value - this.value;
      const slope = dot(this.gradient, step, size);
      const slopeAfter = dot(this.trialGradient, step, size);
      // Where values are too noisy to compare, the slopes at both ends still show an overshoot.
      const hidden = gain > -10 * noise && slopeAfter > -0.8 * slope;
      if (isFinite(value + slopeAfter) && (fromSaddle ? gain > 1e-8 : gain > 1e-2 * slope || hidden)) {
        const tail = this.move.from(curvature.head);
        if (attempt == 0) curvature.trusted *= REGAINED;
        else curvature.trusted = max(LEAST_TRUSTED, sqrt(dot(tail, tail, curvature.tail)));
        if (differences) differences.update(this.move, this.gradient, this.trialGradient);
        x.copy(this.trial, size);
        this.gradient.copy(this.trialGradient, size);
        this.value = value;
        return true;
      }
      // The loss may be no more than the new rules' correction to the old value.
      const explained = attempt > 0 || gain > -UNDERSTATED * (noise + objective.noise);
      if (objective.revised && explained && !fromSaddle && gain > -1 && slope < 1) {
        this.value = objective.evaluate(x, this.gradient);
        return true;
      }
      // The peak of the parabola through what is known, kept within bounds.
      const peak = (0.5 * slope) / (slope - gain);
      scale(step, peak > 0.2 ? min(peak, 0.6) : 0.2, size);
    }
    this.value = objective.evaluate(x, this.gradient);
    return false;
  }
}
