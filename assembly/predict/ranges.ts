import { Vector } from "../core/vector";
import { Part } from "../families/cells";
import { normalCdf, normalQuantile } from "../math/normal";
import { entry } from "../model/linear";
import { Cumulative } from "./cumulative";
import { Curve } from "./integrate";
import { Outlook } from "./outlook";
import { Predictor } from "./predictor";

/** The distribution of each row's predictor over its own effects, known or new, at known parameters. */
@final
export class Ranges {
  /** Its mean, and the quantiles that leave `tail` on each side. */
  readonly centre: Vector;
  readonly low: Vector;
  readonly high: Vector;
  /** The probability that it is above `threshold`, if that is a number. */
  readonly above: Vector;
  /** Where it is a number, each row's effects spread by this multiple for that probability. */
  widening: Vector = Vector.none();
  private readonly cumulative: Cumulative = new Cumulative();
  private density: Curve | null = null;
  private builds: i32 = -1;
  private lowOffset: f64 = 0;
  private highOffset: f64 = 0;

  /** Starts with every row normal. */
  constructor(
    rows: Predictor,
    private readonly tail: f64,
    private readonly threshold: f64,
  ) {
    const count = rows.input.rows;
    const z = -normalQuantile(tail);
    this.centre = Vector.create(count);
    this.low = Vector.create(count);
    this.high = Vector.create(count);
    this.above = isNaN(threshold) ? Vector.none() : Vector.create(count);
    for (let i = 0; i < count; i++) {
      const sd = sqrt(rows.ownOf(Part.Count, i));
      const eta = (this.centre[i] = rows.eta[i]);
      this.low[i] = eta - z * sd;
      this.high[i] = eta + z * sd;
      if (this.above.exists) this.above[i] = sd > 0 ? normalCdf((eta - threshold) / sd) : f64(eta > threshold);
    }
  }

  set(i: i32, outlook: Outlook, density: Curve): void {
    const cumulative = this.cumulative;
    if (density != this.density || outlook.builds != this.builds) {
      this.density = density;
      this.builds = outlook.builds;
      this.lowOffset = cumulative.of(density).quantile(this.tail);
      this.highOffset = cumulative.quantile(1 - this.tail);
    }
    const centre = (this.centre[i] = outlook.base + cumulative.mean);
    this.low[i] = outlook.base + this.lowOffset;
    this.high[i] = outlook.base + this.highOffset;
    if (this.above.exists)
      this.above[i] = cumulative.upperTail(cumulative.mean + (this.threshold - centre) / entry(this.widening, i));
  }
}
