// Draws from a `Posterior`. Each starts from its normal approximation and is then moved by sweeps of slice sampling (Neal,
// 2003), which leave the exact joint posterior as it is and draw any other distribution towards it. That gives a group of
// zeros its long left tail. Effects that must sum to zero cannot move one at a time, and keep their normal draw.
import { Buckets } from "../core/buckets";
import { even } from "../core/lanes";
import { Indices, Vector } from "../core/vector";
import { Dependence, dependenceOf } from "../covariance/dependence";
import { DEPENDENT_VARIANCE } from "../covariance/unstructured";
import { Clusters } from "../design/clusters";
import { Densities } from "../design/densities";
import { Factor } from "../design/factor";
import { Need, Part } from "../families/cells";
import { Sites } from "../latent/sites";
import { Solver } from "../latent/solver";
import { factorSemidefinite } from "../linalg/cholesky";
import { addScaled, dot, sum } from "../linalg/level1";
import { asBlock, asColumn } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { expFast } from "../math/exp";
import { logFast } from "../math/log";
import { Random } from "../math/random";
import { Posterior } from "../predict/posterior";
import { moveCells } from "../predict/skewed";
import { Simulator, Stream } from "./simulator";

/** Enough for far tails. */
const SWEEPS = 10;
/** The first interval of a slice, in standard deviations of the normal approximation. */
const WIDTH = 4.0;
/** Ends the search for a slice where the density has overflowed. */
const MOST_STEPS = 200;

/** What the sweeps need of one factor. */
@final
class Moves {
  /** The problem's rows at each level. */
  readonly members: Buckets;
  /** The Cholesky factor of each level's covariance matrix: the directions in which it moves. */
  readonly roots: Vector;
  readonly dependence: Dependence | null;
  /** The links of each level, as their places among all left ends and then all right ends. */
  private ends: Buckets | null = null;

  constructor(
    readonly factor: Factor,
    readonly first: i32,
    solver: Solver,
  ) {
    const q = factor.q;
    const roots = Vector.create(i64(factor.levels) * q * q);
    const dependence = dependenceOf(factor.components[0].structure);
    this.members = new Buckets(factor.codes, solver.sites.problem.rows, factor.levels);
    this.roots = roots;
    this.dependence = dependence;
    for (let level = 0; level < factor.levels; level++) {
      const root = roots.from(level * q * q);
      const own = first + level * q;
      for (let b = 0; b < q; b++) for (let a = b; a < q; a++) root[a + b * q] = solver.covariance(own + a, own + b);
      factorSemidefinite(root, q, q, DEPENDENT_VARIANCE);
    }
    if (dependence) {
      const ends = Indices.create(2 * dependence.links);
      ends.copy(dependence.left, dependence.links);
      ends.from(dependence.links).copy(dependence.right, dependence.links);
      this.ends = new Buckets(ends, 2 * dependence.links, factor.levels);
    }
  }

  /** Entry `level` of Q u, less its diagonal's part. */
  pull(level: i32, u: Vector): f64 {
    const ends = this.ends;
    const dependence = this.dependence;
    let total = 0.0;
    for (let e = ends ? ends.starts[level] : 0; ends && e < ends.starts[level + 1]; e++) {
      const k = ends.items[e] % dependence!.links;
      total += dependence!.couplings[k] * u[this.first + dependence!.left[k] + dependence!.right[k] - level];
    }
    return total;
  }
}


@final
export class Sampler {
  readonly u: Vector;
  private readonly sites: Sites;
  private readonly factors: Moves[];
  /** By term: for each level of the simulated rows, its level here or -1. Absent unless the term's scope is posterior. */
  private readonly links: (Indices | null)[] = [];
  private readonly clusters: Clusters;
  /** 1 for each cluster that holds a linked level. The others need no sweeps. */
  private readonly wanted: Indices;
  /** By axis: the predictors of the problem's rows. */
  private readonly predictors: Vector[] = [];
  private readonly shifts: Vector[];
  /** Its cells are the rows of the line. */
  private readonly densities: Densities;
  private readonly random: Random = new Random();

  // The line being sampled: a step t moves the predictor of `rows[k]` in one part from `origins[k]` by `t * slopes[k]`.
  private part: Part = Part.Count;
  private rows: Indices = Indices.none();
  private count: i32 = 0;
  private readonly origins: Vector;
  private readonly slopes: Vector;
  /** The log-density is `t (linear - t curvature / 2)` plus the rows' part. */
  private linear: f64 = 0;
  private curvature: f64 = 0;
  /** For an intercept in a family that collapses, the rows' part is `-totalMean exp(t slopes[0])`. Otherwise NaN. */
  private totalMean: f64 = NaN;

  constructor(private readonly posterior: Posterior) {
    const problem = posterior.problem;
    const sites = posterior.gaussian.sites;
    const clusters = new Clusters(problem.input);
    const factors: Moves[] = [];
    this.u = Vector.create(sites.size);
    this.sites = sites;
    this.clusters = clusters;
    this.wanted = Indices.create(clusters.count);
    this.shifts = sites.vectors(sites.axes);
    for (let f = 0; f < problem.factors.length; f++)
      factors.push(new Moves(problem.factors[f], sites.firsts[f], posterior.gaussian.solver));
    let largest = 0;
    for (let f = 0; f < problem.factors.length; f++) {
      const starts = factors[f].members.starts;
      for (let k = 0; k < problem.factors[f].levels; k++) largest = max(largest, starts[k + 1] - starts[k]);
    }
    this.densities = new Densities(problem, largest + 2, sites.axes > 1);
    this.origins = Vector.create(largest);
    this.slopes = Vector.create(largest);
    this.factors = factors;
    for (let a = 0; a <= i32(problem.zeta.exists); a++) this.predictors.push(Vector.create(problem.rows));
    for (let t = 0; t < posterior.components.length; t++) this.links.push(Indices.none());
  }

  link(term: i32, places: Indices, levels: i32): void {
    const own = this.factors[this.posterior.problem.factors.indexOf(this.posterior.components[term]!.factor)];
    this.links[term] = places;
    for (let level = 0; level < levels; level++) {
      const cluster = places[level] < 0 ? -1 : this.clusterOf(own, places[level]);
      if (cluster >= 0) this.wanted[cluster] = 1;
    }
  }

  draw(seed: f64, replicate: f64): Sampler {
    const gaussian = this.posterior.gaussian;
    const sites = this.sites;
    const problem = sites.problem;
    this.random.reseed(seed, replicate, Stream.Posterior);
    gaussian.solver.draw(this.random, this.u);
    addScaled(this.u, 1, gaussian.u, sites.size);
    sites.times(this.u, this.shifts);
    for (let a = 0; a < this.predictors.length; a++) {
      const own = this.predictors[a];
      own.copy(a == Part.Count ? problem.eta : problem.zeta, problem.rows);
      for (let i = 0; a < sites.axes && i < problem.rows; i++) own.add(i, this.shifts[a][sites.siteOf[i]]);
    }
    for (let sweep = 0; sweep < SWEEPS; sweep++) for (let f = 0; f < this.factors.length; f++) this.sweep(f);
    return this;
  }

  /** Overwrites the effects of the linked levels of `target`. */
  write(target: Simulator): void {
    for (let t = 0; t < this.links.length; t++) {
      const places = changetype<Indices>(this.links[t]);
      const source = target.effects[t];
      const q = source.q;
      for (let level = 0; places.exists && level < source.term.levels; level++) {
        if (places[level] < 0) continue;
        const component = this.posterior.components[t]!;
        const stride = component.factor.q;
        const own = source.values.from(level * q);
        own.fill(0, q);
        addProduct(
          asColumn(own, q),
          asBlock(component.factor.root.from(component.offset * (stride + 1)), q, q, stride),
          asColumn(this.u.from(this.posterior.placeOf(component, places[level])), q),
        );
      }
    }
  }

  /** -1 for a level with no rows. */
  private clusterOf(levels: Moves, level: i32): i32 {
    const members = levels.members;
    if (members.starts[level] == members.starts[level + 1]) return -1;
    return this.clusters.codes[this.sites.problem.order.inputRow(members.items[members.starts[level]])];
  }

  private sweep(f: i32): void {
    const levels = this.factors[f];
    const members = levels.members;
    const dependence = levels.dependence;
    const q = levels.factor.q;
    const predictor = this.predictors[(this.part = levels.factor.part)];
    for (let level = 0; level < levels.factor.levels; level++) {
      const cluster = this.clusterOf(levels, level);
      if ((cluster >= 0 && !this.wanted[cluster]) || (dependence && dependence.sets[level] < dependence.constraints))
        continue;
      this.rows = members.items.from(members.starts[level]);
      this.count = members.starts[level + 1] - members.starts[level];
      for (let k = 0; k < q; k++) {
        const direction = levels.roots.from((level * q + k) * q);
        if (!this.setLine(f, level, direction)) continue;
        const step = this.slice();
        addScaled(this.u.from(levels.first + level * q), step, direction, q);
        for (let j = 0; j < this.count; j++) predictor.add(this.rows[j], step * this.slopes[j]);
      }
    }
  }

  /** False if the effects have no freedom in this direction. */
  private setLine(f: i32, level: i32, direction: Vector): bool {
    const sites = this.sites;
    const problem = sites.problem;
    const levels = this.factors[f];
    const q = levels.factor.q;
    const first = levels.first + level * q;
    const precision = this.posterior.gaussian.prior.diagonal[first];
    this.linear = -precision * dot(this.u.from(first), direction, q) - direction[0] * levels.pull(level, this.u);
    this.curvature = precision * dot(direction, direction, q);
    const collapses = problem.family.collapses && !problem.zeta.exists && levels.factor.intercept;
    const densities = this.densities;
    const cells = densities.cells;
    const etas = this.predictors[Part.Count];
    this.totalMean = collapses ? 0 : NaN;
    // The family takes cells in pairs, so an odd last row is repeated.
    for (let j = 0, count = collapses ? this.count : even(this.count); j < count; j++) {
      const i = this.rows[min(j, this.count - 1)];
      const loadings = sites.loadings.from(sites.siteOf[i] * sites.width + sites.offsets[f]);
      this.slopes[j] = q == 1 ? loadings[0] * direction[0] : dot(loadings, direction, q);
      if (collapses) {
        this.linear += problem.weightOf(i) * problem.y[i] * this.slopes[0];
        this.totalMean += problem.weightOf(i) * expFast(etas[i]);
        continue;
      }
      this.origins[j] = this.predictors[this.part][i];
      cells.y[j] = problem.y[i];
      cells.anchor[j] = problem.anchor[i];
      cells.eta[j] = etas[i];
      if (problem.zeta.exists) cells.zeta[j] = this.predictors[Part.Zero][i];
      if (problem.dispersion.exists) cells.dispersion[j] = problem.dispersion[i];
      if (problem.weights.exists) densities.weights[j] = problem.weights[i];
    }
    return this.curvature > 0;
  }

  private logDensity(t: f64): f64 {
    const total = t * (this.linear - 0.5 * t * this.curvature);
    if (!isNaN(this.totalMean))
      return this.totalMean > 0 ? total - this.totalMean * (expFast(t * this.slopes[0]) - 1) : total;
    const cells = this.densities.cells;
    const moved = this.part == Part.Count ? cells.eta : cells.zeta;
    moveCells(cells, moved, this.origins, this.slopes, t, this.count);
    this.densities.evaluate(even(this.count), Need.Mode);
    return total + sum(cells.value, this.count);
  }

  /** A step along the line, uniform over where the density is above a random share of its value here. */
  private slice(): f64 {
    const random = this.random;
    const height = this.logDensity(0) + logFast(random.uniform());
    let low = -WIDTH * random.uniform();
    let high = low + WIDTH;
    for (let k = 0; k < MOST_STEPS && this.logDensity(low) > height; k++) low -= WIDTH;
    for (let k = 0; k < MOST_STEPS && this.logDensity(high) > height; k++) high += WIDTH;
    for (let k = 0; k < MOST_STEPS; k++) {
      const t = low + (high - low) * random.uniform();
      if (this.logDensity(t) > height) return t;
      if (t < 0) low = t;
      else high = t;
    }
    return 0;
  }
}
