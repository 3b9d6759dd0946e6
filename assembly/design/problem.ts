import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { Part } from "../families/cells";
import { dispersionAt, Family } from "../families/family";
import { createFamily } from "../families/index";
import { addScaled } from "../linalg/level1";
import { Input, Linear, Term } from "../model/input";
import { Layout } from "../model/layout";
import { Basis } from "./basis";
import { Component, Factor } from "./factor";
import { RowOrder } from "./order";
import { Penalty } from "./penalty";
import { Predictors } from "./predictors";

const COMMON_COUNTS = 256;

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

  /** Moves each row's predictor by its `change`, as nearly as the columns can. */
  addNearest(change: Vector, parameters: Vector): void {
    const step = Vector.create(this.x.size);
    this.basis.project(change, step);
    addScaled(parameters.from(this.first), 1, step, this.x.size);
  }

  addConstant(value: f64, parameters: Vector): void {
    if (value == 0) return;
    const position = mark();
    const change = Vector.create(this.x.rows);
    change.fill(value, this.x.rows);
    this.addNearest(change, parameters);
    release(position);
  }

  /** Whether every row has the same predictor, whatever the parameters. */
  get uniform(): bool {
    const x = this.x;
    for (let j = this.offset.exists ? -1 : 0; j < (x.ones ? 0 : x.dense); j++) {
      const column = j < 0 ? this.offset : x.column(j);
      for (let i = 1; i < x.rows; i++) if (column[i] != column[0]) return false;
    }
    return x.sparse == 0;
  }

  /** The predictor of a `uniform` block. */
  predictFirstRow(parameters: Vector): f64 {
    let value = this.offset.exists ? this.offset[0] : 0;
    for (let j = 0; j < this.x.dense; j++) value += this.x.column(j)[0] * parameters[this.first + j];
    return value;
  }
}

/** An input whose counts change from fit to fit. Its rows are sorted, and its columns scaled, only once. */
@final
export class SharedInput extends Input {
  readonly arranged: Problem;

  constructor(input: Input) {
    super(input.rows, input.family);
    this.arranged = new Problem(input);
    this.trials = input.trials;
    this.weights = input.weights;
    for (let p = 0; p < input.parts.length; p++) this.parts.push(input.parts[p]);
    for (let t = 0; t < input.terms.length; t++) this.terms.push(input.terms[t]);
  }
}

/**
 * An input arranged for fitting: rows sorted by the leading factor, and columns well scaled. Its parameters are the
 * coefficients of each block in turn, then those of each term's structure. `design/scale.ts` converts to the user's.
 * Integrators differentiate in its slots: the coefficients, then each factor's entries of L and its shape.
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
  /** In the order of the input's parts. */
  readonly blocks: Block[] = [];
  /** By falling number of levels. The first is the leading factor. */
  readonly factors: Factor[] = [];
  /** In the order of the input's terms. */
  readonly components: Component[] = [];
  /** The number of parameters. */
  size: i32 = 0;
  slots: i32 = 0;
  /** Whether the slots are the parameters. */
  direct: bool = true;
  readonly layout: Layout;
  /** How many parameters belong to blocks. */
  coefficients: i32 = 0;
  /** About how many densities have been evaluated: a measure of effort that is the same on every machine. */
  work: f64 = 0;
  /** The current parameters, and the fixed part of each predictor there. */
  x: Vector = Vector.none();
  readonly eta: Vector;
  readonly zeta: Vector;
  /** Each row's phi and exp(phi). Both are absent where all rows share the family's. */
  phi: Vector = Vector.none();
  dispersion: Vector = Vector.none();
  /** The parameter that is phi itself, or -1 if phi is fixed, has a formula or does not exist. */
  phiIndex: i32 = -1;
  /** Absent without smooths, and from a raw problem. */
  penalty: Penalty | null = null;

  /** `raw` leaves the columns unscaled and keeps aliased ones: for evaluating a known model on any rows. */
  constructor(
    readonly input: Input,
    raw: bool = false,
  ) {
    const rows = input.rows;
    const grouped = termsByFactor(input.terms);
    const like: Problem | null = !raw && input instanceof SharedInput ? (input as SharedInput).arranged : null;
    const order = like
      ? like.order
      : grouped.length > 0
        ? new RowOrder(rows, grouped[0][0].codes, grouped[0][0].levels)
        : new RowOrder(rows, Indices.none(), 0);
    const family = createFamily(input.family);
    this.rows = rows;
    this.layout = new Layout(input);
    this.order = order;
    this.family = family;
    this.y = order.arranged(input.y);
    this.trials = order.arranged(input.trials);
    this.weights = order.arranged(input.weights);
    this.anchor = Vector.create(rows);
    this.eta = Vector.create(rows);
    this.zeta = input.twoPart ? Vector.create(rows) : Vector.none();
    this.findAnchors();

    for (let p = 0; p < input.parts.length; p++) this.addBlock(input.parts[p], raw, like);
    if (family.hasDispersion) this.prepareDispersion(this.blocks[this.blocks.length - 1]);
    this.coefficients = this.slots = this.size;
    this.components.length = input.terms.length;
    for (let f = 0; f < grouped.length; f++) this.addFactor(new Factor(grouped[f], order, raw));
    this.x = Vector.create(this.size);
    if (!raw && this.blocks.some((block) => block.basis.penalised)) this.penalty = new Penalty(this.blocks, this.size);
  }


  @inline trialsOf(i: i32): f64 {
    return this.trials.exists ? this.trials[i] : 1;
  }


  @inline weightOf(i: i32): f64 {
    return this.weights.exists ? this.weights[i] : 1;
  }


  @inline phiOf(i: i32): f64 {
    return this.phi.exists ? this.phi[i] : this.family.phi;
  }

  /** Whether the log-likelihood is concave in the predictors, so that a posterior has one peak. */
  get logConcave(): bool {
    return this.family.logConcave && !this.mixture;
  }

  /** Whether a zero may come from either of two components. */
  get mixture(): bool {
    return this.input.twoPart && !this.family.truncated;
  }

  /** Whether each group of the leading factor enters only through its total count and its total mean. */
  get collapses(): bool {
    return this.family.collapses && !this.input.twoPart && this.factors[0].intercept;
  }

  setParameters(x: Vector): void {
    this.work += this.rows;
    this.x.copy(x, this.size);
    this.blocks[0].predict(x, this.eta);
    if (this.zeta.exists) this.blocks[1].predict(x, this.zeta);
    if (this.family.hasDispersion) this.setDispersion(this.blocks[this.blocks.length - 1]);
    for (let f = 0; f < this.factors.length; f++) this.factors[f].setParameters(x);
  }

  /** `Structure.nearestEdge` and `Structure.isBoundary` for parameter j, which is no coefficient. */
  nearestEdge(x: Vector, j: i32): f64 {
    const owner = this.ownerOf(j);
    return owner.structure.nearestEdge(j - owner.first, x[j]);
  }

  isBoundary(j: i32): bool {
    const owner = this.ownerOf(j);
    return owner.structure.isBoundary(j - owner.first);
  }

  /** Without trials, those of the small counts are worked out once. */
  private findAnchors(): void {
    const rows = this.rows;
    const y = this.y;
    const anchor = this.anchor;
    const known = this.trials.exists ? 0 : min(rows >> 3, COMMON_COUNTS);
    const table = Vector.create(known);
    for (let count = 0; count < known; count++) table[count] = this.family.anchor(count, 1);
    for (let i = 0; i < rows; i++)
      anchor[i] = y[i] < known ? table[i32(y[i])] : this.family.anchor(y[i], this.trialsOf(i));
  }

  private prepareDispersion(block: Block): void {
    if (!block.uniform) {
      this.phi = Vector.create(this.rows);
      this.dispersion = Vector.create(this.rows + 1);
      // A two-lane loop reads one past the end.
      this.dispersion[this.rows] = 1;
    } else if (block.x.size == 1 && !block.offset.exists && abs(block.x.column(0)[0] - 1) < 1e-12) {
      this.phiIndex = block.first;
      block.x.ones = true;
    }
  }

  private setDispersion(block: Block): void {
    if (!this.phi.exists) this.family.phi = block.predictFirstRow(this.x);
    else block.predict(this.x, this.phi);
    for (let i = 0; this.phi.exists && i < this.rows; i++) this.dispersion[i] = dispersionAt(this.phi[i]);
  }

  private ownerOf(j: i32): Component {
    let c = 0;
    while (u32(j - this.components[c].first) >= u32(this.components[c].structure.parameters)) c++;
    return this.components[c];
  }

  /** In a hurdle model the zeros say nothing about the count part, so they must not hide its aliased columns. */
  private countedRows(): Vector {
    if (!this.family.truncated || !this.input.twoPart) return Vector.none();
    const mask = Vector.create(this.rows);
    for (let i = 0; i < this.rows; i++) mask[i] = f64(this.y[i] > 0);
    return mask;
  }

  private addBlock(linear: Linear, raw: bool, like: Problem | null): void {
    const masked = linear.part == Part.Count || (linear.part == Part.Dispersion && linear.columns.length > 1);
    const mask = masked ? this.countedRows() : Vector.none();
    const known: Block | null = like && !mask.exists ? like.blocks[this.blocks.length] : null;
    const basis = known ? known.basis : new Basis(linear.columns, this.order, mask, raw);
    this.blocks.push(
      new Block(linear.part, basis, known ? known.offset : this.order.arranged(linear.offset), this.size),
    );
    this.size += basis.x.size;
  }

  private addFactor(factor: Factor): void {
    factor.firstSlot = this.slots;
    this.slots += factor.entries;
    this.factors.push(factor);
    for (let c = 0; c < factor.components.length; c++) {
      const component = factor.components[c];
      component.first = this.size;
      this.size += component.structure.parameters;
      this.slots += i32(component.structure.hasShape);
      this.direct = this.direct && component.structure.direct;
      this.components[this.input.terms.indexOf(component.term)] = component;
    }
  }
}

function shareFactor(a: Term, b: Term): bool {
  return a.codes == b.codes && a.part == b.part;
}

/** The terms of each grouping factor, the factors by falling number of levels. */
function termsByFactor(terms: Term[]): Term[][] {
  const grouped: Term[][] = [];
  for (let t = 0; t < terms.length; t++) {
    let f = 0;
    while (f < grouped.length && !shareFactor(grouped[f][0], terms[t])) f++;
    if (f == grouped.length) {
      grouped.push([]);
      for (; f > 0 && grouped[f - 1][0].levels < terms[t].levels; f--) grouped[f] = grouped[f - 1];
      grouped[f] = [];
    }
    grouped[f].push(terms[t]);
  }
  return grouped;
}
