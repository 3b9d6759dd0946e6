// A design as the user posed it: rows in their order, columns on their scale. `src/wasm/input.ts` fills it.
import { Indices, Vector } from "../core/vector";
import { Structure } from "../covariance/structure";
import { Part } from "../families/cells";

/** A column of a design matrix. It is dense when `rows` is absent; otherwise it lists its non-zeros in row order. */
export class Column {
  /** A number that the columns of one smooth share, or -1; and the weight of this one's coefficient in its penalty. */
  smooth: i32 = -1;
  penalty: f64 = 0;

  constructor(
    readonly values: Vector,
    readonly rows: Indices,
    readonly length: i32,
  ) {}
}

/** The fixed effects of one part's predictor. */
@final
export class Linear {
  readonly columns: Column[] = [];

  constructor(
    readonly part: Part,
    public offset: Vector,
  ) {}
}

/** One random term. Terms on the same grouping factor share one `codes`. */
@final
export class Term {
  /** One per effect; null is the intercept. */
  readonly columns: (Vector | null)[] = [];

  constructor(
    /** The predictor that it adds to. */
    readonly part: Part,
    /** The level of each row, from 0. A level may have no rows. */
    readonly codes: Indices,
    readonly levels: i32,
    readonly structure: Structure,
  ) {}

  /** The column of effect a; absent for the intercept. */
  effect(a: i32): Vector {
    return changetype<Vector>(this.columns[a]);
  }

  /** The same term on other levels, as yet without columns. */
  blank(codes: Indices, levels: i32): Term {
    return new Term(this.part, codes, levels, this.structure);
  }

  /** The same columns on other levels. */
  recoded(codes: Indices, levels: i32): Term {
    const copy = this.blank(codes, levels);
    for (let a = 0; a < this.columns.length; a++) copy.columns.push(this.columns[a]);
    return copy;
  }
}

export class Input {
  y: Vector = Vector.none();
  trials: Vector = Vector.none();
  weights: Vector = Vector.none();
  /** The count part, then the zero part and the dispersion where the model has them. */
  readonly parts: Linear[] = [];
  readonly terms: Term[] = [];

  constructor(
    readonly rows: i32,
    /** As `createFamily` takes it. */
    readonly family: i32,
  ) {}

  addPart(part: Part, offset: Vector): Linear {
    const linear = new Linear(part, offset);
    this.parts.push(linear);
    return linear;
  }

  /** The place of a part in `parts`, or -1. */
  placeOf(part: Part): i32 {
    let place = this.parts.length - 1;
    while (place >= 0 && this.parts[place].part != part) place--;
    return place;
  }

  /** Whether the model has a zero component. */
  @inline get twoPart(): bool {
    return this.parts.length > 1 && this.parts[1].part == Part.Zero;
  }

  /** The same family on other rows, as yet without observations, parts or terms. */
  blank(rows: i32): Input {
    return new Input(rows, this.family);
  }

  /** The same family and observations, as yet without parts or terms. */
  observations(): Input {
    const input = this.blank(this.rows);
    input.y = this.y;
    input.trials = this.trials;
    input.weights = this.weights;
    return input;
  }
}
