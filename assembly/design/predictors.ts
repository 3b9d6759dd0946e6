import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { multiply, sum } from "../linalg/level1";
import { asBlock, asColumn } from "../linalg/matrix";
import { addCrossProduct, addProduct } from "../linalg/product";
import { GroupColumns } from "./group-columns";
import { RowOrder } from "./order";

/** Rows are worked through in blocks that stay in the first-level cache. */
const BLOCK = 256;

/** A design matrix X: `dense` columns stored whole, then `sparse` ones stored by row. */
@final
export class Predictors {
  sparse: i32 = 0;
  /** Whether it is known to be one column of ones, which need not be read. */
  ones: bool = false;
  /** Row i has entries `starts[i] .. starts[i + 1]`, in ascending `columns`, which count from the first sparse one. */
  starts: Indices = Indices.none();
  columns: Indices = Indices.none();
  values: Vector = Vector.none();

  constructor(
    readonly rows: i32,
    readonly matrix: Vector,
    readonly stride: i32,
    readonly dense: i32,
  ) {}


  @inline get size(): i32 {
    return this.dense + this.sparse;
  }


  @inline column(j: i32): Vector {
    return this.matrix.from(j * this.stride);
  }

  /** target += X beta. */
  addTimes(beta: Vector, target: Vector): void {
    const rows = this.rows;
    for (let i = 0; i < rows; i += 4 * BLOCK) {
      const count = min(4 * BLOCK, rows - i);
      addProduct(
        asColumn(target.from(i), count),
        asBlock(this.matrix.from(i), count, this.dense, this.stride),
        asColumn(beta, this.dense),
      );
    }
    if (this.sparse == 0) return;
    const starts = this.starts;
    const columns = this.columns;
    const values = this.values;
    const tail = beta.from(this.dense);
    for (let i = 0, e = 0; i < rows; i++) {
      for (const end = starts[i + 1]; e < end; e++) target.add(i, values[e] * tail[columns[e]]);
    }
  }

  /** target += X' r. */
  addTransposed(r: Vector, target: Vector): void {
    const rows = this.rows;
    if (this.ones) return target.add(0, sum(r, rows));
    addCrossProduct(
      asColumn(target, this.dense),
      asBlock(this.matrix, rows, this.dense, this.stride),
      asColumn(r, rows),
    );
    if (this.sparse == 0) return;
    const starts = this.starts;
    const columns = this.columns;
    const values = this.values;
    const tail = target.from(this.dense);
    for (let i = 0, e = 0; i < rows; i++) {
      for (const end = starts[i + 1]; e < end; e++) tail.add(columns[e], values[e] * r[i]);
    }
  }

  /** target += X' diag(w) Y. When Y is X, only the lower triangle is right. */
  addGram(w: Vector, other: Predictors, target: Vector, stride: i32): void {
    const position = mark();
    if (this.ones) {
      const totals = Vector.create(other.size);
      other.addTransposed(w, totals);
      for (let j = 0; j < other.size; j++) target.add(j * stride, totals[j]);
      return release(position);
    }
    const height = min(BLOCK, this.rows) + 2;
    // The weights go with whichever has fewer columns.
    const narrow = this.dense < other.dense ? this : other;
    const scaled = Vector.create(height * narrow.dense);
    for (let i = 0; i < this.rows; i += BLOCK) {
      const count = min(BLOCK, this.rows - i);
      for (let j = 0; j < narrow.dense; j++)
        multiply(scaled.from(j * height), w.from(i), narrow.column(j).from(i), count);
      const weighted = asBlock(scaled, count, narrow.dense, height);
      addCrossProduct(
        asBlock(target, this.dense, other.dense, stride),
        narrow == other ? asBlock(this.matrix.from(i), count, this.dense, this.stride) : weighted,
        narrow == other ? weighted : asBlock(other.matrix.from(i), count, other.dense, other.stride),
        other == this,
      );
    }
    release(position);
    if (this.sparse > 0) this.addSparseByDense(w, other, target.from(this.dense), 1, stride);
    if (other.sparse > 0 && other != this)
      other.addSparseByDense(w, this, target.from(other.dense * stride), stride, 1);
    if (this.sparse > 0 && other.sparse > 0) {
      this.addSparseBySparse(w, other, target.from(this.dense + other.dense * stride), stride);
    }
  }

  /** x' A x for row i and a symmetric A. */
  quadraticForm(i: i32, a: Vector, stride: i32): f64 {
    const first = this.sparse > 0 ? this.starts[i] - this.dense : 0;
    const count = this.sparse > 0 ? this.starts[i + 1] - first : this.dense;
    let total = 0.0;
    for (let j = 0; j < count; j++) {
      const line = a.from(this.columnOf(j, first) * stride);
      for (let k = 0; k < count; k++)
        total += this.entry(i, j, first) * this.entry(i, k, first) * line[this.columnOf(k, first)];
    }
    return total;
  }

  /** The sparse columns that each group touches. */
  cliques(order: RowOrder): GroupColumns {
    const bounds = Indices.create(order.groups + 1);
    if (this.sparse > 0) for (let g = 0; g <= order.groups; g++) bounds[g] = this.starts[order.starts[g]];
    return new GroupColumns(order.groups, bounds, this.columns, this.sparse);
  }

  /** Entry j of a row, counting its dense ones first; `first + j` is then the place of a sparse one. */
  private entry(i: i32, j: i32, first: i32): f64 {
    return j < this.dense ? this.column(j)[i] : this.values[first + j];
  }

  private columnOf(j: i32, first: i32): i32 {
    return j < this.dense ? j : this.dense + this.columns[first + j];
  }

  private addSparseByDense(w: Vector, other: Predictors, target: Vector, sparseStep: i32, denseStep: i32): void {
    const starts = this.starts;
    const columns = this.columns;
    const values = this.values;
    const dense = other.dense;
    const stride = other.stride;
    for (let i = 0, e = 0, rows = this.rows; i < rows; i++) {
      const row = other.matrix.from(i);
      for (const end = starts[i + 1]; e < end; e++) {
        const weight = w[i] * values[e];
        const line = target.from(columns[e] * sparseStep);
        for (let j = 0; j < dense; j++) line.add(j * denseStep, weight * row[j * stride]);
      }
    }
  }

  private addSparseBySparse(w: Vector, other: Predictors, target: Vector, stride: i32): void {
    const starts = this.starts;
    const columns = this.columns;
    const values = this.values;
    for (let i = 0, rows = this.rows; i < rows; i++) {
      const end = starts[i + 1];
      for (let f = other.starts[i], last = other.starts[i + 1]; f < last; f++) {
        const weight = w[i] * other.values[f];
        const line = target.from(other.columns[f] * stride);
        for (let e = other == this ? f : starts[i]; e < end; e++) line.add(columns[e], weight * values[e]);
      }
    }
  }
}
