// Confidence intervals for every parameter.
import { pivotAt } from "../core/adjustment.ts";
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkKeys, invalidOption, RUN_OPTIONS } from "../core/options.ts";
import { PARTS } from "../core/parts.ts";
import { quote, suggest } from "../core/text.ts";
import { withRefit } from "../fit/refit.ts";
import { fittedDesign, fittedFrame } from "../fit/rows.ts";
import type { EngineFit } from "../wasm/fit.ts";
import { EngineProfile } from "../wasm/inference.ts";
import { readCluster } from "./clusters.ts";
import type { ClusterColumn, ClusterOptions } from "./clusters.ts";
import { parameterInterval, profileRoots } from "./intervals.ts";
import { COEFFICIENT_KINDS, isShape, listParameters } from "./parameters.ts";
import type { Parameter } from "./parameters.ts";
import { robustModel } from "./robust.ts";
import { readLevel } from "./wald.ts";
import type { WaldInterval } from "./wald.ts";

const METHODS = ["profile", "wald", "robust"] as const;

type Method = (typeof METHODS)[number];

/** `cluster` and `data` go with `"robust"`. */
export interface ConfintOptions extends ClusterOptions {
  /** By default `"profile"`, or `"robust"` for a model that `robust` made. */
  method?: Method;
  /** By default 0.95. */
  level?: number;
  /** Only the parameters with these names. */
  terms?: readonly string[];
}

/** `"boundary"`: the interval reaches the edge of the parameter's range. `"failed"`: the limit is NaN. */
export type LimitStatus = "found" | "boundary" | "failed";

export interface Interval extends WaldInterval, Pick<Parameter, "term" | "kind" | "estimate"> {
  /** The degrees of freedom that the limits allow for. Infinity is the normal theory. */
  readonly df: number;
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
  readonly level: number;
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

export function prepareConfint(model: Model, options: ConfintOptions): ConfintRequest {
  checkKeys(options, ["method", "level", "terms", "cluster", "data", ...RUN_OPTIONS]);
  const method = checkChoice("method", options.method ?? (model.robust ? "robust" : "profile"), METHODS);
  if (model.robust && method === "profile")
    throw invalidOption(
      "method",
      '"robust" for a model with robust errors; profile the model as it was fitted',
      method,
    );
  if (method !== "robust" && options.cluster !== undefined)
    throw invalidOption("method", '"robust" to go with cluster', method);
  if ((method !== "wald" && !model.robust) || model.nObs === 0) fittedFrame(model, "confint");
  return {
    model: { ...model, effects: undefined },
    method: model.robust ? "robust" : method,
    level: readLevel(options.level),
    parameters: chooseParameters(model, options.terms),
    cluster: readCluster(model, options, "confint"),
  };
}

function edgesOf(kind: Parameter["kind"]): number[] {
  return kind === "correlation" ? [-1, 1] : [["sd", "dispersion", "range"].includes(kind) ? 0 : -Infinity, Infinity];
}

function describe(
  { term, kind, estimate }: Parameter,
  method: Method,
  interval: WaldInterval & { df: number },
): Interval {
  const edges = edgesOf(kind);
  const status = (limit: number): LimitStatus =>
    Number.isNaN(limit) ? "failed" : edges.includes(limit) ? "boundary" : "found";
  const statuses = { lowStatus: status(interval.confLow), highStatus: status(interval.confHigh) };
  return { term, kind, estimate, ...interval, method, ...statuses };
}

function fromCovariance({ parameters, level }: ConfintRequest, method: Method, model: Model): Interval[] {
  return parameters.map((parameter) => describe(parameter, method, parameterInterval(model, parameter, level)));
}

function lacksLimits({ estimate, lowStatus }: Interval): boolean {
  return lowStatus === "failed" && !Number.isNaN(estimate);
}

/** The answer, if it takes no refitting. */
export function immediateIntervals(request: ConfintRequest): Interval[] | undefined {
  const { model, method, cluster } = request;
  if (model.robust) return cluster ? undefined : fromCovariance(request, method, model);
  if (method !== "wald") return undefined;
  const intervals = fromCovariance(request, method, model);
  return model.frame && intervals.some(lacksLimits) ? undefined : intervals;
}

function profiler(fit: EngineFit, { model, level }: ConfintRequest): (parameter: Parameter) => readonly number[] {
  const profile = new EngineProfile(fit);
  const rootsOf = (parameter: Parameter): number[] =>
    profileRoots(parameter, pivotAt(model.parameters.adjustment, parameter.place), model.family, level);
  const sds = listParameters(model).filter(({ kind }) => kind === "sd");
  const known = new Map<Parameter, readonly number[]>();
  const sd = (term: number, a: number): readonly number[] => {
    const own = sds.find(({ address }) => address[0] === term && address[1] === a)!;
    if (!known.has(own)) known.set(own, profile.component(term, a, a, rootsOf(own)));
    return known.get(own)!;
  };
  return (parameter) => {
    const { kind, estimate, address } = parameter;
    const [first, a, b] = address;
    if (kind === "sd") return sd(first, a);
    const roots = rootsOf(parameter);
    if (kind === "dispersion") return profile.dispersion(roots);
    // As an SD goes to 0 the likelihood stops depending on its correlations, so none can then be ruled out.
    if (isShape(parameter)) return sd(first, 0)[0] === 0 ? edgesOf(kind) : profile.shape(first, roots);
    if (kind === "correlation")
      return sd(first, a)[0] === 0 || sd(first, b)[0] === 0 ? edgesOf(kind) : profile.component(first, a, b, roots);
    if (Number.isNaN(estimate)) return [NaN, NaN];
    return profile.coefficient(
      PARTS.find((part) => COEFFICIENT_KINDS[part] === kind)!,
      first,
      estimate,
      roots,
    );
  };
}

export function runConfint(request: ConfintRequest, report?: (progress: ConfintProgress) => void): Interval[] {
  const { model, method, parameters, cluster } = request;
  if (method === "robust") return fromCovariance(request, method, robustModel(model, cluster, "confint"));
  return withRefit(model, fittedDesign(model, "confint"), (fit) => {
    const limitsOf = profiler(fit, request);
    return fromCovariance(request, "wald", model).map((wald, k) => {
      if (method === "wald" && !lacksLimits(wald)) return wald;
      const [confLow, confHigh] = limitsOf(parameters[k]);
      report?.({ completed: k + 1, total: parameters.length });
      return describe(parameters[k], "profile", { stdError: wald.stdError, df: wald.df, confLow, confHigh });
    });
  });
}
