import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { factorSemidefinite, solve } from "../linalg/cholesky";
import { addScaled, largest, multiply, scale } from "../linalg/level1";
import { Column } from "../model/input";
import { RowOrder } from "./order";
import { columnStride, Orthonormal, Treatment } from "./orthonormal";
import { Predictors } from "./predictors";

/** A pivot of the Gram matrix this small, beside its diagonal, marks a dependent column. */
const DEPENDENT = 1e-9;

/**
 * The columns that the engine fits in place of the user's: the dense ones orthonormal, the sparse ones as they are, and
 * none that depends on those before it. Penalised columns stay as they are, and all stay: the penalty tells them apart.
 */
export class Basis {
  x!: Predictors;
  /** The user's column behind each of `x`. */
  readonly source: Indices;
  /** 1 for each of the user's columns that was left out. */
  readonly aliased: Indices;
  /** Whether any column is penalised. */
  penalised: bool = false;
  private dense!: Orthonormal;
  /** With sparse columns, the Cholesky factor of X'X, in the user's order. */
  private gram: Vector = Vector.none();

  /** `mask`, if present, is 0 in the rows where these columns have no effect. `raw` keeps the columns as they are. */
  constructor(
    readonly columns: Column[],
    private readonly order: RowOrder,
    private readonly mask: Vector,
    raw: bool,
  ) {
    this.source = Indices.create(columns.length);
    this.aliased = Indices.create(columns.length);
    const position = mark();
    this.build(raw);
    while (!raw && this.x.sparse > 0 && this.findsAliases()) {
      release(position);
      this.build(raw);
    }
  }

  /** Whether these columns have an effect in row i. */
  counts(i: i32): bool {
    return !this.mask.exists || this.mask[i] != 0;
  }

  /** How far a unit of coefficient j moves the linear predictor. */
  unit(j: i32): f64 {
    const column = this.columns[this.source[j]];
    return j < this.x.dense ? 1 : largest(column.values, column.length);
  }

  toUser(beta: Vector, user: Vector): void {
    const dense = this.dense;
    user.fill(0, this.columns.length);
    for (let j = 0; j < dense.size; j++) {
      for (let k = 0; k <= j; k++) user.add(this.source[k], dense.toUser[k + j * dense.capacity] * beta[j]);
    }
    for (let j = dense.size; j < this.x.size; j++) user[this.source[j]] = beta[j];
  }

  /** Takes the coefficients of aliased columns to be 0. */
  fromUser(user: Vector, beta: Vector): void {
    const dense = this.dense;
    beta.fill(0, dense.size);
    for (let j = 0; j < dense.size; j++) {
      addScaled(beta, user[this.source[j]], dense.fromUser.from(j * dense.capacity), j + 1);
    }
    for (let j = dense.size; j < this.x.size; j++) beta[j] = user[this.source[j]];
  }

  /** The weight of coefficient j in a smooth's penalty. */
  penalty(j: i32): f64 {
    return this.columns[this.source[j]].penalty;
  }

  /** The least-squares coefficients, on the unpenalised columns, of one that is in the engine's row order. */
  project(target: Vector, beta: Vector): void {
    const size = this.x.size;
    beta.fill(0, size);
    this.x.addTransposed(target, beta);
    for (let j = 0; j < size; j++) if (this.penalty(j) > 0) beta[j] = 0;
    if (this.x.sparse == 0) return scale(beta, 1 / f64(this.x.rows), size);
    const count = this.columns.length;
    const position = mark();
    const spread = Vector.create(count);
    for (let j = 0; j < size; j++) spread[this.source[j]] = beta[j];
    solve(this.gram, count, count, spread);
    for (let j = 0; j < size; j++) beta[j] = spread[this.source[j]];
    release(position);
  }

  /** The change in the user's coefficients that raises aliased coefficient j by 1 and leaves every fitted row as it is. */
  alias(j: i32, direction: Vector): void {
    const position = mark();
    const column = this.columns[j];
    let values = column.values;
    if (column.rows.exists) {
      values = Vector.create(this.order.rows);
      for (let e = 0; e < column.length; e++) values[column.rows[e]] = column.values[e];
    }
    const beta = Vector.create(this.x.size);
    this.project(this.order.arranged(values), beta);
    this.toUser(beta, direction);
    scale(direction, -1, this.columns.length);
    direction[j] = 1;
    release(position);
  }

  private build(raw: bool): void {
    const columns = this.columns;
    const rows = this.order.rows;
    let capacity = 0;
    for (let j = 0; j < columns.length; j++) capacity += i32(!columns[j].rows.exists);
    const stride = columnStride(rows);
    const dense = new Orthonormal(Vector.create(i64(stride) * capacity), stride, rows, capacity);
    for (let j = 0; j < columns.length; j++) this.penalised = this.penalised || columns[j].penalty > 0;
    // The penalised columns come second, so that no other is made orthogonal to them.
    for (let turn = 0; turn < 2 * columns.length; turn++) {
      const j = turn % columns.length;
      const penalised = !raw && columns[j].penalty > 0;
      if (columns[j].rows.exists || this.aliased[j] || penalised != turn > j) continue;
      this.order.gather(columns[j].values, dense.next);
      if (this.mask.exists) multiply(dense.next, dense.next, this.mask, rows);
      this.source[dense.size] = j;
      this.aliased[j] = i32(!dense.append(raw || penalised ? Treatment.None : Treatment.Orthogonalise));
    }
    this.dense = dense;
    const x = new Predictors(rows, dense.matrix, stride, dense.size);
    for (let j = 0; j < columns.length; j++) {
      if (columns[j].rows.exists && !this.aliased[j]) this.source[x.dense + x.sparse++] = j;
    }
    this.x = x;
    if (x.sparse > 0) this.storeSparseByRow();
  }

  private storeSparseByRow(): void {
    const x = this.x;
    const starts = Indices.create(x.rows + 2);
    const place = Indices.create(x.rows);
    for (let i = 0; i < x.rows; i++) place[this.order.inputRow(i)] = i;
    for (let j = 0; j < x.sparse; j++) {
      const column = this.columns[this.source[x.dense + j]];
      for (let e = 0; e < column.length; e++) starts.add(place[column.rows[e]] + 2, 1);
    }
    for (let i = 0; i < x.rows; i++) starts.add(i + 2, starts[i + 1]);
    x.starts = starts;
    x.columns = Indices.create(starts[x.rows + 1]);
    x.values = Vector.create(starts[x.rows + 1]);
    for (let j = 0; j < x.sparse; j++) {
      const column = this.columns[this.source[x.dense + j]];
      for (let e = 0; e < column.length; e++) {
        const i = place[column.rows[e]];
        x.columns[starts[i + 1]] = j;
        x.values[starts[i + 1]] = this.mask.exists ? column.values[e] * this.mask[i] : column.values[e];
        starts.add(i + 1, 1);
      }
    }
  }

  /** Factors X'X in the user's order, so that of two dependent columns the later is left out, as in R. */
  private findsAliases(): bool {
    const x = this.x;
    const count = this.columns.length;
    const gram = Vector.create(count * count);
    this.gram = gram;
    const position = mark();
    const ones = Vector.create(x.rows);
    ones.fill(1, x.rows);
    const own = Vector.create(x.size * x.size);
    x.addGram(ones, x, own, x.size);
    for (let j = 0; j < count; j++) gram[j * (count + 1)] = 1;
    for (let j = 0; j < x.size; j++) {
      for (let i = j; i < x.size; i++) {
        const a = this.source[i];
        const b = this.source[j];
        if (this.penalty(i) + this.penalty(j) == 0) gram[max(a, b) + min(a, b) * count] = own[i + j * x.size];
      }
    }
    release(position);
    if (factorSemidefinite(gram, count, count, DEPENDENT) == 0) return false;
    for (let j = 0; j < count; j++) if (gram[j * (count + 1)] == 0) this.aliased[j] = 1;
    return true;
  }
}
