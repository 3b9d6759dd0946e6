import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { GroupColumns } from "../../design/group-columns";
import { Problem } from "../../design/problem";
import { asMatrix, asSquare, transposed } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { SparseCholesky } from "../../linalg/sparse/cholesky";
import { Effects } from "./effects";
import { GroupIntegral } from "./elimination";
import { Precision } from "./precision";

/**
 * The effects v of every factor but the leading one, which add Z~ v to the predictors. With the leading groups eliminated,
 * minus the Hessian in v is S = I - Z~' F'' Z~: a sum of one small dense block per group, over the levels that it touches.
 */
@final
export class Remainder {
  /** The length of v. */
  readonly size: i32;
  readonly precision: Precision;
  /** Every row has one entry of Z~ for each effect of each factor. */
  private readonly width: i32;
  /** Row by row: the element of v that an entry multiplies, its value, and the likelihood's derivative in that value. */
  private readonly index: Indices;
  private readonly loadings: Vector;
  private readonly adjoints: Vector;
  private readonly cliques: GroupColumns;
  private readonly space: Scratch = new Scratch();

  constructor(private readonly problem: Problem) {
    const factors = problem.factors;
    const order = problem.order;
    let width = 0;
    for (let f = 1; f < factors.length; f++) width += factors[f].q;
    const entries = i64(problem.rows) * width;
    const loadings = Vector.create(entries);
    const index = Indices.create(entries);
    let size = 0;
    for (let f = 1, e = 0; f < factors.length; f++) {
      const q = factors[f].q;
      const codes = factors[f].codes;
      for (let a = 0; a < q; a++, e++)
        for (let i = 0; i < problem.rows; i++) index[i * width + e] = size + codes[i] * q + a;
      size += factors[f].levels * q;
    }
    const bounds = Indices.create(order.groups + 1);
    for (let g = 0; g <= order.groups; g++) bounds[g] = order.starts[g] * width;
    const unordered = new GroupColumns(order.groups, bounds, index, size);
    const matrix = new SparseCholesky(size, order.groups, unordered.starts, unordered.members);
    for (let e = 0; e < i32(entries); e++) index[e] = matrix.rank[index[e]];
    this.size = size;
    this.precision = new Precision(matrix, size, matrix.flops > 100.0 * problem.rows);
    this.width = width;
    this.index = index;
    this.loadings = loadings;
    this.adjoints = Vector.create(entries);
    this.cliques = new GroupColumns(order.groups, bounds, index, size);
  }

  /** Call when the parameters have changed. */
  prepare(): void {
    const factors = this.problem.factors;
    const width = this.width;
    for (let f = 1, e = 0; f < factors.length; f++) {
      const loadings = factors[f].loadings();
      for (let a = 0; a < factors[f].q; a++, e++) {
        const column = loadings.from(a * factors[f].stride);
        for (let i = 0, rows = this.problem.rows; i < rows; i++) this.loadings[i * width + e] = column[i];
      }
    }
  }

  /** target += Z~ v. */
  addTimes(v: Vector, target: Vector): void {
    const index = this.index;
    const loadings = this.loadings;
    for (let i = 0, e = 0, rows = this.problem.rows, width = this.width; i < rows; i++) {
      let entry = target[i];
      for (const end = e + width; e < end; e++) entry += loadings[e] * v[index[e]];
      target[i] = entry;
    }
  }

  /** target += Z~' r. */
  addTransposed(r: Vector, target: Vector): void {
    const index = this.index;
    const loadings = this.loadings;
    for (let i = 0, e = 0, rows = this.problem.rows, width = this.width; i < rows; i++) {
      for (const end = e + width; e < end; e++) target.add(index[e], loadings[e] * r[i]);
    }
  }

  /** Adds a group's block to S. */
  assemble(group: i32, leading: GroupIntegral): void {
    const width = this.width;
    const rank = leading.rank;
    const m = this.cliques.size(group);
    const slots = this.cliques.slots.from(leading.first * width);
    const loadings = this.loadings.from(leading.first * width);
    const block = this.space.zeros(m * (m + 2 * rank));
    const projected = block.from(m * m);
    const scaled = projected.from(m * rank);
    const weights = leading.weights;
    const count = leading.count;
    // Only the lower triangle is read.
    for (let a = 0; a < width; a++) {
      for (let b = 0; b <= a; b++) {
        for (let i = 0, e = a, f = b; i < count; i++, e += width, f += width) {
          block.add(max(slots[e], slots[f]) + min(slots[e], slots[f]) * m, weights[i] * loadings[e] * loadings[f]);
        }
      }
    }
    this.project(leading, projected, m);
    for (let r = 0; r < rank; r++)
      for (let j = 0; j < m; j++) scaled[j + r * m] = projected[j + r * m] * leading.scales[r];
    addProduct(asSquare(block, m), asMatrix(scaled, m, rank), transposed(asMatrix(projected, m, rank)), -1);
    this.precision.add(this.cliques.of(group), m, block);
  }

  /**
   * With S inverted and C = Z~ S^-1 Z~': gives the group its `variances` and `covariances`, and keeps F'' Z~ S^-1, the
   * derivative of -log det(S) / 2 in the loadings.
   */
  trace(group: i32, leading: GroupIntegral): void {
    const width = this.width;
    const rank = leading.rank;
    const m = this.cliques.size(group);
    const slots = this.cliques.slots.from(leading.first * width);
    const loadings = this.loadings.from(leading.first * width);
    const adjoints = this.adjoints.from(leading.first * width);
    const inverse = this.space.take(m * (m + 2 * rank));
    const projected = inverse.from(m * m);
    const solved = projected.from(m * rank);
    this.precision.readInverse(this.cliques.of(group), m, inverse);
    projected.fill(0, 2 * m * rank);
    this.project(leading, projected, m);
    addProduct(asMatrix(solved, m, rank), asSquare(inverse, m), asMatrix(projected, m, rank));
    for (let i = 0, count = leading.count; i < count; i++) {
      const vector = leading.vectors.from(i * rank);
      const covariance = leading.covariances.from(i * rank);
      for (let e = i * width; e < (i + 1) * width; e++) {
        const column = inverse.from(slots[e] * m);
        let entry = 0.0;
        for (let f = i * width; f < (i + 1) * width; f++) entry += column[slots[f]] * loadings[f];
        leading.variances.add(i, loadings[e] * entry);
        let adjoint = -leading.weights[i] * entry;
        for (let r = 0; r < rank; r++) {
          const response = solved[slots[e] + r * m];
          covariance.add(r, loadings[e] * response);
          adjoint += leading.scales[r] * vector[r] * response;
        }
        adjoints[e] = adjoint;
      }
    }
  }

  /** The gradient in the entries of each L: from `trace`, from the rows' `score` through v, and their `slopes` through t. */
  addGradient(score: Vector, v: Vector, slopes: Vector, t: Vector, gradient: Vector): void {
    const factors = this.problem.factors;
    const width = this.width;
    const index = this.index;
    for (let f = 1, first = 0; f < factors.length; first += factors[f++].q) {
      const factor = factors[f];
      for (let k = 0; k < factor.entries; k++) {
        const z = factor.effect(factor.row[k]);
        let total = 0.0;
        for (let i = 0, e = first + factor.column[k], rows = this.problem.rows; i < rows; i++, e += width) {
          total += z[i] * (this.adjoints[e] + score[i] * v[index[e]] + slopes[i] * t[index[e]]);
        }
        gradient.add(factor.firstSlot + k, total);
      }
    }
  }

  /** Just after `trace`, writes the mode and the covariance of every level that the group touches. */
  writeEffects(group: i32, leading: GroupIntegral, v: Vector, effects: Effects): void {
    const factors = this.problem.factors;
    const m = this.cliques.size(group);
    const inverse = this.space.take(m * m);
    for (let i = leading.first; i < leading.first + leading.count; i++) {
      for (let f = 1, e = i * this.width; f < factors.length; e += factors[f++].q) {
        const q = factors[f].q;
        const level = factors[f].codes[i];
        const slots = this.cliques.slots.from(e);
        for (let a = 0; a < q; a++) {
          effects.mode(f, level)[a] = v[this.index[e + a]];
          for (let b = 0; b < q; b++) effects.covariance(f, level)[a + b * q] = inverse[slots[a] + slots[b] * m];
        }
      }
    }
  }

  /** target (m by rank) += Z~' A over the group's own levels. */
  private project(leading: GroupIntegral, target: Vector, m: i32): void {
    const width = this.width;
    const rank = leading.rank;
    const vectors = leading.vectors;
    const slots = this.cliques.slots.from(leading.first * width);
    const loadings = this.loadings.from(leading.first * width);
    const entries = leading.count * width;
    for (let r = 0; r < rank; r++, target = target.from(m)) {
      for (let a = 0; a < width; a++) {
        let vector = vectors.from(r);
        for (let e = a; e < entries; e += width, vector = vector.from(rank))
          target.add(slots[e], loadings[e] * vector[0]);
      }
    }
  }
}
