import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { backSolve, forwardSolve } from "../linalg/cholesky";
import { dot } from "../linalg/level1";
import { asSquare } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { expFast } from "../math/exp";
import { DenseDependence, NUGGET } from "./dense";
import { boundedShape } from "./structure";

/** This many ranges apart, sites count as independent: products of smaller correlations would be subnormal, and slow. */
const FAR = 60.0;

/** Matern correlation between places in a plane, for nu = 0.5, 1.5 or 2.5. The shape is the log of the range. */
@final
export class Matern extends DenseDependence {
  private range: f64 = 1;

  constructor(
    levels: i32,
    private readonly coordinates: Vector,
    private readonly nu: f64,
  ) {
    super(levels, true);
  }

  get hasShape(): bool {
    return true;
  }

  shapeToUser(theta: f64): f64 {
    return Math.exp(theta);
  }

  shapeFromUser(value: f64): f64 {
    return boundedShape(Math.log(value));
  }

  /** Midway, on the log scale, between the distance to the nearest site and that to a typical one. */
  get startingShape(): f64 {
    const n = this.levels;
    let total = 0.0;
    for (let a = 0; a < n; a++) {
      let nearest = Infinity;
      let mean = 0.0;
      for (let b = 0; b < n; b++) {
        const distance = this.distance(this.coordinates.from(2 * a), b);
        if (distance > 0) nearest = min(nearest, distance);
        mean += distance / n;
      }
      if (mean > 0) total += 0.5 * Math.log(nearest * mean);
    }
    return total / n - 0.5 * Math.log(4 * this.nu);
  }

  covariance(a: i32, b: i32): f64 {
    return this.kernel(this.distance(this.coordinates.from(2 * a), b) / this.range);
  }

  protected update(): void {
    this.range = Math.exp(this.shape);
    this.invertCovariance(NUGGET);
  }

  /** As dQ = -Q dK Q, this is (tr(Q dK Q M) - tr(Q dK)) / 2. */
  pullBack(diagonal: Vector, linked: Vector): f64 {
    const n = this.levels;
    const position = mark();
    const slopes = Vector.create(this.links);
    for (let k = 0; k < this.links; k++)
      slopes[k] = this.slope(this.distance(this.coordinates.from(2 * this.left[k]), this.right[k]) / this.range);
    const precision = asSquare(this.unpacked(this.diagonal, this.couplings), n);
    const changes = Vector.create(i64(n) * n);
    const moments = Vector.create(i64(n) * n);
    addProduct(asSquare(changes, n), precision, asSquare(this.unpacked(Vector.create(n), slopes), n));
    addProduct(asSquare(moments, n), asSquare(this.unpacked(diagonal, linked), n), precision);
    const value = 0.5 * dot(changes, moments, n * n) - dot(this.couplings, slopes, this.links);
    release(position);
    return value;
  }

  conditional(coordinates: Vector, levels: Indices, weights: Vector): i32 {
    const n = this.levels;
    for (let j = 0; j < n; j++) {
      levels[j] = j;
      weights[j] = this.kernel(this.distance(coordinates, j) / this.range);
    }
    forwardSolve(this.root, n, n, weights);
    this.residual = max(1 - dot(weights, weights, n), 0);
    backSolve(this.root, n, n, weights);
    return n;
  }


  @inline private distance(place: Vector, level: i32): f64 {
    const x = place[0] - this.coordinates[2 * level];
    const y = place[1] - this.coordinates[2 * level + 1];
    return sqrt(x * x + y * y);
  }

  /** The correlation at r ranges. */
  private kernel(r: f64): f64 {
    return r > FAR ? 0 : (this.nu < 1 ? 1 : this.nu < 2 ? 1 + r : 1 + r + (r * r) / 3) * expFast(-r);
  }

  /** Its derivative in the shape. */
  private slope(r: f64): f64 {
    return r > FAR ? 0 : r * (this.nu < 1 ? 1 : this.nu < 2 ? r : (r * (1 + r)) / 3) * expFast(-r);
  }
}
