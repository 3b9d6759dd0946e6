import { Indices, Vector } from "../../core/vector";
import { GroupColumns } from "../../design/group-columns";
import { Problem } from "../../design/problem";
import { addScaled } from "../../linalg/level1";
import { asBlock, asMatrix } from "../../linalg/matrix";
import { addCrossProduct, addProduct } from "../../linalg/product";

/**
 * The parameters that one group depends on: of each block its dense columns and the sparse ones that the group touches,
 * then the entries of L. A factor of 60 levels so costs a group only the levels it has.
 */
@final
export class LocalColumns {
  size: i32 = 0;
  /** The parameter behind each local one, ascending. */
  readonly index: Indices;
  /** Where each block's local columns start. */
  private readonly starts: Indices;
  private readonly cliques: GroupColumns[] = [];

  constructor(
    private readonly problem: Problem,
    private readonly entries: i32 = problem.slots - problem.coefficients,
  ) {
    this.index = Indices.create(problem.slots);
    this.starts = Indices.create(problem.blocks.length);
    for (let b = 0; b < problem.blocks.length; b++) this.cliques.push(problem.blocks[b].x.cliques(problem.order));
  }

  select(group: i32): void {
    const problem = this.problem;
    const index = this.index;
    let size = 0;
    for (let b = 0; b < problem.blocks.length; b++) {
      const block = problem.blocks[b];
      const dense = block.x.dense;
      const members = this.cliques[b].of(group);
      this.starts[b] = size;
      for (let j = 0; j < dense; j++) index[size++] = block.first + j;
      for (let j = 0, count = this.cliques[b].size(group); j < count; j++)
        index[size++] = block.first + dense + members[j];
    }
    for (let k = 0; k < this.entries; k++) index[size++] = problem.coefficients + k;
    this.size = size;
  }

  /** target (height by local columns) += A X, for A height by count and X those rows of block b. */
  addTimes(b: i32, first: i32, count: i32, a: Vector, target: Vector, height: i32): void {
    const x = this.problem.blocks[b].x;
    const own = target.from(this.starts[b] * height);
    addProduct(
      asMatrix(own, height, x.dense),
      asMatrix(a, height, count),
      asBlock(x.matrix.from(first), count, x.dense, x.stride),
    );
    if (x.sparse == 0) return;
    const slots = this.cliques[b].slots;
    for (let i = 0, e = x.starts[first]; i < count; i++) {
      for (const end = x.starts[first + i + 1]; e < end; e++) {
        addScaled(own.from((x.dense + slots[e]) * height), x.values[e], a.from(i * height), height);
      }
    }
  }

  /** target (local columns by width) += X' A, for A count by width and X those rows of block b. */
  addTransposed(b: i32, first: i32, count: i32, a: Vector, width: i32, target: Vector, stride: i32): void {
    const x = this.problem.blocks[b].x;
    const own = target.from(this.starts[b]);
    addCrossProduct(
      asBlock(own, x.dense, width, stride),
      asBlock(x.matrix.from(first), count, x.dense, x.stride),
      asMatrix(a, count, width),
    );
    if (x.sparse == 0) return;
    const slots = this.cliques[b].slots;
    for (let i = 0, e = x.starts[first]; i < count; i++) {
      for (const end = x.starts[first + i + 1]; e < end; e++) {
        for (let j = 0; j < width; j++) own.add(x.dense + slots[e] + j * stride, x.values[e] * a[i + j * count]);
      }
    }
  }
}
