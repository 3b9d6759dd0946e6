// The gamma function, through Stirling's formula and its error.
import { logFast } from "./log";

export const LOG_SQRT_2PI = 0.9189385332046728;

/** From here on the asymptotic series in this file are exact to rounding. */
const ASYMPTOTIC = 12.0;

/** log x! - log(sqrt(2 pi x) (x / e)^x), for real x > 0. Absolute error below 5e-15, and 1e-17 from x = 12. */
export function stirlingError(x: f64): f64 {
  if (x >= ASYMPTOTIC) {
    const t = 1 / (x * x);
    const rest = 1.0 / 1680 - t * (1.0 / 1188 - t * (691.0 / 360360 - t / 156));
    return (1.0 / 12 - t * (1.0 / 360 - t * (1.0 / 1260 - t * rest))) / x;
  }
  // x! = (x + n)! / ((x + 1) ... (x + n))
  const steps = ceil(ASYMPTOTIC - x) + 1;
  const shifted = x + steps;
  let ratio = 1.0;
  for (let k = 1.0; k < steps; k++) ratio *= shifted / (x + k);
  return stirlingError(shifted) + ((x + 0.5) * Math.log(shifted / x) + Math.log(ratio) - steps);
}

/** Counts below this have their logs in tables. */
const TABULATED = 1024;
const LOGS = memory.data(TABULATED << 3, 16);
const SATURATED = memory.data(TABULATED << 3, 16);
for (let y = 1; y < TABULATED; y++) {
  store<f64>(LOGS + (y << 3), Math.log(y));
  store<f64>(SATURATED + (y << 3), saturated(y));
}

function saturated(x: f64): f64 {
  return -(LOG_SQRT_2PI + 0.5 * logFast(x) + stirlingError(x));
}

/** log y for a whole number y, with 0 at y = 0. */
@inline
export function logCount(y: f64): f64 {
  return y < TABULATED ? load<f64>(LOGS + (i32(y) << 3)) : Math.log(y);
}

/** log(y^y exp(-y) / y!) for a whole number y: the Poisson log-probability of y at mean y. */
@inline
export function logSaturated(y: f64): f64 {
  return y < TABULATED ? load<f64>(SATURATED + (i32(y) << 3)) : saturated(y);
}
