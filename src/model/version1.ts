// Files of version 1, which release 0.1.0 wrote. The schema's defaults supply most of what they lack.
import type { Model } from "../core/model.ts";
import { STILL } from "../core/estimable.ts";

/** Every key of that version, in an order that gives each of its objects as the checksum has it. */
const KEYS = `
  formula family zeroInflation coefficients zeroCoefficients varianceComponents dispersion logLik aic bic nObs omitted
  converged singular quadrature integration warnings spec parameters fingerprint effects frame
  term estimate stdError statistic pValue confLow confHigh kind group codes levels terms sd correlation correlated
  column rows missing empty columns method nodes error code message weights weightsAreTrials variables
  center scale alpha norm knots boundary values covariance df aliases labels modes covariances logical origin`;

/** In that release, a function with a larger variance than this was on its way to infinity. */
const LOOSE = 1e3;

export function version1Json(model: unknown): string {
  return JSON.stringify(model, KEYS.trim().split(/\s+/));
}

/** The leading columns of the covariance matrix's pivoted Cholesky factor, among the coefficients with no estimate. */
function divergingDirections({ coefficients, zeroCoefficients = [], parameters, warnings }: Model): Float64Array[] {
  if (!warnings.some(({ code }) => code === "separation")) return [];
  const { values, covariance } = parameters;
  const estimates = [...coefficients, ...zeroCoefficients].map(({ estimate }) => estimate);
  const places = estimates.flatMap((estimate, j) => (Number.isFinite(estimate) ? [] : j));
  const columns: Float64Array[] = [];
  const left = (i: number, j: number): number =>
    columns.reduce((rest, column) => rest - column[i] * column[j], covariance[i * values.length + j]);
  while (columns.length < places.length) {
    const pivot = places.reduce((best, j) => (left(j, j) > left(best, best) ? j : best));
    const variance = left(pivot, pivot);
    if (!(variance > LOOSE)) break;
    columns.push(values.map((_, j) => (places.includes(j) ? left(j, pivot) / Math.sqrt(variance) : 0)));
  }
  const unit = STILL / Math.sqrt(LOOSE);
  const heading = values.map((value, j) => (Math.abs(estimates[j]) === Infinity ? value : 0));
  return columns.length === 0 ? [] : [heading, ...columns.map((column) => column.map((entry) => entry * unit))];
}

export function fromVersion1(model: Model): Model {
  return {
    ...model,
    nParameters: model.parameters.df,
    varianceComponents: model.varianceComponents.map((each) => ({
      ...each,
      structure: each.correlated ? "us" : "diag",
    })),
    parameters: { ...model.parameters, diverging: divergingDirections(model) },
  };
}
