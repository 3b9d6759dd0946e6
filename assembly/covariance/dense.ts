import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { factor, invert, logDeterminant } from "../linalg/cholesky";
import { addScaled } from "../linalg/level1";
import { Random } from "../math/random";
import { Dependence } from "./dependence";

/** The share of the variance that each level has to itself, so that a singular matrix has an inverse good to 1e-8. */
export const NUGGET = 1e-8;

/** Levels with a full covariance matrix K, whose inverse is Q. */
export abstract class DenseDependence extends Dependence {
  /** The Cholesky factor of K. */
  protected readonly root: Vector;

  constructor(levels: i32, direct: bool) {
    super(levels, (i64(levels) * (levels - 1)) / 2, direct);
    this.root = Vector.create(i64(levels) * levels);
    for (let b = 0; b < levels; b++) for (let a = b + 1; a < levels; a++) this.link(a, b);
  }

  abstract covariance(a: i32, b: i32): f64;

  variance(level: i32): f64 {
    return this.covariance(level, level);
  }

  correlation(a: i32, b: i32): f64 {
    return this.covariance(a, b) / max(sqrt(this.variance(a) * this.variance(b)), f64.MIN_NORMAL_VALUE);
  }

  draw(random: Random, target: Vector): void {
    const n = this.levels;
    target.fill(0, n);
    for (let j = 0; j < n; j++) addScaled(target.from(j), random.normal(), this.root.from(j * (n + 1)), n - j);
  }

  /** Fills Q from K with a `nugget` on its diagonal. False if that is not positive definite. */
  protected invertCovariance(nugget: f64): bool {
    const n = this.levels;
    for (let b = 0; b < n; b++) {
      for (let a = b; a < n; a++) this.root[a + b * n] = this.covariance(a, b);
      this.root.add(b * (n + 1), nugget);
    }
    this.logDeterminant = NaN;
    if (!factor(this.root, n, n)) return false;
    this.logDeterminant = -logDeterminant(this.root, n, n);
    const position = mark();
    const inverse = Vector.create(i64(n) * n);
    inverse.copy(this.root, n * n);
    invert(inverse, n, n);
    for (let j = 0; j < n; j++) this.diagonal[j] = inverse[j * (n + 1)];
    for (let k = 0; k < this.links; k++) this.couplings[k] = inverse[this.right[k] + this.left[k] * n];
    release(position);
    return true;
  }

  /** A new full matrix from its entries on the pattern. */
  protected unpacked(diagonal: Vector, linked: Vector): Vector {
    const n = this.levels;
    const matrix = Vector.create(i64(n) * n);
    for (let j = 0; j < n; j++) matrix[j * (n + 1)] = diagonal[j];
    for (let k = 0; k < this.links; k++)
      matrix[this.left[k] + this.right[k] * n] = matrix[this.right[k] + this.left[k] * n] = linked[k];
    return matrix;
  }
}
