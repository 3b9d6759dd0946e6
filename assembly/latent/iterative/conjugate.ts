import { Vector } from "../../core/vector";
import { dependenceOf } from "../../covariance/dependence";
import { factor, solve } from "../../linalg/cholesky";
import { addScaled, dot, scale, sum } from "../../linalg/level1";
import { Sites } from "../sites";
import { CellPrecision } from "./precision";

/** Well-mixed designs take about a dozen. */
const MOST_ITERATIONS = 2000;

/**
 * Solves with H by conjugate gradients. The preconditioner is the sum of the blocks' inverses, and of the inverse among
 * constant effects: a constant can pass from one factor to another at almost no cost, which no block sees.
 */
@final
export class ConjugateGradients {
  private readonly sites: Sites;
  /** The factor of H among constants, one for each entry of a site. */
  private readonly root: Vector;
  private readonly constants: Vector;
  private readonly residual: Vector;
  private readonly direction: Vector;
  private readonly image: Vector;

  constructor(private readonly precision: CellPrecision) {
    const sites = precision.sites;
    this.sites = sites;
    this.root = Vector.create(sites.width * sites.width);
    this.constants = Vector.create(sites.width);
    this.residual = Vector.create(sites.size);
    this.direction = Vector.create(sites.size);
    this.image = Vector.create(sites.size);
  }

  /** False if H is plainly not positive definite. */
  prepare(): bool {
    const sites = this.sites;
    const width = sites.width;
    for (let e = 0; e < width; e++) {
      for (let f = 0; f <= e; f++) {
        const free = this.isFree(sites.factorOf[e]) && this.isFree(sites.factorOf[f]);
        const prior = f == e ? f64(sites.factors[sites.factorOf[e]].levels) : 0;
        this.root[e + f * width] = prior + sum(this.precision.weights(e, f), free ? this.precision.root.count : 0);
      }
    }
    return factor(this.root, width, width);
  }

  /** Moves x toward C b, until its squared error in SDs is `share` of what it was, or is `enough`. Returns that error. */
  improve(x: Vector, b: Vector, share: f64, enough: f64 = 0): f64 {
    const size = this.sites.size;
    const residual = this.residual;
    const direction = this.direction;
    const image = this.image;
    residual.copy(b, size);
    if (dot(x, x, size) > 0) {
      this.precision.times(x, image);
      addScaled(residual, -1, image, size);
    }
    this.precondition(residual, direction);
    let error = dot(residual, direction, size);
    for (
      let iteration = 0, goal = max(share * error, enough);
      error > goal && iteration < MOST_ITERATIONS;
      iteration++
    ) {
      this.precision.times(direction, image);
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
    this.precision.prior.centre(source);
    this.precision.solveBlocks(source, target, false);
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
}
