import { Vector } from "../../core/vector";
import { Gaussian } from "../../latent/gaussian";
import { addScaled, dot, multiply, sum } from "../../linalg/level1";
import { Accuracy } from "../accuracy";
import { Likelihood, Method } from "../likelihood";

/** An inner search may stop at this share of the outer one's decrement, which leaves 0.3% of the gradient. */
const INNER_SHARE = 1e-5;
/** An iterative solver may leave this share of what the inner search may. */
const SOLVER_SHARE = 0.1;
/** The inner decrement never has to be less than this, except for a difference, nor may it be more than that. */
const FINE = 1e-9;
const ROUGH = 1e-2;
/** Past this many rows, `ROUGH` grows with them. */
const ROUGH_ROWS = 1e4;
/** Far from the maximum, differences only steer, and may be a hundred times rougher. */
const STEERING = 1e4;
/**
 * An iterative solver is good to a hundredth of a standard error, so its differences need be good only to 0.5%. They span
 * this many standard errors, and settle to this decrement. Those of a correction span more, as they are rougher.
 */
const ITERATIVE_SPAN = 0.02;
const ITERATIVE_FINEST = 1e-8;
const CORRECTION_SPAN = 0.2;
const CORRECTION_DECREMENT = 3e-6;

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
  /** The decrement at which the last inner search was to stop. */
  protected precision: f64 = 0;
  protected readonly work: Vector;
  private readonly linkWork: Vector;
  private readonly rowWork: Vector;

  constructor(
    readonly gaussian: Gaussian,
    accuracy: Accuracy,
    method: Method,
    /** The decrement that a finite difference needs. */
    private finest: f64,
  ) {
    super(gaussian.problem, accuracy, method, false);
    const sites = gaussian.sites;
    this.t = Vector.create(sites.size);
    this.rowWeights = Vector.create(gaussian.problem.rows);
    this.totals = sites.vectors(sites.axes);
    this.work = Vector.create(sites.size);
    this.linkWork = Vector.create(gaussian.prior.links);
    this.rowWork = Vector.create(gaussian.problem.rows);
    if (gaussian.solver.iterative) {
      this.span = ITERATIVE_SPAN;
      this.finest = ITERATIVE_FINEST;
    }
    this.corrects = method == Method.Propagation || gaussian.solver.iterative;
    this.rows.addsNotZero = sites.axes == 1;
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    const fine = max(FINE, this.finest);
    const rough = ROUGH * max(1, this.problem.rows / ROUGH_ROWS);
    this.precision = this.accuracy.frozen ? this.forDifferences : min(max(INNER_SHARE * this.remaining, fine), rough);
    this.gaussian.solver.enough = SOLVER_SHARE * this.precision;
    const value = super.evaluate(x, gradient);
    this.gaussian.solver.enough = 0;
    // A nearly singular prior has a vast precision, whose rounding shows in the value.
    this.noise += this.precision + f64.EPSILON * sum(this.gaussian.prior.diagonal, this.gaussian.sites.size);
    this.coarse = this.coarse || this.precision > 10 * fine;
    return value;
  }

  correct(x: Vector): void {
    const span = this.span;
    const finest = this.finest;
    this.gaussian.solver.calibrate();
    if (this.gaussian.solver.iterative) {
      this.span = CORRECTION_SPAN;
      this.finest = CORRECTION_DECREMENT / STEERING;
    }
    super.correct(x);
    this.span = span;
    this.finest = finest;
  }

  freeze(frozen: bool): bool {
    super.freeze(frozen);
    return this.precision > this.forDifferences;
  }

  private get forDifferences(): f64 {
    return this.remaining > 1 ? STEERING * this.finest : this.finest;
  }

  /** X' W X - X' W Z~ C Z~' W X, for the coefficients of the count part. */
  approximate(): i32 {
    const sites = this.gaussian.sites;
    const x = this.problem.blocks[0].x;
    const direction = this.rowWork;
    const weighted = this.rows.score[0];
    this.weighRows();
    for (let j = 0; j < x.size; j++) {
      const column = this.information.from(j * this.size);
      column.fill(0, this.size);
      column[j] = 1;
      direction.fill(0, x.rows);
      x.addTimes(column, direction);
      column[j] = 0;
      multiply(weighted, direction, this.rowWeights, x.rows);
      for (let a = 1; a < sites.axes; a++) this.totals[a].fill(0, sites.count);
      sites.total(weighted, this.totals[0]);
      this.gaussian.solver.respond(this.totals, this.work);
      for (let i = 0; i < x.rows; i++) weighted.add(i, -this.rowWeights[i] * this.totals[0][sites.siteOf[i]]);
      x.addTransposed(weighted, column);
    }
    return x.size;
  }

  /** Fills `rowWeights`, unless `integrate` has. */
  protected weighRows(): void {}

  protected determinants(): f64 {
    return 0.5 * (this.gaussian.prior.logDeterminant - this.gaussian.solver.logDeterminant());
  }

  /** Adds the derivatives in every L and shape, given the rows' scores, the mean `u` and the inverse of H at these weights. */
  protected addGradient(u: Vector, weights: Vector[], gradient: Vector): void {
    const sites = this.gaussian.sites;
    const factors = this.problem.factors;
    for (let a = 0; a < sites.axes; a++) sites.total(this.rows.score[a], this.totals[a]);
    for (let f = 0; f < factors.length; f++) {
      const factor = factors[f];
      for (let b = 0; b < factor.q; b++) {
        this.differentiateLoading(sites.offsets[f] + b, u, weights);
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
    this.addShapeGradient(u, gradient);
  }

  /** For each site, the derivative in the loading of its entry e: score u + slope t - W Z~ C. */
  private differentiateLoading(e: i32, u: Vector, weights: Vector[]): void {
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
  }

  /** Q enters through tr(Q M), with M = C + u u' + u t' + t u'. */
  private addShapeGradient(mean: Vector, gradient: Vector): void {
    const solver = this.gaussian.solver;
    const fields = this.gaussian.prior.fields;
    for (let f = 0; f < fields.length; f++) {
      const field = fields[f];
      const dependence = field.dependence;
      if (!dependence.hasShape) continue;
      const u = mean.from(field.first);
      const t = this.t.from(field.first);
      for (let j = 0; j < dependence.levels; j++)
        this.work[j] = solver.diagonal[field.first + j] + u[j] * (u[j] + 2 * t[j]);
      for (let k = 0; k < dependence.links; k++) {
        const a = dependence.left[k];
        const b = dependence.right[k];
        this.linkWork[k] = solver.linked[field.firstLink + k] + u[a] * (u[b] + t[b]) + t[a] * u[b];
      }
      gradient.add(field.factor.firstSlot + field.factor.entries, dependence.pullBack(this.work, this.linkWork));
    }
  }
}
