import { Vector } from "../core/vector";
import { Binomial } from "../families/binomial";
import { Part } from "../families/cells";
import { Moments } from "../families/moments";
import { logistic } from "../math/exp";
import { NEGLIGIBLE, Outlook } from "./outlook";
import { Predictor } from "./predictor";

/**
 * The zero part of some rows, with its effects integrated out. A count's probabilities are linear in the probability of
 * the zero component, so all that they need is its mean.
 */
@final
export class Zeros {
  /** The logit of that mean. */
  readonly zeta: Vector;
  /** The variance of each row's predictor. */
  readonly variance: Vector;
  /** The derivatives of the log of 1 less that mean, in the predictor and in its variance. */
  readonly slope: Vector;
  readonly spread: Vector;

  constructor(rows: Predictor, outlook: Outlook | null) {
    const count = rows.input.rows;
    const zeta = Vector.create(count);
    const variance = Vector.create(count);
    const slope = Vector.create(count);
    const spread = Vector.create(count);
    const moments = new Moments(new Binomial());
    for (let i = 0; i < count; i++) {
      const own = (zeta[i] = rows.zeta[i]);
      variance[i] = rows.variances[Part.Zero][i] + (outlook ? outlook.variances[Part.Zero][i] : 0);
      slope[i] = own == -Infinity ? 0 : -logistic(own);
      if (!(variance[i] > NEGLIGIBLE) || !isFinite(own)) continue;
      // The rarer side keeps its digits.
      const rare = moments.integrate(-abs(own), variance[i], 1);
      const counted = own < 0 ? 1 - rare : rare;
      if (rare == 0) continue;
      zeta[i] = (own < 0 ? 1 : -1) * (Math.log(rare) - Math.log1p(-rare));
      slope[i] = -moments.slope / counted;
      spread[i] = (own < 0 ? -moments.spread : moments.spread) / counted;
    }
    this.zeta = zeta;
    this.variance = variance;
    this.slope = slope;
    this.spread = spread;
  }

  /** The probability that the family gives the count. */
  counted(i: i32): f64 {
    return this.zeta[i] == Infinity ? 0 : logistic(-this.zeta[i]);
  }
}
