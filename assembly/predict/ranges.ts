import { Vector } from "../core/vector";
import { Part } from "../families/cells";
import { normalCdf, normalQuantile } from "../math/normal";
import { entry } from "../model/linear";
import { Cumulative } from "./cumulative";
import { Curve } from "./integrate";
import { Outlook } from "./outlook";
import { Predictor } from "./predictor";

/** A row's first quantiles are the two that leave `tail` on each side. */
export const LIMITS = 2;

/** The distribution of each row's predictor over its own effects, known or new, at known parameters. */
@final
export class Ranges {
  /** Its mean. */
  readonly centre: Vector;
  /** The probabilities of its quantiles. The caller writes those past the limits. */
  readonly chances: Vector;
  /** The probability that it is above `threshold`, if that is a number. */
  readonly above: Vector;
  /** Where it is a number, each row's effects spread by this multiple for that probability. */
  widening: Vector = Vector.none();
  private readonly width: i32;
  private readonly table: Vector;
  private readonly cumulative: Cumulative = new Cumulative();
  private density: Curve | null = null;
  private builds: i32 = -1;
  /** The quantiles of that density. */
  private readonly offsets: Vector;

  constructor(
    private readonly rows: Predictor,
    tail: f64,
    private readonly threshold: f64,
    more: i32,
  ) {
    const count = rows.input.rows;
    const width = LIMITS + more;
    this.width = width;
    this.centre = Vector.create(count);
    this.table = Vector.create(i64(count) * width);
    this.offsets = Vector.create(width);
    this.above = isNaN(threshold) ? Vector.none() : Vector.create(count);
    this.chances = Vector.create(width);
    this.chances[0] = tail;
    this.chances[1] = 1 - tail;
  }

  /** Makes every row normal. */
  start(): Ranges {
    const rows = this.rows;
    for (let k = 0; k < this.width; k++) this.offsets[k] = normalQuantile(this.chances[k]);
    for (let i = 0; i < rows.input.rows; i++) {
      const sd = sqrt(rows.ownOf(Part.Count, i));
      const gap = (this.centre[i] = rows.eta[i]) - this.threshold;
      this.place(i, rows.eta[i], sd);
      if (this.above.exists) this.above[i] = sd > 0 ? normalCdf(gap / sd) : f64(gap > 0);
    }
    return this;
  }


  @inline quantiles(i: i32): Vector {
    return this.table.from(i * this.width);
  }

  set(i: i32, outlook: Outlook, density: Curve): void {
    const cumulative = this.cumulative;
    if (density != this.density || outlook.builds != this.builds) {
      this.density = density;
      this.builds = outlook.builds;
      cumulative.of(density);
      for (let k = 0; k < this.width; k++) this.offsets[k] = cumulative.quantile(this.chances[k]);
    }
    const centre = (this.centre[i] = outlook.base + cumulative.mean);
    this.place(i, outlook.base, 1);
    if (this.above.exists)
      this.above[i] = cumulative.upperTail(cumulative.mean + (this.threshold - centre) / entry(this.widening, i));
  }

  private place(i: i32, base: f64, scale: f64): void {
    for (let k = 0; k < this.width; k++) this.quantiles(i)[k] = base + scale * this.offsets[k];
  }
}
