// Models as JSON, which has no NaN, infinity, typed array or map of its own.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";

export const FORMAT = "countmix-model";
export const VERSION = 2;

/** The numbers that are written as strings. */
export const SPECIAL_NUMBERS: readonly unknown[] = ["NaN", "Infinity", "-Infinity", "-0"];

/** A replacer for `JSON.stringify`. */
export function jsonReplacer(_key: string, value: unknown): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  return value instanceof Map || ArrayBuffer.isView(value) ? Array.from(value as Iterable<unknown>) : value;
}

function canonical(key: string, value: unknown): unknown {
  if (value?.constructor !== Object) return Object.is(value, -0) ? "-0" : jsonReplacer(key, value);
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** FNV-1a, which notices a changed digit. */
export function checksumOf(json: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < json.length; i++) hash = Math.imul(hash ^ json.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/**
 * JSON from which every number comes back exactly, even the sign of a zero. Its keys are sorted, so that a file which
 * was indented or reordered on the way gives the same text again.
 */
export function writeJson(model: unknown): string {
  try {
    return JSON.stringify(model, canonical);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new CountmixError("too-large", "The model is longer than a string can be. Save it without its data.");
  }
}

/** The results of a model as indented JSON text. NaN and the infinities are the strings "NaN", "Infinity", "-Infinity". */
export function modelToJson(model: Model): string {
  const { formula, family, link, zeroInflation, coefficients, zeroCoefficients, varianceComponents } = model;
  const { dispersion, dispersionCoefficients } = model;
  const { logLik, aic, bic, nObs, omitted, converged, singular, integration, warnings } = model;
  const estimates = { coefficients, zeroCoefficients, varianceComponents, dispersion, dispersionCoefficients };
  const quality = { logLik, aic, bic, nObs, omitted, converged, singular, integration, warnings };
  return JSON.stringify({ formula, family, link, zeroInflation, ...estimates, ...quality }, jsonReplacer, 2);
}
