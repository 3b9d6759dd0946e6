import { Vector } from "../../core/vector";
import { Need, Part } from "../../families/cells";
import { CHUNK, Gaussian } from "../../latent/gaussian";
import { addScaled, dot } from "../../linalg/level1";
import { addProducts } from "../../model/linear";
import { Accuracy, LAPLACE } from "../accuracy";
import { Method } from "../likelihood";
import { LatentLikelihood } from "./likelihood";

/** Central differences in zeta over this step leave about 1e-9 of a third derivative. */
const STEP = 1e-4;

/**
 * Laplace's approximation: u is the joint mode, and W the curvature there. The gradient is exact. With V the covariance of a
 * row's predictors, the determinant adds tr(V l''') / 2 to its score. Summed into u those terms are g, and the mode moves
 * with the parameters, which adds l'' Z~ t to the scores, for t = C g.
 */
@final
export class LaplaceLikelihood extends LatentLikelihood {
  /** By block, then axis: each row's second derivative. */
  private readonly seconds: Vector[] = [];
  /** For a chunk of rows: one entry of V, and one block's term of the determinant. */
  private readonly variances: Vector = Vector.create(CHUNK);
  private readonly traces: Vector = Vector.create(3 * CHUNK);

  constructor(gaussian: Gaussian) {
    super(gaussian, new Accuracy(LAPLACE), Method.Laplace);
    const problem = gaussian.problem;
    for (let k = 0; k < problem.blocks.length * gaussian.sites.axes; k++)
      this.seconds.push(Vector.create(problem.rows));
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const gaussian = this.gaussian;
    const sites = gaussian.sites;
    const rows = this.problem.rows;
    if (!gaussian.find(this.precision / gaussian.solver.stiffness)) return NaN;
    gaussian.solver.invert();
    for (let a = 0; a < sites.axes; a++) this.totals[a].fill(0, sites.count);
    for (let first = 0; first < rows; first += CHUNK) this.scoreRows(first);
    gaussian.solver.respond(this.totals, this.t);
    for (let k = 0; k < this.seconds.length; k++) {
      const score = this.rows.score[k / sites.axes];
      const second = this.seconds[k];
      const moves = this.totals[k % sites.axes];
      for (let i = 0; i < rows; i++) score.add(i, second[i] * moves[sites.siteOf[i]]);
    }
    this.addGradient(gaussian.u, gaussian.weights, gaussian.weights[0], gradient);
    // The last term is what the determinant would gain from the Newton step that was not taken.
    return gaussian.value + this.determinants() + dot(gaussian.gradient, this.t, sites.size);
  }

  private scoreRows(first: i32): void {
    const gaussian = this.gaussian;
    const axes = gaussian.sites.axes;
    const cells = gaussian.densities.cells;
    const blocks = this.problem.blocks;
    const count = gaussian.load(first, Need.Third);
    this.traces.fill(0, blocks.length * CHUNK);
    for (let i = 0; i < count; i++) this.rowWeights[first + i] = -cells.d2[i];
    this.gatherVariances(0, first, count, 0.5);
    for (let b = 0; b < blocks.length; b++) {
      const part = blocks[b].part;
      this.rows.score[b].from(first).copy(cells.first(part), count);
      for (let a = 0; a < axes; a++) this.seconds[b * axes + a].from(first).copy(this.second(a, part), count);
      this.addTrace(b, cells.third(part), count);
    }
    // Every other third derivative is that in zeta of a second one.
    for (let side = -1; axes > 1 && side <= 1; side += 2) {
      gaussian.load(first, Need.Hessian, side * STEP);
      for (let a = 0; a < axes; a++) {
        this.gatherVariances(a + 1, first, count, ((a == 0 ? 1 : 0.5) * side) / (2 * STEP));
        for (let b = 0; b < blocks.length; b++) this.addTrace(b, this.second(a, blocks[b].part), count);
      }
    }
    for (let b = 0; b < blocks.length; b++) {
      const traces = this.traces.from(b * CHUNK);
      addScaled(this.rows.score[b].from(first), 1, traces, count);
      if (b < axes) gaussian.sites.addRows(this.totals[b], 1, traces, first, count);
    }
  }

  private second(a: Part, b: Part): Vector {
    return this.gaussian.densities.cells.second(min(a, b), max(a, b));
  }

  private gatherVariances(pair: i32, first: i32, count: i32, factor: f64): void {
    const variances = this.gaussian.solver.variances[pair];
    const siteOf = this.gaussian.sites.siteOf.from(first);
    for (let i = 0; i < count; i++) this.variances[i] = factor * variances[siteOf[i]];
  }

  private addTrace(block: i32, derivatives: Vector, count: i32): void {
    addProducts(this.traces.from(block * CHUNK), this.variances, derivatives, count);
  }
}
