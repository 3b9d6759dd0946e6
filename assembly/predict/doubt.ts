// What it costs each row that the parameters are estimates.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { Part } from "../families/cells";
import { boundedDf } from "../inference/uncertainty";
import { largest } from "../linalg/level1";
import { expFast } from "../math/exp";
import { normalQuantile } from "../math/normal";
import { studentQuantile, studentRatio } from "../math/student";
import { addProducts, partChange } from "../model/linear";
import { Means } from "./means";
import { Outlook } from "./outlook";
import { Predictor } from "./predictor";
import { Table } from "./tables";

/** The delta method for each row's log mean, or without `means` for its eta. Known effects follow the parameters. */
@final
export class Doubt {
  readonly variance: Vector;
  /** The inverse of its degrees of freedom; absent if those are infinite. */
  inverseDf: Vector = Vector.none();

  constructor(
    private readonly rows: Predictor,
    private readonly means: Means | null,
    outlook: Outlook | null,
  ) {
    const estimates = rows.estimates;
    const count = rows.input.rows;
    const variance = Vector.create(count);
    this.variance = variance;
    if (estimates.formCount > 0) this.inverseDf = Vector.create(count);
    estimates.factor();
    const position = mark();
    for (let k = 0; k < estimates.size; k++) {
      if (largest(estimates.direction(k), estimates.size) == 0) continue;
      const change = changeAlong(rows, means, estimates.direction(k), outlook, k);
      addProducts(variance, change, change, count);
      release(position);
    }
    if (estimates.formCount > 0) this.addSatterthwaite();
    release(position);
  }

  /** The standard deviation of its estimate, over the root of 2. */
  wobble(i: i32): f64 {
    return this.inverseDf.exists ? this.variance[i] * sqrt(this.inverseDf[i]) : 0;
  }

  /** df = 2 (g'Rg)^2 / sum (g'Sg)^2, for the gradient g in the scaled coefficients, and each of the estimates' forms. */
  private addSatterthwaite(): void {
    const estimates = this.rows.estimates;
    const count = this.rows.input.rows;
    const forms = Vector.create(i64(estimates.formCount) * (count + 1));
    const direction = Vector.create(estimates.size);
    const position = mark();
    for (let j = 0; j < estimates.layout.coefficients; j++) {
      estimates.writeFormColumn(-1, j, direction);
      const slope = changeAlong(this.rows, this.means, direction, null, 0);
      const inner = mark();
      for (let m = 0; m < estimates.formCount; m++) {
        estimates.writeFormColumn(m, j, direction);
        addProducts(forms.from(m * (count + 1)), slope, changeAlong(this.rows, this.means, direction, null, 0), count);
        release(inner);
      }
      release(position);
    }
    for (let m = 1; m < estimates.formCount; m++) {
      const form = forms.from(m * (count + 1));
      for (let i = 0; i < count; i++)
        if (forms[i] > 0) this.inverseDf.add(i, (0.5 * form[i] * form[i]) / (forms[i] * forms[i]));
    }
    for (let i = 0; i < count; i++) this.inverseDf[i] = 1 / boundedDf(1 / this.inverseDf[i]);
  }
}

/** A new vector of the changes along a direction, in the log means or without them in eta. It is direction k for an `outlook`. */
export function changeAlong(
  rows: Predictor,
  means: Means | null,
  direction: Vector,
  outlook: Outlook | null,
  k: i32,
): Vector {
  const eta = partChange(rows.input, Part.Count, direction);
  if (outlook) outlook.addShift(k, Part.Count, eta);
  if (!means) return eta;
  const zeta = rows.zeta.exists ? partChange(rows.input, Part.Zero, direction) : Vector.none();
  if (outlook && zeta.exists) outlook.addShift(k, Part.Zero, zeta);
  means.chain(direction, eta, zeta);
  return eta;
}

/** The largest z^2 / df for which a series will do. */
const EXPANDS = 0.1;

/** How many standard errors leave `tail` on each side, under Student's t. It is tabled in logs by the root of 1 / df. */
@final
export class Critical extends Table {
  readonly z: f64;
  private last: f64 = 0;
  private lastValue: f64 = 0;

  constructor(private readonly tail: f64) {
    super(1.0 / 32);
    this.grows = false;
    this.z = -normalQuantile(tail);
  }

  value(inverseDf: f64): f64 {
    if (!(inverseDf > 0)) return this.z;
    // Fisher's expansion in 1 / df, which leaves about 1e-8 here.
    const s = this.z * this.z;
    if (inverseDf * max(s, 1) < EXPANDS) return this.z * studentRatio(s, inverseDf);
    if (inverseDf != this.last) this.lastValue = expFast(this.at(sqrt((this.last = inverseDf))));
    return this.lastValue;
  }

  compute(t: f64): f64 {
    return Math.log(-studentQuantile(this.tail, 1 / (t * t)));
  }
}
