import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { triangle } from "../../covariance/structure";
import { GroupColumns } from "../../design/group-columns";
import { Problem } from "../../design/problem";
import { addScaled } from "../../linalg/level1";
import { asMatrix, asSquare, transposed } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { SparseCholesky } from "../../linalg/sparse/cholesky";
import { Effects } from "./effects";
import { GroupIntegral } from "./elimination";

/**
 * The effects v of every factor but the leading one, which add Z~ v to the predictors. With the leading groups eliminated,
 * minus the Hessian in v is S = I - Z~' F'' Z~: a sum of one small dense block per group, over the levels that it touches.
 */
@final
export class Remainder {
  /** The length of v. */
  readonly size: i32;
  readonly matrix: SparseCholesky;
  /** Whether a factorisation costs much more than a pass over the rows. */
  readonly costly: bool;
  /** Every row has one entry of Z~ for each effect of each factor. */
  private readonly width: i32;
  /** Row by row: the element of v that an entry multiplies, its value, and the likelihood's derivative in that value. */
  private readonly index: Indices;
  private readonly loadings: Vector;
  private readonly adjoints: Vector;
  /** Row by row: where each pair of its entries lies among the matrix's values, by rows of their lower triangle. */
  private readonly places: Indices;
  /** Per element of v: where its diagonal entry lies, that entry as last assembled, and its SD then. */
  private readonly diagonalPlaces: Indices;
  private readonly diagonal: Vector;
  private readonly sds: Vector;
  private readonly cliques: GroupColumns;
  private readonly space: Scratch = new Scratch();
  private readonly blockSpace: Scratch = new Scratch();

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
    const places = Indices.create(i64(problem.rows) * triangle(width));
    for (let first = 0, next = 0; first < i32(entries); first += width) {
      for (let e = first; e < first + width; e++)
        for (let f = first; f <= e; f++) places[next++] = matrix.position(index[e], index[f]);
    }
    for (let e = 0; e < i32(entries); e++) index[e] = matrix.rank[index[e]];
    const diagonalPlaces = Indices.create(size);
    for (let j = 0; j < size; j++) diagonalPlaces[j] = matrix.position(j, j);
    this.size = size;
    this.matrix = matrix;
    this.costly = matrix.flops > 100.0 * problem.rows;
    this.places = places;
    this.diagonalPlaces = diagonalPlaces;
    this.diagonal = Vector.create(size);
    this.sds = Vector.create(size);
    this.width = width;
    this.index = index;
    this.loadings = loadings;
    this.adjoints = Vector.create(entries);
    this.cliques = new GroupColumns(order.groups, bounds, index, size);
  }

  /**
   * Call when the parameters have changed. Moves each element of v as it would move if it were alone: an effect that the
   * data hold stays where it is, so its v shrinks as its SD grows.
   */
  prepare(v: Vector): void {
    const factors = this.problem.factors;
    const width = this.width;
    for (let f = 1, e = 0, first = 0; f < factors.length; first += factors[f].levels * factors[f++].q) {
      const q = factors[f].q;
      const loadings = factors[f].loadings();
      for (let a = 0; a < q; a++, e++) {
        const column = loadings.from(a * factors[f].stride);
        for (let i = 0, rows = this.problem.rows; i < rows; i++) this.loadings[i * width + e] = column[i];
        const sd = factors[f].root[a * (q + 1)];
        for (let level = 0, j = first + a; level < factors[f].levels; level++, j += q) {
          const ratio = sd / this.sds[j];
          const held = max(this.diagonal[j] - 1, 0);
          const growth = (ratio * (1 + held)) / (1 + ratio * ratio * held);
          if (isFinite(growth)) v[this.matrix.rank[j]] *= growth;
          this.sds[j] = sd;
        }
      }
    }
  }

  /** Once every group is assembled. Returns whether S is positive definite. */
  factor(): bool {
    for (let j = 0; j < this.size; j++) this.diagonal[j] = this.matrix.values[this.diagonalPlaces[j]];
    return this.matrix.factor();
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
    const values = this.matrix.values;
    const weights = leading.weights;
    let loadings = this.loadings.from(leading.first * width);
    let places = this.places.from(leading.first * triangle(width));
    for (let i = 0, count = leading.count; i < count; i++, loadings = loadings.from(width)) {
      for (let a = 0; a < width; places = places.from(++a)) {
        const weight = weights[i] * loadings[a];
        for (let b = 0; b <= a; b++) values.add(places[b], weight * loadings[b]);
      }
    }
    const projected = this.project(leading, m);
    if (rank == 1) return this.matrix.addOuter(this.cliques.of(group), m, -leading.scales[0], projected);
    const scaled = projected.from(m * rank);
    const block = this.blockSpace.zeros(m * m);
    for (let r = 0; r < rank; r++) addScaled(scaled.from(r * m), -leading.scales[r], projected.from(r * m), m);
    addProduct(asSquare(block, m), asMatrix(scaled, m, rank), transposed(asMatrix(projected, m, rank)));
    this.matrix.addClique(this.cliques.of(group), m, block);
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
    const projected = this.project(leading, m);
    const solved = projected.from(m * rank);
    if (rank == 1) this.matrix.addInverseTimes(this.cliques.of(group), m, projected, solved);
    else {
      const block = this.blockSpace.take(m * m);
      this.matrix.readInverse(this.cliques.of(group), m, block);
      addProduct(asMatrix(solved, m, rank), asSquare(block, m), asMatrix(projected, m, rank));
    }
    const inverse = this.matrix.inverseValues;
    const weights = leading.weights;
    const variances = leading.variances;
    const count = leading.count;
    let places = this.places.from(leading.first * triangle(width));
    for (let i = 0, first = 0; i < count; i++, first += width) {
      const own = loadings.from(first);
      const adjoint = adjoints.from(first);
      let variance = 0.0;
      for (let a = 0; a < width; places = places.from(++a)) {
        const weight = weights[i] * own[a];
        let below = 0.0;
        for (let b = 0; b < a; b++) {
          below += inverse[places[b]] * own[b];
          adjoint.add(b, -weight * inverse[places[b]]);
        }
        const entry = below + inverse[places[a]] * own[a];
        adjoint[a] = -weights[i] * entry;
        variance += own[a] * (entry + below);
      }
      variances[i] = variance;
    }
    const vectors = leading.vectors;
    const covariances = leading.covariances;
    for (let r = 0; r < rank; r++) {
      const responses = solved.from(r * m);
      const scale = leading.scales[r];
      for (let i = 0, e = 0, k = r; i < count; i++, k += rank) {
        const weight = scale * vectors[k];
        let covariance = 0.0;
        for (const end = e + width; e < end; e++) {
          covariance += loadings[e] * responses[slots[e]];
          adjoints.add(e, weight * responses[slots[e]]);
        }
        covariances[k] = covariance;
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

  /** With S inverted, writes the mode and the covariance of every level. One with no rows has those of the prior. */
  writeEffects(v: Vector, effects: Effects): void {
    const factors = this.problem.factors;
    const matrix = this.matrix;
    for (let f = 1, first = 0; f < factors.length; f++) {
      for (let level = 0, q = factors[f].q; level < factors[f].levels; level++, first += q) {
        for (let a = 0; a < q; a++) {
          effects.mode(f, level)[a] = v[matrix.rank[first + a]];
          for (let b = 0; b < q; b++) {
            const place = matrix.position(first + a, first + b);
            effects.covariance(f, level)[a + b * q] = place < 0 ? 0 : matrix.inverseValues[place];
          }
        }
      }
    }
  }

  /** Z~' A over the group's own m levels, m by rank, and after it as many zeros. */
  private project(leading: GroupIntegral, m: i32): Vector {
    const width = this.width;
    const rank = leading.rank;
    const vectors = leading.vectors;
    const slots = this.cliques.slots.from(leading.first * width);
    const loadings = this.loadings.from(leading.first * width);
    const count = leading.count;
    const projected = this.space.zeros(2 * m * rank);
    for (let r = 0, target = projected; r < rank; r++, target = target.from(m)) {
      for (let i = 0, e = 0; i < count; i++) {
        const vector = vectors[i * rank + r];
        for (const end = e + width; e < end; e++) target.add(slots[e], loadings[e] * vector);
      }
    }
    return projected;
  }
}
