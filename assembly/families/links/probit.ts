import { expFast } from "../../math/exp";
import { LOG_SQRT_2PI } from "../../math/gamma";
import { logFast } from "../../math/log";
import { hazardExcess, normalQuantile } from "../../math/normal";
import { Logit } from "./link";

/** Further out, a log-probability of -1e60 is as good as any less. */
const FURTHEST = 1e30;

/** The probability is the normal distribution function at eta. */
@final
export class Probit extends Logit {
  apply(mean: f64): f64 {
    return normalQuantile(mean);
  }

  /** The slope of the log odds is h + k: the normal density over the smaller tail, and over the larger. */
  canonical(eta: f64): f64 {
    const x = min(abs(eta), FURTHEST);
    const excess = hazardExcess(x);
    const h = x + excess;
    const logDensity = -0.5 * x * x - LOG_SQRT_2PI;
    const density = logDensity < -700 ? 0 : expFast(logDensity);
    const larger = 1 - density / h;
    const k = density / larger;
    const h1 = h * excess;
    const k1 = -k * (x + k);
    this.d1 = h + k;
    this.d2 = eta < 0 ? -(h1 + k1) : h1 + k1;
    this.d3 = h1 * excess + h * (h1 - 1) - k1 * (x + k) - k * (1 + k1);
    return isFinite(eta) ? copysign(logFast(larger * h) - logDensity, eta) : eta;
  }
}
