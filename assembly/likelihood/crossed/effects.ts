import { mark, release } from "../../core/arena";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Gaussian } from "../../latent/gaussian";
import { addScaled } from "../../linalg/level1";
import { asBlock, asMatrix, asSquare } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";

/** The joint conditional mode of u, and each level's block of the inverse curvature there, factor by factor. */
@final
export class Effects {
  /** Where they were read from, if it was the general engine. */
  gaussian: Gaussian | null = null;
  private readonly modes: Vector[] = [];
  private readonly covariances: Vector[] = [];

  /** Starts at the prior, where a level with no rows stays. */
  constructor(private readonly problem: Problem) {
    for (let f = 0; f < problem.factors.length; f++) {
      const q = problem.factors[f].q;
      const levels = problem.factors[f].levels;
      const covariances = Vector.create(i64(levels) * q * q);
      for (let level = 0; level < levels; level++)
        for (let a = 0; a < q; a++) covariances[level * q * q + a * (q + 1)] = 1;
      this.modes.push(Vector.create(i64(levels) * q));
      this.covariances.push(covariances);
    }
  }


  @inline mode(f: i32, level: i32): Vector {
    return this.modes[f].from(level * this.problem.factors[f].q);
  }


  @inline covariance(f: i32, level: i32): Vector {
    const q = this.problem.factors[f].q;
    return this.covariances[f].from(level * q * q);
  }

  /** Takes one level of every factor from their joint mode u, and a root S of its covariance S S'. */
  writeGroup(level: i32, u: Vector, spread: Vector, size: i32): void {
    for (let f = 0; f < this.modes.length; f++) {
      const q = this.problem.factors[f].q;
      this.mode(f, level).copy(u, q);
      writeProduct(this.covariance(f, level), q, size, spread, size, spread, size);
      u = u.from(q);
      spread = spread.from(q);
    }
  }

  /** Takes them from the general engine, at the problem's current parameters. */
  read(gaussian: Gaussian): Effects {
    const factors = this.problem.factors;
    const solver = gaussian.solver;
    if (!gaussian.find()) {
      gaussian.dropConvexity();
      solver.factor(gaussian.weights);
    }
    solver.invert();
    for (let f = 0; f < factors.length; f++) {
      const q = factors[f].q;
      for (let level = 0, first = gaussian.sites.firsts[f]; level < factors[f].levels; level++, first += q) {
        this.mode(f, level).copy(gaussian.u.from(first), q);
        for (let k = 0; k < q * q; k++)
          this.covariance(f, level)[k] = solver.covariance(first + (k % q), first + k / q);
        for (let a = 0; a < q; a++)
          this.covariance(f, level).add(a * (q + 1), solver.sharedVariance(gaussian.sites.offsets[f] + a));
      }
    }
    this.gaussian = gaussian;
    return this;
  }

  /** Adds to zeroed arrays the effects b of one of the user's terms, and their covariances, level by level. */
  toUser(term: i32, modes: Vector, covariances: Vector, scaled: bool = false): void {
    const component = this.problem.components[term];
    const factor = component.factor;
    const f = this.problem.factors.indexOf(factor);
    const size = component.size;
    const position = mark();
    const root = Vector.create(size * size);
    const half = Vector.create(size * size);
    if (scaled) component.structure.writeRoot(this.problem.x.from(component.first), root);
    else component.userRoot(this.problem.x.from(component.first), root);
    addProduct(
      asMatrix(modes, size, factor.levels),
      asSquare(root, size),
      asBlock(this.modes[f].from(component.offset), size, factor.levels, factor.q),
    );
    if (factor.q == 1) addScaled(covariances, root[0] * root[0], this.covariances[f], factor.levels);
    for (let level = 0; factor.q > 1 && level < factor.levels; level++) {
      const own = this.covariance(f, level).from(component.offset * (factor.q + 1));
      writeProduct(half, size, size, root, size, own, factor.q);
      writeProduct(covariances.from(level * size * size), size, size, half, size, root, size);
    }
    release(position);
  }
}

/** target = A B', square. A level has too few effects for the blocked product to pay. */
function writeProduct(target: Vector, size: i32, terms: i32, a: Vector, aStride: i32, b: Vector, bStride: i32): void {
  for (let j = 0; j < size; j++) {
    for (let i = 0; i < size; i++) {
      let total = 0.0;
      for (let k = 0; k < terms; k++) total += a[i + k * aStride] * b[j + k * bStride];
      target[i + j * size] = total;
    }
  }
}
