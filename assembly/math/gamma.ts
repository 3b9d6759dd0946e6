// The gamma function, through Stirling's formula and its error.
import { lookUp } from "./constants";
import { logFast } from "./log";

export const LOG_SQRT_2PI = 0.9189385332046728;

/** The coefficients of 1 / x, 1 / x^3, ... in Stirling's error. From `ASYMPTOTIC` on, they give it to rounding. */
export const STIRLING = memory.data<f64>([
  1.0 / 12,
  -1.0 / 360,
  1.0 / 1260,
  -1.0 / 1680,
  1.0 / 1188,
  -691.0 / 360360,
  1.0 / 156,
]);
export const STIRLING_TERMS = 7;
export const ASYMPTOTIC = 12.0;

/** Counts below this have their logs in tables. */
export const TABULATED = 1024;
const LOGS = memory.data(TABULATED << 3, 16);
const ERRORS = memory.data(TABULATED << 3, 16);
const SATURATED = memory.data(TABULATED << 3, 16);
const LOG_FACTORIALS = memory.data(TABULATED << 3, 16);
tabulate();

function tabulate(): void {
  let factorial = 1.0;
  for (let y = 1; y < TABULATED; y++) {
    const log = Math.log(y);
    const leading = LOG_SQRT_2PI + 0.5 * log;
    factorial *= y;
    let error: f64, saturated: f64;
    if (y < ASYMPTOTIC) {
      // y^y and y! are exact here.
      let power = 1.0;
      for (let k = 0; k < y; k++) power *= y;
      saturated = Math.log((power / factorial) * Math.exp(-y));
      error = -(leading + saturated);
    } else {
      error = computeStirlingError(y);
      saturated = -(leading + error);
    }
    store<f64>(LOGS + (y << 3), log);
    store<f64>(ERRORS + (y << 3), error);
    store<f64>(SATURATED + (y << 3), saturated);
    store<f64>(LOG_FACTORIALS + (y << 3), isFinite(factorial) ? Math.log(factorial) : y * (log - 1) - saturated);
  }
}

function computeStirlingError(x: f64): f64 {
  if (!(x < ASYMPTOTIC)) {
    const inverse = 1 / x;
    let sum = 0.0;
    for (let j = STIRLING_TERMS - 1; j >= 0; j--) sum = sum * (inverse * inverse) + load<f64>(STIRLING + (j << 3));
    return sum * inverse;
  }
  // x! = (x + n)! / ((x + 1) ... (x + n))
  const steps = ceil(ASYMPTOTIC - x) + 1;
  const shifted = x + steps;
  let ratio = 1.0;
  for (let k = 1.0; k < steps; k++) ratio *= shifted / (x + k);
  return computeStirlingError(shifted) + ((x + 0.5) * Math.log(shifted / x) + Math.log(ratio) - steps);
}

/** log x! - log(sqrt(2 pi x) (x / e)^x), for real x > 0. Absolute error below 5e-15 for x > 0.001; 1e-17 from 12. */
export function stirlingError(x: f64): f64 {
  return x < TABULATED && x == floor(x) ? load<f64>(ERRORS + (i32(x) << 3)) : computeStirlingError(x);
}

/** log y for a whole number y, with 0 at y = 0. */
@inline
export function logCount(y: f64): f64 {
  return y < TABULATED ? load<f64>(LOGS + (i32(y) << 3)) : Math.log(y);
}

/** log(y^y exp(-y) / y!) for any y >= 0: the Poisson log-probability of y at mean y. */
export function logSaturated(y: f64): f64 {
  if (y < TABULATED && y == floor(y)) return load<f64>(SATURATED + (i32(y) << 3));
  return -(LOG_SQRT_2PI + 0.5 * logFast(y) + computeStirlingError(y));
}

/** log y! for a whole number y. */
export function logFactorial(y: f64): f64 {
  return y < TABULATED ? load<f64>(LOG_FACTORIALS + (i32(y) << 3)) : y * (Math.log(y) - 1) - logSaturated(y);
}

/** Adding 2^52 moves a whole number into the low bits. */
const TO_INDEX = memory.data<f64>([4503599627370496]);

/** `logSaturated` of two counts. A lane from `TABULATED` up gets some other entry. */
@inline
export function logSaturatedLanes(y: v128): v128 {
  return lookUp(SATURATED, f64x2.add(y, v128.load64_splat(TO_INDEX)), TABULATED - 1);
}

/** `logFactorial` of two counts. A lane from `TABULATED` up gets some other entry. */
@inline
export function logFactorialLanes(y: v128): v128 {
  return lookUp(LOG_FACTORIALS, f64x2.add(y, v128.load64_splat(TO_INDEX)), TABULATED - 1);
}
