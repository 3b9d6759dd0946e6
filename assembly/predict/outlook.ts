import { Indices, Vector } from "../core/vector";
import { Part } from "../families/cells";
import { Family } from "../families/family";
import { Curve } from "./integrate";
import { Predictor } from "./predictor";
import { Skewed } from "./skewed";

/** A variance below this changes no result. */
export const NEGLIGIBLE = 1e-12;

/** What is known of the effects in some new rows, beyond what the population says. */
export abstract class Outlook {
  /** The rows in the order in which to ask for them; absent if any will do. */
  order: Indices = Indices.none();
  /** By part, as `Predictor.variances`: the variance that is left in the known effects, by the normal approximation. */
  readonly variances: Vector[] = [];
  /** Whether `density` is exact in every row, and the zero part has no effects. */
  exact: bool = false;
  /** A row's predictor is `base` plus a draw from its last density. */
  base: f64 = 0;
  /** How often densities were made anew. Until this changes, one address is one density. */
  builds: i32 = 0;
  protected readonly curve: Skewed;

  /** `family` is that of the past. */
  constructor(
    readonly rows: Predictor,
    family: Family,
  ) {
    this.curve = new Skewed(family);
    for (let part = 0; part < rows.variances.length; part++) this.variances.push(Vector.create(rows.input.rows));
  }

  /**
   * The density of row i's known effects in the count part, plus a normal term of this `variance`. Null if nothing is
   * known. It is valid until the next call, and until `finish` the caller may allocate nothing.
   */
  abstract density(i: i32, variance: f64): Curve | null;

  finish(): void {}

  /** Adds to the rows' predictors in a part the change in their known effects along direction k of the estimates. */
  addShift(k: i32, part: Part, target: Vector): void {}


  @inline rowAt(k: i32): i32 {
    return this.order.exists ? this.order[k] : k;
  }
}
