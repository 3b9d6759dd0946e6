// With the hazard h = -log P(0) of the whole distribution, truncation adds
//   T = -log(1 - exp(-h)) = log(1 + w / h),   w = h / (exp(h) - 1),
// to the log-density. In log h, the derivatives of T are -w, then `bend`, then `twist`.
import { atMost, choose, div, madd, mul, sub } from "../core/lanes";
import { constantAt, one } from "../math/constants";
import { expLanes } from "../math/exp";
import { log1pLanes } from "../math/log";

/** Where the series ends; where w has long been negligible; the value of an impossible count. */
const LIMITS = memory.data<f64>([0.1, 600, -1e300]);
const BERNOULLI = memory.data<f64>([1.0 / 2, -1.0 / 12, 1.0 / 720, -1.0 / 30240, 1.0 / 1209600]);

/** T and what its derivatives are made of, for two lanes. */
@unmanaged
@final
class Truncation {
  value: v128;
  w: v128;
  /** 1 - w, to full relative accuracy: a count of 1 at a tiny mean has derivatives of this size. */
  rest: v128;
  bend: v128;
  twist: v128;
}

const RESULT = memory.data(offsetof<Truncation>(), 16);

/** The result is overwritten by the next call. */
@inline
export function truncation(hazard: v128): Truncation {
  const h = atMost(hazard, constantAt(LIMITS, 1));
  const square = mul(h, h);
  let series = madd(square, constantAt(BERNOULLI, 4), constantAt(BERNOULLI, 3));
  series = madd(square, madd(square, series, constantAt(BERNOULLI, 2)), constantAt(BERNOULLI, 1));
  series = madd(square, series, mul(h, constantAt(BERNOULLI, 0)));
  const direct = div(h, sub(expLanes(h), one()));
  const small = f64x2.lt(h, constantAt(LIMITS, 0));
  const w = choose(small, sub(one(), series), direct);
  const rest = choose(small, series, sub(one(), direct));
  const bend = mul(w, sub(h, rest));
  const result = changetype<Truncation>(RESULT);
  result.value = log1pLanes(div(w, h));
  result.w = w;
  result.rest = rest;
  result.bend = bend;
  result.twist = sub(mul(w, sub(h, bend)), mul(bend, sub(h, rest)));
  return result;
}

/** `value` in the lanes marked `positive`, and that of an impossible count in the others. */
@inline
export function ifPossible(positive: v128, value: v128): v128 {
  return choose(positive, value, constantAt(LIMITS, 2));
}
