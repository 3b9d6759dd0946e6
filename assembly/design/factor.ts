import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { Structure } from "../covariance/structure";
import { Part } from "../families/cells";
import { addScaled, swap } from "../linalg/level1";
import { asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { square } from "../math/power";
import { Term } from "../model/input";
import { RowOrder } from "./order";
import { columnStride, Orthonormal, Treatment } from "./orthonormal";

/** An effect moves forward if it has this many times the variance of a pivot, and this much more. */
const PIVOT_RATIO = 4.0;
const SLIGHT_VARIANCE = 1e-4;

/** A grouping factor with the effects b = L u of all its terms in one part. L has a block for each term. */
@final
export class Factor {
  readonly part: Part;
  readonly codes: Indices;
  readonly levels: i32;
  /** Effects per level. */
  readonly q: i32;
  /** Z, rows by q. */
  readonly z: Vector;
  readonly stride: i32;
  /** L, q by q and lower triangular. */
  readonly root: Vector;
  /** Slot `firstSlot + k` is entry (`row[k]`, `column[k]`) of L, for k below `entries`. A shape's slot follows them. */
  firstSlot: i32 = 0;
  entries: i32 = 0;
  readonly row: Indices;
  readonly column: Indices;
  readonly components: Component[] = [];
  /** Whether its only effect is an intercept. */
  readonly intercept: bool;
  private product: Vector = Vector.none();

  constructor(
    terms: Term[],
    private readonly order: RowOrder,
    raw: bool,
  ) {
    let q = 0;
    for (let t = 0; t < terms.length; t++) q += terms[t].columns.length;
    const stride = columnStride(order.rows);
    this.part = terms[0].part;
    this.q = q;
    this.stride = stride;
    this.codes = order.arrangedCodes(terms[0].codes);
    this.levels = terms[0].levels;
    this.intercept = q == 1 && !terms[0].effect(0).exists;
    this.z = Vector.create(i64(stride) * q);
    this.root = Vector.create(q * q);
    this.row = Indices.create(q * q);
    this.column = Indices.create(q * q);
    for (let t = 0, offset = 0; t < terms.length; offset += terms[t++].columns.length)
      this.addTerm(terms[t], offset, raw);
  }


  @inline effect(a: i32): Vector {
    return this.z.from(a * this.stride);
  }

  setParameters(x: Vector): void {
    for (let c = 0; c < this.components.length; c++) this.components[c].setParameters(x);
  }

  /** Z L at the current L, with the stride of Z: the columns that multiply u. */
  loadings(): Vector {
    const q = this.q;
    if (!this.product.exists) this.product = Vector.create(i64(this.stride) * q);
    for (let b = 0, rows = this.order.rows; b < q; b++) {
      const column = this.product.from(b * this.stride);
      const z = this.effect(b);
      const diagonal = this.root.both(b * (q + 1));
      for (let i = 0; i < rows; i += 2) column.setPair(i, f64x2.mul(z.pair(i), diagonal));
      for (let a = b + 1; a < q; a++) addScaled(column, this.root[a + b * q], this.effect(a), rows);
    }
    return this.product;
  }

  private addTerm(term: Term, offset: i32, raw: bool): void {
    const structure = term.structure;
    const basis = new Orthonormal(this.effect(offset), this.stride, this.order.rows, structure.size);
    const firstEntry = this.entries;
    for (let a = 0; a < structure.size; a++) {
      // A column that resists gets less done to it.
      let treatment = raw ? Treatment.None : structure.mixable ? Treatment.Orthogonalise : Treatment.Scale;
      do this.order.gather(term.effect(a), basis.next);
      while (!basis.append(treatment--));
      for (let b = 0; b <= a; b++) {
        if (!structure.hasEntry(a, b)) continue;
        this.row[this.entries] = offset + a;
        this.column[this.entries++] = offset + b;
      }
    }
    this.components.push(new Component(term, this, offset, basis, firstEntry, this.entries - firstEntry));
  }
}

/** One of the user's random terms: effects `offset` onwards of its factor, on the scale of `basis`. */
@final
export class Component {
  /** The first of its structure's parameters among the engine's. */
  first: i32 = 0;
  /** Its shape parameter, as last set. */
  shape: f64 = 0;
  /** Whether `pivot` has changed the order of its effects. */
  reordered: bool = false;
  /** Its block of L, or a change in it. */
  private readonly block: Vector;

  constructor(
    readonly term: Term,
    readonly factor: Factor,
    readonly offset: i32,
    readonly basis: Orthonormal,
    /** Its share of the factor's entries. */
    private readonly firstEntry: i32,
    private readonly entries: i32,
  ) {
    this.block = Vector.create(basis.size * basis.size);
  }

  get size(): i32 {
    return this.basis.size;
  }

  get structure(): Structure {
    return this.term.structure;
  }

  setParameters(x: Vector): void {
    const factor = this.factor;
    const structure = this.structure;
    structure.writeRoot(x.from(this.first), this.block);
    for (let k = this.firstEntry; k < this.firstEntry + this.entries; k++)
      factor.root[factor.row[k] + factor.column[k] * factor.q] = this.entry(k);
    if (structure.hasShape) this.shape = x[this.first + structure.roots];
  }

  /** target = T L, size by size: the user's effects as a function of this term's part of u. `theta` is its own. */
  userRoot(theta: Vector, target: Vector): void {
    this.structure.writeRoot(theta, this.block);
    this.toUser(target);
  }

  /** The first-order change in T L for a `change` in theta. */
  userRootChange(theta: Vector, change: Vector, target: Vector): void {
    this.structure.differentiate(theta, change, this.block);
    this.toUser(target);
  }

  /**
   * Reorders the effects, and rewrites theta to match, so that none has far more variance left than one before it. Below a
   * small pivot of L, the likelihood has a narrow curved ridge, along which Newton's method creeps. Returns whether it did.
   */
  pivot(theta: Vector): bool {
    const size = this.size;
    let moved = false;
    for (let b = 0; b < size && this.structure.mixable; b++) {
      const root = Vector.create(2 * size * size);
      const covariance = root.from(size * size);
      this.structure.writeRoot(theta, root);
      let best = b;
      let most = PIVOT_RATIO * square(root[b * (size + 1)]) + SLIGHT_VARIANCE;
      for (let a = b + 1; a < size; a++) {
        let left = 0.0;
        for (let k = b; k <= a; k++) left += square(root[a + k * size]);
        if (left > most) best = a;
        most = max(most, left);
      }
      if (best == b) continue;
      this.basis.exchange(b, best);
      swap(root.from(b), root.from(best), size, size);
      addProduct(asSquare(covariance, size), asSquare(root, size), transposed(asSquare(root, size)));
      this.structure.fromCovariance(covariance, theta);
      this.reordered = moved = true;
    }
    return moved;
  }

  /** The chain rule: from the derivatives in all `slots` to those in its own parameters. */
  pullBack(theta: Vector, slots: Vector, target: Vector): void {
    const structure = this.structure;
    const own = slots.from(this.factor.firstSlot);
    const position = mark();
    const unit = Vector.create(structure.roots);
    for (let j = 0; j < structure.roots; j++) {
      unit[j] = 1;
      structure.differentiate(theta, unit, this.block);
      unit[j] = target[j] = 0;
      for (let k = this.firstEntry; k < this.firstEntry + this.entries; k++) target.add(j, own[k] * this.entry(k));
    }
    release(position);
    if (structure.hasShape) target[structure.roots] = own[this.factor.entries];
  }

  /** Where the factor's entry k lies in `block`. */
  private entry(k: i32): f64 {
    return this.block[this.factor.row[k] - this.offset + (this.factor.column[k] - this.offset) * this.size];
  }

  private toUser(target: Vector): void {
    const size = this.size;
    target.fill(0, size * size);
    addProduct(asSquare(target, size), asSquare(this.basis.toUser, size), asSquare(this.block, size));
  }
}
