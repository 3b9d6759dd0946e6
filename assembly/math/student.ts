import { betaTailInverse } from "./beta";
import { normalQuantile } from "./normal";
import { square } from "./power";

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

/** t over the normal's z, by Fisher's expansion in 1 / df, for s = z^2. */
export function studentRatio(s: f64, inverseDf: f64): f64 {
  const fourth = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) * (1 / 92160.0);
  const third = (((3 * s + 19) * s + 17) * s - 15) * (1 / 384.0);
  const second = ((5 * s + 16) * s + 3) * (1 / 96.0);
  return 1 + inverseDf * (0.25 * (s + 1) + inverseDf * (second + inverseDf * (third + inverseDf * fourth)));
}

/** t^2 from that; or 1, where it is of no use. */
function roughSquare(z: f64, df: f64): f64 {
  const s = z * z;
  return s > 0.1 && s < 2 * df ? s * square(studentRatio(s, 1 / df)) : 1;
}
