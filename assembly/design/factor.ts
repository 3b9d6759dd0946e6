import { Indices, Vector } from "../core/vector";
import { asBlock, asSquare } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { Term } from "./input";
import { RowOrder } from "./order";
import { columnStride, Orthonormal, Treatment } from "./orthonormal";

/**
 * A grouping factor with the effects of all its terms. A level's effects are b = L u with u standard normal, so a zero
 * variance or a correlation of 1 is an ordinary value of the parameters, which are the free entries of L.
 */
@final
export class Factor {
  readonly codes: Indices;
  readonly levels: i32;
  /** Effects per level. */
  readonly q: i32;
  /** Z, rows by q. */
  readonly z: Vector;
  readonly stride: i32;
  /** L, q by q and lower triangular. */
  readonly root: Vector;
  /** Parameter `first + k` is entry (`row[k]`, `column[k]`) of L, for k below `parameters`. */
  first: i32 = 0;
  parameters: i32 = 0;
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

  setRoot(x: Vector, root: Vector): void {
    for (let k = 0; k < this.parameters; k++) root[this.row[k] + this.column[k] * this.q] = x[this.first + k];
  }

  /** Z L at the current L, with the stride of Z: the columns that multiply u. */
  loadings(): Vector {
    const q = this.q;
    if (!this.product.exists) this.product = Vector.create(i64(this.stride) * q);
    this.product.fill(0, this.stride * q);
    addProduct(
      asBlock(this.product, this.order.rows, q, this.stride),
      asBlock(this.z, this.order.rows, q, this.stride),
      asSquare(this.root, q),
    );
    return this.product;
  }

  private addTerm(term: Term, offset: i32, raw: bool): void {
    const size = term.columns.length;
    const basis = new Orthonormal(this.effect(offset), this.stride, this.order.rows, size);
    for (let a = 0; a < size; a++) {
      // Mixing the columns of an uncorrelated term would change the model. A column that resists gets less done to it.
      let treatment = raw ? Treatment.None : term.correlated ? Treatment.Orthogonalise : Treatment.Scale;
      do this.order.gather(term.effect(a), basis.next);
      while (!basis.append(treatment--));
      for (let b = term.correlated ? 0 : a; b <= a; b++) {
        this.row[this.parameters] = offset + a;
        this.column[this.parameters++] = offset + b;
      }
    }
    this.components.push(new Component(term, this, offset, basis));
  }
}

/** One of the user's random terms: effects `offset` onwards of its factor, on the scale of `basis`. */
@final
export class Component {
  constructor(
    readonly term: Term,
    readonly factor: Factor,
    readonly offset: i32,
    readonly basis: Orthonormal,
  ) {}

  get size(): i32 {
    return this.basis.size;
  }

  /** target = T L, size by size: the user's effects as a function of this term's part of u. */
  userRoot(root: Vector, target: Vector): void {
    const size = this.size;
    const q = this.factor.q;
    target.fill(0, size * size);
    addProduct(
      asSquare(target, size),
      asSquare(this.basis.toUser, size),
      asBlock(root.from(this.offset * (q + 1)), size, size, q),
    );
  }
}
