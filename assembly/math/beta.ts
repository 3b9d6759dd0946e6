// The incomplete beta function, and the incomplete gamma function as its limit. Both tails are good to about 1e-13
// relative (1e-12 near underflow), at a cost that does not grow with the parameters.
// The argument is x = b t / (1 - t), as in saddle.ts: unlike t, it keeps its digits at both ends.
import { expAny } from "./exp";
import { logFast } from "./log";
import { betaDrop, betaPeak } from "./saddle";

/** The positive nodes of the 12-point Gauss-Legendre rule, each followed by its weight. */
const LEGENDRE = memory.data<f64>([
  0.1252334085114689, 0.24914704581340277, 0.3678314989981802, 0.2334925365383548, 0.5873179542866175,
  0.20316742672306592, 0.7699026741943047, 0.16007832854334622, 0.9041172563704749, 0.10693932599531843,
  0.9815606342467192, 0.04717533638651183,
]);

export const LEGENDRE_NODES = 12;

/** Node j of that rule on [-1, 1], in no order, and its weight. */
export function legendreNode(j: i32): f64 {
  return (j & 1 ? 1 : -1) * load<f64>(LEGENDRE + ((j >> 1) << 4));
}

export function legendreWeight(j: i32): f64 {
  return load<f64>(LEGENDRE + ((j >> 1) << 4), 8);
}

/**
 * I_t(a, b) over the kernel, by the continued fraction of DiDonato and Morris (1992), summed by Steed's method.
 * u is 1 - t, and `excess` is a u - b t, which must exceed t - u.
 */
function fraction(a: f64, b: f64, t: f64, u: f64, excess: f64): f64 {
  let sum = (a / (a + 1)) * (excess + 1);
  let change = -1.0;
  let previous = 1.0;
  for (let m = 1.0; m == 1 || abs(change) > 1e-17 * sum; m++) {
    const inverse = 1 / (a + (2 * m - 1));
    const shared = m * ((b - m) * t);
    const numerator = shared * ((a + (m - 1)) * inverse) * ((a + b + (m - 1)) * inverse * t);
    const denominator = m + shared * inverse + ((a + m) / (a + (2 * m + 1))) * (excess + 1 + m * (1 + u));
    const current = 1 / (m == 1 ? denominator : denominator + numerator * previous);
    change *= -(numerator * previous) * current;
    sum += change;
    previous = current;
  }
  return 1 / sum;
}

/** a - x exp(s), given gap = a - x. A short move keeps digits that x exp(s) rounds away, which a narrow peak needs. */
function movedGap(a: f64, x: f64, gap: f64, s: f64): f64 {
  return abs(s) < 0.5 ? gap - x * Math.expm1(s) : a - x * expAny(s);
}

/** The probability between x and x exp(span): the kernel is the density of log x. */
function massBetween(a: f64, b: f64, x: f64, gap: f64, span: f64, panels: f64): f64 {
  const peak = betaPeak(a, b);
  const half = span / (2 * panels);
  let sum = 0.0;
  for (let centre = 1.0; centre < 2 * panels; centre += 2) {
    for (let j = 0; j < LEGENDRE_NODES; j++) {
      const s = half * (centre + legendreNode(j));
      sum += legendreWeight(j) * expAny(peak - betaDrop(a, b, x * expAny(s), movedGap(a, x, gap, s)));
    }
  }
  return sum * abs(half);
}

/** A tail from the continued fraction on whichever side it converges. */
function fractionTail(a: f64, b: f64, x: f64, gap: f64, upper: bool): f64 {
  const t = x / (x + b);
  const u = b / (x + b);
  const excess = gap * u;
  const above = excess <= t - u;
  let tail = expAny(betaPeak(a, b) - betaDrop(a, b, x, gap));
  if (tail > 0) tail = min(tail * (above ? fraction(b, a, u, t, -excess) : fraction(a, b, t, u, excess)), 1);
  return above == upper ? tail : 1 - tail;
}

/** I_t(a, b) at t = x / (x + b), or 1 less that if `upper`. */
export function betaTail(a: f64, b: f64, x: f64, upper: bool): f64 {
  if (x <= 0 || x == Infinity) return f64(x <= 0 == upper);
  const gap = a - x;
  const outwards = upper ? 1.0 : -1.0;
  // `span` leads, in log x, to a point where the fraction does well; quadrature covers the way there.
  let span = 0.0;
  if (min(a, b) > 500) {
    // The fraction is slow within three standard deviations of a narrow peak.
    const reach = 3 * sqrt(1 / a + 1 / b);
    const toPeak = Math.log1p(gap / x);
    if (abs(toPeak) < reach) {
      if (toPeak * outwards > 0) return 1 - betaTail(a, b, x, !upper);
      span = toPeak + outwards * reach;
    }
  } else if ((upper ? a : b) < 0.01) {
    // With a tiny shape the tail is small even where the fraction can only give 1 less it.
    span = outwards * max(outwards * (logFast((a + 1) * (b / (b + 1))) - logFast(x)) + 0.5, 0);
  }
  if (span == 0) return fractionTail(a, b, x, gap, upper);
  const beyond = fractionTail(a, b, x * expAny(span), movedGap(a, x, gap, span), upper);
  return min(beyond + massBetween(a, b, x, gap, span, ceil(abs(span) / 1.5)), 1);
}

/** A second shape so large that the beta distribution is the gamma distribution up to x. */
function gammaLimit(a: f64, x: f64): f64 {
  return min(1e22 * max(max(a, x), 1), 1e305);
}

/** P(G <= x), or P(G > x) if `upper`, for a gamma variable G of shape a and scale 1. */
export function gammaTail(a: f64, x: f64, upper: bool): f64 {
  return betaTail(a, gammaLimit(a, x), x, upper);
}

/** The x at which the lower `betaTail` is p, sought from `start`. */
export function betaTailInverse(p: f64, a: f64, b: f64, start: f64 = a): f64 {
  if (p <= 0 || p >= 1) return p <= 0 ? 0 : Infinity;
  const upper = p > 0.5;
  const target = upper ? 1 - p : p;
  const peak = betaPeak(a, b);
  // The log of a tail is concave in log x, so Newton's method overshoots at most once and then closes in from outside.
  let x = start;
  let step = 0.0;
  for (let iteration = 0; iteration < 200; iteration++) {
    const next = min(max(x * expAny(step), 1e-280), 1e280);
    const tail = betaTail(a, b, next, upper);
    if (tail < 1e-305) {
      step /= 2;
      continue;
    }
    x = next;
    step = (upper ? -1 : 1) * logFast(target / tail) * expAny(logFast(tail) - peak + betaDrop(a, b, x, a - x));
    if (x == (step < 0 ? 1e-280 : 1e280)) return step < 0 ? 0 : Infinity;
    step = min(max(step, -700), 700);
    if (!(abs(step) > 1e-9 / sqrt(1 + min(a, b)))) break;
  }
  return x * expAny(step);
}

/** The x at which the lower `gammaTail` is p. */
export function gammaTailInverse(p: f64, a: f64): f64 {
  return betaTailInverse(p, a, gammaLimit(a, 1000));
}
