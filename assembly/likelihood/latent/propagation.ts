import { mark, release } from "../../core/arena";
import { fail } from "../../core/host";
import { Status } from "../../core/status";
import { Vector } from "../../core/vector";
import { Gaussian } from "../../latent/gaussian";
import { addScaled, dot, largest, scale } from "../../linalg/level1";
import { Anderson } from "../../optimize/anderson";
import { Accuracy, AUTOMATIC } from "../accuracy";
import { Method } from "../likelihood";
import { LatentLikelihood } from "./likelihood";
import { LEAST_VARIANCE } from "./nodes";
import { Pairs } from "./pairs";
import { Tilted } from "./tilted";

/** With a tilted mean this many SDs from its marginal's, the old sites are a worse start than the mode. */
const ASTRAY = 2.0;
/** An iteration of a solve costs far less than a sweep, so each goes on until it has left `enough`, or this share. */
const SLACK = 1e-10;
/** What a difference that only steers may leave of its first decrement. */
const STEERING_SHARE = 1e-2;
/** The mode is only a start. */
const ROUGH_MODE = 1e-2;
/** Past this residual at any site, the iteration is too far from linear to extrapolate. */
const LINEAR = 0.5;
/** A decrement that rounding may keep a search from passing. */
const ROUNDING = 1e-6;
/** Rules that can grow no further may leave this much for each site, and the search need not give up. */
const HARMLESS_ERROR = 5e-5;
/** In one factorisation. A fit takes about a hundred, each with its inverse: some ten minutes. */
const MOST_OPERATIONS = 3e10;
/** A weight that takes less than this share off its site's variance shows in no residual, and so may be anything. */
const UNSETTLED = 1e-4;
const MOST_SWEEPS = 200;
/** A search that has not halved its decrement in this many sweeps has reached rounding, or is circling. */
const PATIENCE = 15;

/**
 * Expectation propagation (Minka, 2001). Each site's density is replaced by a normal factor, such that putting the density
 * back changes neither the mean nor the variance of the site's predictors. All sites are updated together.
 *
 * At that fixed point the value is stationary in the factors, so the gradient is the mean score under the tilted
 * distributions, with no third derivatives. A factor's precision may be negative, as long as H is positive definite.
 */
export class PropagationLikelihood extends LatentLikelihood {
  /** As in `Tilted`, with views of it, and the last state that could be factored. */
  private readonly state: Vector;
  private readonly linear: Vector[] = [];
  private readonly weights: Vector[] = [];
  private readonly previous: Vector;
  private readonly length: i32;
  private readonly u: Vector;
  private readonly means: Vector[];
  /** The mean fixed predictor of each site's rows, when the state was made. */
  private readonly anchors: Vector[];
  private tilted!: Tilted;
  private anderson!: Anderson;
  private warm: bool = false;

  constructor(gaussian: Gaussian, method: Method = Method.Propagation) {
    super(gaussian, new Accuracy(AUTOMATIC), method);
    const sites = gaussian.sites;
    const length = (sites.axes + sites.pairs) * sites.count;
    const state = Vector.create(length);
    const means = sites.vectors(sites.axes);
    this.length = length;
    this.state = state;
    this.previous = Vector.create(length);
    this.u = Vector.create(sites.size);
    this.means = means;
    this.anchors = sites.vectors(sites.axes);
    this.tilted = new Tilted(sites, state, means, gaussian.solver.variances, this.accuracy, this.rows.score);
    this.anderson = new Anderson(length);
    if (gaussian.solver.operations > MOST_OPERATIONS)
      fail(Status.TooMuchWork, gaussian.solver.operations / MOST_OPERATIONS);
    for (let a = 0; a < sites.axes; a++) this.linear.push(state.from(a * sites.count));
    for (let p = 0; p < sites.pairs; p++) this.weights.push(state.from((sites.axes + p) * sites.count));
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const sites = this.gaussian.sites;
    this.accuracy.budget = max(this.accuracy.budget, HARMLESS_ERROR * sites.count);
    this.gaussian.update();
    this.state.copy(this.tilted.image, this.length);
    this.followPredictors();
    this.warm = (this.warm && this.settle(ASTRAY)) || (this.startAtMode() && this.settle(Infinity));
    if (!this.warm) return NaN;
    const value = this.tilted.value - 0.5 * this.quadratic() + this.determinants();
    this.weighRows();
    this.anticipate();
    this.addGradient(this.u, this.weights, this.tilted.image.from(sites.axes * sites.count), gradient);
    return value;
  }

  /** The rows' mean curvatures, evened out so that each site has its own weight. */
  private weighRows(): void {
    const sites = this.gaussian.sites;
    const curvatures = this.tilted.curvatures;
    const variances = this.gaussian.solver.variances[0];
    const weights = this.weights[0];
    const rest = this.totals[0];
    const rowWeights = this.rowWeights;
    sites.total(curvatures, rest);
    for (let s = 0, count = sites.count; s < count; s++)
      rest[s] = variances[s] * abs(rest[s]) > UNSETTLED ? (weights[s] + rest[s]) / sites.rowsIn(s) : 0;
    for (let i = 0, rows = this.problem.rows, siteOf = sites.siteOf; i < rows; i++)
      rowWeights[i] = rest[siteOf[i]] - curvatures[i];
  }

  /**
   * Moves u and the count part's scores as the sites' next slopes would. The effects take up nearly all of a change that is
   * common to many sites, so without this, what little is left of it would be a large error in the gradient of an intercept.
   */
  private anticipate(): void {
    const sites = this.gaussian.sites;
    const solver = this.gaussian.solver;
    const residual = this.tilted.residual;
    const variances = solver.variances[0];
    const means = this.means[0];
    const moves = this.totals[0];
    for (let a = 0; a < sites.axes; a++) this.totals[a].copy(this.linear[a], sites.count);
    for (let s = 0, count = sites.count; s < count; s++) {
      const spread = sqrt(max(variances[s], 0) + LEAST_VARIANCE);
      moves.add(s, residual[s] / spread);
      this.rowWork[s] = means[s] + residual[s] * spread;
    }
    solver.slack = SLACK;
    solver.respond(this.totals, this.u);
    solver.slack = 0;
    addScaled(moves, -1, this.rowWork, sites.count);
    this.subtractMoves(this.rows.score[0], moves);
  }

  remainder(): f64 {
    const position = mark();
    if (!this.tilted.describes) this.tilted.sweep(true);
    const value = new Pairs(this.gaussian.solver, this.tilted.departures).total();
    release(position);
    return isFinite(value) ? value : 0;
  }

  /** Leaves the fixed point in `gaussian`, in place of the mode, with its solver inverted. False if there is none. */
  matchMoments(): bool {
    const gaussian = this.gaussian;
    const sites = gaussian.sites;
    const x = Vector.create(this.size);
    x.copy(this.problem.x, this.size);
    if (!isFinite(this.evaluate(x, Vector.create(this.size)))) return false;
    gaussian.u.copy(this.u, sites.size);
    for (let p = 0; p < sites.pairs; p++) gaussian.weights[p].copy(this.weights[p], sites.count);
    for (let a = 0; a < sites.axes; a++) {
      gaussian.shifts[a].copy(this.means[a], sites.count);
      for (let s = 0; s < sites.count; s++) gaussian.slopes[a][s] = this.linear[a][s] - this.weighted(a, this.means, s);
    }
    return true;
  }

  /** u'Q u. */
  private quadratic(): f64 {
    const sites = this.gaussian.sites;
    if (this.gaussian.solver.iterative) {
      this.gaussian.prior.times(this.u, this.work);
      return dot(this.u, this.work, sites.size);
    }
    // Q u = Z~' (nu - tau m), apart from the constraints. That is free of a vast Q's rounding, but needs an exact solve.
    let quadratic = 0.0;
    for (let a = 0; a < sites.axes; a++) {
      const mean = this.means[a];
      for (let s = 0; s < sites.count; s++)
        quadratic += mean[s] * (this.linear[a][s] - this.weighted(a, this.means, s));
    }
    return quadratic;
  }

  /** Entry a of tau v at a site. */
  @inline private weighted(a: i32, v: Vector[], s: i32): f64 {
    const first = this.weights[a][s] * v[0][s];
    return v.length == 1 ? first : first + this.weights[a + 1][s] * v[1][s];
  }

  /** Keeps each factor the same function of the whole predictor when the fixed part moves. */
  private followPredictors(): void {
    const sites = this.gaussian.sites;
    const moves = this.totals;
    for (let a = 0; a < sites.axes; a++) {
      sites.total(a == 0 ? this.problem.eta : this.problem.zeta, moves[a]);
      for (let s = 0; s < sites.count; s++) {
        const anchor = moves[a][s] / sites.rowsIn(s);
        moves[a][s] = anchor - this.anchors[a][s];
        this.anchors[a][s] = anchor;
      }
    }
    for (let a = 0; a < sites.axes; a++)
      for (let s = 0; s < sites.count; s++) this.linear[a].add(s, -this.weighted(a, moves, s));
  }

  /** Laplace's factors, with no negative precision. */
  private startAtMode(): bool {
    const gaussian = this.gaussian;
    const sites = gaussian.sites;
    gaussian.restart();
    gaussian.find(max(ROUGH_MODE, this.precision));
    this.u.copy(gaussian.u, sites.size);
    gaussian.dropConvexity();
    for (let p = 0; p < sites.pairs; p++) this.weights[p].copy(gaussian.weights[p], sites.count);
    for (let a = 0; a < sites.axes; a++)
      for (let s = 0; s < sites.count; s++)
        this.linear[a][s] = gaussian.slopes[a][s] + this.weighted(a, gaussian.shifts, s);
    return isFinite(gaussian.value);
  }

  /** The marginals of the current state. False if it is no distribution. */
  private marginalise(): bool {
    const sites = this.gaussian.sites;
    const solver = this.gaussian.solver;
    solver.slack = SLACK;
    const proper = solver.factor(this.weights);
    if (proper) {
      for (let a = 0; a < sites.axes; a++) this.means[a].copy(this.linear[a], sites.count);
      solver.respond(this.means, this.u);
      solver.invert();
    }
    solver.slack = 0;
    return proper;
  }

  /** Iterates to the fixed point, and leaves the rows' scores. Gives up at once if a first residual exceeds `astray`. */
  private settle(astray: f64): bool {
    const tilted = this.tilted;
    const state = this.state;
    const length = this.length;
    let last = Infinity;
    let least = Infinity;
    let damping = 1.0;
    let retreats = 0;
    this.anderson.forget();
    for (let sweep = 0, progress = 0; sweep < MOST_SWEEPS; sweep++) {
      let decrement = NaN;
      if (this.marginalise()) {
        tilted.sweep(sweep > 0 && this.learner != null);
        decrement = dot(tilted.residual, tilted.residual, length) + this.gaussian.solver.leftover;
      }
      if (sweep == 0 && (isNaN(decrement) || largest(tilted.residual, length) > astray)) return false;
      if (sweep == 0 && this.steers) this.precision = max(this.precision, STEERING_SHARE * decrement);
      if (decrement < 0.5 * least || tilted.grew) {
        least = decrement;
        progress = sweep;
      }
      const enough = sweep > progress + PATIENCE ? max(ROUNDING, this.precision) : this.precision;
      if (decrement < enough) {
        this.precision = decrement;
        return true;
      }
      if (sweep > progress + 3 * PATIENCE) break;
      if (isNaN(decrement) || (decrement > 4 * last && retreats < 3)) {
        addScaled(state, 1, this.previous, length);
        scale(state, 0.5, length);
        if (retreats++ == 0) damping = max(0.7 * damping, 0.25);
        this.anderson.forget();
        continue;
      }
      retreats = 0;
      // Finer rules move the fixed point.
      last = tilted.grew ? Infinity : decrement;
      if (tilted.grew || largest(tilted.residual, length) > LINEAR) this.anderson.forget();
      this.previous.copy(state, length);
      scale(state, 1 - damping, length);
      addScaled(state, damping, tilted.image, length);
      this.anderson.advance(tilted.residual, state);
    }
    return false;
  }
}
