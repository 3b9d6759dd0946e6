import { betaTailInverse } from "./beta";
import { normalQuantile } from "./normal";

/** Beyond this many degrees of freedom, t is normal and F is chi-squared to the last digit. */
export const ENDLESS_DF = 1e20;

export function studentQuantile(p: f64, df: f64): f64 {
  if (df > ENDLESS_DF) return normalQuantile(p);
  if (!(p >= 0 && p <= 1 && df > 0)) return NaN;
  const tail = min(p, 1 - p);
  // 1 / t^2 is F on df and 1 degrees of freedom, whose lower tail keeps the digits of a small p.
  const x = betaTailInverse(2 * tail, df / 2, 0.5, df / (2 * roughSquare(normalQuantile(tail), df)));
  return copysign(sqrt(df / (2 * x)), p - 0.5);
}

/** t^2 from the normal's z, by Fisher's expansion in 1 / df; or 1, where that is of no use. */
function roughSquare(z: f64, df: f64): f64 {
  const s = z * z;
  if (!(s > 0.1 && s < 2 * df)) return 1;
  const fourth = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
  const third = (((3 * s + 19) * s + 17) * s - 15) / 384;
  const second = ((5 * s + 16) * s + 3) / 96;
  const ratio = 1 + ((s + 1) / 4 + (second + (third + fourth / df) / df) / df) / df;
  return s * ratio * ratio;
}
