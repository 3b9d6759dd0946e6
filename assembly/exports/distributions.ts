// Distributions that TypeScript needs for tests and intervals, and the kernels of the public `poisson` object.
import { Vector } from "../core/vector";
import { betaTail, betaTailInverse, gammaTail, gammaTailInverse } from "../math/beta";
import { poissonQuantile } from "../math/poisson";
import { logPoisson } from "../math/saddle";
import { ENDLESS_DF } from "../math/student";

export { normalCdf, normalQuantile } from "../math/normal";
export { studentQuantile } from "../math/student";
export { poissonLogLikelihood } from "../math/poisson";

export function chiSquaredUpper(x: f64, df: f64): f64 {
  if (isNaN(x) || !(df >= 0)) return NaN;
  return df == 0 ? f64(x <= 0) : gammaTail(df / 2, x / 2, true);
}

export function chiSquaredQuantile(p: f64, df: f64): f64 {
  if (!(p >= 0 && p <= 1 && df >= 0)) return NaN;
  return df == 0 ? 0 : 2 * gammaTailInverse(p, df / 2);
}

export function fUpper(x: f64, df: f64, denominatorDf: f64): f64 {
  if (isNaN(x) || !(df > 0 && denominatorDf > 0)) return NaN;
  if (denominatorDf > ENDLESS_DF) return chiSquaredUpper(x * df, df);
  return betaTail(df / 2, denominatorDf / 2, (x * df) / 2, true);
}

export function betaQuantile(p: f64, a: f64, b: f64): f64 {
  if (!(p >= 0 && p <= 1 && a >= 0 && b >= 0)) return NaN;
  if (a == 0 || b == 0) return f64(a > 0);
  return 1 / (1 + b / betaTailInverse(p, a, b));
}

/** In the order of `POISSON_QUANTITIES` in `src/wasm/distributions.ts`. */
const enum PoissonQuantity {
  Pmf,
  LogPmf,
  Cdf,
  UpperTail,
  Quantile,
}

export function poissonValue(quantity: PoissonQuantity, x: f64, mean: f64): f64 {
  if (quantity == PoissonQuantity.Pmf) return Math.exp(logPoisson(x, mean));
  if (quantity == PoissonQuantity.LogPmf) return logPoisson(x, mean);
  if (quantity == PoissonQuantity.Quantile) return poissonQuantile(x, mean);
  const atMost = quantity == PoissonQuantity.Cdf;
  return x < 0 || x > 1e251 ? f64(x > 0 == atMost) : gammaTail(floor(x) + 1, mean, atMost);
}

/** Replaces each x with its `poissonValue`, at its own mean or at `means[0]` if `shared`. */
export function poissonValues(
  quantity: PoissonQuantity,
  values: Vector,
  means: Vector,
  shared: bool,
  length: i32,
): void {
  for (let i = 0; i < length; i++) values[i] = poissonValue(quantity, values[i], means[shared ? 0 : i]);
}
