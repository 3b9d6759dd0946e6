// The standard normal distribution.
import { high, low, madd, splat } from "../core/lanes";
import { gammaTail } from "./beta";
import { LOG_SQRT_2PI } from "./gamma";
import { logFast } from "./log";

/** P(|Z| > |z|). Relative error below 1e-14 + 3e-16 z^2. */
function normalTwoTails(z: f64): f64 {
  return isNaN(z) ? z : gammaTail(0.5, 0.5 * z * z, true);
}

export function normalCdf(z: f64): f64 {
  const tail = 0.5 * normalTwoTails(z);
  return z < 0 ? tail : 1 - tail;
}

// Wichura's rational approximations (1988, AS 241), highest power first: numerator and denominator side by side.
// prettier-ignore
const CENTRE = memory.data<f64>([
  2509.0809287301226727, 5226.495278852545925,
  33430.575583588128105, 28729.085735721942674,
  67265.770927008700853, 39307.89580009271061,
  45921.953931549871457, 21213.794301586595867,
  13731.693765509461125, 5394.1960214247511077,
  1971.5909503065514427, 687.1870074920579083,
  133.14166789178437745, 42.313330701600911252,
  3.387132872796366608, 1,
], 16);
// prettier-ignore
const NEAR_TAIL = memory.data<f64>([
  7.7454501427834140764e-4, 1.05075007164441684324e-9,
  0.0227238449892691845833, 5.475938084995344946e-4,
  0.24178072517745061177, 0.0151986665636164571966,
  1.27045825245236838258, 0.14810397642748007459,
  3.64784832476320460504, 0.68976733498510000455,
  5.7694972214606914055, 1.6763848301838038494,
  4.6303378461565452959, 2.05319162663775882187,
  1.42343711074968357734, 1,
], 16);
// prettier-ignore
const FAR_TAIL = memory.data<f64>([
  2.01033439929228813265e-7, 2.04426310338993978564e-15,
  2.71155556874348757815e-5, 1.4215117583164458887e-7,
  0.0012426609473880784386, 1.8463183175100546818e-5,
  0.026532189526576123093, 7.868691311456132591e-4,
  0.29656057182850489123, 0.0148753612908506148525,
  1.7848265399172913358, 0.13692988092273580531,
  5.4637849111641143699, 0.59983220655588793769,
  6.6579046435011037772, 1,
], 16);


@inline
function rational(coefficients: usize, x: f64): f64 {
  const both = splat(x);
  let sum = v128.load(coefficients);
  for (let offset: usize = 16; offset < 128; offset += 16) sum = madd(sum, both, v128.load(coefficients + offset));
  return low(sum) / high(sum);
}

/** The z with P(Z <= z) = p. Relative error below 2e-15. */
export function normalQuantile(p: f64): f64 {
  const centred = p - 0.5;
  if (abs(centred) <= 0.425) return centred * rational(CENTRE, 0.180625 - centred * centred);
  const r = sqrt(-logFast(min(p, 1 - p)));
  if (r == Infinity) return copysign(r, centred);
  return copysign(r <= 5 ? rational(NEAR_TAIL, r - 1.6) : rational(FAR_TAIL, r - 5), centred);
}

/** Below this, the hazard comes from Taylor series about tabulated points; from it on, from a continued fraction. */
const FRACTION_FROM = 6;
const POINTS_PER_UNIT = 8;
const TAYLOR_TERMS = 12;
const FRACTION_TERMS = 24;
/** Mills' ratio R = P(Z > x) / density(x) at each point, once it has been needed. */
const MILLS = memory.data((FRACTION_FROM * POINTS_PER_UNIT + 1) << 3, 16);

/** 1 / R(x) - x, for x >= 0. Absolute error below 1e-13. */
export function hazardExcess(x: f64): f64 {
  if (!(x < FRACTION_FROM)) {
    let rest = x;
    for (let k = FRACTION_TERMS; k > 1; k--) rest = x + k / rest;
    return 1 / rest;
  }
  const index = i32(x * POINTS_PER_UNIT + 0.5);
  const point = f64(index) / POINTS_PER_UNIT;
  const entry = MILLS + (index << 3);
  if (load<f64>(entry) == 0) store<f64>(entry, normalCdf(-point) * Math.exp(0.5 * point * point + LOG_SQRT_2PI));
  // R' = x R - 1 gives each term from the two before it.
  const step = x - point;
  let previous = load<f64>(entry);
  let term = (point * previous - 1) * step;
  let sum = previous + term;
  for (let k = 2; k < TAYLOR_TERMS; k++) {
    const next = (point * term + step * previous) * (step / k);
    previous = term;
    sum += term = next;
  }
  return 1 / sum - x;
}
