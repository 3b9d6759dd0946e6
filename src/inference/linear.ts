// Functions of the parameters, linearised at the estimates, on the log scale (the logit, for probabilities).
import type { Model } from "../core/model.ts";
import { waldInference } from "./wald.ts";
import type { WaldTest } from "./wald.ts";

export interface Linear {
  readonly value: number;
  readonly gradient: Float64Array;
}

/** Many at once: `gradient[j][row]`, which is 0 where absent. */
export interface Linears {
  readonly values: Float64Array;
  readonly gradient: readonly (Float64Array | undefined)[];
}

/** What is left after terms of a sum cancel this well is rounding. */
const CANCELLED = 1e-9;
/** In a separated model, a function with a larger variance than this is not held in place by the data. */
const LOOSE = 1e3;
/** A diverging predictor stops further from 0 than this. */
const FAR = 8;

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let j = 0; j < a.length; j++) sum += a[j] * b[j];
  return sum;
}

/** The sum of `weights[k]` times row `rows[k]`. */
export function combine({ values, gradient }: Linears, rows: readonly number[], weights: readonly number[]): Linear {
  const sum = (column: Float64Array | undefined): number => {
    let total = 0;
    let size = 0;
    for (let k = 0; column && k < rows.length; k++) {
      const term = weights[k] === 0 ? 0 : weights[k] * column[rows[k]];
      total += term;
      size += Math.abs(term);
    }
    return Math.abs(total) < CANCELLED * size ? 0 : total;
  };
  return { value: sum(values), gradient: Float64Array.from(gradient, sum) };
}

export function stack(rows: readonly Linear[]): Linears {
  return {
    values: Float64Array.from(rows, ({ value }) => value),
    gradient: Array.from(rows[0].gradient, (_, j) => Float64Array.from(rows, ({ gradient }) => gradient[j])),
  };
}

/** The covariance of the function with each parameter. */
export function covariances({ parameters: { covariance } }: Model, gradient: Float64Array): Float64Array {
  const size = gradient.length;
  const product = new Float64Array(size);
  for (let j = 0; j < size; j++) {
    if (gradient[j] !== 0) for (let i = 0; i < size; i++) product[i] += gradient[j] * covariance[j * size + i];
  }
  return product;
}

/** How much the function moves along an alias; exactly 0 if that is only rounding. */
export function alongAlias(gradient: Float64Array, alias: Float64Array): number {
  const size = gradient.reduce((sum, slope, j) => sum + Math.abs(slope * alias[j]), 0);
  const change = dot(gradient, alias);
  return Math.abs(change) > 1e-6 * size ? change : 0;
}

export function isLoose({ warnings }: Model, variance: number): boolean {
  return variance > LOOSE && warnings.some(({ code }) => code === "separation");
}

/**
 * The estimate with its test and interval; NaN if the data cannot tell it. `heading` is asked only
 * of a function that diverges, and gives the sign of its infinity, or NaN.
 */
export function waldTest(model: Model, { value, gradient }: Linear, level: number, heading: () => number): WaldTest {
  const variance = dot(gradient, covariances(model, gradient));
  const df = Infinity;
  const estimable = model.parameters.aliases.every((alias) => alongAlias(gradient, alias) === 0);
  if (!estimable || isLoose(model, variance)) {
    const estimate = estimable ? heading() * Infinity : NaN;
    const width = Math.abs(estimate);
    return { estimate, stdError: width, df, statistic: NaN, pValue: NaN, confLow: -width, confHigh: width };
  }
  const stdError = model.nObs > 0 ? Math.sqrt(Math.max(0, variance)) : NaN;
  return waldInference({ estimate: value, stdError, df }, level);
}

/** Where a weighted sum of rows is heading: the sign that all its diverging rows give it, or else NaN. */
export function headingOf(model: Model, all: Linears, rows: readonly number[], weights: readonly number[]): number {
  const signs = new Set<number>();
  rows.forEach((row, k) => {
    if (weights[k] === 0) return;
    const { value, gradient } = combine(all, [row], [1]);
    if (!isLoose(model, dot(gradient, covariances(model, gradient)))) return;
    signs.add(Math.abs(value) > FAR ? Math.sign(weights[k] * value) : NaN);
  });
  return signs.size === 1 ? [...signs][0] : NaN;
}
