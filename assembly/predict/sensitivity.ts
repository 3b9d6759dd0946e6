import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Component } from "../design/factor";
import { Need, PARTS } from "../families/cells";
import { CHUNK, Gaussian } from "../latent/gaussian";
import { Sites } from "../latent/sites";
import { addScaled } from "../linalg/level1";
import { asBlock, asMatrix, asSquare } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { partChange } from "../model/linear";
import { Predictor } from "./predictor";

/** The most numbers kept for all directions together. Past that, each is worked out whenever it is asked for. */
const MOST_KEPT = 1 << 24;

/** Where the effects of a term's first level start in u. */
export function firstOf(sites: Sites, component: Component): i32 {
  return sites.firsts[sites.problem.factors.indexOf(component.factor)] + component.offset;
}

/**
 * How the effects b = L u follow the parameters. At the mode b = G Z's, with s the rows' scores. Differentiating gives
 * db = e + L C L'Z'r, where e = dG Z's, and r is the change in s at effects moved by e alone. The shape of a correlation
 * across levels counts as known.
 */
@final
export class Sensitivity {
  private readonly kept: Vector;
  private readonly known: Indices;
  /** By axis and part, at `axis * PARTS + part`: the rows' second derivatives. */
  private readonly curvatures: (Vector | null)[] = [];
  /** Z's, laid out like u. */
  private readonly scores: Vector;

  constructor(
    private readonly past: Predictor,
    private readonly gaussian: Gaussian,
    private readonly components: (Component | null)[],
  ) {
    const sites = gaussian.sites;
    const directions = past.estimates.size;
    const keeps = f64(directions) * sites.size <= MOST_KEPT;
    this.kept = keeps ? Vector.create(directions * sites.size) : Vector.none();
    this.known = Indices.create(directions);
    this.scores = Vector.create(sites.size);
    this.evaluate();
  }

  /** db along direction k of the estimates, laid out like u. It may be allocated. */
  along(k: i32): Vector {
    const size = this.gaussian.sites.size;
    const change = this.kept.exists ? this.kept.from(k * size) : Vector.create(size);
    if (this.known[k]) return change;
    const position = mark();
    change.fill(0, size);
    this.solve(this.past.estimates.direction(k), change);
    release(position);
    this.known[k] = i32(this.kept.exists);
    return change;
  }

  private evaluate(): void {
    const gaussian = this.gaussian;
    const sites = gaussian.sites;
    const problem = sites.problem;
    const cells = gaussian.densities.cells;
    for (let k = 0; k < sites.axes * PARTS; k++)
      this.curvatures.push(problem.input.placeOf(k % PARTS) < 0 ? Vector.none() : Vector.create(problem.rows));
    for (let first = 0; first < problem.rows; first += CHUNK) {
      const count = gaussian.load(first, Need.Hessian);
      for (let k = 0; k < this.curvatures.length; k++) {
        const second = cells.second(min(k / PARTS, k % PARTS), max(k / PARTS, k % PARTS));
        if (changetype<Vector>(this.curvatures[k]).exists)
          changetype<Vector>(this.curvatures[k]).from(first).copy(second, count);
      }
    }
    // The rows' curvatures must add up to the weights that C was made with, or large terms would fail to cancel.
    const position = mark();
    const totals = Vector.create(sites.count);
    for (let axis = 0; axis < sites.axes; axis++) {
      const own = changetype<Vector>(this.curvatures[axis * (PARTS + 1)]);
      sites.total(own, totals);
      addScaled(totals, 1, gaussian.weights[2 * axis], sites.count);
      for (let i = 0; i < problem.rows; i++) own.add(i, -totals[sites.siteOf[i]] / sites.rowsIn(sites.siteOf[i]));
    }
    release(position);
    for (let e = 0; e < sites.width; e++) {
      const slopes = gaussian.slopes[sites.axisOf[e]];
      for (let s = 0; s < sites.count; s++)
        this.scores.add(sites.index[s * sites.width + e], sites.columns[e][s] * slopes[s]);
    }
  }

  private solve(direction: Vector, change: Vector): void {
    const sites = this.gaussian.sites;
    const problem = sites.problem;
    const input = this.past.input;
    const rows = problem.rows;
    for (let t = 0; t < this.components.length; t++) if (this.components[t]) this.addPriorChange(t, direction, change);
    const shifts = sites.vectors(sites.axes);
    for (let e = 0; e < sites.width; e++) {
      const own = shifts[sites.axisOf[e]];
      for (let s = 0; s < sites.count; s++) own.add(s, sites.columns[e][s] * change[sites.index[s * sites.width + e]]);
    }
    const totals = sites.vectors(sites.axes);
    for (let p = 0; p < input.parts.length; p++) {
      const part = input.parts[p].part;
      const moves = problem.order.arranged(partChange(input, part, direction));
      for (let i = 0; part < sites.axes && i < rows; i++) moves.add(i, shifts[part][sites.siteOf[i]]);
      for (let axis = 0; axis < sites.axes; axis++) {
        const curvature = changetype<Vector>(this.curvatures[axis * PARTS + part]);
        const total = totals[axis];
        for (let i = 0; i < rows; i++) total.add(sites.siteOf[i], curvature[i] * moves[i]);
      }
    }
    const u = Vector.create(sites.size);
    sites.addTransposed(totals, u);
    this.gaussian.solver.solve(u);
    for (let f = 0; f < problem.factors.length; f++) {
      const factor = problem.factors[f];
      addProduct(
        asMatrix(change.from(sites.firsts[f]), factor.q, factor.levels),
        asSquare(factor.root, factor.q),
        asMatrix(u.from(sites.firsts[f]), factor.q, factor.levels),
      );
    }
  }

  /** e. For correlated levels it is b dG / G. */
  private addPriorChange(t: i32, direction: Vector, change: Vector): void {
    const component = this.components[t]!;
    const factor = component.factor;
    const first = firstOf(this.gaussian.sites, component);
    const matrix = this.past.estimates.matrix(t, direction);
    const size = component.size;
    if (dependenceOf(component.structure))
      return addScaled(change.from(first), matrix[0] / factor.root[0], this.gaussian.u.from(first), factor.levels);
    addProduct(
      asBlock(change.from(first), size, factor.levels, factor.q),
      asSquare(matrix, size),
      asBlock(this.scores.from(first), size, factor.levels, factor.q),
    );
  }
}
