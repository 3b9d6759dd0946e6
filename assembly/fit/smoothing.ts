import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { Penalty } from "../design/penalty";
import { Part } from "../families/cells";
import { Likelihood } from "../likelihood/likelihood";
import { factor, logDeterminant } from "../linalg/cholesky";
import { addScaled } from "../linalg/level1";
import { Differences, reach } from "../optimize/differences";
import { Maximiser } from "../optimize/maximiser";
import { leaveLimits } from "./dispersion";
import { Smoothness } from "./smoothness";

const MOST_ROUNDS = 40;
/** Rounds stop at one that finds less than this to gain. Its change is still made, which leaves far less. */
const SETTLED = 1e-3;
/** While more than this is to gain, or for this many rounds, a rough information will do. */
const ROUGH_GAIN = 0.5;
const ROUGH_ROUNDS = 6;
/** The first search only has to get near. */
const FIRST_TOLERANCE = 0.5;
/** The first penalty, as a share of the one that would halve a smooth's df. A search from a line can miss a fine pattern. */
const FIRST_PENALTY = 0.1;
/** The step in a spread parameter that gives its tilt. */
const DIFFERENCE = 0.01;
/** A step that moves no predictor further than this needs no line search. */
const SAFE_STEP = 0.15;

/**
 * The search for a model with smooths. It takes turns: the penalised likelihood is maximised over the rows, and then
 * the smoothing parameters are on the quadratic that has its derivatives there.
 */
@final
export class Smoothing {
  private readonly smoothness: Smoothness;
  private readonly penalty: Penalty;
  private readonly logs: Vector;
  /** The information of the likelihood alone, at the penalty's `point`. */
  private readonly information: Vector;
  /** The same as `approximate` gives it, which covers the first `known` parameters. */
  private readonly rough: Vector;
  private known: i32;
  /** Whether the dispersion has a smooth, whose penalty then keeps it from its limits. */
  private inDispersion: bool = false;
  /** The coefficients of the parts that have smooths, the penalised ones last. */
  private readonly order: Indices;
  private used: i32 = 0;
  private readonly differences: Differences | null;
  private readonly trialGradient: Vector;

  constructor(
    private readonly likelihood: Likelihood,
    private readonly maximiser: Maximiser,
  ) {
    const problem = likelihood.problem;
    const penalty = problem.penalty!;
    const size = problem.size;
    this.penalty = penalty;
    this.known = size;
    this.smoothness = new Smoothness(penalty);
    this.logs = Vector.create(penalty.smooths);
    this.information = Vector.create(size * size);
    this.rough = Vector.create(size * size);
    this.trialGradient = Vector.create(size);
    this.order = Indices.create(size);
    this.differences = likelihood.analytic ? null : new Differences(likelihood);
    for (let b = 0; b < problem.blocks.length; b++) {
      const block = problem.blocks[b];
      if (block.part == Part.Dispersion && !block.basis.penalised) continue;
      this.inDispersion = block.part == Part.Dispersion;
      for (let j = block.first; j < block.first + block.x.size; j++)
        if (penalty.weights[j] == 0) this.order[this.used++] = j;
    }
    for (let j = 0; j < penalty.count; j++) this.order[this.used++] = penalty.places[j];
  }

  /** Moves x to the maximum, and says whether it got there. */
  run(x: Vector): bool {
    const maximiser = this.maximiser;
    const likelihood = this.likelihood;
    const tolerance = maximiser.tolerance;
    maximiser.measures = false;
    likelihood.correction = null;
    maximiser.value = this.measure(x, false);
    if (!isFinite(maximiser.value)) return false;
    this.startPenalty();
    this.advance(x);
    maximiser.tolerance = FIRST_TOLERANCE;
    let converged = maximiser.run(x, true);
    maximiser.tolerance = tolerance;
    let exact = likelihood.analytic;
    for (let round = 0; round < MOST_ROUNDS && isFinite(maximiser.value) && !likelihood.exhausted; round++) {
      if (likelihood.analytic) this.recall();
      else this.measure(x, exact);
      this.smoothness.expand(this.information, likelihood.size, this.order, this.used);
      let gain = this.smoothness.improve(this.logs);
      this.penalty.constant = this.smoothness.determinants;
      this.findTilts();
      gain += 0.5 * this.advance(x);
      const settled = exact && gain < SETTLED && round > 0;
      if (!settled && !this.inDispersion) leaveLimits(likelihood.problem, x);
      converged = maximiser.run(x, true);
      if (settled) return this.finish(x) && converged;
      if (exact || (gain > ROUGH_GAIN && round < ROUGH_ROUNDS)) continue;
      exact = true;
      if (likelihood.corrects && isFinite(maximiser.value)) likelihood.correct(x);
    }
    return false;
  }

  /** A stiff penalty magnifies any error in its coefficients or in a guess at the information, and the tests would show it. */
  private finish(x: Vector): bool {
    if (!isFinite(this.maximiser.value)) return false;
    if (this.likelihood.analytic) this.recall();
    return isFinite(this.advance(x));
  }

  private startPenalty(): void {
    const penalty = this.penalty;
    this.smoothness.forget();
    const counts = Vector.create(penalty.smooths);
    const ratios = Vector.create(penalty.smooths);
    for (let j = 0; j < penalty.count; j++) {
      const place = penalty.places[j];
      const own = abs(this.information[place * (this.likelihood.size + 1)]) + 1e-3;
      counts.add(penalty.smoothOf[place], 1);
      ratios.add(penalty.smoothOf[place], Math.log((FIRST_PENALTY * own) / penalty.weights[place]));
    }
    for (let k = 0; k < penalty.smooths; k++) this.logs[k] = ratios[k] / counts[k];
    for (let j = 0; j < penalty.count; j++) {
      const place = penalty.places[j];
      penalty.diagonal[place] = penalty.weights[place] * Math.exp(this.logs[penalty.smoothOf[place]]);
    }
    penalty.tilt.fill(0, this.likelihood.size);
  }

  /** Evaluates the likelihood alone, with its information. Returns the value. */
  private measure(x: Vector, exact: bool): f64 {
    const likelihood = this.likelihood;
    const penalty = this.penalty;
    const differences = this.differences;
    const size = likelihood.size;
    const gradient = this.maximiser.gradient;
    penalty.active = false;
    if (exact) likelihood.aim(0);
    const value = likelihood.evaluate(x, gradient);
    if (differences && isFinite(value)) {
      this.known = likelihood.approximate();
      this.rough.copy(likelihood.information, size * size);
      differences.guess(x, gradient);
      // The guess sets the directions of the differences, and must curve in all of them.
      for (let j = 0; exact && j < size; j++) likelihood.information.add(j * (size + 1), f64(penalty.weights[j] > 0));
      if (exact) differences.measure(x, gradient);
      penalty.point.copy(x, size);
      penalty.gradient.copy(gradient, size);
    }
    penalty.active = true;
    this.information.copy(likelihood.information, size * size);
    return value;
  }

  /** The same from the search's last evaluation, which held the information. */
  private recall(): void {
    const size = this.likelihood.size;
    this.information.copy(this.likelihood.information, size * size);
    for (let j = 0; j < size; j++)
      this.information.add(j * (size + 1), -this.penalty.curvature(j, this.penalty.point[j]));
  }

  /** A larger variance or dispersion leaves less information on the smooths, and so the determinants favour it. */
  private findTilts(): void {
    const likelihood = this.likelihood;
    const problem = likelihood.problem;
    const penalty = this.penalty;
    const size = likelihood.size;
    const gradient = this.maximiser.gradient;
    const trial = this.maximiser.step;
    const last = problem.blocks[problem.blocks.length - 1];
    const spread = last.part == Part.Dispersion ? last.first : problem.coefficients;
    this.known = min(this.known, spread);
    const before = this.logDeterminant(likelihood.analytic ? this.information : this.rough);
    penalty.centre.copy(penalty.point, size);
    gradient.copy(penalty.gradient, size);
    penalty.active = false;
    likelihood.freeze(true);
    for (let j = spread; j < size; j++) {
      if (penalty.weights[j] > 0) continue;
      const edge = j < problem.coefficients ? NaN : problem.nearestEdge(penalty.centre, j);
      penalty.edges[j] = j >= problem.coefficients && problem.isBoundary(j) ? edge : NaN;
      trial.copy(penalty.centre, size);
      trial.add(j, trial[j] < edge ? -DIFFERENCE : DIFFERENCE);
      likelihood.evaluate(trial, this.trialGradient);
      if (!likelihood.analytic) likelihood.approximate();
      const tilt = (0.5 * (before - this.logDeterminant(likelihood.information))) / penalty.distance(j, trial[j]);
      penalty.tilt[j] = isFinite(tilt) ? tilt : 0;
    }
    likelihood.freeze(false);
    penalty.active = true;
    penalty.point.copy(penalty.centre, size);
    penalty.gradient.copy(gradient, size);
  }

  /** log |H + D|, over the penalised coefficients that are `known`. */
  private logDeterminant(information: Vector): f64 {
    const penalty = this.penalty;
    const places = penalty.places;
    let count = 0;
    while (count < penalty.count && places[count] < this.known) count++;
    const position = mark();
    const sum = Vector.create(count * count);
    for (let j = 0; j < count; j++) {
      for (let i = j; i < count; i++) sum[i + j * count] = information[places[i] + places[j] * this.likelihood.size];
      sum.add(j * (count + 1), penalty.diagonal[places[j]]);
    }
    const value = factor(sum, count, count) ? logDeterminant(sum, count, count) : NaN;
    release(position);
    return value;
  }

  /** Hands the search the information under the new penalty, and takes its first step if that is short. Returns the decrement. */
  private advance(x: Vector): f64 {
    const likelihood = this.likelihood;
    const maximiser = this.maximiser;
    const size = likelihood.size;
    x.copy(this.penalty.point, size);
    maximiser.gradient.copy(this.penalty.gradient, size);
    likelihood.information.copy(this.information, size * size);
    this.penalty.add(x, maximiser.gradient, likelihood.information);
    if (!maximiser.curvature.decompose(likelihood.information)) return NaN;
    maximiser.curvature.step(x, maximiser.gradient, maximiser.step);
    if (reach(likelihood, maximiser.step) < SAFE_STEP) addScaled(x, 1, maximiser.step, size);
    return maximiser.curvature.decrement;
  }
}
