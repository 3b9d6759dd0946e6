// Confidence intervals for every parameter.
import { CountmixError } from "../core/errors.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkKeys, invalidOption, RUN_OPTIONS } from "../core/options.ts";
import { PARTS } from "../core/parts.ts";
import { grouped, quote, suggest } from "../core/text.ts";
import { toFrame } from "../data/frame.ts";
import { fittedDesign, fittedFrame } from "../fit/rows.ts";
import { withEngine } from "../wasm/engine.ts";
import { EngineFit } from "../wasm/fit.ts";
import { EngineProfile, robustCovariance } from "../wasm/inference.ts";
import { writeInput } from "../wasm/input.ts";
import { clustersOf } from "./clusters.ts";
import type { ClusterColumn } from "./clusters.ts";
import { COEFFICIENT_KINDS, isShape, listParameters } from "./parameters.ts";
import type { Parameter } from "./parameters.ts";
import { coefficientInterval, componentInterval, criticalValue, dispersionInterval, shapeInterval } from "./wald.ts";
import type { WaldInterval } from "./wald.ts";

const METHODS = ["profile", "wald", "robust"] as const;

type Method = (typeof METHODS)[number];

export interface ConfintOptions {
  /** By default `"profile"`. */
  method?: Method;
  /** By default 0.95. */
  level?: number;
  /** Only the parameters with these names. */
  terms?: readonly string[];
  /** For `"robust"`: the column that names the independent clusters. By default the outermost grouping factor. */
  cluster?: string;
  /** The data that the model was fitted to, where `cluster` is a column that the model does not use. */
  data?: Data;
}

/** `"boundary"`: the interval reaches the edge of the parameter's range. `"failed"`: the limit is NaN. */
export type LimitStatus = "found" | "boundary" | "failed";

export interface Interval extends WaldInterval, Pick<Parameter, "term" | "kind" | "estimate"> {
  /** What gave this row's limits. A Wald interval does not exist on a boundary, so the profile stands in for it. */
  readonly method: Method;
  readonly lowStatus: LimitStatus;
  readonly highStatus: LimitStatus;
}

export interface ConfintProgress {
  readonly completed: number;
  readonly total: number;
}

/** It survives `structuredClone`. */
export interface ConfintRequest {
  readonly model: Model;
  readonly method: Method;
  readonly z: number;
  readonly parameters: readonly Parameter[];
  readonly cluster?: ClusterColumn;
}

function chooseParameters(model: Model, terms: readonly string[] | undefined): Parameter[] {
  const all = listParameters(model);
  if (terms === undefined) return all;
  if (!Array.isArray(terms)) throw invalidOption("terms", "an array of names", terms);
  const names = all.map(({ term }) => term);
  return terms.map((term) => {
    if (names.includes(term)) return all[names.indexOf(term)];
    const message = `The model has no parameter ${quote(term)}. ${suggest(String(term), names)}`;
    throw new CountmixError("unknown-term", message, { option: "terms", value: term });
  });
}

function readCluster(model: Model, name: string, data?: Data): ClusterColumn {
  if (typeof name !== "string") throw invalidOption("cluster", "the name of a column", name);
  const fitted = fittedFrame(model, "confint");
  const frame = data === undefined ? fitted : toFrame(data, [name]);
  const column = frame.columns.get(name);
  if (!column) {
    const message = `The model does not use a column ${quote(name)}, so it has not kept one. Pass the fitted data as the option data.`;
    throw new CountmixError("unknown-column", message, { option: "cluster", column: name });
  }
  if (frame.rows === fitted.rows) return { name, column };
  const message = `data has ${grouped(frame.rows)} rows, but the model was given ${grouped(fitted.rows)}. Pass the same data.`;
  throw new CountmixError("invalid-data", message, { option: "data" });
}

export function prepareConfint(model: Model, options: ConfintOptions): ConfintRequest {
  checkKeys(options, ["method", "level", "terms", "cluster", "data", ...RUN_OPTIONS]);
  const { cluster, data } = options;
  const method = checkChoice("method", options.method ?? "profile", METHODS);
  if (method !== "wald" || model.nObs === 0) fittedFrame(model, "confint");
  if (method !== "robust" && cluster !== undefined)
    throw invalidOption("method", '"robust" to go with cluster', method);
  return {
    model: { ...model, effects: undefined },
    method,
    z: criticalValue(options.level),
    parameters: chooseParameters(model, options.terms),
    cluster: cluster === undefined && data === undefined ? undefined : readCluster(model, cluster!, data),
  };
}

function waldInterval({ model, z }: ConfintRequest, parameter: Parameter, covariance: Float64Array): WaldInterval {
  const { kind, estimate, place, address } = parameter;
  if (kind === "dispersion") return dispersionInterval(model, covariance, z);
  if (isShape(parameter)) return shapeInterval(model.varianceComponents[address[0]], place, covariance, z);
  if (kind === "sd" || kind === "correlation") return componentInterval(model, address, covariance, z);
  return coefficientInterval(estimate, place, covariance, z);
}

function edgesOf(kind: Parameter["kind"]): number[] {
  return kind === "correlation" ? [-1, 1] : [["sd", "dispersion", "range"].includes(kind) ? 0 : -Infinity, Infinity];
}

function describe({ term, kind, estimate }: Parameter, method: Method, interval: WaldInterval): Interval {
  const edges = edgesOf(kind);
  const status = (limit: number): LimitStatus =>
    Number.isNaN(limit) ? "failed" : edges.includes(limit) ? "boundary" : "found";
  const statuses = { lowStatus: status(interval.confLow), highStatus: status(interval.confHigh) };
  return { term, kind, estimate, ...interval, method, ...statuses };
}

function fromCovariance(request: ConfintRequest, method: Method, covariance: Float64Array): Interval[] {
  return request.parameters.map((parameter) =>
    describe(parameter, method, waldInterval(request, parameter, covariance)),
  );
}

function lacksLimits({ estimate, lowStatus }: Interval): boolean {
  return lowStatus === "failed" && !Number.isNaN(estimate);
}

/** The answer, if it takes no refitting. */
export function immediateIntervals(request: ConfintRequest): Interval[] | undefined {
  if (request.method !== "wald") return undefined;
  const intervals = fromCovariance(request, "wald", request.model.parameters.covariance);
  return request.model.frame && intervals.some(lacksLimits) ? undefined : intervals;
}

function profiler(fit: EngineFit, z: number): (parameter: Parameter) => readonly number[] {
  const profile = new EngineProfile(fit, z);
  const known = new Map<string, readonly number[]>();
  const sd = (term: number, a: number): readonly number[] => {
    const key = `${term} ${a}`;
    if (!known.has(key)) known.set(key, profile.component(term, a, a));
    return known.get(key)!;
  };
  return (parameter) => {
    const {
      kind,
      estimate,
      address: [first, a, b],
    } = parameter;
    if (kind === "dispersion") return profile.dispersion();
    if (kind === "sd") return sd(first, a);
    // As an SD goes to 0 the likelihood stops depending on its correlations, so none can then be ruled out.
    if (isShape(parameter)) return sd(first, 0)[0] === 0 ? edgesOf(kind) : profile.shape(first);
    if (kind === "correlation")
      return sd(first, a)[0] === 0 || sd(first, b)[0] === 0 ? [-1, 1] : profile.component(first, a, b);
    return Number.isNaN(estimate)
      ? [NaN, NaN]
      : profile.coefficient(
          PARTS.find((part) => COEFFICIENT_KINDS[part] === kind)!,
          first,
          estimate,
        );
  };
}

export function runConfint(request: ConfintRequest, report?: (progress: ConfintProgress) => void): Interval[] {
  const { model, method, z, parameters } = request;
  const design = fittedDesign(model, "confint");
  const clusters = method === "robust" && clustersOf(design, request.cluster);
  return withEngine((engine) => {
    // A fit that ended on a boundary or at infinity is retraced from its own start, so that it ends in the same place.
    const start = model.warnings.length === 0 ? model.parameters.values : undefined;
    const fit = new EngineFit(engine, design, writeInput(engine, design), model.quadrature, start);
    if (clusters) return fromCovariance(request, method, robustCovariance(fit, clusters.codes, clusters.count));
    const limitsOf = profiler(fit, z);
    return fromCovariance(request, "wald", model.parameters.covariance).map((wald, k) => {
      if (method === "wald" && !lacksLimits(wald)) return wald;
      const [confLow, confHigh] = limitsOf(parameters[k]);
      report?.({ completed: k + 1, total: parameters.length });
      return describe(parameters[k], "profile", { stdError: wald.stdError, confLow, confHigh });
    });
  });
}
