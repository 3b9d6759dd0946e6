import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { Block, Problem } from "../design/problem";
import { changeToUser, covarianceToUser, fromUser, toUser } from "../design/scale";
import { Part } from "../families/cells";
import { FAR } from "../families/family";
import { chooseLikelihood } from "../likelihood/choose";
import { Likelihood } from "../likelihood/likelihood";
import { largest, sum } from "../linalg/level1";
import { Input } from "../model/input";
import { Maximiser } from "../optimize/maximiser";
import { leaveLimits, settleDispersion } from "./dispersion";
import { Modes } from "./modes";
import { Rivals, Summit } from "./rivals";
import { leaveEdges, reviveTerm, settleShapes } from "./shapes";
import { Smoothing } from "./smoothing";
import { Blame, startingValues } from "./start";
import { isSpike } from "./trust";

/** With fewer rows than this, one more pass costs too little to be worth saving. */
const MANY_ROWS = 5000;
/** Where passes are dear, the search stops at this decrement or this step. The last step leaves far less than either. */
const THRIFTY_DECREMENT = 1e-6;
const SHORT_STEP = 2e-4;

/** A cold start is taken to be this far below the maximum, and 1 more for each group, so its first integrals are rough. */
const COLD_DECREMENT = 10.0;

/** A decrement at which a remainder is as good as at the maximum: a thirtieth of a standard error away. */
const NEAR_ENOUGH = 1e-3;

/** With every SD below this, a model is as good as one with no random effects, whose Laplace value has no spikes. */
const VANISHED = 1e-2;

/** Two searches that end this close in the log-likelihood have found one maximum. */
const SAME_HEIGHT = 1e-4;

/** At a maximum the last step is minute, but a diverging predictor keeps moving by about 1. This parts the two. */
const DRIFTING_STEP = 0.02;

/** An eigenvalue of the information that counts as 0: larger where it comes from differences, which are noisier. */
const FLAT_ANALYTIC = 1e-4;
const FLAT_DIFFERENCED = 1e-3;
/** A flat direction that moves the user's variances by less only turns their root. */
const VISIBLE_CHANGE = 1e-2;

/** A start this near a boundary is moved this far inside, where the gradient shows. */
const START_ON_EDGE = 1e-3;
const START_INSIDE = 0.1;

/** Above this information, a diverging coefficient's variance needs a ridge: this share of it, up to the third. */
const HUGE_INFORMATION = 1e5;
const RIDGE_SHARE = 1e-12;
const MOST_RIDGE = 1e-5;

/** In standard errors, squared: the gap to an edge that counts as none. */
const EDGE_ERRORS_SQUARED = 1e-6;
/** No wider gap is closed, since on a flat likelihood every gap is few standard errors. */
const WIDEST_EDGE_GAP = 0.05;

/**
 * A maximum-likelihood fit. Making one costs about a pass over the rows, so a replicate loop makes a new one for each
 * replicate, between a `mark` and a `release`, and no replicate can depend on the one before.
 */
@final
export class Fit {
  readonly problem: Problem;
  readonly likelihood: Likelihood;
  readonly maximiser: Maximiser;
  private readonly smoothing: Smoothing | null;
  /** The engine's parameters. */
  readonly x: Vector;
  readonly modes: Modes;
  /** The mean weight, or 1 if that is less. Small weights shrink the likelihood, and with it what counts as flat. */
  readonly weightScale: f64;
  converged: bool = false;
  /** Whether a variance is 0, or some effects are perfectly correlated. */
  singular: bool = false;
  /** Whether the dispersion is at one of its family's limits. */
  atLimit: bool = false;
  /** The best maximum so far, while rivals are tried. */
  private summit: Summit | null = null;

  /** `nodes` is AUTOMATIC, LAPLACE, or a count per dimension. */
  constructor(input: Input, nodes: i32) {
    const problem = new Problem(input);
    const likelihood = chooseLikelihood(problem, nodes);
    this.problem = problem;
    this.likelihood = likelihood;
    const weightScale = input.weights.exists ? min(1, sum(input.weights, input.rows) / input.rows) : 1;
    const maximiser = new Maximiser(likelihood);
    if (problem.rows >= MANY_ROWS || likelihood.thrifty) maximiser.tolerance = THRIFTY_DECREMENT;
    if (problem.rows >= MANY_ROWS) maximiser.shortStep = SHORT_STEP;
    maximiser.tolerance *= weightScale;
    this.weightScale = weightScale;
    this.maximiser = maximiser;
    this.smoothing = problem.penalty ? new Smoothing(likelihood, maximiser) : null;
    const x = Vector.create(problem.size);
    this.x = x;
    this.modes = new Modes(likelihood, x);
  }

  get logLik(): f64 {
    return this.maximiser.value;
  }

  /** `start` holds the user's parameters of a similar fit, or is absent. */
  run(start: Vector): void {
    if (start.exists) this.startFrom(start);
    else startingValues(this.problem, this.x, Blame.Moments);
    this.maximiser.pivots = !this.smoothing;
    this.search(start.exists);
    this.maximiser.pivots = false;
    if (this.singular && reviveTerm(this.likelihood, this.x)) this.search(false);
    if (!start.exists && !this.likelihood.exhausted) this.tryRivals();
  }

  /** Searches again from wherever a higher maximum may lie. */
  private tryRivals(): void {
    const problem = this.problem;
    const blame = this.rivalExplanation();
    const rivals = new Rivals(this.likelihood, this.x);
    this.summit = new Summit(this.likelihood, this.maximiser, this.x);
    if (blame != Blame.Moments) {
      startingValues(problem, this.x, blame);
      this.challenge();
    }
    if (problem.mixture && rivals.stepInZeros(this.summit!)) this.challenge();
    for (let j = problem.coefficients; j < problem.size && this.converged; j++) {
      if (rivals.acrossBoundary(this.summit!, j)) this.challenge();
      if (rivals.withoutWeak(this.summit!, j)) this.challenge();
    }
    for (let c = 0; c < problem.components.length; c++) {
      for (let trial = -1; trial <= 1 && this.converged; trial++)
        if (rivals.otherShape(this.summit!, problem.components[c], trial)) this.challenge();
    }
    if (this.converged && rivals.withoutWeak(this.summit!, -1)) this.challenge();
    this.summit!.restore(this.x);
  }

  /** Searches from x, and keeps the better of that and the summit. A settled search beats one that is not. */
  private challenge(): void {
    const converged = this.converged;
    const singular = this.singular;
    const atLimit = this.atLimit;
    const maximiser = this.maximiser;
    if (converged && !this.smoothing) maximiser.known = this.summit!.x;
    maximiser.knownValue = this.summit!.value;
    this.search(false);
    const higher = !maximiser.returned && this.logLik > this.summit!.value + SAME_HEIGHT;
    maximiser.known = Vector.none();
    maximiser.returned = false;
    if (higher ? this.converged || !converged : this.converged && !converged) {
      this.summit = new Summit(this.likelihood, this.maximiser, this.x);
      return;
    }
    this.converged = converged;
    this.singular = singular;
    this.atLimit = atLimit;
  }

  /**
   * Where two parts of a model can explain the same spread, each may have a maximum at which the other vanishes. If the
   * search has ended at such a place, or has not settled, this says which part to start again from.
   */
  private rivalExplanation(): Blame {
    const problem = this.problem;
    if (problem.family.hasDispersion && 2 * problem.order.groups > problem.rows) {
      if (this.atLimit) return Blame.Dispersion;
      if (this.x[problem.factors[0].components[0].first] == 0) return Blame.Effects;
    }
    return problem.mixture && (!this.converged || this.drifting) ? Blame.Zeros : Blame.Moments;
  }

  private search(warm: bool): void {
    const likelihood = this.likelihood;
    this.singular = this.atLimit = false;
    likelihood.aim(warm ? 0 : COLD_DECREMENT + this.problem.order.groups);
    const smoothing = this.smoothing;
    this.converged = (smoothing ? smoothing.run(this.x) : this.climb()) && !isSpike(likelihood);
    if (!isFinite(this.logLik) || this.maximiser.returned) return;
    this.capLooseVariances();
    this.atLimit = settleDispersion(likelihood, this.maximiser, this.x);
    this.settleVariances();
    settleShapes(likelihood, this.maximiser, this.x);
  }

  private climb(): bool {
    const informed = this.likelihood.corrects && this.searchUncorrected();
    const measured = informed && this.likelihood.correct(this.x);
    return this.maximiser.run(this.x, informed, measured) || (!this.maximiser.returned && this.settleUnmeasured());
  }

  /**
   * Beside diverging coefficients, differences can be too noisy to show that a concave likelihood is concave. The search then
   * ends on the likelihood's own approximation to its information.
   */
  private settleUnmeasured(): bool {
    const maximiser = this.maximiser;
    const measures = maximiser.measures;
    const first = this.problem.coefficients;
    const vanished = largest(this.x.from(first), this.problem.size - first) < VANISHED;
    if (this.likelihood.analytic || !(this.problem.logConcave || vanished) || maximiser.curvature.ridge == 0)
      return false;
    maximiser.measures = false;
    const converged = maximiser.run(this.x);
    maximiser.measures = measures;
    return converged;
  }

  /** Finds the maximum without the likelihood's remainder. Returns whether it got that far. */
  private searchUncorrected(): bool {
    const maximiser = new Maximiser(this.likelihood);
    maximiser.tolerance = NEAR_ENOUGH * this.weightScale;
    maximiser.measures = false;
    maximiser.iterations = this.maximiser.iterations;
    maximiser.reports = this.maximiser.reports;
    this.likelihood.correction = null;
    maximiser.run(this.x);
    this.maximiser.iterations = maximiser.iterations;
    return isFinite(maximiser.value);
  }

  /** Whether the search ended still heading for infinity in some row's predictor, with nothing more to gain. */
  get drifting(): bool {
    const problem = this.problem;
    const position = mark();
    const change = Vector.create(problem.rows);
    let drifting = this.maximiser.curvature.ridge > 0;
    for (let b = 0; b < problem.blocks.length - i32(problem.phiIndex >= 0); b++) {
      problem.blocks[b].x.addTimes(this.maximiser.step.from(problem.blocks[b].first), change);
      drifting = drifting || largest(change, problem.rows) > DRIFTING_STEP;
      change.fill(0, problem.rows);
      // Beside huge counts, the last step is lost in rounding.
      const block = problem.blocks[b];
      const eta = b == 0 ? problem.eta : block.part == Part.Zero ? problem.zeta : problem.phi;
      if (!drifting && eta.exists && largest(eta, problem.rows) > FAR) {
        for (let i = 0; i < problem.rows && !drifting; i++) drifting = this.isFar(block, eta[i]);
      }
    }
    release(position);
    return drifting;
  }

  /** Whether a value of a block's predictor is all but at an infinity that the data could favour. */
  @inline isFar(block: Block, eta: f64): bool {
    return block.part != Part.Count ? abs(eta) > FAR : this.problem.family.isFar(eta);
  }

  /** Whether the likelihood is flat along a direction that changes the variances. */
  get unidentified(): bool {
    const problem = this.problem;
    const curvature = this.maximiser.curvature;
    const position = mark();
    const direction = Vector.create(problem.size);
    const change = Vector.create(problem.layout.size);
    let found = false;
    for (let k = 0; k < curvature.tail; k++) {
      if (curvature.eigenvalue(k) > (this.likelihood.analytic ? FLAT_ANALYTIC : FLAT_DIFFERENCED)) continue;
      direction.from(curvature.head).copy(curvature.eigenvector(k), curvature.tail);
      changeToUser(problem, this.x, direction, change);
      const start = problem.layout.coefficients;
      found = found || largest(change.from(start), problem.layout.size - start) > VISIBLE_CHANGE;
    }
    release(position);
    return found;
  }

  /** The user's parameters. */
  values(target: Vector): void {
    toUser(this.problem, this.x, target);
  }

  /** The inverse of the observed information, for the engine's parameters. A dispersion at its limit counts as known. */
  engineCovariance(target: Vector): void {
    const size = this.problem.size;
    const phi = this.problem.phiIndex;
    this.maximiser.curvature.inverse(target);
    if (this.atLimit) for (let j = 0; j < size; j++) target[j + phi * size] = target[phi + j * size] = 0;
  }

  /** The same for the user's parameters. */
  covariance(target: Vector): void {
    const position = mark();
    const own = Vector.create(this.problem.size * this.problem.size);
    this.engineCovariance(own);
    covarianceToUser(this.problem, this.x, own, target);
    release(position);
  }

  /** A boundary is a poor place to start from: the gradient vanishes there whatever the data. */
  private startFrom(start: Vector): void {
    const problem = this.problem;
    const x = this.x;
    fromUser(problem, start, x);
    leaveEdges(problem, x, 1);
    leaveLimits(problem, x);
    for (let j = problem.coefficients; j < problem.size; j++) {
      const edge = problem.nearestEdge(x, j);
      if (problem.isBoundary(j) && abs(x[j] - edge) < START_ON_EDGE) x[j] = edge + START_INSIDE;
    }
  }

  /**
   * Beside the tiny variances that huge counts give, that of a diverging coefficient could be 1e16 times larger, and would
   * drown them in rounding. A ridge, far too slight to move them, keeps it within reach and still plainly loose.
   */
  private capLooseVariances(): void {
    const likelihood = this.likelihood;
    const information = likelihood.information;
    const diagonal = likelihood.size + 1;
    let most = 0.0;
    for (let j = 0; j < likelihood.concave; j++)
      most = max(most, information[j * diagonal] / (likelihood.units[j] * likelihood.units[j]));
    if (most < HUGE_INFORMATION || !this.drifting) return;
    const ridge = min(MOST_RIDGE, RIDGE_SHARE * most);
    for (let j = 0; j < likelihood.concave; j++)
      information.add(j * diagonal, ridge * likelihood.units[j] * likelihood.units[j]);
    this.maximiser.curvature.decompose(information);
  }

  /** A parameter that is a thousandth of its standard error from an edge is there: Newton's method only gets close. */
  private settleVariances(): void {
    const problem = this.problem;
    const x = this.x;
    for (let j = problem.coefficients; j < problem.size; j++) {
      const edge = problem.nearestEdge(x, j);
      const gap = abs(x[j] - edge);
      const information = abs(this.likelihood.information[j * (problem.size + 1)]);
      if (!(gap <= WIDEST_EDGE_GAP) || gap * gap * information > EDGE_ERRORS_SQUARED) continue;
      x[j] = edge;
      if (problem.isBoundary(j)) this.singular = true;
    }
  }
}
