import { choose, madd, mul, neg, splat, sub } from "../core/lanes";
import { gammaTail } from "../math/beta";
import { expAny } from "../math/exp";
import { logCount, logFactorial, logSaturated } from "../math/gamma";
import { Random } from "../math/random";
import { devianceTerm, logPoisson } from "../math/saddle";
import { samplePoisson } from "../math/samplers";
import { Cells, Need } from "./cells";
import { isLarge, LOG_CAP } from "./extremes";
import { Family } from "./family";

/** y (eta - log y) - (mean - y): the log-density less its value at mean = y. */
@inline
export function poissonKernel(y: v128, logY: v128, eta: v128, mean: v128): v128 {
  const gap = sub(eta, logY);
  const value = sub(mul(y, gap), sub(mean, y));
  const large = isLarge(y);
  if (!v128.any_true(large)) return value;
  // Near the fit the two terms cancel, so use the series of y (1 + gap - exp(gap)).
  const cubic = madd(
    gap,
    madd(gap, madd(gap, splat(-1.0 / 720), splat(-1.0 / 120)), splat(-1.0 / 24)),
    splat(-1.0 / 6),
  );
  const series = mul(mul(y, mul(gap, gap)), madd(gap, cubic, splat(-0.5)));
  return choose(v128.and(large, f64x2.lt(f64x2.abs(gap), splat(0.01))), series, value);
}

/** Variance equal to the mean, which is exp(eta). */
@final
export class Poisson extends Family {
  constructor() {
    super();
    this.scales = this.logConcave = this.collapses = this.linear = true;
  }

  anchor(y: f64, trials: f64): f64 {
    return logCount(y);
  }

  constant(y: f64, trials: f64): f64 {
    return logSaturated(y);
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    const counts = cells.y;
    const anchors = cells.anchor;
    const etas = cells.eta;
    const means = cells.mean;
    const value = cells.value;
    const d1 = cells.d1;
    const d2 = cells.d2;
    for (let i = 0; i < length; i += 2) {
      const y = counts.pair(i);
      const mean = means.pair(i);
      value.setPair(i, poissonKernel(y, anchors.pair(i), etas.pair(i), mean));
      d1.setPair(i, sub(y, mean));
      d2.setPair(i, neg(mean));
    }
    if (need == Need.Third) cells.d3.copy(d2, length);
  }

  logPmf(y: f64, eta: f64, trials: f64): f64 {
    const mean = expAny(eta);
    // The textbook formula serves where its terms are small, or where one of them dwarfs the others.
    const plain = y > 0 && eta < LOG_CAP && (y < 16 || eta < 0);
    return plain ? y * eta - mean - logFactorial(y) : logPoisson(y, mean);
  }

  variance(eta: f64, trials: f64): f64 {
    return expAny(eta);
  }

  tail(y: f64, eta: f64, trials: f64, upper: bool): f64 {
    return gammaTail(y + 1, expAny(eta), !upper);
  }

  deviance(y: f64, eta: f64, trials: f64): f64 {
    const mean = expAny(eta);
    return 2 * (eta < -LOG_CAP ? logSaturated(y) - this.logPmf(y, eta, 0) : devianceTerm(y, mean, y - mean));
  }

  sample(random: Random, eta: f64, trials: f64): f64 {
    return samplePoisson(random, expAny(eta));
  }
}
