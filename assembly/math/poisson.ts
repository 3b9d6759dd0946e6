// The Poisson distribution by its mean: quantiles, and sums of log-probabilities.
import { add, atLeast, atMost, div, high, low, madd, mul, sub, total } from "../core/lanes";
import { Vector } from "../core/vector";
import { gammaTail } from "./beta";
import { one, zero } from "./constants";
import { expLanes } from "./exp";
import { logFactorialLanes, logSaturatedLanes, TABULATED } from "./gamma";
import { logRatioLanes } from "./log";
import { normalQuantile } from "./normal";
import { logPoisson } from "./saddle";

/** The smallest y with P(Y <= y) >= p. */
export function poissonQuantile(p: f64, mean: f64): f64 {
  if (p == 0 || mean == 0) return 0;
  if (p == 1) return Infinity;
  // The allowance lets a p that was worked out elsewhere as P(Y <= y), and rounded up, still give y.
  const target = p - 1e-14 * min(p, 1 - p);
  const z = normalQuantile(p);
  // Gallop from the Cornish-Fisher guess until the answer lies in (below, above], then bisect.
  let y = max(floor(mean + z * sqrt(mean) + (z * z + 2) / 6), 0);
  let below = -1.0;
  let above = Infinity;
  for (let step = max(floor(y * f64.EPSILON), 1); y > below && y < above; step *= 2) {
    if (gammaTail(y + 1, mean, true) >= target) above = y;
    else below = y;
    y = above == Infinity ? below + step : max(above - step, floor(below / 2 + above / 2));
  }
  return above;
}

// Sums go block by block, which bounds their rounding. A block is first summed two counts at a time with no checks, and
// done again one by one if it turns out to hold a count beyond the tables or an extreme mean.
const BLOCK = 256;


@inline
function areTabulated(largest: v128): bool {
  return max(low(largest), high(largest)) < TABULATED;
}

/** The sum of log P(y) at the means exp(eta). Each term is good to 5e-16 (y |eta| + exp(eta) + log y!) or better. */
export function sumPoissonLogPmf(counts: Vector, etas: Vector, length: i32): f64 {
  let sum = 0.0;
  for (let start = 0; start < length; start += BLOCK) {
    const end = min(start + BLOCK, length);
    let pairs = zero();
    let largest = zero();
    let i = start;
    for (; i + 1 < end; i += 2) {
      const y = counts.pair(i);
      const eta = etas.pair(i);
      largest = atLeast(largest, y);
      pairs = add(pairs, sub(sub(mul(y, eta), logFactorialLanes(y)), expLanes(eta)));
    }
    if (areTabulated(largest) && total(pairs) > -1e300) sum += total(pairs);
    else i = start;
    for (; i < end; i++) sum += logPoisson(counts[i], Math.exp(etas[i]));
  }
  return sum;
}

/** The sum of log P(y) at the given means, or at `means[0]` if `shared`. Relative error below 1e-13. */
export function poissonLogLikelihood(counts: Vector, means: Vector, shared: bool, length: i32): f64 {
  const first = means.both(0);
  let sum = 0.0;
  let lost = 0.0;
  for (let start = 0; start < length; start += BLOCK) {
    const end = min(start + BLOCK, length);
    let pairs = zero();
    let largest = zero();
    let leastMean = one();
    let i = start;
    for (; i + 1 < end; i += 2) {
      const y = counts.pair(i);
      const mean = shared ? first : means.pair(i);
      largest = atLeast(largest, y);
      leastMean = atMost(leastMean, mean);
      const inverse = div(one(), atLeast(y, one()));
      const gap = sub(mean, y);
      const logRatio = logRatioLanes(mul(mean, inverse), mul(gap, inverse));
      pairs = add(pairs, madd(y, logRatio, sub(logSaturatedLanes(y), gap)));
    }
    let block = total(pairs);
    if (!(areTabulated(largest) && min(low(leastMean), high(leastMean)) > 1e-300 && block > -1e300)) {
      block = 0;
      i = start;
    }
    for (; i < end; i++) block += logPoisson(counts[i], means[shared ? 0 : i]);
    // Kahan's compensation.
    const next = sum + (block - lost);
    if (next == -Infinity) return next;
    lost = next - sum - (block - lost);
    sum = next;
  }
  return sum;
}
