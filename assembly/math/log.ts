// log x = log c + 2 atanh((x - c) / (x + c)), with c = x rounded to 8 bits of mantissa. Read as an integer, the bits
// of c are a piecewise linear log2 c, and a table corrects that. Near 1, c is 1, which keeps relative accuracy.
// Relative error below 6e-16, all from rounding: the series is cut at 2e-19.
import { add, choose, div, low, madd, mul, splat, sub } from "../core/lanes";
import { constantAt, lookUp, one, two } from "./constants";
import { expAny } from "./exp";

const BITS = 8;
const ENTRIES = 1 << BITS;
const DROPPED = 52 - BITS;

/** Half of the last bit kept; then the bits of 2^52, whose mantissa holds an integer as it is. */
const MASKS = memory.data<u64>([u64(1) << (DROPPED - 1), 0x4330000000000000]);
/** 2^52 plus the kept bits of 1; then the log of one step. */
const LINEAR = memory.data<f64>([4503599627370496.0 + 1023 * ENTRIES, Math.LN2 / ENTRIES]);
const SERIES = memory.data<f64>([2.0 / 3, 2.0 / 5]);

/** log c less its linear part. Each entry is worked out in the octave where c is nearest 1, and so both are small. */
const CORRECTIONS = memory.data(ENTRIES << 3, 16);
for (let j = 0; j < ENTRIES; j++) {
  const steps = f64(j < ENTRIES / 2 ? j : j - ENTRIES);
  const c = 1 + steps / (steps < 0 ? 2 * ENTRIES : ENTRIES);
  store<f64>(CORRECTIONS + (j << 3), Math.log(c) - steps * (Math.LN2 / ENTRIES));
}


@inline
function leadingBits(x: v128): v128 {
  return i64x2.shr_u(i64x2.add(x, constantAt(MASKS, 0)), DROPPED);
}

/** log c + 2 atanh(s), for the c with these leading bits. */
@inline
function assemble(leading: v128, s: v128): v128 {
  const steps = sub(v128.or(leading, constantAt(MASKS, 1)), constantAt(LINEAR, 0));
  const logC = madd(steps, constantAt(LINEAR, 1), lookUp(CORRECTIONS, leading, ENTRIES - 1));
  const square = mul(s, s);
  return madd(s, madd(square, madd(square, constantAt(SERIES, 1), constantAt(SERIES, 0)), two()), logC);
}

/** log of each lane, which must lie in [2.3e-308, 8.9e307]. NaN stays NaN. */
@inline
export function logLanes(x: v128): v128 {
  const leading = leadingBits(x);
  const c = i64x2.shl(leading, DROPPED);
  return assemble(leading, div(sub(x, c), add(x, c)));
}

/** log(1 + x) of each lane, which must lie in (-1, 8.9e307]. NaN stays NaN. */
@inline
export function log1pLanes(x: v128): v128 {
  const unit = one();
  const sum = add(x, unit);
  const leading = leadingBits(sum);
  const c = i64x2.shl(leading, DROPPED);
  // x - (c - 1) is exact, so the rounding of 1 + x never reaches the numerator.
  return assemble(leading, div(sub(x, sub(c, unit)), add(sum, c)));
}

/** The log of a ratio, given also the ratio less 1: accurate both near 0 and near 1. */
@inline
export function logRatioLanes(ratio: v128, lessOne: v128): v128 {
  const unit = one();
  const leading = leadingBits(ratio);
  const c = i64x2.shl(leading, DROPPED);
  const offset = choose(f64x2.lt(add(c, c), unit), sub(ratio, c), sub(lessOne, sub(c, unit)));
  return assemble(leading, div(offset, add(ratio, c)));
}

const REMAINDER = memory.data<f64>([1e-4, -1.0 / 2, 1.0 / 3, -1.0 / 4]);

/** log(1 + x) - x, given the first term. Relative error below 2e-11. */
@inline
export function logRemainder(log1pX: v128, x: v128): v128 {
  const difference = sub(log1pX, x);
  const small = f64x2.lt(f64x2.abs(x), constantAt(REMAINDER, 0));
  if (!v128.any_true(small)) return difference;
  const series = madd(x, madd(x, constantAt(REMAINDER, 3), constantAt(REMAINDER, 2)), constantAt(REMAINDER, 1));
  return choose(small, mul(mul(x, x), series), difference);
}

/** log of any number; one lane of `logLanes`, bit for bit, where that applies. */
export function logFast(x: f64): f64 {
  return x >= 2.3e-308 && x <= 8.9e307 ? low(logLanes(splat(x))) : Math.log(x);
}

/** log(1 + exp(x)), for any x. */
export function softplus(x: f64): f64 {
  return max(x, 0) + low(log1pLanes(splat(expAny(-abs(x)))));
}
