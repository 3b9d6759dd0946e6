import { add, atLeast, atMost, choose, div, madd, mul, neg, splat, sub } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { constantAt, one } from "../../math/constants";
import { expLanes } from "../../math/exp";
import { logLanes } from "../../math/log";

/** The series of exp from its second-degree term. */
const SERIES = memory.data<f64>([1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720]);
/** The longest step, and bounds that keep a log's argument in range. */
const LIMITS = memory.data<f64>([3, 1e-300, 1e300]);

/** exp(x) - 1 - x, to 1e-15 for |x| up to 0.02. */
@inline
export function expExcess(x: v128): v128 {
  let sum = madd(x, constantAt(SERIES, 4), constantAt(SERIES, 3));
  sum = madd(x, madd(x, madd(x, sum, constantAt(SERIES, 2)), constantAt(SERIES, 1)), constantAt(SERIES, 0));
  return mul(mul(x, x), sum);
}

/**
 * The modes b of Poisson groups' intercepts, and `fitted` = M exp(b): the roots of variance (S - M exp(b)) = b. Halley's
 * method, from the answer under a gamma prior, needs no warm start, and after a step of d its error is about d^3. It stops
 * after steps below `lastStep`, which is at most 0.02. Each step is taken for all groups in turn, so that they overlap.
 */
export function findIntercepts(
  counts: Vector,
  means: Vector,
  size: i32,
  variance: f64,
  lastStep: f64,
  b: Vector,
  fitted: Vector,
): void {
  const variances = splat(variance);
  const half = constantAt(SERIES, 0);
  const small = splat(lastStep);
  for (let g = 0; g < size; g += 2) {
    const ratio = div(madd(variances, counts.pair(g), one()), madd(variances, means.pair(g), one()));
    b.setPair(g, logLanes(atMost(atLeast(ratio, constantAt(LIMITS, 1)), constantAt(LIMITS, 2))));
    fitted.setPair(g, mul(means.pair(g), ratio));
  }
  for (let iteration = 0, moving = true; moving && iteration < 300; iteration++) {
    moving = false;
    for (let g = 0; g < size; g += 2) {
      const mean = fitted.pair(g);
      const data = mul(variances, mean);
      const slope = add(one(), data);
      const square = mul(slope, slope);
      const residual = sub(sub(mul(variances, counts.pair(g)), data), b.pair(g));
      const bend = atLeast(mul(residual, data), neg(square));
      const step = atMost(div(mul(residual, slope), madd(half, bend, square)), constantAt(LIMITS, 0));
      const next = add(b.pair(g), step);
      const long = f64x2.gt(f64x2.abs(step), small);
      let moved = madd(mean, add(step, expExcess(step)), mean);
      if (v128.any_true(long)) {
        moved = choose(long, mul(means.pair(g), expLanes(next)), moved);
        moving = true;
      }
      b.setPair(g, next);
      fitted.setPair(g, moved);
    }
  }
}
