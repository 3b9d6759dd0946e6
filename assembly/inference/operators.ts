// V^-1 and the derivatives of V, as operators, for a working model with any random effects.
import { Vector } from "../core/vector";
import { Dependence, dependenceOf } from "../covariance/dependence";
import { Gaussian } from "../latent/gaussian";
import { createSolver, partition } from "../latent/partition";
import { Sites } from "../latent/sites";
import { Solver } from "../latent/solver";
import { addScaled, multiply, scale } from "../linalg/level1";
import { addProducts } from "../model/linear";
import { WorkingModel } from "./working";

/** The precision of a field is differenced over twice this much of its shape. */
const SHAPE_STEP = 1e-4;

/** A vector v over the rows of each part: a share that is constant within sites, and perhaps one that is not. */
@final
export class Response {
  readonly bySite: Vector[];
  readonly byRow: Vector[] = [];
  hasRows: bool = false;
  /** After `Operators.solve`, the totals by site of V^-1 v. */
  readonly totals: Vector[];

  constructor(
    private readonly sites: Sites,
    parts: i32,
  ) {
    this.bySite = sites.vectors(sites.axes);
    this.totals = sites.vectors(sites.axes);
    for (let b = 0; b < parts; b++) this.byRow.push(Vector.create(sites.problem.rows));
  }

  clear(withRows: bool = false): void {
    this.hasRows = withRows;
    for (let a = 0; a < this.sites.axes; a++) this.bySite[a].fill(0, this.sites.count);
    for (let b = 0; withRows && b < this.byRow.length; b++) this.byRow[b].fill(0, this.sites.problem.rows);
  }

  /** Writes one part's rows of the whole vector. */
  expand(part: i32, target: Vector): void {
    const sites = this.sites;
    const rows = sites.problem.rows;
    if (this.hasRows && part < this.byRow.length) target.copy(this.byRow[part], rows);
    else target.fill(0, rows);
    if (part >= sites.axes) return;
    const own = this.bySite[part];
    const siteOf = sites.siteOf;
    for (let i = 0; i < rows; i++) target.add(i, own[siteOf[i]]);
  }
}


@final
export class Operators {
  readonly sites: Sites;
  /** Whether V could be factored. */
  sound: bool = false;
  private readonly solver: Solver;
  /** Solves with the prior's precision alone, which multiplies by the correlation K across levels. */
  private correlations: Solver | null = null;
  /** W by site. */
  private readonly weights: Vector[];
  private readonly fitted: Vector[];
  private readonly line: Vector;
  private readonly u: Vector;
  private readonly change: Vector;
  /** By factor: the derivative in its shape of the diagonal of its precision, then of the couplings. */
  private readonly slopes: (Vector | null)[] = [];

  /** It factors the solver of `gaussian` anew. */
  constructor(
    private readonly model: WorkingModel,
    gaussian: Gaussian,
  ) {
    const problem = model.problem;
    const sites = gaussian.sites;
    const prior = gaussian.prior;
    this.sites = sites;
    this.solver = gaussian.solver;
    this.weights = sites.vectors(sites.pairs);
    this.fitted = sites.vectors(sites.axes);
    this.line = Vector.create(problem.rows);
    this.u = Vector.create(sites.size);
    this.change = Vector.create(sites.size);
    for (let f = 0; f < problem.factors.length; f++) {
      const factor = problem.factors[f];
      const dependence = dependenceOf(factor.components[0].structure);
      this.slopes.push(dependence ? precisionSlopes(dependence, factor.components[0].shape) : null);
    }
    gaussian.update();
    if (prior.fields.length > 0) this.correlations = createSolver(sites, prior, partition(problem));
    const correlated = !this.correlations || this.correlations!.factor(this.weights);
    for (let pair = 0; pair < sites.pairs; pair++) sites.total(model.weight(0, pair), this.weights[pair]);
    this.sound = correlated && this.solver.factor(this.weights);
  }

  /** Takes from v its fit by the random effects, which leaves W^-1 V^-1 v, and fills its totals. */
  solve(v: Response): void {
    const sites = this.sites;
    const rows = sites.problem.rows;
    for (let a = 0; a < sites.axes; a++) {
      if (v.hasRows) {
        this.line.fill(0, rows);
        for (let b = 0; b < v.byRow.length; b++) addProducts(this.line, this.model.weight(a, b), v.byRow[b], rows);
        sites.total(this.line, v.totals[a]);
      } else v.totals[a].fill(0, sites.count);
    }
    this.addWeighted(v.bySite, v.totals);
    this.u.fill(0, sites.size);
    sites.addTransposed(v.totals, this.u);
    this.solver.solve(this.u);
    scale(this.u, -1, sites.size);
    sites.times(this.u, this.fitted);
    this.addWeighted(this.fitted, v.totals);
    for (let a = 0; a < sites.axes; a++) addScaled(v.bySite[a], 1, this.fitted[a], sites.count);
  }

  /** Z' times some totals, for the effects of factor f. The result is in the order of u. */
  gather(f: i32, totals: Vector[], effects: Vector): void {
    const sites = this.sites;
    const factor = sites.problem.factors[f];
    const own = totals[factor.part];
    const width = sites.width;
    effects.from(sites.firsts[f]).fill(0, factor.levels * factor.q);
    for (let e = sites.offsets[f]; e < sites.offsets[f + 1]; e++) {
      const column = sites.columns[e];
      const index = sites.index.from(e);
      for (let s = 0, count = sites.count; s < count; s++) effects.add(index[s * width], column[s] * own[s]);
    }
  }

  /** v += Z times a multiple of the effects of factor f. */
  scatter(f: i32, effects: Vector, v: Response, multiple: f64 = 1): void {
    const sites = this.sites;
    const own = v.bySite[sites.problem.factors[f].part];
    const width = sites.width;
    for (let e = sites.offsets[f]; e < sites.offsets[f + 1]; e++) {
      const column = sites.columns[e];
      const index = sites.index.from(e);
      for (let s = 0, count = sites.count; s < count; s++) own.add(s, multiple * column[s] * effects[index[s * width]]);
    }
  }

  /** Multiplies the effects of factor f by the derivative of their covariance in its entry k, or in the shape after those. */
  differentiate(f: i32, k: i32, effects: Vector, target: Vector): void {
    const factor = this.sites.problem.factors[f];
    const first = this.sites.firsts[f];
    const length = factor.levels * factor.q;
    const source = effects.from(first);
    const own = target.from(first);
    if (this.slopes[f]) return this.differentiateField(f, k > 0, source, own);
    own.fill(0, length);
    for (let at = 0, a = factor.row[k], b = factor.column[k]; at < length; at += factor.q) {
      own[at + a] = source[at + b];
      own[at + b] = source[at + a];
    }
  }

  /** The covariance is G K, and the derivative of K is -K Q' K. */
  private differentiateField(f: i32, inShape: bool, source: Vector, target: Vector): void {
    const factor = this.sites.problem.factors[f];
    const first = this.sites.firsts[f];
    const levels = factor.levels;
    const own = this.change.from(first);
    this.change.fill(0, this.sites.size);
    own.copy(source, levels);
    this.correlations!.solve(this.change);
    if (inShape) {
      const dependence = dependenceOf(factor.components[0].structure)!;
      const slopes = this.slopes[f]!;
      multiply(target, slopes, own, levels);
      for (let k = 0; k < dependence.links; k++) {
        target.add(dependence.left[k], slopes[levels + k] * own[dependence.right[k]]);
        target.add(dependence.right[k], slopes[levels + k] * own[dependence.left[k]]);
      }
      own.copy(target, levels);
      scale(own, -factor.root[0] * factor.root[0], levels);
      this.correlations!.solve(this.change);
    }
    target.copy(own, levels);
  }

  private addWeighted(source: Vector[], target: Vector[]): void {
    const sites = this.sites;
    for (let a = 0; a < sites.axes; a++)
      for (let b = 0; b < sites.axes; b++) addProducts(target[a], this.weights[a + b], source[b], sites.count);
  }
}

function precisionSlopes(dependence: Dependence, shape: f64): Vector {
  const slopes = Vector.create(dependence.levels + dependence.links);
  for (let side = -1; side <= 1 && dependence.hasShape; side += 2) {
    dependence.setShape(shape + side * SHAPE_STEP);
    addScaled(slopes, side / (2 * SHAPE_STEP), dependence.diagonal, dependence.levels);
    addScaled(slopes.from(dependence.levels), side / (2 * SHAPE_STEP), dependence.couplings, dependence.links);
  }
  return slopes;
}
