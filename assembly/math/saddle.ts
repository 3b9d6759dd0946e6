// Densities in saddle-point form (Loader, 2000): the value at the peak less a deviance. Neither part is a difference
// of large numbers, so the log of a density is good to a few roundings whatever the size of its parameters.
import { LOG_SQRT_2PI, logSaturated, stirlingError } from "./gamma";
import { logFast } from "./log";

/** x log(x / m) - (x - m), for x, m >= 0. Callers pass `gap` = x - m, which they often know to more digits. */
export function devianceTerm(x: f64, m: f64, gap: f64): f64 {
  if (x == 0 || m == Infinity) return m;
  const v = (0.5 * gap) / (0.5 * x + 0.5 * m);
  if (!(abs(v) < 0.4)) {
    const ratio = x / m;
    return x * (ratio > 1e-300 && ratio < 1e300 ? logFast(ratio) : logFast(x) - logFast(m)) - gap;
  }
  // log(x / m) = 2 atanh(v)
  const square = v * v;
  let sum = 0.0;
  for (let power = square, k = 3.0; power > 1e-17 * abs(v); power *= square, k += 2) sum += power / k;
  return v * gap + 2 * v * x * sum;
}

/** log P(Y = y) for a Poisson count. */
export function logPoisson(y: f64, mean: f64): f64 {
  return logSaturated(y) - devianceTerm(y, mean, y - mean);
}

// The beta kernel is t^a (1 - t)^b / B(a, b), written in x = b t / (1 - t). It peaks at x = a, and as b grows it
// becomes the gamma kernel x^a exp(-x) / Gamma(a).

/** The log of the beta kernel at its peak. */
export function betaPeak(a: f64, b: f64): f64 {
  const harmonic = min(a, b) * (max(a, b) / (a + b));
  return 0.5 * logFast(harmonic) - LOG_SQRT_2PI + stirlingError(a + b) - stirlingError(a) - stirlingError(b);
}

/** How far the log of the beta kernel at x lies below its peak. `gap` is a - x. */
export function betaDrop(a: f64, b: f64, x: f64, gap: f64): f64 {
  const scale = (a + b) / (x + b);
  const excess = gap * (b / (x + b));
  return devianceTerm(a, x * scale, excess) + devianceTerm(b, b * scale, -excess);
}

/** Half the binomial deviance of y successes, given the probabilities of success and failure. */
export function binomialDrop(y: f64, trials: f64, p: f64, q: f64): f64 {
  const gap = y * q - (trials - y) * p;
  return devianceTerm(y, trials * p, gap) + devianceTerm(trials - y, trials * q, -gap);
}

/** The binomial log-probability of y when the probability of success is y / trials. */
export function binomialPeak(y: f64, trials: f64): f64 {
  return logSaturated(y) + logSaturated(trials - y) - logSaturated(trials);
}
