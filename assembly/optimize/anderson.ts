import { Vector } from "../core/vector";
import { factor, solve } from "../linalg/cholesky";
import { addScaled, dot } from "../linalg/level1";

/** How many past steps are combined. */
const DEPTH = 5;
/** Keeps nearly parallel steps from being combined with vast weights. */
const RIDGE = 1e-8;

/**
 * Anderson's acceleration of a fixed-point iteration x = g(x). It finds the combination of the last few iterates whose
 * residuals cancel best, and goes on from the same combination of their images.
 */
@final
export class Anderson {
  /** Rings of the changes from one iterate to the next, then the last iterate's own. */
  private readonly residuals: Vector;
  private readonly images: Vector;
  private readonly gram: Vector = Vector.create(DEPTH * DEPTH);
  private readonly root: Vector = Vector.create(DEPTH * DEPTH);
  private readonly weights: Vector = Vector.create(DEPTH);
  private seen: i32 = 0;

  constructor(private readonly size: i32) {
    this.residuals = Vector.create(i64(size) * (DEPTH + 1));
    this.images = Vector.create(i64(size) * (DEPTH + 1));
  }

  forget(): void {
    this.seen = 0;
  }

  /** Replaces g(x) by the next x. The `residual` is g(x) - x in any units that make its entries comparable. */
  advance(residual: Vector, image: Vector): void {
    const size = this.size;
    const known = min(this.seen, DEPTH);
    const newest = (this.seen++ + DEPTH - 1) % DEPTH;
    this.record(this.residuals, newest, residual);
    this.record(this.images, newest, image);
    for (let k = 0; k < known; k++) {
      const change = this.residuals.from(k * size);
      const product = dot(change, this.residuals.from(newest * size), size);
      this.gram[max(k, newest) + min(k, newest) * DEPTH] = k == newest ? (1 + RIDGE) * product : product;
      this.weights[k] = dot(change, residual, size);
    }
    this.root.copy(this.gram, DEPTH * DEPTH);
    if (!factor(this.root, DEPTH, known)) return this.forget();
    solve(this.root, DEPTH, known, this.weights);
    for (let k = 0; k < known; k++) addScaled(image, -this.weights[k], this.images.from(k * size), size);
  }

  private record(ring: Vector, place: i32, value: Vector): void {
    const size = this.size;
    const last = ring.from(DEPTH * size);
    const change = ring.from(place * size);
    if (this.seen > 1) {
      change.copy(value, size);
      addScaled(change, -1, last, size);
    }
    last.copy(value, size);
  }
}
