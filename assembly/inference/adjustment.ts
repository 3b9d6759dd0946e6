// What a fit's errors, tests and intervals must allow for because its variances are estimated.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { triangle } from "../covariance/structure";
import { Problem } from "../design/problem";
import { covarianceToUser, toUser } from "../design/scale";
import { Part } from "../families/cells";
import { Fit } from "../fit/fit";
import { Effects } from "../likelihood/crossed/effects";
import { factor } from "../linalg/cholesky";
import { addScaled, scale } from "../linalg/level1";
import { asBlock, asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { sandwiched, symmetrise } from "../linalg/symmetric";
import { GeneralRoute } from "./general";
import { GroupedRoute } from "./grouped";
import { InterceptRoute } from "./intercept";
import { Restricted } from "./restricted";
import { Uncertainty } from "./uncertainty";
import { VarianceSpace } from "./variances";
import { Route, Traces, WorkingModel } from "./working";

/** Where the data say nothing of a variance, as with a coefficient for every group, this leaves next to no df. */
const DF_FLOOR = 1e-6;
/** A step in a shape or a covariance can lower a variance, but by more than this share it has outrun its tangent. */
const LARGEST_FALL = 0.75;
/** Half the share that reweighting may take off a variance, which with that fall still leaves it positive. */
const LARGEST_REWEIGHTED_FALL = 0.1;
const MOST_HALVINGS = 4;
/** More than rounding takes from a diagonal. */
const SLACK = 1e-9;

function hasSlopes(problem: Problem): bool {
  return problem.factors.some((factor) => factor.q > 1);
}

function chooseRoute(fit: Fit, effects: Effects, model: WorkingModel, traces: Traces): Route {
  const factors = model.problem.factors;
  const independent = factors.length == 1 && !dependenceOf(factors[0].components[0].structure);
  if (independent && factors[0].part == Part.Count) {
    if (factors[0].intercept) return new InterceptRoute(model, traces);
    return new GroupedRoute(model, traces);
  }
  return new GeneralRoute(model, traces, effects.gaussian ? effects.gaussian! : fit.modes.gaussian());
}

/**
 * The coefficients were weighted by the fitted variances, so their covariance matrix is linear in the true ones, with the
 * slopes C X' V^-1 V_k V^-1 X C. It is moved along those to the restricted variances, whose own uncertainty then gives each
 * function of the coefficients its degrees of freedom (Satterthwaite).
 */
@final
export class Adjustment {
  readonly problem: Problem;
  readonly model: WorkingModel;
  readonly space: VarianceSpace;
  readonly restricted: Restricted;
  /** Roots of the covariance matrix of the restricted variances, and of the fitted ones. */
  readonly root: Vector;
  readonly fittedRoot: Vector;
  /** The covariance matrix of the engine's parameters: by maximum likelihood, and as adjusted. */
  readonly fitted: Vector;
  readonly covariance: Vector;
  /** Of the coefficients. */
  uncertainty: Uncertainty;

  /** `effects` are the fit's, just found. Without them the variances count as known, and nothing changes. */
  constructor(
    readonly fit: Fit,
    effects: Effects | null,
  ) {
    const problem = fit.problem;
    const model = new WorkingModel(fit, effects);
    const space = new VarianceSpace(model);
    const traces = new Traces(model);
    const route = effects ? chooseRoute(fit, effects, model, traces) : null;
    if (route) route.fill();
    const p = model.coefficients;
    const shares = Vector.create(i64(space.size) * p * p);
    for (let k = 0; k < space.size; k++)
      addProduct(asSquare(shares.from(k * p * p), p), asSquare(model.covariance, p), asSquare(traces.loss(k), p));
    const restricted = new Restricted(fit, model, space, traces, shares);
    this.problem = problem;
    this.model = model;
    this.space = space;
    this.restricted = restricted;
    this.root = space.inverseRoot(restricted.information, restricted.full, DF_FLOOR);
    this.fittedRoot = space.inverseRoot(restricted.full, restricted.full, DF_FLOOR);
    this.fitted = Vector.create(problem.size * problem.size);
    this.covariance = Vector.create(problem.size * problem.size);
    this.uncertainty = new Uncertainty(problem.coefficients, space.free + i32(route != null && hasSlopes(problem)));
    fit.engineCovariance(this.fitted);
    this.covariance.copy(this.fitted, problem.size * problem.size);
    if (route) this.moveCoefficients(route, traces, shares);
  }

  private moveCoefficients(route: Route, traces: Traces, shares: Vector): void {
    const space = this.space;
    const uncertainty = this.uncertainty;
    const step = this.restricted.step;
    const n = uncertainty.size;
    const p = this.model.coefficients;
    const c = this.model.covariance;
    const position = mark();
    for (let tries = 0; space.size > 1 && tries <= MOST_HALVINGS && this.fallsTooFar(traces); tries++)
      scale(step, tries < MOST_HALVINGS ? 0.5 : 0, space.size);
    const slope = Vector.create(n * n);
    const increase = Vector.create(n * n);
    const root = this.restricted.evened(this.root);
    for (let k = 0; k < space.size; k++) {
      slope.fill(0, n * n);
      addProduct(asBlock(slope, p, p, n), asSquare(shares.from(k * p * p), p), asSquare(c, p));
      symmetrise(slope, n);
      addScaled(increase, step[k], slope, n * n);
      addScaled(uncertainty.increase, this.restricted.usualStep[k], slope, n * n);
      for (let m = 0; m < space.free; m++) addScaled(uncertainty.spread(m), root[k + m * space.size], slope, n * n);
    }
    if (uncertainty.count > space.free) {
      // The addition is about as uncertain as it is large, so it is a spread too.
      const added = uncertainty.spread(space.free);
      this.writeReweighting(route, traces, shares, added);
      addScaled(increase, 1, added, n * n);
      addScaled(uncertainty.increase, 1, added, n * n);
    }
    for (let j = 0; j < p; j++) {
      uncertainty.reference.from(j * n).copy(c.from(j * p), p);
      addScaled(this.covariance.from(j * this.problem.size), 1, increase.from(j * n), p);
    }
    release(position);
  }

  /** It is judged on the information, where a diverging coefficient cannot drown the others in rounding. */
  private fallsTooFar(traces: Traces): bool {
    const p = this.model.coefficients;
    const moved = Vector.create(p * p);
    const root = asSquare(this.model.root, p);
    addProduct(asSquare(moved, p), root, transposed(root), LARGEST_FALL);
    for (let j = 0; j < p; j++) moved[j * (p + 1)] *= 1 + SLACK;
    for (let k = 0; k < this.space.size; k++) addScaled(moved, this.restricted.step[k], traces.loss(k), p * p);
    return !factor(moved, p, p);
  }

  /**
   * Where a level has several effects, the fit leans on whichever happen to vary least, or to predict the others. That both
   * adds to the coefficients' variance and hides some of it, each by C (sum of bends - P C P) C over the independent
   * changes in G, with P the loss along each (Kenward and Roger). A lone variance needs none: its tangent errs on the wide side.
   */
  private writeReweighting(route: Route, traces: Traces, shares: Vector, target: Vector): void {
    const model = this.model;
    const size = this.space.size;
    const free = this.space.free;
    const p = model.coefficients;
    const changes = Vector.create(size * free);
    for (let f = 0; f < this.problem.factors.length; f++) {
      const factor = this.problem.factors[f];
      for (let m = 0, at = model.firstOf(factor); factor.q > 1 && m < free; m++, at += size)
        changes.from(at).copy(this.root.from(at), factor.entries);
    }
    const bends = Vector.create(p * p);
    const loss = Vector.create(p * p);
    const share = Vector.create(p * p);
    route.writeBends(changes, free, bends);
    for (let m = 0; m < free; m++) {
      loss.fill(0, p * p);
      share.fill(0, p * p);
      for (let k = 0; k < size; k++) {
        addScaled(loss, changes[k + m * size], traces.loss(k), p * p);
        addScaled(share, changes[k + m * size], shares.from(k * p * p), p * p);
      }
      addProduct(asSquare(bends, p), asSquare(loss, p), asSquare(share, p), -1);
    }
    const added = sandwiched(model.covariance, bends, p);
    symmetrise(added, p);
    // It is positive unless a mixture's few counts give the working model negative weights, and make it too rough to use.
    // As in `fallsTooFar`, that is judged on the information.
    const root = asSquare(model.root, p);
    symmetrise(bends, p);
    addProduct(asSquare(bends, p), root, transposed(root), LARGEST_REWEIGHTED_FALL);
    for (let j = 0; j < p; j++) bends[j * (p + 1)] *= 1 + SLACK;
    if (this.problem.mixture && !factor(bends, p, p)) return;
    for (let j = 0; j < p; j++) addScaled(target.from(j * this.uncertainty.size), 2, added.from(j * p), p);
  }

  /** Writes the user's parameters with the restricted variances, shapes and dispersion. */
  writeRestricted(target: Vector, scaled: bool = false): void {
    const problem = this.problem;
    const space = this.space;
    const step = this.restricted.step;
    const change = Vector.create(problem.layout.size);
    const phi = space.spreadPlace;
    toUser(problem, this.fit.x, target, scaled);
    space.toUser(step, change, scaled);
    if (phi >= 0) change[phi] = problem.family.widens * Math.log(max(1 + change[phi] / this.model.spread, f64.EPSILON));
    addScaled(target, 1, change, problem.layout.size);
    for (let t = 0; t < space.terms.length; t++) {
      const term = space.terms[t];
      const own = target.from(problem.layout.terms[t]);
      const structure = term.component.structure;
      for (let a = 1; a <= term.size; a++) own[triangle(a) - 1] = max(own[triangle(a) - 1], 0);
      if (structure.hasShape) own[1] = structure.shapeToUser(term.component.shape + step[term.first + term.count]);
    }
  }

  /** Writes the covariance matrix of the user's parameters. Restricted variances vary more than fitted ones. */
  toUser(target: Vector, scaled: bool = false): void {
    const space = this.space;
    const layout = this.problem.layout;
    const first = layout.coefficients;
    covarianceToUser(this.problem, this.fit.x, this.covariance, target, scaled);
    const position = mark();
    const change = Vector.create(layout.size);
    for (let m = 0; m < 2 * space.free; m++) {
      space.toUser((m & 1 ? this.fittedRoot : this.root).from((m >> 1) * space.size), change, scaled);
      for (let j = first; j < layout.size; j++) {
        const column = target.from(first + j * layout.size);
        addScaled(column, m & 1 ? -change[j] : change[j], change.from(first), layout.size - first);
      }
    }
    release(position);
  }
}
