import { Indices, Vector } from "../core/vector";
import { Part } from "../families/cells";
import { Family, FamilyKind } from "../families/family";
import { createFamily } from "../families/index";
import { Basis } from "./basis";
import { Component, Factor } from "./factor";
import { Column, Input, Term } from "./input";
import { RowOrder } from "./order";
import { Predictors } from "./predictors";

/** One linear predictor, whose coefficients are parameters `first` onwards. */
@final
export class Block {
  constructor(
    readonly part: Part,
    readonly basis: Basis,
    readonly offset: Vector,
    readonly first: i32,
  ) {}


  @inline get x(): Predictors {
    return this.basis.x;
  }

  predict(parameters: Vector, target: Vector): void {
    if (this.offset.exists) target.copy(this.offset, this.x.rows);
    else target.fill(0, this.x.rows);
    this.x.addTimes(parameters.from(this.first), target);
  }
}

/**
 * An input arranged for fitting: rows sorted by the leading factor, and columns well scaled. Its parameters are the
 * coefficients of each block in turn, then the entries of each factor's L. `design/scale.ts` converts to the user's.
 */
@final
export class Problem {
  readonly rows: i32;
  readonly order: RowOrder;
  readonly family: Family;
  readonly y: Vector;
  readonly trials: Vector;
  readonly weights: Vector;
  readonly anchor: Vector;
  /** The count part, then the zero part and the dispersion (a column of ones) where the model has them. */
  readonly blocks: Block[] = [];
  /** By falling number of levels. The first is the leading factor. */
  readonly factors: Factor[] = [];
  /** In the order of the input's terms. */
  readonly components: Component[] = [];
  /** The number of parameters. */
  size: i32 = 0;
  /** How many of them belong to blocks. */
  coefficients: i32 = 0;
  /** About how many densities have been evaluated: a measure of effort that is the same on every machine. */
  work: f64 = 0;
  /** The fixed part of each predictor at the current parameters. */
  readonly eta: Vector;
  readonly zeta: Vector;

  /** `raw` leaves the columns unscaled and keeps aliased ones: for evaluating a known model on any rows. */
  constructor(
    readonly input: Input,
    raw: bool = false,
  ) {
    const rows = input.rows;
    const grouped = termsByFactor(input.terms);
    const order =
      grouped.length > 0
        ? new RowOrder(rows, grouped[0][0].codes, grouped[0][0].levels)
        : new RowOrder(rows, Indices.none(), 0);
    const family = createFamily(input.family);
    this.rows = rows;
    this.order = order;
    this.family = family;
    this.y = order.arranged(input.y);
    this.trials = order.arranged(input.trials);
    this.weights = order.arranged(input.weights);
    this.anchor = Vector.create(rows);
    this.eta = Vector.create(rows);
    this.zeta = input.twoPart ? Vector.create(rows) : Vector.none();
    for (let i = 0; i < rows; i++) this.anchor[i] = family.anchor(this.y[i], this.trialsOf(i));

    this.addBlock(Part.Count, new Basis(input.fixed, order, this.countedRows(), raw), input.offset);
    if (input.twoPart) this.addBlock(Part.Zero, new Basis(input.zero, order, Vector.none(), raw), input.zeroOffset);
    if (family.hasDispersion) {
      const ones = [new Column(Vector.none(), Indices.none(), rows)];
      this.addBlock(Part.Dispersion, new Basis(ones, order, Vector.none(), true), Vector.none());
    }
    this.coefficients = this.size;
    this.components.length = input.terms.length;
    for (let f = 0; f < grouped.length; f++) this.addFactor(new Factor(grouped[f], order, raw));
  }


  @inline trialsOf(i: i32): f64 {
    return this.trials.exists ? this.trials[i] : 1;
  }


  @inline weightOf(i: i32): f64 {
    return this.weights.exists ? this.weights[i] : 1;
  }

  get truncated(): bool {
    const kind = this.family.kind;
    return kind == FamilyKind.TruncatedPoisson || kind == FamilyKind.TruncatedNbinom2;
  }

  /** Whether a zero may come from either of two components. */
  get mixture(): bool {
    return this.input.twoPart && !this.truncated;
  }

  /** Whether each group of the leading factor enters only through its total count and its total mean. */
  get collapses(): bool {
    return this.family.kind == FamilyKind.Poisson && !this.input.twoPart && this.factors[0].intercept;
  }

  setParameters(x: Vector): void {
    this.work += this.rows;
    this.blocks[0].predict(x, this.eta);
    if (this.input.twoPart) this.blocks[1].predict(x, this.zeta);
    if (this.family.hasDispersion) this.family.phi = x[this.coefficients - 1];
    for (let f = 0; f < this.factors.length; f++) this.factors[f].setRoot(x, this.factors[f].root);
  }

  /** In a hurdle model the zeros say nothing about the count part, so they must not hide its aliased columns. */
  private countedRows(): Vector {
    if (!this.truncated || !this.input.twoPart) return Vector.none();
    const mask = Vector.create(this.rows);
    for (let i = 0; i < this.rows; i++) mask[i] = f64(this.y[i] > 0);
    return mask;
  }

  private addBlock(part: Part, basis: Basis, offset: Vector): void {
    this.blocks.push(new Block(part, basis, this.order.arranged(offset), this.size));
    this.size += basis.x.size;
  }

  private addFactor(factor: Factor): void {
    factor.first = this.size;
    this.size += factor.parameters;
    this.factors.push(factor);
    for (let c = 0; c < factor.components.length; c++) {
      this.components[this.input.terms.indexOf(factor.components[c].term)] = factor.components[c];
    }
  }
}

/** The terms of each grouping factor, the factors by falling number of levels. */
function termsByFactor(terms: Term[]): Term[][] {
  const grouped: Term[][] = [];
  for (let t = 0; t < terms.length; t++) {
    let f = 0;
    while (f < grouped.length && grouped[f][0].codes != terms[t].codes) f++;
    if (f == grouped.length) {
      grouped.push([]);
      for (; f > 0 && grouped[f - 1][0].levels < terms[t].levels; f--) grouped[f] = grouped[f - 1];
      grouped[f] = [];
    }
    grouped[f].push(terms[t]);
  }
  return grouped;
}
