// V^-1 and the derivatives of V, for a working model with any random effects, as operators on the effects u.
//
// With the loadings Z~, the prior's precision Q = K^-1 and H = Q + Z~'W Z~, the data explain N = K - H^-1 of u's covariance,
// and K Z~' V^-1 Z~ K = N. Each derivative of V is Z~ K E K Z~' for a sparse E, so that tr(V^-1 V_k) = tr(N E_k).
import { Vector } from "../core/vector";
import { Dependence, dependenceOf } from "../covariance/dependence";
import { Factor } from "../design/factor";
import { Gaussian } from "../latent/gaussian";
import { createSolver, partition } from "../latent/partition";
import { Sites } from "../latent/sites";
import { Solver } from "../latent/solver";
import { forwardSolve } from "../linalg/cholesky";
import { addScaled, dot, largest, multiply, scale } from "../linalg/level1";
import { asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { addProducts } from "../model/linear";
import { factorCorner, WorkingModel } from "./working";

/** The precision of a field is differenced over twice this much of its shape. */
const SHAPE_STEP = 1e-4;
/** E needs L^-1, so each variance is raised by this share of itself, and by this much. Neither shows in a result. */
const RAISED_SHARE = 1e-13;
const RAISED = 1e-30;
/** Where the data explain less of an effect than this, or may do, K - H^-1 would lose too many digits. */
const LEAST_EXPLAINED = 1e-6;

/** Parameter `entry` of a factor: one of G's entries, or after those its shape. */
@final
export class Derivative {
  /** A field's E: its diagonal, then its couplings. */
  private values: Vector = Vector.none();
  readonly dependence: Dependence | null;
  readonly length: i32;

  /** The factor's effects are `first` onwards of u, and `inverse` is its L^-1. */
  constructor(
    readonly factor: Factor,
    readonly entry: i32,
    readonly first: i32,
    readonly inverse: Vector,
  ) {
    const dependence = dependenceOf(factor.components[0].structure);
    this.dependence = dependence;
    this.length = factor.levels * factor.q;
    if (!dependence) return this;
    // E is Q over the variance, or minus the derivative of Q in the shape, which a field that has vanished lacks.
    this.values = Vector.create(dependence.levels + dependence.links);
    if (entry == 0) this.addPrecision(0, inverse[0] * inverse[0]);
    for (let side = -1; side <= 1 && entry > 0 && factor.root[0] != 0; side += 2)
      this.addPrecision(side * SHAPE_STEP, -side / (2 * SHAPE_STEP));
  }

  /** target += multiple E source. */
  addTimes(multiple: f64, source: Vector, target: Vector): void {
    const dependence = this.dependence;
    const length = this.length;
    const values = this.values;
    source = source.from(this.first);
    target = target.from(this.first);
    if (dependence) {
      const left = dependence.left;
      const right = dependence.right;
      for (let j = 0; j < length; j++) target.add(j, multiple * values[j] * source[j]);
      for (let k = 0, links = dependence.links; k < links; k++) {
        target.add(left[k], multiple * values[length + k] * source[right[k]]);
        target.add(right[k], multiple * values[length + k] * source[left[k]]);
      }
      return;
    }
    // In each level E is a b' + b a', for two columns of L^-1, or a a'.
    const q = this.factor.q;
    const a = this.inverse.from(this.factor.row[this.entry] * q);
    const b = this.inverse.from(this.factor.column[this.entry] * q);
    if (q == 1) return addScaled(target, multiple * a[0] * a[0], source, length);
    for (let j = 0; j < q; j++) {
      for (let i = 0; i < q; i++) {
        const value = multiple * (a[i] * b[j] + (a == b ? 0 : b[i] * a[j]));
        for (let at = 0; at < length && value != 0; at += q) target.add(at + i, value * source[at + j]);
      }
    }
  }

  /** a'E b. `work` is scratch of the length of u. */
  form(a: Vector, b: Vector, work: Vector): f64 {
    work.from(this.first).fill(0, this.length);
    this.addTimes(1, b, work);
    return dot(a.from(this.first), work.from(this.first), this.length);
  }

  private addPrecision(shift: f64, multiple: f64): void {
    const dependence = this.dependence!;
    dependence.setShape(this.factor.components[0].shape + shift);
    addScaled(this.values, multiple, dependence.diagonal, dependence.levels);
    addScaled(this.values.from(dependence.levels), multiple, dependence.couplings, dependence.links);
  }
}


@final
export class Operators {
  readonly sites: Sites;
  /** One for each parameter other than the dispersion. */
  readonly derivatives: Derivative[] = [];
  /** Whether V could be factored. */
  sound: bool = false;
  /** Whether N may be taken as I - H^-1, which needs no pass over the sites. */
  private subtracts: bool = true;
  private readonly solver: Solver;
  /** Solves with the prior's precision alone, which multiplies by K. */
  private correlations: Solver | null = null;
  /** By site: W, totals of W times something, and what effects fit of that. */
  private readonly weights: Vector[];
  private readonly totals: Vector[];
  private readonly fitted: Vector[];
  private readonly line: Vector;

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
    this.totals = sites.vectors(sites.axes);
    this.fitted = sites.vectors(sites.axes);
    this.line = Vector.create(problem.rows);
    for (let pair = 0; pair < sites.pairs; pair++) sites.total(model.weight(0, pair), this.weights[pair]);
    let spread = 0.0;
    for (let f = 0; f < problem.factors.length; f++)
      spread = max(spread, largest(problem.factors[f].root, problem.factors[f].q * problem.factors[f].q));
    for (let f = 0; f < problem.factors.length; f++) this.addFactor(f, spread * spread);
    gaussian.update();
    if (prior.fields.length > 0) this.correlations = createSolver(sites, prior, partition(problem));
    if (this.correlations || this.solver.iterative) this.subtracts = false;
    const correlated = !this.correlations || this.correlations!.factor(sites.vectors(sites.pairs));
    this.sound = correlated && this.solver.factor(this.weights);
    for (let f = 0; f < problem.factors.length; f++) problem.factors[f].setParameters(problem.x);
  }

  /** Raises the factor's L for the while, and lists its derivatives. No variance in the model is much above `most`. */
  private addFactor(f: i32, most: f64): void {
    const sites = this.sites;
    const factor = sites.problem.factors[f];
    const q = factor.q;
    const g = Vector.create(q * q);
    const root = Vector.create(q * q);
    const inverse = Vector.create(q * q);
    addProduct(asSquare(g, q), asSquare(factor.root, q), transposed(asSquare(factor.root, q)));
    for (let a = 0; a < q; a++) g.add(a * (q + 1), RAISED_SHARE * g[a * (q + 1)] + RAISED);
    factorCorner(g, q, q, root);
    for (let a = 0; a < q; a++) {
      inverse[a * (q + 1)] = 1;
      forwardSolve(root, q, q, inverse.from(a * q));
      const column = sites.columns[sites.offsets[f] + a];
      multiply(this.line, column, column, sites.count);
      const noise = factor.levels / abs(dot(this.line, this.weights[2 * factor.part], sites.count));
      if (!(root[a * (q + 1)] * root[a * (q + 1)] > LEAST_EXPLAINED * (noise + most))) this.subtracts = false;
    }
    for (let k = 0; k < factor.entries + i32(factor.components[0].structure.hasShape); k++)
      this.derivatives.push(new Derivative(factor, k, sites.firsts[f], inverse));
    factor.root.copy(root, q * q);
  }

  /** target = N g. With `fit`, which is by axis and site, it also writes Z~ H^-1 g there: that is W^-1 V^-1 Z~ K g. */
  explain(g: Vector, target: Vector, fit: Vector[] | null): void {
    const sites = this.sites;
    target.copy(g, sites.size);
    if (this.subtracts) {
      this.solver.solve(target);
      if (fit) sites.times(target, fit);
      scale(target, -1, sites.size);
      return addScaled(target, 1, g, sites.size);
    }
    const own = fit ? fit : this.fitted;
    this.correlate(target);
    sites.times(target, own);
    for (let a = 0; a < sites.axes; a++) this.totals[a].fill(0, sites.count);
    this.addWeighted(own);
    this.solve(target, fit != null);
    for (let a = 0; fit && a < sites.axes; a++) addScaled(fit[a], 1, this.fitted[a], sites.count);
  }

  /** Takes from v, which is by part and row, its fit by the effects. That leaves W^-1 V^-1 v, and u = K Z~' V^-1 v. */
  project(v: Vector[], u: Vector): void {
    const sites = this.sites;
    for (let a = 0; a < sites.axes; a++) sites.total(this.weigh(v, a), this.totals[a]);
    this.solve(u, true);
    for (let a = 0; a < sites.axes; a++) this.addToRows(this.fitted[a], v[a]);
  }

  /** One part's rows of W v, which last until the next call. */
  weigh(v: Vector[], part: i32): Vector {
    const rows = this.sites.problem.rows;
    multiply(this.line, this.model.weight(0, part), v[0], rows);
    if (v.length > 1) addProducts(this.line, this.model.weight(1, part), v[1], rows);
    return this.line;
  }

  addToRows(bySite: Vector, target: Vector): void {
    const siteOf = this.sites.siteOf;
    for (let i = 0, rows = this.sites.problem.rows; i < rows; i++) target.add(i, bySite[siteOf[i]]);
  }

  /** u = K Z~' times the rows' scores. */
  findModes(u: Vector): void {
    for (let a = 0; a < this.sites.axes; a++) this.sites.total(this.model.scores[a], this.totals[a]);
    this.gather(u);
    this.correlate(u);
  }

  /** u = H^-1 Z~' totals. If it `fits`, `fitted` is then -Z~ u. */
  private solve(u: Vector, fits: bool): void {
    const sites = this.sites;
    const iterative = this.solver.iterative;
    this.gather(u);
    this.solver.solve(u);
    if (fits || iterative) sites.times(u, this.fitted);
    for (let a = 0; a < sites.axes; a++) scale(this.fitted[a], -1, sites.count);
    if (!iterative) return;
    // An iteration overlooks the effects that have all but vanished, which the residuals give in full.
    this.addWeighted(this.fitted);
    this.gather(u);
    this.correlate(u);
  }

  private gather(u: Vector): void {
    u.fill(0, this.sites.size);
    this.sites.addTransposed(this.totals, u);
  }

  private correlate(u: Vector): void {
    if (this.correlations) this.correlations!.solve(u);
  }

  private addWeighted(source: Vector[]): void {
    const sites = this.sites;
    for (let a = 0; a < sites.axes; a++)
      for (let b = 0; b < sites.axes; b++) addProducts(this.totals[a], this.weights[a + b], source[b], sites.count);
  }
}
