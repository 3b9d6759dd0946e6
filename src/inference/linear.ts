// Functions of the parameters, linearised at the estimates, on the log scale (the logit, for probabilities).
import { degreesOfFreedom } from "../core/adjustment.ts";
import { alongAlias, gradientMovement, limitsOf } from "../core/estimable.ts";
import type { Model } from "../core/model.ts";
import { scaledCovariance } from "../core/scaled.ts";
import { waldInference } from "./wald.ts";
import type { WaldTest } from "./wald.ts";

export interface Linear {
  readonly value: number;
  /** In `workingValues`: the user's coefficients, then the scaled variances. */
  readonly gradient: Float64Array;
}

/** Many at once: `gradient[j][row]`, which is 0 where absent. */
export interface Linears {
  readonly values: Float64Array;
  readonly gradient: readonly (Float64Array | undefined)[];
}

/** What is left after terms of a sum cancel this well is rounding. */
const CANCELLED = 1e-13;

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

/** The gradient in the scaled parameters. */
export function scaledGradient({ parameters: { scaled } }: Model, gradient: Float64Array): Float64Array {
  if (!scaled) return gradient;
  const count = Math.sqrt(scaled.basis.length);
  const own = gradient.slice().fill(0, 0, count);
  for (let j = 0; j < count; j++) {
    if (gradient[j] !== 0) for (let k = 0; k < count; k++) own[k] += gradient[j] * scaled.basis[j * count + k];
  }
  return own;
}

/** The covariance matrix of some functions, by the delta method. */
export function covarianceOf(model: Model, gradients: readonly Float64Array[]): number[][] {
  const covariance = scaledCovariance(model);
  const scaled = gradients.map((gradient) => scaledGradient(model, gradient));
  return scaled.map((gradient) => {
    const size = gradient.length;
    const product = new Float64Array(size);
    for (let j = 0; j < size; j++) {
      if (gradient[j] !== 0) for (let i = 0; i < size; i++) product[i] += gradient[j] * covariance[j * size + i];
    }
    return scaled.map((other) => dot(other, product));
  });
}

/** The variance of a function's estimate, and the degrees of freedom of that variance. */
export function uncertainty(model: Model, gradient: Float64Array): { variance: number; df: number } {
  const df = degreesOfFreedom(model.parameters, scaledGradient(model, gradient));
  return { variance: Math.max(0, covarianceOf(model, [gradient])[0][0]), df };
}

/**
 * Gradients that span the same functions, and are orthogonal in the scaled parameters. The estimates of the user's own,
 * such as the coefficients of the powers of a year, can be too closely correlated for a joint test to keep any digits.
 */
export function orthogonalised(model: Model, gradients: readonly Float64Array[]): Float64Array[] {
  const done: { own: Float64Array; scaled: Float64Array; square: number }[] = [];
  for (const gradient of gradients) {
    const [own, scaled] = [gradient.slice(), scaledGradient(model, gradient).slice()];
    for (const earlier of done) {
      const share = dot(scaled, earlier.scaled) / earlier.square;
      for (let j = 0; share !== 0 && j < own.length; j++) {
        own[j] -= share * earlier.own[j];
        scaled[j] -= share * earlier.scaled[j];
      }
    }
    done.push({ own, scaled, square: dot(scaled, scaled) });
  }
  return done.map(({ own }) => own);
}

/** 0 if the function has a finite estimate; otherwise the infinity that it heads for, or NaN if the data cannot tell. */
export function limitOf({ parameters }: Model, gradient: Float64Array): number {
  return limitsOf(parameters, 1, gradientMovement(gradient))[0];
}

/**
 * The estimate with its test and interval; NaN if the data cannot tell it. `heading` is asked only
 * of a function that diverges, and gives the sign of its infinity, or NaN.
 */
export function waldTest(model: Model, { value, gradient }: Linear, level: number, heading: () => number): WaldTest {
  if (limitOf(model, gradient) !== 0) {
    const estimable = model.parameters.aliases.every((alias) => alongAlias(gradient, alias) === 0);
    const estimate = estimable ? heading() * Infinity : NaN;
    const width = Math.abs(estimate);
    return { estimate, stdError: width, df: Infinity, statistic: NaN, pValue: NaN, confLow: -width, confHigh: width };
  }
  const { variance, df } = uncertainty(model, gradient);
  return waldInference({ estimate: value, stdError: model.nObs > 0 ? Math.sqrt(variance) : NaN, df }, level);
}

/** Where a weighted sum of rows is heading: the sign that all its diverging rows give it, or else NaN. */
export function headingOf(model: Model, all: Linears, rows: readonly number[], weights: readonly number[]): number {
  const parameters = { ...model.parameters, aliases: [] };
  const signs = new Set<number>();
  rows.forEach((row, k) => {
    if (weights[k] === 0) return;
    const [limit] = limitsOf(parameters, 1, gradientMovement(combine(all, [row], [1]).gradient));
    if (limit !== 0) signs.add(Math.sign(weights[k] * limit));
  });
  return signs.size === 1 ? [...signs][0] : NaN;
}
