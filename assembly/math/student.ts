import { betaTailInverse } from "./beta";
import { normalQuantile } from "./normal";

/** Beyond this many degrees of freedom, t is normal and F is chi-squared to the last digit. */
export const ENDLESS_DF = 1e20;

export function studentQuantile(p: f64, df: f64): f64 {
  if (df > ENDLESS_DF) return normalQuantile(p);
  if (!(p >= 0 && p <= 1 && df > 0)) return NaN;
  // 1 / t^2 is F on df and 1 degrees of freedom, whose lower tail keeps the digits of a small p.
  return copysign(sqrt(df / (2 * betaTailInverse(2 * min(p, 1 - p), df / 2, 0.5))), p - 0.5);
}
