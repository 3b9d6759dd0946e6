import { choose, madd, mul, neg, splat, sub } from "../core/lanes";
import { constantAt } from "../math/constants";
import { logCount, logSaturated } from "../math/gamma";
import { Cells, Need } from "./cells";
import { Family, FamilyKind } from "./family";

/** Above this count, rounding in y (eta - log y) - (mean - y) would pass 1e-10. */
const LARGE_COUNT = memory.data<f64>([3e4]);

/** y (eta - log y) - (mean - y): the log-density less its value at mean = y. */
@inline
export function poissonValue(y: v128, logY: v128, eta: v128, mean: v128): v128 {
  const gap = sub(eta, logY);
  const value = sub(mul(y, gap), sub(mean, y));
  const large = f64x2.gt(y, constantAt(LARGE_COUNT, 0));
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
    super(FamilyKind.Poisson, NaN);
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
      value.setPair(i, poissonValue(y, anchors.pair(i), etas.pair(i), mean));
      d1.setPair(i, sub(y, mean));
      d2.setPair(i, neg(mean));
    }
    if (need == Need.Third) cells.d3.copy(d2, length);
  }
}
