// A design as the user posed it: rows in their order, columns on their scale. `src/wasm/input.ts` fills it.
import { Indices, Vector } from "../core/vector";
import { FamilyKind } from "../families/family";

/** A column of a design matrix. It is dense when `rows` is absent; otherwise it lists its non-zeros in row order. */
export class Column {
  constructor(
    readonly values: Vector,
    readonly rows: Indices,
    readonly length: i32,
  ) {}
}

/** One `(terms | group)`. Terms on the same grouping factor share one `codes`. */
export class Term {
  /** One per effect; null is the intercept. */
  readonly columns: (Vector | null)[] = [];

  constructor(
    /** The level of each row, from 0. A level may have no rows. */
    readonly codes: Indices,
    readonly levels: i32,
    readonly correlated: bool,
  ) {}

  /** The column of effect a; absent for the intercept. */
  effect(a: i32): Vector {
    return changetype<Vector>(this.columns[a]);
  }
}

export class Input {
  y: Vector = Vector.none();
  trials: Vector = Vector.none();
  weights: Vector = Vector.none();
  offset: Vector = Vector.none();
  zeroOffset: Vector = Vector.none();
  readonly fixed: Column[] = [];
  readonly zero: Column[] = [];
  readonly terms: Term[] = [];

  constructor(
    readonly rows: i32,
    readonly family: FamilyKind,
    /** Whether the model has a zero component. */
    readonly twoPart: bool,
  ) {}
}
