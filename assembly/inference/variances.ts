// The space of a working model's variance parameters: where they may lie, and what they are on the user's scale.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { Component } from "../design/factor";
import { backSolve, factor } from "../linalg/cholesky";
import { diagonalise } from "../linalg/eigen";
import { addScaled, dot, largest, scale } from "../linalg/level1";
import { asMatrix, asSquare, dataOf, transposed } from "../linalg/matrix";
import { addCrossProduct, addProduct } from "../linalg/product";
import { isAbove, mapEigenvalues, sandwiched } from "../linalg/symmetric";
import { WorkingModel } from "./working";

/** The correlation across levels is close to linear in its shape parameter over about this distance. */
const LONGEST_SHAPE_STEP = 1.0;
/** An eigenvalue of G this small, beside the largest, is 0. */
const VANISHED = 1e-10;
/** Far enough from an edge of its range for a parameter to move G, and near enough to move it the same way. */
const OFF_EDGE = 1e-2;

/** One random term's share of the parameters: `count` entries of G from `first`, then its shape if it has one. */
@final
export class TermSpace {
  readonly size: i32;
  first: i32 = 0;
  count: i32 = 0;
  /** The factor's entry that is its first. */
  private entry: i32 = 0;
  /** G as fitted. */
  readonly fitted: Vector;

  constructor(
    model: WorkingModel,
    readonly component: Component,
  ) {
    const factor = component.factor;
    const size = component.size;
    this.size = size;
    this.fitted = Vector.create(size * size);
    for (let k = 0; k < factor.entries; k++) {
      this.entry += i32(factor.row[k] < component.offset);
      this.count += i32(u32(factor.row[k] - component.offset) < u32(size));
    }
    this.first = model.firstOf(factor) + this.entry;
    const root = Vector.create(size * size);
    component.structure.writeRoot(model.problem.x.from(component.first), root);
    addProduct(asSquare(this.fitted, size), asSquare(root, size), transposed(asSquare(root, size)));
  }

  /** A new symmetric matrix from its share of a vector. `across` multiplies the entries off the diagonal. */
  matrix(parameters: Vector, across: f64 = 1): Vector {
    const size = this.size;
    const matrix = Vector.create(size * size);
    for (let k = 0; k < this.count; k++) {
      const a = this.row(k);
      const b = this.column(k);
      matrix[a + b * size] = matrix[b + a * size] = parameters[this.first + k] * (a == b ? 1 : across);
    }
    return matrix;
  }

  write(matrix: Vector, parameters: Vector, across: f64 = 1): void {
    for (let k = 0; k < this.count; k++) {
      const a = this.row(k);
      const b = this.column(k);
      parameters[this.first + k] = matrix[a + b * this.size] * (a == b ? 1 : across);
    }
  }

  /** Shortens a step to the nearest one that leaves G positive semi-definite. */
  restrain(step: Vector): void {
    const area = this.size * this.size;
    const position = mark();
    const moved = this.matrix(step);
    addScaled(moved, 1, this.fitted, area);
    const excess = mapEigenvalues(moved, this.size, (value) => min(value, 0));
    const own = this.matrix(step);
    addScaled(own, -1, excess, area);
    this.write(own, step);
    release(position);
    const shape = this.first + this.count;
    if (this.component.structure.hasShape)
      step[shape] = copysign(min(abs(step[shape]), LONGEST_SHAPE_STEP), step[shape]);
  }

  /** Keeps of a gradient what a maximum can have: a fall towards the directions in which G has vanished. */
  keepOutward(gradient: Vector): void {
    const size = this.size;
    const scaled = Vector.create(size * size);
    addScaled(scaled, 1 / max(largest(this.fitted, size * size), f64.EPSILON), this.fitted, size * size);
    const vanished = mapEigenvalues(scaled, size, (value) => f64(value < VANISHED));
    const projected = sandwiched(vanished, this.matrix(gradient, 0.5), size);
    this.write(
      mapEigenvalues(projected, size, (value) => min(value, 0)),
      gradient,
      2,
    );
    if (this.component.structure.hasShape) gradient[this.first + this.count] = 0;
  }

  /** Writes the change in the parameters along direction j of those that its structure allows. */
  direction(theta: Vector, j: i32, target: Vector): void {
    const structure = this.component.structure;
    const size = this.size;
    if (structure.direct || j == structure.roots) {
      target[this.first + (structure.direct ? j : this.count)] = 1;
      return;
    }
    const point = Vector.create(structure.roots);
    const unit = Vector.create(structure.roots);
    for (let k = 0; k < structure.roots; k++) {
      const edge = structure.nearestEdge(k, theta[k]);
      point[k] = abs(theta[k] - edge) < OFF_EDGE ? edge + OFF_EDGE : theta[k];
    }
    unit[j] = 1;
    const root = asSquare(Vector.create(size * size), size);
    const moved = asSquare(Vector.create(size * size), size);
    const change = Vector.create(size * size);
    structure.writeRoot(point, dataOf(root));
    structure.differentiate(point, unit, dataOf(moved));
    addProduct(asSquare(change, size), root, transposed(moved));
    addProduct(asSquare(change, size), moved, transposed(root));
    this.write(change, target);
  }

  /** Writes its share of a change in the parameters as the user's. `scaled` keeps the engine's columns. */
  toUser(theta: Vector, change: Vector, target: Vector, scaled: bool): void {
    const size = this.size;
    const structure = this.component.structure;
    const own = this.matrix(change);
    const matrix = scaled ? own : sandwiched(this.component.basis.toUser, own, size);
    let next = 0;
    for (let a = 0; a < size; a++) for (let b = 0; b <= a; b++) target[next++] = matrix[a + b * size];
    if (structure.hasShape)
      target[next] = structure.shapeSlope(theta[structure.roots]) * change[this.first + this.count];
  }

  private row(k: i32): i32 {
    return this.component.factor.row[this.entry + k] - this.component.offset;
  }

  private column(k: i32): i32 {
    return this.component.factor.column[this.entry + k] - this.component.offset;
  }
}

/** All the variance parameters. */
@final
export class VarianceSpace {
  readonly terms: TermSpace[] = [];
  readonly size: i32;
  /** How many are free, and the directions in which they move, as columns. */
  readonly free: i32;
  private readonly directions: Vector;

  constructor(private readonly model: WorkingModel) {
    const problem = model.problem;
    const size = model.parameters;
    const free = size > 0 ? problem.size - problem.coefficients + i32(model.widening.exists) : 0;
    const directions = Vector.create(size * free);
    this.size = size;
    this.free = free;
    this.directions = directions;
    for (let t = 0, next = 0; t < problem.components.length && size > 0; t++) {
      const component = problem.components[t];
      const term = new TermSpace(model, component);
      this.terms.push(term);
      for (let j = 0; j < component.structure.parameters; j++)
        term.direction(problem.x.from(component.first), j, directions.from(size * next++));
    }
    if (model.widening.exists) directions[size * free - 1] = 1;
  }

  /** Makes a step one that stays in the space. */
  restrain(step: Vector): void {
    for (let t = 0; t < this.terms.length; t++) this.terms[t].restrain(step);
    if (this.model.widening.exists) step[this.size - 1] = max(step[this.size - 1], -this.model.spread);
  }

  /** A change in the parameters as one in the user's. The extra spread takes the place of a lone phi. */
  toUser(change: Vector, target: Vector, scaled: bool = false): void {
    const problem = this.model.problem;
    const terms = this.terms;
    for (let t = 0; t < terms.length; t++)
      terms[t].toUser(problem.x.from(terms[t].component.first), change, target.from(problem.layout.terms[t]), scaled);
    if (this.spreadPlace >= 0) target[this.spreadPlace] = change[this.size - 1];
  }

  /** Among the user's parameters, that of a phi which all rows share; otherwise -1. */
  get spreadPlace(): i32 {
    const problem = this.model.problem;
    return this.model.widening.exists && problem.phiIndex >= 0 ? problem.layout.parts[problem.blocks.length - 1] : -1;
  }

  /**
   * A new R, `size` by `free`, for which R R' is the inverse of an information matrix over the free directions. With each
   * of those scaled to have a `reference` information of 1, no eigenvalue counts as less than `floor`. A negative one counts by
   * its size: it shows that the working model is rough, not that the data are silent.
   */
  inverseRoot(information: Vector, reference: Vector, floor: f64): Vector {
    const size = this.size;
    const free = this.free;
    const root = Vector.create(size * free);
    const position = mark();
    const scaled = Vector.create(size * free);
    const half = Vector.create(size * free);
    const inner = Vector.create(free * free);
    addProduct(asMatrix(half, size, free), asSquare(reference, size), asMatrix(this.directions, size, free));
    for (let at = 0; at < size * free; at += size) {
      const square = dot(half.from(at), this.directions.from(at), size);
      if (square > 0) addScaled(scaled.from(at), 1 / sqrt(square), this.directions.from(at), size);
    }
    half.fill(0, size * free);
    addProduct(asMatrix(half, size, free), asSquare(information, size), asMatrix(scaled, size, free));
    addCrossProduct(asSquare(inner, free), asMatrix(scaled, size, free), asMatrix(half, size, free));
    const vectors = Vector.create(free * free);
    const plain = isAbove(inner, free, floor) && factor(inner, free, free);
    if (!plain) diagonalise(inner, free, vectors);
    for (let k = 0; k < free; k++) {
      const column = vectors.from(k * free);
      if (plain) {
        column[k] = 1;
        backSolve(inner, free, k + 1, column);
      } else scale(column, 1 / sqrt(max(abs(inner[k * (free + 1)]), floor)), free);
    }
    addProduct(asMatrix(root, size, free), asMatrix(scaled, size, free), asSquare(vectors, free));
    release(position);
    return root;
  }
}
