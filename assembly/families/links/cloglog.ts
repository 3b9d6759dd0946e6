import { logFast } from "../../math/log";
import { Logit } from "./link";

/** Above this the log odds, already 1e13, go on in a straight line. Below the other, they are eta to rounding. */
const HIGHEST = 30.0;
const LOWEST = -300.0;

/** The probability is 1 - exp(-h): that of any event, where their count is Poisson with mean h = exp(eta). */
@final
export class Cloglog extends Logit {
  apply(mean: f64): f64 {
    return Math.log(-Math.log1p(-mean));
  }

  /** The log odds are h + log p. Their slope is v = h / p, and w = v - h. */
  canonical(eta: f64): f64 {
    const held = min(max(eta, LOWEST), HIGHEST);
    const h = Math.exp(held);
    const p = -Math.expm1(-h);
    const v = h / p;
    const w = v * (1 - p);
    this.d1 = v;
    this.d2 = eta > HIGHEST ? 0 : v * (1 - w);
    this.d3 = eta > HIGHEST ? 0 : this.d2 * (1 - w) - v * w * (1 - v);
    return h + logFast(p) + v * (eta - held);
  }
}
