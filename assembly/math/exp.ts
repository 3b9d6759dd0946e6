// exp(x) = 2^(k/1024) exp(r), with k the integer nearest 1024 x / log 2: a table entry times a cubic in r.
// Relative error below 4e-16 on [-708, 709]: 1e-16 from the cubic, the rest from rounding the entry and the sum.
import { add, atLeast, atMost, low, madd, mul, splat, sub } from "../core/lanes";
import { constantAt, lookUp } from "./constants";

const BITS = 10;
const ENTRIES = 1 << BITS;

const LIMITS = memory.data<f64>([-708, 709]);
/** 1024 / log 2; then 1.5 * 2^52, which rounds what it is added to and leaves that integer in its low bits. */
const ROUNDING = memory.data<f64>([1477.3197218702985, 6755399441055744]);
/** log(2) / 1024 as a sum. The first part has 32 bits, so its product with k is exact. */
const STEP = memory.data<f64>([0.0006769015433292225, 1.8634911418658083e-13]);
/** Taylor's 1/2 and 1/6. Raising the first by (sqrt(2) - 1) h^2 / 12 levels the error over |r| <= h = log(2) / 2048. */
const CUBIC = memory.data<f64>([0.5000000039539765, 1.0 / 6]);

/** The bits of 2^(j/1024), less j << 42, so that adding k << 42 gives the bits of 2^(k/1024). */
const POWERS = memory.data(ENTRIES << 3, 16);
for (let j = 0; j < ENTRIES; j++) {
  store<u64>(POWERS + (j << 3), reinterpret<u64>(Math.exp((Math.LN2 * j) / ENTRIES)) - (u64(j) << (52 - BITS)));
}

/** exp of each lane, clamped to [-708, 709] so that the result is finite and positive. NaN stays NaN. */
@inline
export function expLanes(x: v128): v128 {
  const clamped = atMost(atLeast(x, constantAt(LIMITS, 0)), constantAt(LIMITS, 1));
  const shift = constantAt(ROUNDING, 1);
  const shifted = madd(clamped, constantAt(ROUNDING, 0), shift);
  const k = sub(shifted, shift);
  const r = sub(sub(clamped, mul(k, constantAt(STEP, 0))), mul(k, constantAt(STEP, 1)));
  const power = i64x2.add(lookUp(POWERS, shifted, ENTRIES - 1), i64x2.shl(shifted, 52 - BITS));
  const excess = add(r, mul(mul(r, r), madd(r, constantAt(CUBIC, 1), constantAt(CUBIC, 0))));
  return madd(power, excess, power);
}

/** One lane of `expLanes`, bit for bit. */
export function expFast(x: f64): f64 {
  return low(expLanes(splat(x)));
}

/** exp of any number. */
export function expAny(x: f64): f64 {
  return abs(x) < 708 ? expFast(x) : Math.exp(x);
}

/** 1 / (1 + exp(-x)), for any x. */
export function logistic(x: f64): f64 {
  return 1 / (1 + expAny(-x));
}
