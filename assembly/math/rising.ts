// The log of the rising factorial r (r + 1) ... (r + y - 1), less its leading terms:
//   C(y, r) = log Gamma(r + y) - log Gamma(r) - (r + y) log(r + y) + r log r + y.
// It is what a negative binomial of size r loses to the Poisson when both have mean y. It tends to -y / 2r as r grows,
// where the log-gammas themselves would leave no digits. Absolute error below 1e-14 (1 + |C|).
import { add, atLeast, atMost, choose, div, madd, mul, splat, sub } from "../core/lanes";
import { constantAt, one, zero } from "./constants";
import { ASYMPTOTIC, STIRLING, STIRLING_TERMS } from "./gamma";
import { log1pLanes, logLanes } from "./log";

/** C and its first three derivatives in log r, for two lanes. */
@unmanaged
@final
export class Rising {
  value: v128;
  d1: v128;
  d2: v128;
  d3: v128;

  /** For whole y >= 0 and r in [1e-250, 1e250]. The result is overwritten by the next call. */
  @inline static at(y: v128, r: v128): Rising {
    return computeRising(y, r);
  }
}

const RESULT = memory.data(offsetof<Rising>(), 16);

/** Adds `sign` times Stirling's error at x = r + a constant, with its derivatives in log r. */
function addStirling(result: Rising, r: v128, x: v128, sign: f64): void {
  const unit = one();
  const inverse = div(unit, x);
  // The floor keeps the powers clear of subnormal numbers, long after they have stopped counting.
  const square = atLeast(mul(inverse, inverse), splat(1e-20));
  let power = mul(splat(sign), inverse);
  let order = unit;
  // The error, then x^k times its k-th derivative, less the sign (-1)^k.
  let s0 = zero();
  let s1 = s0;
  let s2 = s0;
  let s3 = s0;
  for (let j = 0; j < STIRLING_TERMS; j++) {
    let term = mul(constantAt(STIRLING, j), power);
    s0 = add(s0, term);
    s1 = add(s1, (term = mul(term, order)));
    s2 = add(s2, (term = mul(term, (order = add(order, unit)))));
    s3 = add(s3, mul(term, (order = add(order, unit))));
    power = mul(power, square);
  }
  const share = mul(r, inverse);
  const first = mul(share, s1);
  const second = mul(mul(share, share), s2);
  const third = mul(mul(mul(share, share), share), s3);
  result.value = add(result.value, s0);
  result.d1 = sub(result.d1, first);
  result.d2 = add(result.d2, sub(second, first));
  result.d3 = add(result.d3, sub(sub(mul(splat(3), second), first), third));
}

function computeRising(y: v128, r: v128): Rising {
  const result = changetype<Rising>(RESULT);
  if (!v128.any_true(y)) {
    result.value = result.d1 = result.d2 = result.d3 = y;
    return result;
  }
  const unit = one();
  const threshold = splat(ASYMPTOTIC);
  // The first `steps` factors are taken one by one, until Stirling's series applies from `start` to `end`.
  const steps = atMost(y, atLeast(f64x2.ceil(sub(threshold, r)), zero()));
  const start = add(r, steps);
  const end = add(r, y);
  const overStart = div(unit, start);
  const overEnd = div(unit, end);
  const a = mul(r, overStart);
  const b = mul(r, overEnd);

  // A division, so that C is exactly 0 at y = 0.
  let product = f64x2.sqrt(div(start, end));
  let d1 = zero();
  let d2 = d1;
  let d3 = d1;
  let value = d1;
  if (v128.any_true(f64x2.gt(steps, zero()))) {
    for (let k = zero(); v128.any_true(f64x2.lt(k, steps)); k = add(k, unit)) {
      const active = f64x2.lt(k, steps);
      const factor = add(r, k);
      const inverse = v128.and(div(unit, factor), active);
      const t = mul(r, inverse);
      const s = mul(k, inverse);
      product = mul(product, choose(active, mul(factor, overStart), unit));
      d1 = add(d1, t);
      d2 = madd(t, s, d2);
      d3 = madd(mul(t, s), sub(s, t), d3);
    }
    const growth = mul(r, log1pLanes(div(steps, r)));
    const slope = sub(mul(steps, a), growth);
    value = sub(steps, growth);
    d1 = sub(d1, growth);
    d2 = add(d2, slope);
    d3 = add(d3, madd(mul(steps, a), mul(steps, overStart), slope));
  }

  // The derivatives of log(start / end) / 2, which went into the product.
  const half = mul(mul(splat(0.5), a), mul(sub(y, steps), overEnd));
  const bend = sub(sub(unit, a), b);
  const spread = madd(a, sub(unit, a), mul(b, sub(unit, b)));
  result.value = add(value, logLanes(product));
  result.d1 = add(d1, half);
  result.d2 = madd(half, bend, d2);
  result.d3 = madd(half, sub(mul(bend, bend), spread), d3);

  const unfinished = f64x2.gt(y, steps);
  if (v128.any_true(unfinished)) {
    // At an infinite argument the series adds nothing.
    addStirling(result, r, choose(unfinished, end, splat(Infinity)), 1);
    addStirling(result, r, choose(unfinished, start, splat(Infinity)), -1);
  }
  return result;
}
