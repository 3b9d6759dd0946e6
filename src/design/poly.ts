// Orthogonal polynomials, by the recurrence p[k+1] = (x - alpha[k]) p[k] - (norm[k+1] / norm[k]) p[k-1].
// norm[k+1] is the sum of squares of p[k] in the training rows, and norm[0] is 1, as in R's poly().
import type { VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { arithmetic } from "./evaluate.ts";
import { finiteValues, meanOf } from "./scale.ts";

type PolyState = VariableState & { kind: "poly" };

/** Overwrites p[k-1] with p[k+1]. */
function advance(x: Float64Array, current: Float64Array, previous: Float64Array, alpha: number, ratio: number): void {
  for (let i = 0; i < x.length; i++) previous[i] = (x[i] - alpha) * current[i] - ratio * previous[i];
}

export function learnPoly(text: string, degree: number, values: Float64Array): PolyState {
  const x = finiteValues(values);
  const distinct = new Set<number>();
  for (let i = 0; i < x.length && distinct.size <= degree; i++) distinct.add(x[i]);
  if (distinct.size <= degree) {
    const message = `${quote(text)} needs more than ${degree} different values, and the data has ${distinct.size}. Lower the degree.`;
    throw new CountmixError("invalid-data", message);
  }
  const mean = meanOf(x);
  const [alpha, norm] = [[mean], [1, x.length]];
  let [previous, current] = [new Float64Array(x.length), new Float64Array(x.length).fill(1)];
  for (let k = 0; k < degree; k++) {
    advance(x, current, previous, alpha[k], norm[k + 1] / norm[k]);
    [previous, current] = [current, previous];
    let [squares, moment] = [0, 0];
    for (let i = 0; i < x.length; i++) {
      squares += current[i] * current[i];
      moment += (x[i] - mean) * current[i] * current[i];
    }
    if (!(squares > 0 && Number.isFinite(moment + squares))) {
      throw new CountmixError("invalid-data", `${quote(text)} is out of the range of doubles. Use scale() inside it.`);
    }
    norm.push(squares);
    if (k + 1 < degree) alpha.push(mean + moment / squares);
  }
  return { kind: "poly", alpha, norm };
}

export function polyColumns({ alpha, norm }: PolyState, x: Float64Array): Float64Array[] {
  let [previous, current] = [new Float64Array(x.length), new Float64Array(x.length).fill(1)];
  return alpha.map((center, k) => {
    advance(x, current, previous, center, norm[k + 1] / norm[k]);
    [previous, current] = [current, previous];
    const column = new Float64Array(x.length);
    const length = Math.sqrt(norm[k + 2]);
    for (let i = 0; i < x.length; i++) column[i] = current[i] / length;
    return column;
  });
}

export function powerColumns(degree: number, x: Float64Array): Float64Array[] {
  const columns = [x];
  while (columns.length < degree) columns.push(arithmetic("*", columns.at(-1)!, x));
  return columns;
}
