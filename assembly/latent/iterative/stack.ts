import { atMost, div, high, low, mul, neg } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { triangle } from "../../covariance/structure";
import { one } from "../../math/constants";

/** The matrices of a stack: few enough to stay in the first cache. */
export const HEIGHT = 256;

/** Where entry (i, j) of a symmetric matrix lies in its lower triangle, row by row. */
@inline
export function pairOf(i: i32, j: i32): i32 {
  return triangle(max(i, j)) + min(i, j);
}

/** Small symmetric matrices, held entry by entry, so that each step of a factorisation is one loop over all of them. */
@final
export class Stack {
  private readonly entries: Vector;

  constructor(size: i32) {
    this.entries = Vector.create(triangle(size) * HEIGHT);
  }


  @inline at(i: i32, j: i32): Vector {
    return this.entries.from(pairOf(i, j) * HEIGHT);
  }

  /**
   * The sweep operator on pivot k of the first `size` rows, in `count` matrices. Once some pivots are swept, their block is
   * minus its inverse, and the others' is the Schur complement. False if a pivot is not positive.
   */
  sweep(k: i32, size: i32, count: i32): bool {
    const pivots = this.at(k, k);
    let least = one();
    if (count & 1) pivots[count] = 1;
    for (let c = 0; c < count; c += 2) {
      least = atMost(least, pivots.pair(c));
      pivots.setPair(c, neg(div(one(), pivots.pair(c))));
    }
    for (let i = size - 1; i >= 0; i--) {
      if (i == k) continue;
      const line = this.at(i, k);
      const own = this.at(i, i);
      for (let j = 0; j < i; j++) {
        if (j == k) continue;
        const target = this.at(i, j);
        const other = this.at(j, k);
        for (let c = 0; c < count; c += 2) target.addPair(c, mul(mul(line.pair(c), pivots.pair(c)), other.pair(c)));
      }
      for (let c = 0; c < count; c += 2) {
        const ratio = mul(line.pair(c), pivots.pair(c));
        own.addPair(c, mul(ratio, line.pair(c)));
        line.setPair(c, neg(ratio));
      }
    }
    return min(low(least), high(least)) > 0;
  }
}
