import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { backSolve, factor, forwardSolve, invert } from "../linalg/cholesky";
import { diagonalise } from "../linalg/eigen";
import { addScaled, dot } from "../linalg/level1";
import { asBlock, asColumn, asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";

/** No eigenvalue counts as smaller than this. */
const FLOOR = 1e-10;
/** The longest step along an eigenvector, or half of how far out along it x stands: a step in a predictor is far away. */
const RADIUS = 1.5;
/** The shortest step along a direction of upward curvature, where the gradient may vanish by symmetry. */
const ESCAPE = 0.2;

/**
 * An information matrix, ready to give Newton steps whatever its shape. The first `head` parameters are eliminated by
 * Cholesky; what that leaves of the few others is diagonalised, so that each direction can be treated on its own.
 */
@final
export class Curvature {
  readonly tail: i32;
  /** The multiple of its diagonal that had to be added to the head block. */
  ridge: f64 = 0;
  /** Whether the function curves upward in some direction. */
  saddle: bool = false;
  /** The Newton decrement g' H^-1 g of the last step: the squared distance to the maximum, in standard errors. */
  decrement: f64 = 0;
  /** No step along an eigenvector is longer than this either. */
  trusted: f64 = Infinity;
  private readonly root: Vector;
  private readonly coupling: Vector;
  /** What is left of the tail, and a copy that is diagonalised. */
  private readonly schur: Vector;
  private readonly diagonal: Vector;
  private readonly vectors: Vector;
  private readonly reduced: Vector;
  /** How far the last step went along each eigenvector for each unit of slope. */
  private readonly softness: Vector;

  constructor(
    readonly size: i32,
    readonly head: i32,
  ) {
    const tail = size - head;
    this.tail = tail;
    this.root = Vector.create(head * head);
    this.coupling = Vector.create(head * tail);
    this.schur = Vector.create(tail * tail);
    this.diagonal = Vector.create(tail * tail);
    this.vectors = Vector.create(tail * tail);
    this.reduced = Vector.create(tail);
    this.softness = Vector.create(tail);
  }

  eigenvalue(k: i32): f64 {
    return this.diagonal[k * (this.tail + 1)];
  }

  /** Over the tail parameters. */
  eigenvector(k: i32): Vector {
    return this.vectors.from(k * this.tail);
  }

  /** Returns false if the matrix is not finite. */
  decompose(information: Vector): bool {
    const size = this.size;
    const head = this.head;
    const tail = this.tail;
    if (!isFinite(dot(information, information, size * size))) return false;
    for (
      this.ridge = 0;
      !this.factorHead(information);
      this.ridge = this.ridge < 1e-9 ? 1e-14 + 100 * this.ridge : 8 * this.ridge
    ) {
      if (this.ridge > 1e100) return false;
    }
    for (let j = 0; j < tail; j++) {
      const line = this.coupling.from(j * head);
      line.copy(information.from((head + j) * size), head);
      forwardSolve(this.root, head, head, line);
      for (let i = 0; i <= j; i++) {
        const entry = information[head + i + (head + j) * size] - dot(this.coupling.from(i * head), line, head);
        this.schur[i + j * tail] = entry;
        this.schur[j + i * tail] = entry;
      }
    }
    this.diagonaliseTail();
    return true;
  }

  /** What the head leaves of the information of a parameter of the tail, and after `step`, of its slope. */
  leftOf(j: i32): f64 {
    return this.schur[(j - this.head) * (this.tail + 1)];
  }

  slopeOf(j: i32): f64 {
    return this.reduced[j - this.head];
  }

  /** Adds to that information. It takes effect with `diagonaliseTail`. */
  stiffen(j: i32, change: f64): void {
    this.schur.add((j - this.head) * (this.tail + 1), change);
  }

  /** A step uphill from x: Newton's, where the function is concave and the step is not too long. */
  step(x: Vector, gradient: Vector, step: Vector): void {
    const head = this.head;
    const tail = this.tail;
    const reduced = this.reduced;
    step.copy(gradient, head);
    forwardSolve(this.root, head, head, step);
    let decrement = dot(step, step, head);
    for (let j = 0; j < tail; j++) reduced[j] = gradient[head + j] - dot(this.coupling.from(j * head), step, head);
    step.from(head).fill(0, tail);
    for (let k = 0; k < tail; k++) {
      const slope = dot(this.eigenvector(k), reduced, tail);
      const radius = max(RADIUS, 0.5 * abs(dot(this.eigenvector(k), x.from(head), tail)));
      const length = min(abs(slope) / this.magnitude(k), radius);
      decrement += abs(slope) * length;
      const taken = min(this.curvesUp(k) ? max(length, ESCAPE) : length, this.trusted);
      this.softness[k] = slope == 0 ? 0 : min(taken / abs(slope), 1 / FLOOR);
      addScaled(step.from(head), copysign(taken, slope), this.eigenvector(k), tail);
    }
    this.carryHead(step);
    this.decrement = decrement;
  }

  /** Changes the last step into the best one that moves parameter j of the tail by `move`. */
  pin(j: i32, move: f64, step: Vector): void {
    const head = this.head;
    const position = mark();
    const change = Vector.create(this.size);
    for (let k = 0; k < this.tail; k++)
      addScaled(change.from(head), this.softness[k] * this.eigenvector(k)[j - head], this.eigenvector(k), this.tail);
    this.carryHead(change);
    addScaled(step, (move - step[j]) / change[j], change, this.size);
    release(position);
  }

  /** Changes the decomposed matrix into the positive definite one that `step` used in its place. */
  makePositive(information: Vector): void {
    const size = this.size;
    const tail = this.tail;
    for (let j = 0; j < this.head; j++) information[j * (size + 1)] = this.ridged(information[j * (size + 1)]);
    const corner = information.from(this.head * (size + 1));
    for (let k = 0; k < tail; k++) {
      const v = this.eigenvector(k);
      addProduct(
        asBlock(corner, tail, tail, size),
        asColumn(v, tail),
        transposed(asColumn(v, tail)),
        this.magnitude(k) - this.eigenvalue(k),
      );
    }
  }

  /** The inverse of that positive definite matrix. */
  inverse(target: Vector): void {
    const size = this.size;
    const head = this.head;
    target.fill(0, size * size);
    for (let j = 0; j < head; j++) target.from(j * size).copy(this.root.from(j * head), head);
    invert(target, size, head);
    const position = mark();
    const direction = Vector.create(size);
    for (let k = 0; k < this.tail; k++) {
      direction.fill(0, head);
      direction.from(head).copy(this.eigenvector(k), this.tail);
      this.carryHead(direction);
      addProduct(
        asSquare(target, size),
        asColumn(direction, size),
        transposed(asColumn(direction, size)),
        1 / this.magnitude(k),
      );
    }
    release(position);
  }

  diagonaliseTail(): void {
    this.diagonal.copy(this.schur, this.tail * this.tail);
    diagonalise(this.diagonal, this.tail, this.vectors);
    this.saddle = false;
    for (let k = 0; k < this.tail; k++) if (this.curvesUp(k)) this.saddle = true;
  }

  /** Turns the head of a vector from whitened slopes into the move that goes with them and with its tail. */
  private carryHead(move: Vector): void {
    const head = this.head;
    for (let j = 0; j < this.tail; j++) addScaled(move, -move[head + j], this.coupling.from(j * head), head);
    backSolve(this.root, head, head, move);
  }

  private magnitude(k: i32): f64 {
    return max(abs(this.eigenvalue(k)), FLOOR);
  }

  private curvesUp(k: i32): bool {
    return this.eigenvalue(k) < -1e-5;
  }

  private ridged(diagonal: f64): f64 {
    return diagonal + this.ridge * (abs(diagonal) + 1e-6);
  }

  private factorHead(information: Vector): bool {
    const head = this.head;
    for (let j = 0; j < head; j++) {
      this.root.from(j * head).copy(information.from(j * this.size), head);
      this.root[j * (head + 1)] = this.ridged(this.root[j * (head + 1)]);
    }
    return factor(this.root, head, head);
  }
}
