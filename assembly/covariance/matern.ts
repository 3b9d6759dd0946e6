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
  /** -dQ = Q dK Q on the pattern, and tr(Q dK), which is NaN until they are asked for at a shape. */
  private readonly diagonalFalls: Vector;
  private readonly linkFalls: Vector;
  private trace: f64 = NaN;

  constructor(
    levels: i32,
    private readonly coordinates: Vector,
    private readonly nu: f64,
  ) {
    super(levels, true);
    this.diagonalFalls = Vector.create(levels);
    this.linkFalls = Vector.create((i64(levels) * levels) / 2);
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
    this.trace = NaN;
    this.invertCovariance(NUGGET);
  }

  pullBack(diagonal: Vector, linked: Vector): f64 {
    if (isNaN(this.trace)) this.differentiatePrecision();
    return (
      0.5 * (dot(this.diagonalFalls, diagonal, this.levels) - this.trace) + dot(this.linkFalls, linked, this.links)
    );
  }

  /** The sum over the links of dK times their `values`. It leaves dK in `linkFalls`. */
  alongSlopes(values: Vector): f64 {
    this.trace = NaN;
    for (let k = 0; k < this.links; k++)
      this.linkFalls[k] = this.slope(
        this.distance(this.coordinates.from(2 * this.left[k]), this.right[k]) / this.range,
      );
    return dot(this.linkFalls, values, this.links);
  }

  private differentiatePrecision(): void {
    const n = this.levels;
    const position = mark();
    this.trace = 2 * this.alongSlopes(this.couplings);
    const precision = asSquare(this.unpacked(this.diagonal, this.couplings), n);
    const half = asSquare(Vector.create(i64(n) * n), n);
    const whole = this.unpacked(Vector.create(n), this.linkFalls);
    addProduct(half, precision, asSquare(whole, n));
    whole.fill(0, n * n);
    addProduct(asSquare(whole, n), half, precision);
    for (let j = 0; j < n; j++) this.diagonalFalls[j] = whole[j * (n + 1)];
    // The rounding of the first product cancels only if both triangles count.
    for (let k = 0; k < this.links; k++)
      this.linkFalls[k] = 0.5 * (whole[this.left[k] + this.right[k] * n] + whole[this.right[k] + this.left[k] * n]);
    release(position);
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
