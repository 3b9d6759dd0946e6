import { Vector } from "../../core/vector";
import { dependenceOf } from "../../covariance/dependence";
import { factor, solve } from "../../linalg/cholesky";
import { addScaled, dot, scale } from "../../linalg/level1";
import { Prior } from "../prior";
import { Sites } from "../sites";
import { FactorBlock } from "./block";

/** Well-mixed designs take about a dozen. */
const MOST_ITERATIONS = 2000;

/**
 * Solves with H by conjugate gradients. The preconditioner is the sum of the blocks' inverses, and of the inverse among
 * constant effects: a constant can pass from one factor to another at almost no cost, which no block sees.
 */
@final
export class ConjugateGradients {
  /** W, by pair of axes. */
  readonly weights: Vector[];
  /** The factor of H among constants, one for each entry of a site. */
  private readonly root: Vector;
  private readonly constants: Vector;
  private readonly residual: Vector;
  private readonly direction: Vector;
  private readonly image: Vector;

  constructor(
    private readonly sites: Sites,
    private readonly prior: Prior,
    private readonly blocks: FactorBlock[],
  ) {
    this.weights = sites.vectors(sites.pairs);
    this.root = Vector.create(sites.width * sites.width);
    this.constants = Vector.create(sites.width);
    this.residual = Vector.create(sites.size);
    this.direction = Vector.create(sites.size);
    this.image = Vector.create(sites.size);
  }

  /** False if H is plainly not positive definite. */
  prepare(weights: Vector[]): bool {
    const sites = this.sites;
    const width = sites.width;
    const loadings = sites.loadings;
    for (let p = 0; p < sites.pairs; p++) this.weights[p].copy(weights[p], sites.count);
    for (let e = 0; e < width; e++) {
      for (let f = 0; f <= e; f++) {
        const weight = weights[sites.axisOf[e] + sites.axisOf[f]];
        const count = this.isFree(sites.factorOf[e]) && this.isFree(sites.factorOf[f]) ? sites.count : 0;
        let total = f == e ? f64(sites.factors[sites.factorOf[e]].levels) : 0;
        for (let s = 0, k = 0; s < count; s++, k += width) total += weight[s] * loadings[k + e] * loadings[k + f];
        this.root[e + f * width] = total;
      }
    }
    return factor(this.root, width, width);
  }

  /** Moves x toward C b, until its squared error in SDs is `share` of what it was. Returns that error. */
  improve(x: Vector, b: Vector, share: f64): f64 {
    const size = this.sites.size;
    const residual = this.residual;
    const direction = this.direction;
    const image = this.image;
    residual.copy(b, size);
    if (dot(x, x, size) > 0) {
      this.times(x, image);
      addScaled(residual, -1, image, size);
    }
    this.precondition(residual, direction);
    let error = dot(residual, direction, size);
    for (let iteration = 0, enough = share * error; error > enough && iteration < MOST_ITERATIONS; iteration++) {
      this.times(direction, image);
      const step = error / dot(direction, image, size);
      if (!(step > 0)) break;
      addScaled(x, step, direction, size);
      addScaled(residual, -step, image, size);
      this.precondition(residual, image);
      const last = error;
      error = dot(residual, image, size);
      scale(direction, error / last, size);
      addScaled(direction, 1, image, size);
    }
    return max(error, 0);
  }

  /** A field may be constrained to have no constant. */
  private isFree(f: i32): bool {
    return !dependenceOf(this.sites.factors[f].components[0].structure);
  }

  private precondition(source: Vector, target: Vector): void {
    const sites = this.sites;
    const constants = this.constants;
    // What presses on a constraint never shrinks, and its rounding would soon outweigh the rest.
    this.prior.centre(source);
    for (let b = 0; b < this.blocks.length; b++) this.blocks[b].solve(source, target);
    for (let e = 0; e < sites.width; e++) {
      const f = sites.factorOf[e];
      const end = this.isFree(f) ? sites.firsts[f + 1] : 0;
      let total = 0.0;
      for (let j = sites.firstEffect(e), q = sites.factors[f].q; j < end; j += q) total += source[j];
      constants[e] = total;
    }
    solve(this.root, sites.width, sites.width, constants);
    for (let e = 0; e < sites.width; e++) {
      const f = sites.factorOf[e];
      const end = sites.firsts[f + 1];
      for (let j = sites.firstEffect(e), q = sites.factors[f].q; j < end; j += q) target.add(j, constants[e]);
    }
  }

  /** target = H x, in one pass over the sites for each pair of axes. */
  private times(x: Vector, target: Vector): void {
    const sites = this.sites;
    const width = sites.width;
    const index = sites.index;
    const loadings = sites.loadings;
    const axisOf = sites.axisOf;
    const count = sites.count;
    this.prior.times(x, target);
    sites.problem.work += count;
    if (width == 2 && sites.axes == 1) {
      const weight = this.weights[0];
      for (let s = 0, k = 0; s < count; s++, k += 2) {
        const pull = weight[s] * (loadings[k] * x[index[k]] + loadings[k + 1] * x[index[k + 1]]);
        target.add(index[k], pull * loadings[k]);
        target.add(index[k + 1], pull * loadings[k + 1]);
      }
      return;
    }
    for (let a = 0; a < sites.axes; a++) {
      for (let b = 0; b < sites.axes; b++) {
        const weight = this.weights[a + b];
        for (let s = 0, k = 0; s < count; s++, k += width) {
          let pull = 0.0;
          for (let e = 0; e < width; e++) if (axisOf[e] == a) pull += loadings[k + e] * x[index[k + e]];
          pull *= weight[s];
          for (let e = 0; e < width; e++) if (axisOf[e] == b) target.add(index[k + e], pull * loadings[k + e]);
        }
      }
    }
  }
}
