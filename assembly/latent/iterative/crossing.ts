import { add, div, even, madd, neg, splat, sub, total } from "../../core/lanes";
import { Indices, pairAt, Vector } from "../../core/vector";
import { triangle } from "../../covariance/structure";
import { one } from "../../math/constants";
import { logLanes } from "../../math/log";
import { Combinations } from "../combinations";
import { Region } from "./region";
import { HEIGHT, pairOf, Stack } from "./stack";

/** A region that has not been heard from yet is taken to be known, to this precision. */
const KNOWN = 1e30;

/** One of the two regions of a crossing, whose entries there begin at `offset`. */
@final
class Side {
  /** By cell of the crossing: the region's own cell. */
  readonly cells: Indices;
  /** By the region's cell: how many cells of the crossing it is in. */
  readonly degrees: Vector;
  private readonly shareStore: Vector;
  private readonly precisionStore: Vector;

  constructor(
    readonly region: Region,
    readonly offset: i32,
    private readonly count: i32,
  ) {
    this.cells = Indices.create(count);
    this.degrees = Vector.create(region.count);
    this.shareStore = Vector.create(i64(triangle(region.width)) * even(count));
    this.precisionStore = Vector.create(i64(triangle(region.width)) * even(region.count));
  }

  /** By cell of the crossing: the weights that the other side leaves this one. */
  @inline shares(e: i32, f: i32): Vector {
    return this.shareStore.from(pairOf(e, f) * even(this.count));
  }

  /** By the region's cell: the inverse of its covariance matrix. */
  @inline precisions(e: i32, f: i32): Vector {
    return this.precisionStore.from(pairOf(e, f) * even(this.region.count));
  }
}

/**
 * Gaussian belief propagation between two regions, through the pairs of their cells that meet. Such a pair has the weights
 * M, of which each side gets the share S that is left once the other's effects are integrated out. Its effects have the
 * precision M + P, where P holds each side's own precision less S. With C each covariance matrix,
 *
 *     log det H = the sides' own  -  the sum over pairs of  (log det C - the sum over its sides of log det C).
 *
 * That is exact where no loop runs through both regions, and stationary in the shares, so C is its exact derivative in M.
 */
@final
export class Crossing extends Region {
  private readonly left: Side;
  private readonly right: Side;
  private readonly stack: Stack;

  constructor(left: Region, right: Region, pairs: Combinations, sites: i32) {
    super(pairs.codes, pairs.count, left.width + right.width);
    this.left = new Side(left, 0, pairs.count);
    this.right = new Side(right, left.width, pairs.count);
    this.stack = new Stack(left.width + right.width);
    for (let k = 0; k < 2; k++) {
      const side = k == 0 ? this.left : this.right;
      for (let s = 0; s < sites; s++) side.cells[pairs.codes[s]] = side.region.cellOf[s];
      for (let c = 0; c < pairs.count; c++) side.degrees.add(side.cells[c], 1);
    }
    this.forget();
  }

  /** One round. */
  update(): f64 {
    const leftover = this.tell(this.left, this.right) + this.tell(this.right, this.left) + this.believe();
    if (isNaN(leftover)) this.forget();
    return leftover;
  }

  logDeterminant(): f64 {
    let value = -this.logVolume(this, Vector.none());
    for (let k = 0; k < 2; k++) {
      const side = k == 0 ? this.left : this.right;
      value += side.region.logDeterminant() + this.logVolume(side.region, side.degrees);
    }
    return value;
  }

  /** Only the right side is heard before it is told. */
  private forget(): void {
    const side = this.right;
    for (let e = 0; e < side.region.width; e++) {
      for (let f = 0; f <= e; f++) {
        side.shares(e, f).fill(0, this.count);
        side.precisions(e, f).fill(e == f ? KNOWN : 0, side.region.count);
      }
    }
  }

  /** Renews a side's shares, and then its region. */
  private tell(side: Side, other: Side): f64 {
    const region = side.region;
    const stack = this.stack;
    for (let e = 0; e < region.width; e++) for (let f = 0; f <= e; f++) region.weights(e, f).fill(0, region.count);
    for (let first = 0; first < this.count; first += HEIGHT) {
      const count = this.load(first, other, other);
      const cells = side.cells.from(first);
      if (!this.sweep(other.offset, other.offset + other.region.width, this.width, count)) return NaN;
      for (let e = 0; e < region.width; e++) {
        for (let f = 0; f <= e; f++) {
          const source = stack.at(side.offset + e, side.offset + f);
          const shares = side.shares(e, f).from(first);
          const weights = region.weights(e, f);
          for (let c = 0; c < count; c++) {
            const share = source[c];
            shares[c] = share;
            weights.add(cells[c], share);
          }
        }
      }
    }
    const leftover = region.update();
    for (let first = 0; first < region.count && !isNaN(leftover); first += HEIGHT) {
      const count = this.loadCovariances(region, first);
      if (!this.sweep(0, region.width, region.width, count)) return NaN;
      for (let e = 0; e < region.width; e++)
        for (let f = 0; f <= e; f++) negate(side.precisions(e, f).from(first), stack.at(e, f), count);
    }
    return leftover;
  }

  /** Fills the covariances. Returns half the sum of the squared relative errors in the variances that the left side has. */
  private believe(): f64 {
    const left = this.left;
    let misfit = splat(0);
    for (let first = 0; first < this.count; first += HEIGHT) {
      const count = this.load(first, left, this.right);
      const cells = left.cells.from(first);
      if (!this.sweep(0, this.width, this.width, count)) return NaN;
      for (let e = 0; e < this.width; e++) {
        for (let f = 0; f <= e; f++) negate(this.covariances(e, f).from(first), this.stack.at(e, f), count);
        if (e >= left.region.width) continue;
        const own = this.covariances(e, e).from(first);
        const theirs = left.region.covariances(e, e);
        for (let c = 0; c + 1 < count; c += 2) {
          const error = sub(div(own.pair(c), pairAt(theirs, cells, c)), one());
          misfit = madd(error, error, misfit);
        }
      }
    }
    return 0.5 * total(misfit);
  }

  /** Stacks M from a cell on, with the P of one side or two. Returns how many cells that is. */
  private load(first: i32, low: Side, high: Side): i32 {
    const count = min(HEIGHT, this.count - first);
    for (let e = 0; e < this.width; e++) {
      const side = e < this.right.offset ? this.left : this.right;
      const cells = side.cells.from(first);
      for (let f = 0; f <= e; f++) {
        const target = this.stack.at(e, f);
        const weights = this.weights(e, f).from(first);
        if (f < side.offset || (side != low && side != high)) {
          target.copy(weights, count);
          continue;
        }
        const shares = side.shares(e - side.offset, f - side.offset).from(first);
        const precisions = side.precisions(e - side.offset, f - side.offset);
        for (let c = 0; c < count; c += 2)
          target.setPair(c, add(weights.pair(c), sub(pairAt(precisions, cells, c), shares.pair(c))));
      }
    }
    return count;
  }

  private loadCovariances(region: Region, first: i32): i32 {
    const count = min(HEIGHT, region.count - first);
    for (let e = 0; e < region.width; e++)
      for (let f = 0; f <= e; f++) this.stack.at(e, f).copy(region.covariances(e, f).from(first), count);
    return count;
  }

  private sweep(from: i32, to: i32, size: i32, count: i32): bool {
    for (let k = from; k < to; k++) if (!this.stack.sweep(k, size, count)) return false;
    return true;
  }

  /** The sum over a region's cells of log det C, each as many times as its degree if those are given. */
  private logVolume(region: Region, degrees: Vector): f64 {
    let volume = splat(0);
    for (let first = 0; first < region.count; first += HEIGHT) {
      const count = this.loadCovariances(region, first);
      // From the last pivot, so that the rows which are swept already can be left behind.
      for (let k = region.width - 1; k >= 0; k--) {
        const pivots = this.stack.at(k, k);
        if (count & 1) pivots[count] = 1;
        for (let c = 0; c < count; c += 2)
          volume = madd(logLanes(pivots.pair(c)), degrees.exists ? degrees.pair(first + c) : one(), volume);
        if (k > 0) this.stack.sweep(k, k + 1, count);
      }
    }
    return total(volume);
  }
}

function negate(target: Vector, source: Vector, count: i32): void {
  for (let c = 0; c < count; c += 2) target.setPair(c, neg(source.pair(c)));
}
