// The basis of a penalised cubic spline. A spline is its values and second derivatives at the knots. Those of the basis
// are orthogonal in the integral of f'' g'', so that the penalty is a weighted sum of squared coefficients, and they run
// from the smoothest to the roughest.
import type { VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { SmoothBasis } from "../formula/expression.ts";
import { portableValues } from "../wasm/elementary.ts";

export type SmoothState = VariableState & { kind: "smooth" };

interface Spline {
  readonly values: Float64Array;
  readonly seconds: Float64Array;
  /** The integral of its squared second derivative. */
  readonly penalty: number;
}

/** By row: the knot to its left, then the weights of the values there and at the next knot, and of the second derivatives. */
interface Places {
  readonly left: Int32Array;
  readonly weights: Float64Array;
}

/** How many columns: an open smooth has a straight line first, and a cyclic one has none. */
export const smoothWidth = ({ knots, cyclic }: SmoothBasis): number => knots - 1 - Number(cyclic);

/** The gaps between knots, as shares of their whole span, so that nothing depends on the units. */
function gapsOf(knots: readonly number[]): number[] {
  return knots.slice(1).map((knot, j) => (knot - knots[j]) / (knots.at(-1)! - knots[0]));
}

const dot = (a: ArrayLike<number>, b: Float64Array): number => b.reduce((sum, value, j) => sum + value * a[j], 0);

/** The integral of the product of two broken lines. */
function overlap(gaps: readonly number[], a: Float64Array, b: Float64Array): number {
  return gaps.reduce(
    (sum, h, j) => sum + (h / 6) * (a[j] * (2 * b[j] + b[j + 1]) + a[j + 1] * (b[j] + 2 * b[j + 1])),
    0,
  );
}

/** Orthonormal second derivatives, made from waves. They are 0 at both ends, or on a cycle have a mean of 0. */
function secondDerivatives(gaps: readonly number[], basis: SmoothBasis): Float64Array[] {
  const { knots, cyclic } = basis;
  const done: Float64Array[] = cyclic ? [new Float64Array(knots).fill(1)] : [];
  for (let wave = 1; wave < knots - 1; wave++) {
    const halfTurns = cyclic ? wave + (wave % 2) : wave;
    const angles = new Float64Array(knots).map((_, j) => (Math.PI * halfTurns * j) / (knots - 1));
    const seconds = portableValues(cyclic && wave % 2 ? "cos" : "sin", angles);
    seconds[knots - 1] = seconds[0];
    for (const earlier of done) {
      const share = overlap(gaps, earlier, seconds);
      earlier.forEach((value, j) => (seconds[j] -= share * value));
    }
    const norm = Math.sqrt(overlap(gaps, seconds, seconds));
    done.push(seconds.map((value) => value / norm));
  }
  return done.slice(Number(cyclic));
}

/** The values at the knots of the spline with these second derivatives that is 0 at both ends. */
function integrate(gaps: readonly number[], seconds: Float64Array, line: Float64Array): Float64Array {
  const values = new Float64Array(seconds.length);
  let slope = 0;
  gaps.forEach((h, j) => {
    values[j + 1] = values[j] + h * (slope + (h * (2 * seconds[j] + seconds[j + 1])) / 6);
    slope += (h * (seconds[j] + seconds[j + 1])) / 2;
  });
  return values.map((value, j) => value - values.at(-1)! * line[j]);
}

/** Each has a mean of 0 in the fitted rows. As in mgcv, the curves' values at the knots are orthogonal to the line's. */
function splinesOf({ knots, means }: SmoothState, basis: SmoothBasis): Spline[] {
  const gaps = gapsOf(knots);
  const centred = (values: Float64Array, seconds: Float64Array): Float64Array => {
    const mean = dot(means, Float64Array.of(...values, ...seconds));
    return values.map((value) => value - mean);
  };
  const rising = Float64Array.from(knots, (knot) => (knot - knots[0]) / (knots.at(-1)! - knots[0]));
  const flat = new Float64Array(knots.length);
  const line = centred(rising, flat);
  const curves = secondDerivatives(gaps, basis).map((seconds): Spline => {
    const whole = centred(integrate(gaps, seconds, rising), seconds);
    const slope = basis.cyclic ? 0 : dot(line, whole) / dot(line, line);
    const values = whole.map((value, j) => value - slope * line[j]);
    // The engine expects a unit of any coefficient to move the predictor by about 1.
    const size = Math.max(...values.map(Math.abs));
    const scaled = (own: Float64Array): Float64Array => own.map((value) => value / size);
    return { values: scaled(values), seconds: scaled(seconds), penalty: 1 / (size * size) };
  });
  return basis.cyclic ? curves : [{ values: line, seconds: flat, penalty: 0 }, ...curves];
}

function wrap(x: number, first: number, period: number): number {
  const rest = (x - first) % period;
  return first + (rest < 0 ? rest + period : rest);
}

function locate(knots: readonly number[], cyclic: boolean, x: Float64Array): Places {
  const gaps = gapsOf(knots);
  const last = knots.length - 1;
  const left = new Int32Array(x.length);
  const weights = new Float64Array(4 * x.length);
  for (let i = 0; i < x.length; i++) {
    const at = cyclic ? wrap(x[i], knots[0], knots[last] - knots[0]) : x[i];
    let j = 0;
    for (let span = last; span > 1; span -= span >> 1) j += (span >> 1) * Number(at >= knots[j + (span >> 1)]);
    const u = (at - knots[j]) / (knots[j + 1] - knots[j]);
    const v = 1 - u;
    const bend = (gaps[j] * gaps[j]) / 6;
    left[i] = j;
    weights[4 * i] = v;
    weights[4 * i + 1] = u;
    // Beyond an end, where the second derivative is 0, the curve goes on as its tangent: the same without the cube.
    weights[4 * i + 2] = bend * ((v > 0 ? v * v * v : 0) - v);
    weights[4 * i + 3] = bend * ((u > 0 ? u * u * u : 0) - u);
  }
  return { left, weights };
}

function distinctValues(x: Float64Array): Float64Array {
  const sorted = x.toSorted();
  let count = 0;
  for (let i = 0; i < sorted.length; i++) if (i === 0 || sorted[i] !== sorted[count - 1]) sorted[count++] = sorted[i];
  return sorted.subarray(0, count);
}

function placeKnots(text: string, column: string, basis: SmoothBasis, x: Float64Array): number[] {
  const { knots, cyclic, period } = basis;
  const all = distinctValues(x);
  const distinct = period ? distinctValues(all.map((value) => wrap(value, all[0], period))) : all;
  // The last knot of a period is the first again.
  const most = distinct.length + Number(period !== undefined);
  if (most < knots) {
    const values = `${distinct.length} distinct value${distinct.length > 1 ? "s" : ""}${period ? " within the period" : ""}`;
    const remedy = most < 3 + Number(cyclic) ? "Use it as a plain term or a factor." : `Set k = ${most} or less.`;
    const message = `${quote(text)} has ${knots} knots, but ${quote(column)} has only ${values}. ${remedy}`;
    throw new CountmixError("invalid-data", message, { column });
  }
  return Array.from({ length: knots }, (_, j) => {
    if (period) return all[0] + (period * j) / (knots - 1);
    const place = ((all.length - 1) * j) / (knots - 1);
    const below = Math.floor(place);
    return all[below] + (place - below) * (all[Math.ceil(place)] - all[below]);
  });
}

/** `x` holds the fitted rows of the variable called `column`. */
export function learnSmooth(text: string, column: string, basis: SmoothBasis, x: Float64Array): SmoothState {
  const knots = placeKnots(text, column, basis, x);
  const { left, weights } = locate(knots, basis.cyclic, x);
  const sums = new Float64Array(2 * knots.length);
  for (let i = 0; i < x.length; i++) {
    for (let w = 0; w < 4; w++) sums[left[i] + (w & 1) + (w >> 1) * knots.length] += weights[4 * i + w];
  }
  return { kind: "smooth", knots, means: Array.from(sums, (sum) => sum / x.length) };
}

export function smoothPenalties(state: SmoothState, basis: SmoothBasis): number[] {
  return splinesOf(state, basis).map(({ penalty }) => penalty);
}

function evaluate({ values, seconds }: Spline, { left, weights }: Places): Float64Array {
  const column = new Float64Array(left.length);
  for (let i = 0, w = 0; i < left.length; i++, w += 4) {
    const j = left[i];
    column[i] =
      weights[w] * values[j] +
      weights[w + 1] * values[j + 1] +
      weights[w + 2] * seconds[j] +
      weights[w + 3] * seconds[j + 1];
  }
  return column;
}

export function smoothColumns(state: SmoothState, basis: SmoothBasis, x: Float64Array): Float64Array[] {
  const places = locate(state.knots, basis.cyclic, x);
  return splinesOf(state, basis).map((spline) => evaluate(spline, places));
}
