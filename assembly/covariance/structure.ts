import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { addScaled, largest, scale } from "../linalg/level1";

/** Central differences over this step leave about 1e-10 of a derivative. */
const STEP = 1e-5;

/** Plus or minus this stands for a shape at an edge of its range: a correlation of 1, or a range of 0 or infinity. */
export const EDGE_SHAPE = 200.0;

export function isEdgeShape(theta: f64): bool {
  return abs(theta) > EDGE_SHAPE - 1;
}

export function boundedShape(theta: f64): f64 {
  return min(max(theta, -EDGE_SHAPE), EDGE_SHAPE);
}

/**
 * How the effects of one random term vary. A level's effects are b = L u with each u standard normal, so a variance of 0
 * or a correlation of 1 is an ordinary value of the parameters theta. Integrators see the entries of L, never theta.
 *
 * Where levels are correlated, one more parameter may follow those of L: the shape of that correlation.
 */
export abstract class Structure {
  constructor(
    /** Effects per level. */
    readonly size: i32,
    /** How many parameters L has. */
    readonly roots: i32,
    /** Whether they are the entries of L themselves, row by row. */
    readonly direct: bool,
  ) {}

  get hasShape(): bool {
    return false;
  }

  get parameters(): i32 {
    return this.roots + i32(this.hasShape);
  }

  /** Whether the model stays the same when its columns are replaced by combinations of them. */
  get mixable(): bool {
    return false;
  }

  /** Whether entry (a, b) of L, with b <= a, can be other than 0. */
  hasEntry(a: i32, b: i32): bool {
    return true;
  }

  /** Writes those entries of L, which is `size` by `size`. */
  abstract writeRoot(theta: Vector, root: Vector): void;

  /** Sets the parameters of L from G = L L', which it may overwrite. Any diagonal G will do as a start. */
  abstract fromCovariance(covariance: Vector, theta: Vector): void;

  /** The nearest value of parameter k that a search approaches without ever reaching. NaN if there is none. */
  nearestEdge(k: i32, value: f64): f64 {
    return 0;
  }

  /** Whether G is singular with parameter k at an edge. The gradient vanishes there, whatever the data. */
  isBoundary(k: i32): bool {
    return true;
  }

  /** From the shape parameter to the correlation or range that users read, and back. */
  shapeToUser(theta: f64): f64 {
    return theta;
  }

  shapeFromUser(value: f64): f64 {
    return value;
  }

  /** A shape at an edge counts as known. */
  shapeSlope(theta: f64): f64 {
    if (isEdgeShape(theta)) return 0;
    return (this.shapeToUser(theta + STEP) - this.shapeToUser(theta - STEP)) / (2 * STEP);
  }

  /** Writes the first-order change in L for a `change` in theta. */
  differentiate(theta: Vector, change: Vector, target: Vector): void {
    if (this.direct) return this.writeRoot(change, target);
    const entries = this.size * this.size;
    const step = STEP / max(largest(change, this.roots), f64.MIN_NORMAL_VALUE / STEP);
    const position = mark();
    const point = Vector.create(this.roots);
    const below = Vector.create(entries);
    point.copy(theta, this.roots);
    addScaled(point, step, change, this.roots);
    this.writeRoot(point, target);
    addScaled(point, -2 * step, change, this.roots);
    this.writeRoot(point, below);
    addScaled(target, -1, below, entries);
    scale(target, 0.5 / step, entries);
    release(position);
  }
}

/** The entries in the lower triangle of a square matrix. */
export function triangle(size: i32): i32 {
  return (size * (size + 1)) / 2;
}
