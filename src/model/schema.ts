// The shape of a saved model. Saving and loading both pass through it, so nothing else is ever written.
// A new field is one line: `v.optional(schema)`, or `v.optional(schema, value)` with the value that older files imply.
import * as v from "valibot";
import { INFERENCES } from "../core/adjustment.ts";
import type { DesignSpec, Omitted, Relations, VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { FAMILIES } from "../core/family.ts";
import type { Frame, FrameColumn } from "../core/frame.ts";
import { MAX_LEVELS } from "../core/limits.ts";
import { LINKS } from "../core/link.ts";
import type { Estimate, GroupEffects, Integration, Model, Parameters, Scaled } from "../core/model.ts";
import type { Adjustment, Smooth, VarianceComponent, Warning } from "../core/model.ts";
import { PARTS } from "../core/parts.ts";
import { STRUCTURE_NAMES } from "../core/structures.ts";
import { SPECIAL_NUMBERS } from "./json.ts";

type Schema<T> = v.GenericSchema<unknown, T>;

export function damaged(problem: string): CountmixError {
  const message = `This is not an intact countmix model: ${problem}. Fit or define it again, and save it with saveModel.`;
  return new CountmixError("invalid-model", message);
}

/** An object's schema, which the compiler holds to every field of its type. */
function record<T>(entries: { [Key in keyof T]-?: Schema<T[Key]> }): Schema<T> {
  return v.object(entries) as unknown as Schema<T>;
}

const isNumber = (value: unknown): boolean => typeof value === "number" || SPECIAL_NUMBERS.includes(value);
const isFinite = (value: unknown): boolean => isNumber(value) && Number.isFinite(Number(value));
const isCode = (value: unknown): boolean =>
  Number.isInteger(value) && Number(value) >= -1 && Number(value) < MAX_LEVELS;

/** A typed array, from a list in JSON or from another in memory. */
function typed<T>(Type: new (values: number[]) => T, test: (value: unknown) => boolean): Schema<T> {
  const isList = (list: unknown): boolean => Array.isArray(list) || ArrayBuffer.isView(list);
  return v.pipe(
    v.custom<number[]>((list) => isList(list) && (list as unknown[]).every(test)),
    v.transform((list) => new Type(list)),
  );
}

const text = v.string();
const flag = v.boolean();
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const number = v.pipe(v.custom(isNumber), v.transform(Number));
const finite = v.pipe(number, v.finite());
const positive = v.pipe(finite, v.gtValue(0));
const numbers = typed(Float64Array, isNumber);
const finites = typed(Float64Array, isFinite);
const codes = typed(Int32Array, isCode);
const family = v.picklist(FAMILIES);
const link = v.optional(v.picklist(LINKS));
const labels = v.pipe(
  v.array(text),
  v.check((all) => all.length <= MAX_LEVELS && new Set(all).size === all.length),
);

const estimate = record<Estimate>({
  term: text,
  estimate: number,
  stdError: number,
  df: v.optional(number, Infinity),
  statistic: number,
  pValue: number,
  confLow: number,
  confHigh: number,
});

const smooth = record<Smooth>({ term: text, part: v.picklist(PARTS), edf: number, pValue: number, basisSize: count });

const component = record<VarianceComponent>({
  part: v.optional(v.picklist(PARTS), "count"),
  structure: v.optional(v.picklist(STRUCTURE_NAMES), "us"),
  group: text,
  levels: count,
  terms: v.array(text),
  sd: v.array(number),
  correlation: v.array(v.array(number)),
  correlated: flag,
  sites: v.optional(count),
  rho: v.optional(number),
  range: v.optional(number),
});

const state: Schema<VariableState> = v.variant("kind", [
  v.object({ kind: v.literal("numeric") }),
  v.object({ kind: v.literal("factor"), levels: labels }),
  v.object({ kind: v.literal("scale"), center: finite, scale: positive }),
  v.object({ kind: v.literal("cut"), breaks: v.array(finite) }),
  v.object({ kind: v.literal("poly"), alpha: v.array(finite), norm: v.array(positive) }),
  v.object({ kind: v.literal("smooth"), knots: v.array(finite), means: v.array(finite) }),
  v.object({ kind: v.literal("ns"), knots: v.array(finite), boundary: v.array(finite) }),
]);

const relations = v.pipe(
  record<Relations>({ group: text, labels, edges: v.optional(codes), matrix: v.optional(finites) }),
  v.check(({ labels: { length }, edges, matrix }) =>
    edges
      ? edges.length % 2 === 0 && edges.every((place) => place >= 0 && place < length)
      : matrix?.length === length * length,
  ),
);

const spec = record<DesignSpec>({
  formula: text,
  family,
  link,
  zeroInflation: v.optional(text),
  dispersion: v.optional(v.union([v.number(), text])),
  weights: v.optional(text),
  structures: v.optional(v.array(relations)),
  dates: v.optional(v.array(text)),
  weightsAreTrials: v.optional(flag),
  variables: v.array(v.tuple([text, state])),
});

const column: Schema<FrameColumn> = v.variant("kind", [
  v.object({ kind: v.literal("numeric"), values: numbers, dates: v.optional(v.literal(true)) }),
  v.object({
    kind: v.literal("categorical"),
    codes,
    levels: labels,
    logical: flag,
    origin: v.optional(v.picklist(["bigint", "mixed", "declared"])),
  }),
]);

const frame = record<Frame>({
  rows: count,
  columns: v.pipe(
    v.unknown(),
    v.transform((columns) => (columns instanceof Map ? [...columns] : columns)),
    v.array(v.tuple([text, column])),
    v.transform((columns) => new Map(columns)),
  ),
});

const adjustment = record<Adjustment>({
  reference: numbers,
  spreads: v.array(numbers),
  increase: numbers,
  restricted: numbers,
  noise: numbers,
  df: numbers,
  units: numbers,
  scaledRestricted: numbers,
});

const parameters = record<Parameters>({
  values: finites,
  covariance: numbers,
  df: count,
  aliases: v.array(finites),
  reach: v.optional(numbers),
  diverging: v.optional(v.array(finites), []),
  scaled: v.optional(record<Scaled>({ basis: finites, terms: v.array(finites), values: finites, covariance: numbers })),
  adjustment: v.optional(adjustment),
});

const effects = record<GroupEffects>({
  labels,
  modes: finites,
  covariances: finites,
  scaledCovariances: v.optional(finites),
  anchors: v.optional(finites),
  lifts: v.optional(finites),
});

const model = record<Model>({
  formula: text,
  family,
  link,
  zeroInflation: v.optional(text),
  coefficients: v.array(estimate),
  zeroCoefficients: v.optional(v.array(estimate)),
  smooths: v.optional(v.array(smooth), []),
  varianceComponents: v.array(component),
  dispersion: v.optional(number),
  dispersionCoefficients: v.optional(v.array(estimate)),
  logLik: number,
  aic: number,
  bic: number,
  nParameters: v.optional(count, 0),
  nObs: count,
  omitted: record<Omitted>({ rows: count, missing: v.array(v.object({ column: text, rows: count })), empty: count }),
  converged: flag,
  singular: flag,
  quadrature: v.union([count, v.picklist(["auto", "laplace"])]),
  // Nothing is computed from the name of a method or a warning, so a later release may add names without a new version.
  integration: record<Integration>({
    method: text as Schema<Integration["method"]>,
    nodes: v.optional(count),
    error: v.optional(number),
  }),
  inference: v.optional(v.picklist(INFERENCES), "asymptotic"),
  robust: v.optional(v.object({ cluster: v.optional(text), clusters: count })),
  warnings: v.array(record<Warning>({ code: text as Schema<Warning["code"]>, message: text })),
  spec,
  parameters,
  fingerprint: text,
  effects: v.optional(v.array(effects)),
  frame: v.optional(frame),
});

/** A copy of a model in memory or in JSON, with every field checked on its own. */
export function readModel(value: unknown): Model {
  const result = v.safeParse(model, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw damaged(`${v.getDotPath(issue) ?? "the model"} is ${issue.input === undefined ? "missing" : "not valid"}`);
}
