// Distribution functions. Those for tests and intervals give NaN for NaN, or for an argument out of range.
import { withEngine } from "./engine.ts";

export function normalCdf(x: number): number {
  return withEngine(({ kernels }) => kernels.normalCdf(x));
}

export function normalQuantile(p: number): number {
  return withEngine(({ kernels }) => kernels.normalQuantile(p));
}

/** P(|T| >= |t|) for Student's T, which with infinite degrees of freedom is standard normal. */
export function twoSidedP(t: number, df = Infinity): number {
  return fUpper(t * t, 1, df);
}

/** The t with P(T <= t) = p. `df` need not be whole, and may be Infinity. */
export function studentQuantile(p: number, df: number): number {
  return withEngine(({ kernels }) => kernels.studentQuantile(p, df));
}

/** P(F >= x). With a `denominatorDf` of Infinity, F is chi-squared over `df`. */
export function fUpper(x: number, df: number, denominatorDf: number): number {
  return withEngine(({ kernels }) => kernels.fUpper(x, df, denominatorDf));
}

/** P(X >= x). With no degrees of freedom, X is 0. */
export function chiSquaredUpper(x: number, df: number): number {
  return withEngine(({ kernels }) => kernels.chiSquaredUpper(x, df));
}

/** The x with P(X <= x) = p. */
export function chiSquaredQuantile(p: number, df: number): number {
  return withEngine(({ kernels }) => kernels.chiSquaredQuantile(p, df));
}

/** The x with P(X <= x) = p. It is 0 if a is 0 and 1 if b is 0, as Clopper-Pearson intervals need. */
export function betaQuantile(p: number, a: number, b: number): number {
  return withEngine(({ kernels }) => kernels.betaQuantile(p, a, b));
}

const POISSON_QUANTITIES = ["pmf", "logPmf", "cdf", "upperTail", "quantile"] as const;

export type PoissonQuantity = (typeof POISSON_QUANTITIES)[number];

/** `x` is a count, or a probability for the quantile. Here and below, callers check the arguments. */
export function poissonValue(quantity: PoissonQuantity, x: number, mean: number): number {
  return withEngine(({ kernels }) => kernels.poissonValue(POISSON_QUANTITIES.indexOf(quantity), x, mean));
}

/** `means` holds one mean, or one for each value. */
export function poissonValues(quantity: PoissonQuantity, x: ArrayLike<number>, means: ArrayLike<number>): Float64Array {
  return withEngine((engine) => {
    const values = engine.write(x);
    const code = POISSON_QUANTITIES.indexOf(quantity);
    engine.kernels.poissonValues(code, values, engine.write(means), means.length === 1, x.length);
    return engine.read(values, x.length);
  });
}

/** `means` holds one mean, or one for each count. */
export function poissonLogLikelihood(counts: ArrayLike<number>, means: ArrayLike<number>): number {
  return withEngine((engine) =>
    engine.kernels.poissonLogLikelihood(engine.write(counts), engine.write(means), means.length === 1, counts.length),
  );
}
