import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";

/** The place of the shift among the local parameters. The SD of factor f follows at f + 1, and then come coefficients. */
export const SHIFT = 0;

/**
 * The layout of what units add up at one shift: their error, then their gradient in the local parameters, then columns of
 * the lower triangle of their Hessian. The local parameters are those that one unit of the top tier depends on.
 */
@final
export class Sums {
  /** The number of local parameters. Without a Hessian there are no coefficients among them. */
  size: i32 = 0;
  /** The slot behind each local parameter, and the local parameter of each slot, or 0 if it has none. */
  readonly slots: Indices;
  readonly places: Indices;

  /** `curved`: whether there is a Hessian. */
  constructor(
    private readonly problem: Problem,
    readonly curved: bool,
  ) {
    this.slots = Indices.create(problem.slots + 1);
    this.places = Indices.create(problem.slots);
  }

  /** Starts on another unit of the top tier. */
  reset(): void {
    const problem = this.problem;
    for (let j = 1; j < this.size; j++) this.places[this.slots[j]] = 0;
    this.size = 1;
    for (let f = 0; f < problem.factors.length; f++) this.include(problem.factors[f].firstSlot);
    for (let b = 0; b < problem.blocks.length && this.curved; b++)
      for (let j = 0; j < problem.blocks[b].x.dense; j++) this.include(problem.blocks[b].first + j);
  }

  /** Takes in the sparse columns of a group of the leading factor. */
  includeGroup(group: i32): void {
    const problem = this.problem;
    const starts = problem.order.starts;
    for (let b = 0; b < problem.blocks.length && this.curved; b++) {
      const x = problem.blocks[b].x;
      if (x.sparse == 0) continue;
      for (let e = x.starts[starts[group]]; e < x.starts[starts[group + 1]]; e++)
        this.include(problem.blocks[b].first + x.dense + x.columns[e]);
    }
  }

  /** With so many columns of the Hessian. */
  @inline length(columns: i32): i32 {
    return 1 + this.size + (this.curved ? this.size * columns : 0);
  }


  @inline gradient(sums: Vector): Vector {
    return sums.from(1);
  }


  @inline hessian(sums: Vector): Vector {
    return sums.from(1 + this.size);
  }

  private include(slot: i32): void {
    if (this.places[slot] > 0) return;
    this.places[slot] = this.size;
    this.slots[this.size++] = slot;
  }
}

/** Adds to entry (i, j) of a symmetric matrix, of which the lower triangle is kept. */
@inline
export function addLower(matrix: Vector, stride: i32, i: i32, j: i32, value: f64): void {
  matrix.add(max(i, j) + min(i, j) * stride, value);
}
