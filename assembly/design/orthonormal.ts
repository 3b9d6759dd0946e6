import { add, madd, splat, total } from "../core/lanes";
import { Vector } from "../core/vector";
import { addScaled, dot, scale, swap } from "../linalg/level1";

/** A residual this small, beside the columns it was computed from, is rounding error. */
const DEPENDENT = 1e-11;

/** What is done to a column before it is used. */
export const enum Treatment {
  None,
  Scale,
  Orthogonalise,
}

/**
 * Columns Q = X T with mean square 1 and no correlation, by modified Gram-Schmidt, one column at a time. T and its
 * inverse R are upper triangular, so the first k columns of Q span the first k of X.
 */
@final
export class Orthonormal {
  size: i32 = 0;
  /** T: coefficients on Q to coefficients on X. Its stride is `capacity`, as is R's. */
  readonly toUser: Vector;
  /** R. */
  readonly fromUser: Vector;
  private readonly norms: Vector;

  constructor(
    readonly matrix: Vector,
    readonly stride: i32,
    readonly rows: i32,
    readonly capacity: i32,
  ) {
    this.toUser = Vector.create(capacity * capacity);
    this.fromUser = Vector.create(capacity * capacity);
    this.norms = Vector.create(capacity);
  }

  /** Where the caller writes the column to be appended. */
  get next(): Vector {
    return this.matrix.from(this.size * this.stride);
  }

  /** Takes in `next`, unless it depends on the columns before it. */
  append(treatment: Treatment): bool {
    const j = this.size;
    const t = this.toUser.from(j * this.capacity);
    const r = this.fromUser.from(j * this.capacity);
    t.fill(0, j);
    r.fill(0, j);
    t[j] = 1;
    let norm = treatment == Treatment.None ? 1 : this.norm();
    this.norms[j] = norm;
    if (treatment == Treatment.Orthogonalise && j > 0) {
      norm = this.project(t, r);
      // After heavy cancellation, what is left holds rounding error along the earlier columns.
      if (norm < 1e-3 * this.norms[j]) norm = this.project(t, r);
    }
    let magnitude = 0.0;
    for (let k = 0; k <= j; k++) magnitude += abs(t[k]) * this.norms[k];
    if (!(norm > DEPENDENT * magnitude)) return false;
    if (norm != 1) scale(this.next, 1 / norm, this.rows);
    scale(t, 1 / norm, j + 1);
    r[j] = norm;
    this.size++;
    return true;
  }

  /** Exchanges two columns of Q. T and R are then triangular only in their former order. */
  exchange(a: i32, b: i32): void {
    const capacity = this.capacity;
    swap(this.matrix.from(a * this.stride), this.matrix.from(b * this.stride), this.rows);
    swap(this.toUser.from(a * capacity), this.toUser.from(b * capacity), capacity);
    swap(this.fromUser.from(a), this.fromUser.from(b), capacity, capacity);
  }

  private norm(): f64 {
    return sqrt(dot(this.next, this.next, this.rows) / this.rows);
  }

  private project(t: Vector, r: Vector): f64 {
    let overlap = dot(this.matrix, this.next, this.rows) / this.rows;
    for (let k = 0; k < this.size; k++) {
      addScaled(t, -overlap, this.toUser.from(k * this.capacity), k + 1);
      r.add(k, overlap);
      overlap = this.subtract(overlap, this.matrix.from(k * this.stride)) / this.rows;
    }
    return sqrt(overlap);
  }

  /** Takes a multiple of a column from `next`, and in the same pass finds its product with the column after that one. */
  private subtract(multiple: f64, column: Vector): f64 {
    const next = this.next;
    const following = column.from(this.stride);
    const factor = splat(-multiple);
    let first = splat(0);
    let second = first;
    const whole = this.rows & ~3;
    for (let i = 0; i < whole; i += 4) {
      const low = madd(factor, column.pair(i), next.pair(i));
      const high = madd(factor, column.pair(i + 2), next.pair(i + 2));
      next.setPair(i, low);
      next.setPair(i + 2, high);
      first = madd(low, following.pair(i), first);
      second = madd(high, following.pair(i + 2), second);
    }
    addScaled(next.from(whole), -multiple, column.from(whole), this.rows & 3);
    return total(add(first, second)) + dot(next.from(whole), following.from(whole), this.rows & 3);
  }
}

/** A stride for columns of this length: even, with room for a spare lane, and off the powers of two. */
export function columnStride(rows: i32): i32 {
  return (rows | 15) + 3;
}
