// Natural cubic splines in the basis of R's ns(): the cubic B-splines but the first, rotated so that the last columns
// have no curvature at the two boundary knots, and continued as straight lines beyond them.
import type { VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { Spline } from "../formula/expression.ts";
import { finiteValues } from "./scale.ts";

type SplineState = VariableState & { kind: "ns" };

const ORDER = 4;

function quantileKnots(sorted: Float64Array, df: number, [low, high]: readonly number[]): number[] {
  const x = sorted.filter((value) => value >= low && value <= high);
  const knots = Array.from({ length: df - 1 }, (_, k) => {
    const place = ((x.length - 1) * (k + 1)) / df;
    const below = Math.floor(place);
    return x[below] + (place - below) * (x[Math.ceil(place)] - x[below]);
  });
  // Ties can put a quantile on the boundary. R moves it an eighth of the way to the next knot.
  const above = knots.find((knot) => knot > low) ?? low;
  const raised = knots.map((knot) => (knot === low ? low + (above - low) / 8 : knot));
  const below = raised.findLast((knot) => knot < high) ?? high;
  return raised.map((knot) => (knot === high ? high - (high - below) / 8 : knot));
}

export function learnSpline(text: string, settings: Spline, values: Float64Array): SplineState {
  const sorted = finiteValues(values).sort();
  const boundary = settings.boundary ?? [sorted[0], sorted[sorted.length - 1]];
  const knots = settings.knots ?? quantileKnots(sorted, settings.df, boundary);
  const [low, high] = boundary;
  if (low < high && knots.every((knot) => knot > low && knot < high)) return { kind: "ns", knots, boundary };
  const message = settings.knots
    ? `The knots of ${quote(text)} must lie strictly between ${low} and ${high}.`
    : `${quote(text)} has too few different values to place its knots. Lower df, or give the knots.`;
  throw new CountmixError("invalid-data", message);
}

/** Writes the four B-splines that are not zero at x, or a derivative of them, and returns the number of the first. */
function bSplines(knots: Float64Array, x: number, derivative: number, out: Float64Array): number {
  let span = ORDER - 1;
  while (span < knots.length - ORDER - 1 && x >= knots[span + 1]) span++;
  out[0] = 1;
  // De Boor's recurrence raises the degree; its last steps differentiate instead, once for each derivative.
  for (let degree = 1; degree < ORDER; degree++) {
    const differentiate = degree >= ORDER - derivative;
    let carried = 0;
    for (let j = 0; j < degree; j++) {
      const left = knots[span + 1 + j - degree];
      const right = knots[span + 1 + j];
      const share = out[j] / (right - left);
      out[j] = carried + share * (differentiate ? -degree : right - x);
      carried = share * (differentiate ? degree : x - left);
    }
    out[degree] = carried;
  }
  return span - ORDER + 1;
}

/** `Math.hypot` rounds differently from one runtime to another. */
function norm(u: Float64Array): number {
  const most = Math.max(...u.map(Math.abs));
  return most * Math.sqrt(u.reduce((sum, value) => sum + (value / most) * (value / most), 0));
}

/** v minus its reflection's share along u, where u is scaled so that the reflection is I - u u'. */
function reflect(u: Float64Array, v: Float64Array): void {
  const dot = u.reduce((sum, value, i) => sum + value * v[i], 0);
  for (let i = 0; i < v.length; i++) v[i] -= dot * u[i];
}

/** For each B-spline, its weight in each of the `df` columns: Q of the Householder QR of the two constraints. */
function rotation(knots: Float64Array, boundary: readonly number[], df: number): Float64Array[] {
  const reflections: Float64Array[] = [];
  boundary.forEach((x, k) => {
    const [local, all] = [new Float64Array(ORDER), new Float64Array(df + 3)];
    all.set(local, bSplines(knots, x, 2, local));
    const u = all.subarray(1);
    for (const earlier of reflections) reflect(earlier, u);
    u.fill(0, 0, k);
    u[k] += (u[k] < 0 ? -1 : 1) * norm(u);
    const length = norm(u) / Math.SQRT2;
    reflections.push(u.map((value) => value / length));
  });
  return Array.from({ length: df + 3 }, (_, spline) => {
    const unit = new Float64Array(df + 2);
    if (spline > 0) unit[spline - 1] = 1;
    for (const u of reflections) reflect(u, unit);
    return unit.subarray(2);
  });
}

export function splineColumns({ knots: inner, boundary }: SplineState, x: Float64Array): Float64Array[] {
  const [low, high] = boundary;
  const knots = Float64Array.of(low, low, low, low, ...inner, high, high, high, high);
  const df = inner.length + 1;
  const weights = rotation(knots, boundary, df);
  const columns = Array.from({ length: df }, () => new Float64Array(x.length));
  const [values, slopes] = [new Float64Array(ORDER), new Float64Array(ORDER)];
  for (let i = 0; i < x.length; i++) {
    const inside = Math.min(high, Math.max(low, x[i]));
    const first = bSplines(knots, inside, 0, values);
    if (inside !== x[i]) {
      bSplines(knots, inside, 1, slopes);
      for (let j = 0; j < ORDER; j++) values[j] += (x[i] - inside) * slopes[j];
    }
    for (let j = 0; j < ORDER; j++) {
      const weight = weights[first + j];
      for (let k = 0; k < df; k++) columns[k][i] += values[j] * weight[k];
    }
  }
  return columns;
}
