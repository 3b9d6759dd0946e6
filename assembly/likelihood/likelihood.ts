import { Scratch } from "../core/scratch";
import { Vector } from "../core/vector";
import { Factor } from "../design/factor";
import { Problem } from "../design/problem";
import { pullBack, pullBackInformation } from "../design/slots";
import { Part } from "../families/cells";
import { dot, sum } from "../linalg/level1";
import { Objective } from "../optimize/objective";
import { Accuracy, AUTOMATIC, shareOf } from "./accuracy";
import { Correction } from "./correction";
import { Effects } from "./crossed/effects";
import { RowTerms } from "./rows";

/** Diagonalising more variance parameters than this at every step would take minutes: a ridge then keeps steps uphill. */
const MOST_DIAGONALISED = 100;
/** The average information in many effects is nearly singular. Each past the second adds this share of its mean diagonal. */
const RIDGE_PER_EFFECT = 0.1;
/** Far from the maximum, a value may be off by this share of the last decrement. */
const FAR_SHARE = 0.01;
/** A tenth of a standard error, squared. */
export const LAST_DECREMENT = 0.01;
/** Rules that are rougher than this give too poor a Hessian to lead a search. */
export const MOST_GROUP_ERROR = 0.01;

/** In the order of `METHODS` in `src/wasm/fit.ts`. */
export const enum Method {
  None,
  Laplace,
  Quadrature,
  NestedQuadrature,
  QuadratureLaplace,
  Propagation,
  Filter,
}

/** The marginal log-likelihood of a problem, with every constant, as a function of the engine's parameters. It includes any `Penalty`. */
export abstract class Likelihood extends Objective {
  /** The error that quadrature may leave in the final value, beside 5e-8 of that value. */
  tolerance: f64 = 1e-3;
  /** Whether `correct` has anything to measure. */
  corrects: bool = false;
  /** What `correct` has added to the function. */
  correction: Correction | null = null;
  protected readonly rows: RowTerms;
  /** The last argument of `aim`. */
  protected remaining: f64 = 0;
  /** Where fine rules cost far more than rough ones, they wait until the last step's decrement is below this. */
  protected roughUntil: f64 = Infinity;
  /** Whether the current evaluation is to full accuracy. */
  protected exact: bool = true;
  /** Derivatives in the slots, where those are not the parameters. */
  private readonly slotGradient: Vector;
  private readonly slotSpace: Scratch = new Scratch();
  private readonly rounding: f64;
  private magnitude: f64 = 0;
  /** The work that is left for evaluations which fail or miss their budget: a few seconds, and more for many rows. */
  private patience: f64;

  constructor(
    readonly problem: Problem,
    readonly accuracy: Accuracy,
    readonly method: Method,
    analytic: bool,
    /** The problem whose rows `integrate` works on, if that has been `pooled`. */
    fewer: Problem = problem,
  ) {
    super(problem.size, concaveCoefficients(problem), analytic);
    const counts = problem.weights.exists
      ? dot(problem.y, problem.weights, problem.rows)
      : sum(problem.y, problem.rows);
    this.patience = 1.5e8 + 1e5 * problem.rows;
    this.slotGradient = Vector.create(problem.slots);
    this.rows = new RowTerms(fewer, analytic, problem);
    this.rounding = 1e-14 * (counts + problem.rows);
    for (let b = 0; b < problem.blocks.length; b++) {
      const block = problem.blocks[b];
      for (let j = 0; j < block.x.size; j++) this.units[block.first + j] = block.basis.unit(j);
      if (block.part == Part.Zero && block.x.size == 1) this.signs[block.first] = 1;
    }
    if (problem.phiIndex >= 0) {
      this.signs[problem.phiIndex] = problem.family.widens;
      this.levels[problem.phiIndex] = problem.rows;
    }
    for (let f = 0; f < problem.factors.length && problem.direct; f++) {
      const factor = problem.factors[f];
      for (let k = 0; k < factor.entries; k++)
        if (factor.row[k] == factor.column[k]) this.levels[factor.firstSlot + k] = factor.levels;
    }
  }

  /**
   * Integrates the random effects out at the problem's current parameters. Fills `rows`, and adds to the gradient and to
   * the lower triangle of the information whatever does not pass through them. Both are in the problem's slots.
   */
  protected abstract integrate(gradient: Vector, information: Vector): f64;

  evaluate(x: Vector, gradient: Vector): f64 {
    const accuracy = this.accuracy;
    const finest = this.tolerance * (1 + 5e-5 * this.magnitude);
    accuracy.begin(max(finest, this.roughBudget(finest)));
    this.exact = accuracy.budget == finest;
    const work = this.problem.work;
    this.setParameters(x);
    let value = this.differentiate(x, gradient);
    const fewer = this.rows.problem;
    if (fewer != this.problem) {
      this.problem.work += fewer.work;
      fewer.work = 0;
    }
    if (this.correction) value += this.correction!.evaluate(x, gradient);
    const penalty = this.problem.penalty;
    if (penalty) value += penalty.add(x, gradient, this.analytic ? this.information : Vector.none());
    if (isFinite(value)) this.magnitude = min(abs(value), 10.0 * this.problem.rows);
    this.noise = this.rounding + 1e-13 * abs(value) + accuracy.error;
    // Variances that head for infinity soon need more than the largest rules, and each step then takes very long.
    const missed = accuracy.nodes == AUTOMATIC && accuracy.error > 2 * max(finest, FAR_SHARE * this.remaining);
    if (!isFinite(value) || missed) {
      // Work counts for more as the error outgrows what any search could be led by.
      const excess = missed ? accuracy.error / (MOST_GROUP_ERROR * this.problem.order.groups) : 0;
      this.patience -= (this.problem.work - work) * (1 + excess);
      this.exhausted = this.patience < 0;
    }
    this.coarse = accuracy.nodes == AUTOMATIC && !this.exact && accuracy.error > 0;
    this.revised = accuracy.changed;
    return value;
  }

  /** Those of the problem, and of its pooled rows. */
  setParameters(x: Vector): void {
    this.problem.setParameters(x);
    if (this.rows.problem != this.problem) this.rows.problem.setParameters(x);
  }

  average(gradient: Vector): bool {
    const problem = this.problem;
    const slots = problem.direct ? this.information : this.slotMatrix();
    if (problem.penalty || !this.writeAverageInformation(slots)) return false;
    this.rows.addOuterProducts(slots);
    if (problem.direct) for (let f = 0; f < problem.factors.length; f++) this.addRowBends(problem.factors[f], gradient);
    else pullBackInformation(problem, problem.x, this.slotGradient, slots, this.information);
    return true;
  }

  /** An entry of L adds its square to the variance of its row, which costs where that variance would rather shrink. */
  private addRowBends(factor: Factor, gradient: Vector): void {
    const diagonal = this.information.from(factor.firstSlot * (this.size + 1));
    const end = factor.entries * (this.size + 1);
    const share = min(max(RIDGE_PER_EFFECT * (factor.q - 2), 0), 1) / factor.entries;
    let ridge = 0.0;
    for (let at = 0; at < end; at += this.size + 1) ridge += share * diagonal[at];
    for (let at = 0; at < end; at += this.size + 1) diagonal.add(at, ridge);
    let bend = 0.0;
    // Each row ends with its diagonal, which `Curvature.steer` sees to.
    for (let k = factor.entries - 1; k >= 0; k--) {
      const j = factor.firstSlot + k;
      if (factor.row[k] == factor.column[k]) bend = -gradient[j] / this.problem.x[j];
      else if (bend > 0) this.information.add(j * (this.size + 1), bend);
    }
  }

  /** Writes D' P D for the `Directions` D, with 0 for the other parts, if the method can. */
  protected writeAverageInformation(target: Vector): bool {
    return false;
  }

  /** Room for second derivatives in the slots. */
  protected slotMatrix(): Vector {
    return this.slotSpace.take(i64(this.problem.slots) * this.problem.slots);
  }

  get thrifty(): bool {
    return this.roughUntil < Infinity;
  }

  /** A rough evaluation may have to be repeated, so it is worth making only some way from the maximum. */
  private roughBudget(finest: f64): f64 {
    const far = FAR_SHARE * this.remaining;
    if (!this.thrifty) return far > 20 * finest ? far : 0;
    if (!(this.remaining > this.roughUntil)) return 0;
    // An error of e in each group moves the maximum by a few times e sqrt(groups) standard errors. That is kept to a
    // tenth of the last step, or once steps shrink quadratically, of its square.
    const groups = this.problem.order.groups;
    const step = min(sqrt(this.remaining), this.remaining);
    return min((0.03 * step) / sqrt(f64(groups)), MOST_GROUP_ERROR) / shareOf(groups);
  }

  protected differentiate(x: Vector, gradient: Vector): f64 {
    const problem = this.problem;
    const slots = problem.direct ? gradient : this.slotGradient;
    const information = problem.direct || !this.analytic ? this.information : this.slotMatrix();
    slots.fill(0, problem.slots);
    if (this.analytic) information.fill(0, problem.slots * problem.slots);
    const value = this.integrate(slots, information) + this.rows.finish(slots, information);
    if (problem.direct) return value;
    pullBack(problem, x, slots, gradient);
    if (this.analytic) pullBackInformation(problem, x, slots, information, this.information);
    return value;
  }

  /** The conditional modes at the problem's current parameters, if the search has left it a quick way to them. */
  findEffects(): Effects | null {
    return null;
  }

  /** A term that would bring the last value nearer the truth, but that `evaluate` leaves out for want of its gradient. */
  remainder(): f64 {
    return 0;
  }

  /**
   * Makes the remainder part of the function around x, where `information` must be about right. Returns whether it has
   * also moved x to about the new maximum, and left the information there.
   */
  correct(x: Vector): bool {
    return false;
  }

  aim(decrement: f64): void {
    this.remaining = decrement;
  }

  /** A nested unit is integrated many times in one evaluation, the first of them perhaps before its rule grew. */
  freeze(frozen: bool): bool {
    this.accuracy.frozen = frozen;
    return this.revised && this.method == Method.NestedQuadrature;
  }
}

/** A mixture is not concave in its zero part, which is left to the optimiser's care for any shape unless it is large. */
function concaveCoefficients(problem: Problem): i32 {
  if (problem.size - problem.coefficients > MOST_DIAGONALISED) return problem.size;
  const count = problem.blocks[0].x.size;
  const zero = problem.input.twoPart ? problem.blocks[1].x.size : 0;
  return zero > 20 ? count + zero : count;
}
