// Models as JSON, which has no NaN, infinity, typed array or map of its own.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";

/** The numbers that are written as strings. */
export const SPECIAL_NUMBERS: readonly unknown[] = ["NaN", "Infinity", "-Infinity", "-0"];

/** A replacer for `JSON.stringify`. */
export function plain(_key: string, value: unknown): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  return value instanceof Map || ArrayBuffer.isView(value) ? Array.from(value as Iterable<unknown>) : value;
}

/** JSON from which every number comes back exactly, even the sign of a zero. */
export function writeJson(model: Model): string {
  try {
    return JSON.stringify(model, (key, value) => (Object.is(value, -0) ? "-0" : plain(key, value)));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new CountmixError("too-large", "The model is longer than a string can be. Save it without its data.");
  }
}

/** The results of a model as indented JSON text. NaN and the infinities are the strings "NaN", "Infinity", "-Infinity". */
export function modelToJson(model: Model): string {
  const { formula, family, zeroInflation, coefficients, zeroCoefficients, varianceComponents, dispersion } = model;
  const { logLik, aic, bic, nObs, omitted, converged, singular, integration, warnings } = model;
  const estimates = { coefficients, zeroCoefficients, varianceComponents, dispersion };
  const quality = { logLik, aic, bic, nObs, omitted, converged, singular, integration, warnings };
  return JSON.stringify({ formula, family, zeroInflation, ...estimates, ...quality }, plain, 2);
}
