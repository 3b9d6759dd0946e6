// The shape of a saved model, version 1. Saving and loading both pass through it, so nothing else is ever written.
import type { DesignSpec, Omitted, VariableState } from "../core/design.ts";
import { FAMILIES } from "../core/family.ts";
import type { Frame, FrameColumn } from "../core/frame.ts";
import { MAX_LEVELS } from "../core/limits.ts";
import type {
  Estimate,
  GroupEffects,
  Integration,
  Model,
  Parameters,
  VarianceComponent,
  Warning,
} from "../core/model.ts";
import { writeJson } from "./json.ts";
import {
  byKind,
  count,
  damaged,
  finite,
  flag,
  list,
  named,
  number,
  oneOf,
  optional,
  positive,
  record,
  text,
  typed,
} from "./readers.ts";
import type { Reader } from "./readers.ts";

export const FORMAT = "countmix-model";
export const VERSION = 1;

const family = oneOf(...FAMILIES);
const finiteArray = typed(Float64Array, finite);

function labels(value: unknown, path: string): string[] {
  const all = list(text)(value, path);
  if (all.length > MAX_LEVELS || new Set(all).size < all.length) throw damaged(`${path} repeats a label`);
  return all;
}

function code(value: unknown, path: string): number {
  if (value === -1 || count(value, path) < MAX_LEVELS) return value as number;
  throw damaged(`${path} is too large`);
}

const estimate = record<Estimate>({
  term: text,
  estimate: number,
  stdError: number,
  statistic: number,
  pValue: number,
  confLow: number,
  confHigh: number,
});

const savedComponent = record<Omit<VarianceComponent, "part" | "structure" | "sites" | "rho" | "range">>({
  group: text,
  levels: count,
  terms: list(text),
  sd: list(number),
  correlation: list(list(number)),
  correlated: flag,
});

function component(value: unknown, path: string): VarianceComponent {
  const saved = savedComponent(value, path);
  return { part: "count", structure: saved.correlated ? "us" : "diag", ...saved };
}

const state = byKind<VariableState>({
  numeric: record({}),
  factor: record({ levels: labels }),
  scale: record({ center: finite, scale: positive }),
  poly: record({ alpha: list(finite), norm: list(positive) }),
  ns: record({ knots: list(finite), boundary: list(finite) }),
});

const spec = record<Omit<DesignSpec, "structures">>({
  formula: text,
  family,
  zeroInflation: optional(text),
  weights: optional(text),
  weightsAreTrials: optional(flag),
  variables: list(named(state)),
});

const column = byKind<FrameColumn>({
  numeric: record({ values: typed(Float64Array, number) }),
  categorical: record({
    codes: typed(Int32Array, code),
    levels: labels,
    logical: flag,
    origin: optional(oneOf("bigint", "mixed", "declared")),
  }),
});

const frame = record<Frame>({ rows: count, columns: (value, path) => new Map(list(named(column))(value, path)) });

/** A copy of a model in memory or in JSON, with every field checked on its own. */
export const readModel = record<Model>({
  formula: text,
  family,
  zeroInflation: optional(text),
  coefficients: list(estimate),
  zeroCoefficients: optional(list(estimate)),
  varianceComponents: list(component),
  dispersion: optional(number),
  logLik: number,
  aic: number,
  bic: number,
  nObs: count,
  omitted: record<Omitted>({ rows: count, missing: list(record({ column: text, rows: count })), empty: count }),
  converged: flag,
  singular: flag,
  quadrature: (value, path) => (typeof value === "number" ? count : oneOf("auto", "laplace"))(value, path),
  // Nothing is computed from the name of a method or a warning, so a later release may add names without a new version.
  integration: record<Integration>({
    method: text as Reader<Integration["method"]>,
    nodes: optional(count),
    error: optional(number),
  }),
  warnings: list(record<Warning>({ code: text as Reader<Warning["code"]>, message: text })),
  spec,
  parameters: record<Parameters>({
    values: finiteArray,
    covariance: typed(Float64Array, number),
    df: count,
    aliases: list(finiteArray),
  }),
  fingerprint: text,
  effects: optional(list(record<GroupEffects>({ labels, modes: finiteArray, covariances: finiteArray }))),
  frame: optional(frame),
});

/**
 * The JSON of a model from `readModel`, and its FNV-1a hash, which notices a changed digit. Because the loader hashes
 * what it has read, a file may be indented or have its keys reordered on the way.
 */
export function seal(model: Model): { json: string; checksum: string } {
  const json = writeJson({
    ...model,
    varianceComponents: list(savedComponent)(model.varianceComponents, ""),
  } as unknown as Model);
  let hash = 0x811c9dc5;
  for (let i = 0; i < json.length; i++) hash = Math.imul(hash ^ json.charCodeAt(i), 0x01000193);
  return { json, checksum: (hash >>> 0).toString(16).padStart(8, "0") };
}
