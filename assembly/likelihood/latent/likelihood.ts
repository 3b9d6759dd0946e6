import { mark, release } from "../../core/arena";
import { Vector } from "../../core/vector";
import { Matern } from "../../covariance/matern";
import { Gaussian } from "../../latent/gaussian";
import { addScaled, dot, multiply, sum } from "../../linalg/level1";
import { square } from "../../math/power";
import { Curvature } from "../../optimize/curvature";
import { Differences, reach } from "../../optimize/differences";
import { Accuracy } from "../accuracy";
import { Correction } from "../correction";
import { Directions } from "../directions";
import { Likelihood, Method } from "../likelihood";
import { SOLVER_SHARE, Tolerances, UNCORRECTED } from "./tolerances";

/** A remainder this small moves no estimate by a hundredth of its standard error, and is taken as constant. */
const SLIGHT_REMAINDER = 0.02;
/** To measure this many costs no more than to confirm their approximation. */
const FEW_COEFFICIENTS = 3;
/** A step that moves no predictor further than this needs no line search. */
const NEWTON_REACH = 0.05;
/** The share of its squared error that a solve may leave in the average information, where nothing cancels. */
const STEERING_SLACK = 1e-3;

/**
 * Any sparse Gaussian effects. The posterior of u is replaced by a normal with mean u and precision H = Q + Z~' W Z~:
 *
 *     log L = (the sites' terms) + (log det Q - u'Qu - log det H) / 2.
 *
 * The methods differ in where the weights W and the sites' terms come from.
 */
export abstract class LatentLikelihood extends Likelihood {
  /** How far the mean moves in the adjoint of its own equation, where the value is not stationary in it. Otherwise 0. */
  protected readonly t: Vector;
  /** Each row's share of its site's weight in the count part. */
  protected readonly rowWeights: Vector;
  /** By axis and site. */
  protected readonly totals: Vector[];
  /** The decrement at which the current inner search may stop, and then that at which it did. */
  protected precision: f64 = 0;
  /** Whether the current evaluation is a difference that only steers, and so may be far longer than its span. */
  protected steers: bool = false;
  /** The correction whose slopes the current differences measure. */
  protected learner: Correction | null = null;
  protected readonly work: Vector;
  /** Whether the next evaluation is that from which differences are taken. */
  private atBase: bool = false;
  private readonly tolerances: Tolerances;
  private directions: Directions | null = null;
  private readonly linkWork: Vector;
  protected readonly rowWork: Vector;

  constructor(
    readonly gaussian: Gaussian,
    accuracy: Accuracy,
    method: Method,
  ) {
    super(gaussian.problem, accuracy, method, false);
    const sites = gaussian.sites;
    const tolerances = new Tolerances(method == Method.Propagation, gaussian.solver.iterative);
    this.tolerances = tolerances;
    this.t = Vector.create(sites.size);
    this.rowWeights = Vector.create(gaussian.problem.rows);
    this.totals = sites.vectors(sites.axes);
    this.work = Vector.create(sites.size);
    this.linkWork = Vector.create(gaussian.prior.links);
    this.rowWork = Vector.create(gaussian.problem.rows);
    this.span = tolerances.span;
    this.corrects = method == Method.Propagation || gaussian.solver.iterative;
    // The first coefficient, mostly an intercept, has a slope of its own in the remainder.
    this.unapproximated = 1;
    this.negligible = tolerances.move;
    this.approximatesClosely = gaussian.solver.iterative && gaussian.problem.blocks[0].x.size > FEW_COEFFICIENTS;
    this.rows.addsNotZero = sites.axes == 1;
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    const tolerances = this.tolerances;
    this.precision = this.accuracy.frozen
      ? tolerances.forDifferences(this.remaining, this.atBase)
      : tolerances.forStep(this.remaining, this.problem.rows);
    this.steers = this.accuracy.frozen && !this.atBase && this.remaining > 1;
    this.atBase = false;
    this.gaussian.solver.enough = (SOLVER_SHARE * this.precision) / this.gaussian.solver.stiffness;
    const value = super.evaluate(x, gradient);
    this.gaussian.solver.enough = 0;
    // A nearly singular prior has a vast precision, whose rounding shows in the value.
    this.noise += this.precision + f64.EPSILON * sum(this.gaussian.prior.diagonal, this.gaussian.sites.size);
    const staged = this.corrects && !this.correction && this.remaining > 0;
    this.coarse = this.coarse || this.precision > (staged ? UNCORRECTED : tolerances.last);
    if (this.learner && isFinite(value)) this.learner!.learn(x, this.remainder());
    return value;
  }

  /** The differences that give the remainder's slopes give the information too. */
  correct(x: Vector): bool {
    const gradient = Vector.create(this.size);
    const step = Vector.create(this.size);
    const curvature = new Curvature(this.size, this.concave);
    this.gaussian.solver.calibrate();
    this.aim(0);
    this.accuracy.frozen = this.atBase = true;
    const value = this.evaluate(x, gradient);
    this.freeze(false);
    if (!isFinite(value)) return false;
    const correction = new Correction(this.problem, this, x, this.remainder());
    this.learner = correction;
    const measured = abs(correction.value) > SLIGHT_REMAINDER && new Differences(this).measure(x, gradient);
    this.learner = null;
    this.correction = correction;
    correction.evaluate(x, gradient);
    if (!measured || !curvature.decompose(this.information)) return false;
    curvature.step(x, gradient, step);
    let move = reach(this, step);
    if (!(move < NEWTON_REACH) || curvature.saddle) return false;
    for (let j = this.problem.coefficients; j < this.size; j++)
      if (this.problem.isBoundary(j)) move = max(move, abs(step[j] / (x[j] - this.problem.nearestEdge(x, j))));
    addScaled(x, 1, step, this.size);
    return move < this.tolerances.move;
  }

  freeze(frozen: bool): bool {
    super.freeze(frozen);
    return (this.atBase = frozen && this.precision > this.tolerances.forDifferences(this.remaining, true));
  }

  /** X' P X, for the coefficients of the count part. */
  approximate(): i32 {
    const known = this.problem.blocks[0].x.size;
    const slots = this.slotMatrix();
    this.writeProducts(slots, false);
    for (let j = 0; j < known; j++)
      this.information.from(j * this.size).copy(slots.from(j * this.problem.slots), this.size);
    return known;
  }

  protected writeAverageInformation(target: Vector): bool {
    const fields = this.gaussian.prior.fields;
    if (this.gaussian.sites.axes > 1 || fields.some((field) => !field.dependence.chained)) return false;
    // A series trades off with a dispersion or with extra zeros, which the average would not see.
    if (fields.length > 0 && this.problem.blocks.length > 1) return false;
    this.gaussian.solver.slack = STEERING_SLACK / square(this.gaussian.solver.stiffness);
    this.writeProducts(target, true);
    this.gaussian.solver.slack = 0;
    return true;
  }

  /** D' P D with P = W - W Z~ C Z~' W, for the `Directions` D of the count part's coefficients, and of every L if `roots`. */
  private writeProducts(target: Vector, roots: bool): void {
    const problem = this.problem;
    const sites = this.gaussian.sites;
    const weighted = this.rowWork;
    const fitted = this.totals[0];
    if (!this.directions) this.directions = new Directions(problem);
    const directions = this.directions!;
    if (roots) directions.update(this.rows.score[0]);
    target.fill(0, problem.slots * problem.slots);
    for (let j = 0; j < problem.slots; j++) {
      if (j >= problem.blocks[0].x.size && !(roots && j >= problem.coefficients)) continue;
      directions.write(j, weighted);
      multiply(weighted, weighted, this.rowWeights, problem.rows);
      for (let a = 1; a < sites.axes; a++) this.totals[a].fill(0, sites.count);
      sites.total(weighted, fitted);
      this.work.fill(0, sites.size);
      this.gaussian.solver.respond(this.totals, this.work);
      this.subtractMoves(weighted, fitted);
      directions.addTransposed(weighted, target.from(j * problem.slots));
    }
  }

  /** Takes from the rows' scores what a move in their sites' predictors does. */
  protected subtractMoves(scores: Vector, moves: Vector): void {
    const rowWeights = this.rowWeights;
    const siteOf = this.gaussian.sites.siteOf;
    for (let i = 0, rows = this.problem.rows; i < rows; i++) scores.add(i, -rowWeights[i] * moves[siteOf[i]]);
  }

  protected determinants(): f64 {
    return 0.5 * (this.gaussian.prior.logDeterminant - this.gaussian.solver.logDeterminant());
  }

  /**
   * Adds the derivatives in every L and shape, given the rows' scores, the mean `u` and the inverse of H at these weights.
   * `next` is where an iteration would take those of the count part.
   */
  protected addGradient(u: Vector, weights: Vector[], next: Vector, gradient: Vector): void {
    const sites = this.gaussian.sites;
    const factors = this.problem.factors;
    for (let a = 0; a < sites.axes; a++) sites.total(this.rows.score[a], this.totals[a]);
    for (let f = 0; f < factors.length; f++) {
      const factor = factors[f];
      for (let b = 0; b < factor.q; b++) {
        this.differentiateLoading(sites.offsets[f] + b, u, weights, next);
        for (let k = 0; k < factor.entries; k++) {
          if (factor.column[k] != b) continue;
          gradient.add(
            factor.firstSlot + k,
            dot(sites.columns[sites.offsets[f] + factor.row[k]], this.rowWork, sites.count),
          );
        }
      }
    }
    addScaled(gradient, -0.5, this.gaussian.solver.tilts, this.problem.slots);
    this.addShapeGradient(u, weights[0], gradient);
  }

  /** For each site, the derivative in the loading of its entry e: score u + slope t - W Z~ C. */
  private differentiateLoading(e: i32, u: Vector, weights: Vector[], next: Vector): void {
    const sites = this.gaussian.sites;
    const axis = sites.axisOf[e];
    const width = sites.width;
    const index = sites.index;
    const scores = this.totals[axis];
    const slopes = this.gaussian.slopes[axis];
    const target = this.rowWork;
    const t = this.t;
    for (let s = 0, k = e, count = sites.count; s < count; s++, k += width)
      target[s] = scores[s] * u[index[k]] + slopes[s] * t[index[k]];
    for (let a = 0; a < sites.axes; a++) {
      const weight = weights[a + axis];
      const responses = this.gaussian.solver.responses[a];
      for (let s = 0, k = e, count = sites.count; s < count; s++, k += width) target.add(s, -weight[s] * responses[k]);
    }
    // More weight also shrinks the response, and leaves of its own effect the share of the variance that the data leave.
    const solver = this.gaussian.solver;
    const weight = weights[0];
    const responses = solver.responses[0];
    for (let s = 0, k = e, count = axis == 0 ? sites.count : 0; s < count; s++, k += width) {
      const left = solver.diagonal[index[k]] * solver.prior.diagonal[index[k]];
      target.add(s, (left < 1 ? left : 1) * (weight[s] - next[s]) * responses[k]);
    }
  }

  /**
   * Q enters through tr(Q M), with M = C + u u' + u t' + t u'. A full K = Q^-1 enters through Q M Q, which takes two products
   * of matrices. But if the field is alone, H - Q is a diagonal D, and off the diagonal Q C Q - Q is D C D.
   */
  private addShapeGradient(mean: Vector, weights: Vector, gradient: Vector): void {
    const sites = this.gaussian.sites;
    const solver = this.gaussian.solver;
    const prior = this.gaussian.prior;
    const position = mark();
    for (let f = 0; f < prior.fields.length; f++) {
      const field = prior.fields[f];
      const dependence = field.dependence;
      if (!dependence.hasShape) continue;
      const lone = dependence instanceof Matern && sites.width == 1 && sites.axes == 1;
      const d = this.work;
      let u = mean.from(field.first);
      let t = this.t.from(field.first);
      if (lone) {
        prior.times(mean, (u = Vector.create(sites.size)));
        prior.times(this.t, (t = Vector.create(sites.size)));
        multiply(this.totals[0], weights, sites.loadings, sites.count);
        d.fill(0, sites.size);
        sites.addTransposed(this.totals, d);
      }
      for (let k = 0; k < dependence.links; k++) {
        const a = dependence.left[k];
        const b = dependence.right[k];
        const covariance = solver.linked[field.firstLink + k] * (lone ? d[a] * d[b] : 1);
        this.linkWork[k] = covariance + u[a] * (u[b] + t[b]) + t[a] * u[b];
      }
      for (let j = 0; j < dependence.levels; j++)
        this.work[j] = solver.diagonal[field.first + j] + u[j] * (u[j] + 2 * t[j]);
      gradient.add(
        field.factor.firstSlot + field.factor.entries,
        lone ? (dependence as Matern).alongSlopes(this.linkWork) : dependence.pullBack(this.work, this.linkWork),
      );
    }
    release(position);
  }
}
