// The bootstrap of a fitted model.
import { pivotAt } from "../core/adjustment.ts";
import type { Pivot } from "../core/adjustment.ts";
import { linkOf } from "../core/family.ts";
import { checkLimit } from "../core/limits.ts";
import { linkTraits } from "../core/link.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkFraction, checkKeys, invalidOption } from "../core/options.ts";
import { scaledSource } from "../core/scaled.ts";
import { fittedDesign } from "../fit/rows.ts";
import { listParameters } from "../inference/parameters.ts";
import type { Parameter } from "../inference/parameters.ts";
import type { Scopes } from "../predict/scope.ts";
import { portable, portableValues } from "../wasm/elementary.ts";
import { adjustedRule, expandedRule, onRatios, plainRule } from "./bootstrap-limits.ts";
import type { Rule, Setting } from "./bootstrap-limits.ts";
import { unweightedDesign } from "./designs.ts";
import { wholeGroups } from "./groups.ts";
import { Moments, shareError } from "./moments.ts";
import { MAX_KEPT, readReplicates, REPLICATE_OPTIONS } from "./options.ts";
import type { ReplicateOptions, ReplicateProgress, Replicates } from "./options.ts";
import { planPredicted } from "./predicted.ts";
import type { PredictedHead, PredictedOptions, PredictedPlan } from "./predicted.ts";
import { describeRefits } from "./refits.ts";
import type { Collector, Plan, Refits } from "./refits.ts";

const BOOTSTRAP_METHODS = ["parametric", "groups"] as const;

export interface BootstrapOptions extends ReplicateOptions {
  /** `"parametric"` (the default) draws new groups and counts from the model. `"groups"` resamples the data's own. */
  method?: (typeof BOOTSTRAP_METHODS)[number];
  /** The factor whose levels are resampled. By default the one that holds all others. */
  group?: string;
  /** Of the intervals; by default 0.95. */
  level?: number;
  /** Rows whose mean counts are also wanted, with their scope: `{ data, scope: "marginal" }`. */
  predict?: PredictedOptions;
}

/** An estimate with its percentile interval, which an adjusted model widens for the variances being estimated. */
export interface BootstrapEstimate {
  readonly term: string;
  readonly estimate: number;
  /** The mean of the finite draws, less the estimate. */
  readonly bias: number;
  /** The standard deviation of the finite draws. */
  readonly stdError: number;
  readonly confLow: number;
  readonly confHigh: number;
  /** How much each figure would vary from seed to seed. */
  readonly mcError: Readonly<Record<"bias" | "stdError" | "confLow" | "confHigh", number>>;
  /** How many replicates gave it a value, and how many of those values are infinite. */
  readonly used: number;
  readonly infinite: number;
  /** Its value in each replicate; NaN where there was none. */
  readonly draws: Float64Array;
}

export interface Bootstrap extends Refits {
  readonly method: (typeof BOOTSTRAP_METHODS)[number];
  readonly level: number;
  readonly coefficients: readonly BootstrapEstimate[];
  readonly zeroCoefficients: readonly BootstrapEstimate[];
  /** exp(coefficient), without the intercept; none under the probit link. Conditional on the random effects. */
  readonly ratios: readonly (BootstrapEstimate & { readonly ratio: number })[];
  readonly sds: readonly BootstrapEstimate[];
  readonly correlations: readonly BootstrapEstimate[];
  /** Those of `ou` and `matern` terms. */
  readonly ranges: readonly BootstrapEstimate[];
  readonly dispersion?: BootstrapEstimate;
  readonly dispersionCoefficients?: readonly BootstrapEstimate[];
  /** With the option `predict`: the mean count of each row, all NaN where the row has none. */
  readonly predictions?: { readonly scope: Scopes; readonly means: readonly BootstrapEstimate[] };
}

export interface BootstrapProgress extends ReplicateProgress, Refits {
  readonly coefficients: readonly Pick<BootstrapEstimate, "term" | "estimate" | "bias" | "stdError">[];
}

interface PivotedParameter extends Parameter {
  readonly pivot?: Pivot;
}

export interface BootstrapHead extends Replicates, Setting, Pick<Bootstrap, "method"> {
  /** Whether exp(coefficient) is a ratio. */
  readonly multiplies: boolean;
  readonly quantities: readonly PivotedParameter[];
  readonly predicted?: PredictedHead;
}

const LEFT_OUT = "are left out of every figure";

/** `planned` stands in for the option `predict`. */
export function planBootstrap(model: Model, options: BootstrapOptions, planned?: PredictedPlan): Plan<BootstrapHead> {
  checkKeys(options, ["method", "group", "level", "predict", ...REPLICATE_OPTIONS]);
  const { seed, replicates } = readReplicates(options);
  const method = checkChoice("method", options.method ?? "parametric", BOOTSTRAP_METHODS);
  const level = checkFraction("level", options.level ?? 0.95);
  const parametric = method === "parametric";
  if (parametric && options.group !== undefined)
    throw invalidOption("group", 'left out unless method is "groups"', options.group);
  const design = parametric
    ? unweightedDesign(model, "bootstrap", 'Use method: "groups".')
    : fittedDesign(model, "bootstrap");
  const { adjustment } = model.parameters;
  const quantities = listParameters(model).map((own): PivotedParameter => ({
    ...own,
    pivot: adjustment && pivotAt(adjustment, own.place),
  }));
  const groups = parametric ? undefined : wholeGroups(design, options.group);
  const resampled = groups && { groups: groups.count, coefficients: model.coefficients.length };
  const [predictedHead, predicted] =
    options.predict === undefined ? (planned ?? []) : planPredicted(model, options.predict);
  checkLimit(
    replicates * (quantities.length + (predicted?.design.rows ?? 0)),
    MAX_KEPT / 4,
    "estimates to keep",
    "Use fewer replicates.",
    {
      option: "replicates",
    },
  );
  const parameters = model.parameters.values;
  return {
    head: {
      seed,
      replicates,
      method,
      level,
      family: model.family,
      multiplies: linkTraits(linkOf(model)).ratio !== undefined,
      resampled,
      quantities,
      predicted: predictedHead,
    },
    job: {
      seed,
      refitted: { design, quadrature: model.quadrature, start: parameters },
      errors: false,
      quantities,
      predicted,
      ...(parametric ? { source: scaledSource(model, design) } : { groups }),
    },
  };
}

/** The value that a share p of the sorted draws lie below: draw p (n + 1), counting from 1. */
export function percentile(sorted: Float64Array, p: number): number {
  const place = Math.min(Math.max(p * (sorted.length + 1), 1), sorted.length) - 1;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  if (below === undefined) return NaN;
  return Number.isFinite(above - below) ? below + (place % 1) * (above - below) : p < 0.5 ? below : above;
}

function summarise(term: string, estimate: number, draws: Float64Array, rule: Rule): BootstrapEstimate {
  const moments = new Moments();
  for (let r = 0; r < draws.length; r++) moments.add(draws[r]);
  const { mean, meanError, sd, sdError } = moments.summary();
  const { count, infinite } = moments;
  const used = count + infinite;
  // NaN sorts last. A fit that is infinite makes every replicate so, and those give no interval.
  const sorted = draws
    .slice()
    .sort()
    .subarray(0, count > 0 ? used : 0);
  const spread = shareError(rule.tail, used);
  const limitsAt = (tail: number): readonly number[] =>
    rule.limits([percentile(sorted, tail), percentile(sorted, 1 - tail)]);
  const [[confLow, confHigh], inner, outer] = [0, spread, -spread].map((shift) => limitsAt(rule.tail + shift));
  const errors = { confLow: Math.abs(inner[0] - outer[0]) / 2, confHigh: Math.abs(outer[1] - inner[1]) / 2 };
  return {
    term,
    estimate,
    bias: mean - estimate,
    stdError: sd,
    confLow,
    confHigh,
    mcError: { bias: meanError, stdError: sdError, ...errors },
    used,
    infinite,
    draws,
  };
}

function summariseMeans(
  { scope, inputRows, kept, means, stuck }: PredictedHead,
  draws: Float64Array[],
  rule: Rule,
): Bootstrap["predictions"] {
  const places = new Int32Array(inputRows).fill(-1);
  kept.forEach((row, k) => (places[row] = k));
  const none = new Float64Array(0);
  return {
    scope,
    means: Array.from(places, (k, row) =>
      summarise(`row ${row + 1}`, means[k] ?? NaN, k < 0 || stuck[k] ? none : draws[k], rule),
    ),
  };
}

export function collectBootstrap(head: BootstrapHead): Collector<Bootstrap, BootstrapProgress> {
  const { seed, replicates, method, level, quantities, predicted } = head;
  const draws = [...quantities, ...(predicted?.means ?? [])].map(() => new Float64Array(replicates));
  const running = quantities.filter(({ kind }) => kind === "coefficient").map(() => new Moments());
  let done = 0;
  return {
    add(rows) {
      for (let at = 0; at < rows.length; done++) {
        for (let j = 0; j < draws.length; j++) {
          running[j]?.add(rows[at]);
          draws[j][done] = rows[at++];
        }
      }
    },
    progress: (tally) => ({
      completed: done,
      total: replicates,
      ...describeRefits(seed, tally, LEFT_OUT),
      coefficients: running.map((moments, j) => {
        const { mean, sd } = moments.summary();
        const { term, estimate } = quantities[j];
        return { term, estimate, bias: mean - estimate, stdError: sd };
      }),
    }),
    result(tally) {
      const rules = quantities.map((own) => (own.pivot ? adjustedRule(own, own.pivot, head) : plainRule(level)));
      const ofKind = (wanted: Parameter["kind"]): BootstrapEstimate[] =>
        quantities.flatMap(({ term, kind, estimate }, j) =>
          kind === wanted ? summarise(term, estimate, draws[j], rules[j]) : [],
        );
      const coefficients = ofKind("coefficient");
      const [dispersion] = ofKind("dispersion");
      const dispersionCoefficients = ofKind("dispersionCoefficient");
      const ratios = coefficients.flatMap(({ term, estimate, draws, used, infinite }, j) => {
        const ratio = portable("exp", estimate);
        const own = used > infinite ? portableValues("exp", draws) : draws.map(() => NaN);
        const rule = quantities[j].pivot ? onRatios(rules[j]) : rules[j];
        return term === "(Intercept)" || !head.multiplies ? [] : { ratio, ...summarise(term, ratio, own, rule) };
      });
      // A mean rests on every coefficient, and so on the least well known.
      const [weakest] = coefficients.flatMap((_, j) => quantities[j].pivot ?? []).toSorted((a, b) => a.df - b.df);
      const ofMeans = weakest ? expandedRule(weakest, head) : plainRule(level);
      return {
        ...describeRefits(seed, tally, LEFT_OUT),
        method,
        level,
        coefficients,
        zeroCoefficients: ofKind("zero"),
        ratios,
        sds: ofKind("sd"),
        correlations: ofKind("correlation"),
        ranges: ofKind("range"),
        ...(dispersion && { dispersion }),
        ...(dispersionCoefficients.length > 0 && { dispersionCoefficients }),
        ...(predicted && { predictions: summariseMeans(predicted, draws.slice(quantities.length), ofMeans) }),
      };
    },
  };
}
