// How much of the counts' variation lies between groups, and how much the model accounts for.
import type { Design } from "../core/design.ts";
import { hasTrials, isTruncated } from "../core/family.ts";
import type { Data } from "../core/frame.ts";
import type { Model, Scope } from "../core/model.ts";
import { checkKeys } from "../core/options.ts";
import type { PartName } from "../core/parts.ts";
import { typicalVariance } from "../design/dependence/sites.ts";
import { formulasOf } from "../design/formulas.ts";
import { fittedDesign } from "../fit/rows.ts";
import { forecast } from "../predict/forecast.ts";
import type { EngineForecast } from "../wasm/predict.ts";
import { groupsOf, liesWithin } from "../core/nesting.ts";
import { sampleMean } from "./grid.ts";
import type { Sample } from "./grid.ts";
import { linearParts } from "./parts.ts";
import { populationOf } from "./population.ts";
import { ratioName } from "./ratios.ts";

export interface VariationOptions {
  /** The rows to summarise over. By default the fitted rows. */
  data?: Data;
}

export interface Icc {
  readonly scope: "marginal";
  /** The correlation of two counts with the same predictors that share all their groups. */
  readonly icc: number;
  /** The same for two counts that share only this group, and any that it is nested in. */
  readonly byGroup: readonly { readonly group: string; readonly icc: number }[];
}

export interface MedianRatio {
  readonly group: string;
  readonly label: "Median rate ratio" | "Median odds ratio";
  readonly ratio: number;
}

/** Shares of the variance of the counts. */
export interface RSquared {
  /** That of the predictors and the offset. */
  readonly marginal: number;
  /** That of the random effects as well. */
  readonly conditional: number;
}

/** The upper quartile of the standard normal. */
const QUARTILE = 0.6744897501960817;
/** In SDs of a random effect. */
const REACH = 7;

function groupNames({ varianceComponents }: Model): string[] {
  return [...new Set(varianceComponents.map(({ group }) => group))];
}

/** A row of several trials counts as that many rows of one, so that no result depends on how they were added up. */
function readRows(model: Model, options: VariationOptions, purpose: string): Sample {
  checkKeys(options, ["data"]);
  const sample = populationOf(model, options.data, purpose);
  return { ...sample, design: { ...sample.design, trials: undefined } };
}

/** Reads the rows with the terms that are `integrated` drawn from the population, and the others at 0. */
function readAt<T>(
  model: Model,
  design: Design,
  integrated: (term: number) => boolean,
  read: (rows: EngineForecast) => T,
): T {
  const terms = design.random.map((_, term): { scope: Scope } => ({
    scope: integrated(term) ? "marginal" : "typical",
  }));
  return forecast(model, { scope: "marginal", terms, labelled: [] }, design, {}, (rows) => ({ found: read(rows) }))
    .found;
}

/** z'Gz in each row, summed over the terms of one part that are `shared`. */
function effectVariances(
  model: Model,
  design: Design,
  shared: readonly boolean[],
  part: PartName = "count",
): Float64Array {
  return readAt(
    model,
    design,
    (term) => shared[term],
    (rows) => rows.effectVariances(part).map((variance) => Math.max(0, variance)),
  );
}

/** Each row's mean and variance, with the `held` terms at 0 and the others integrated out. */
function moments(
  model: Model,
  design: Design,
  held: readonly boolean[],
): { mean: Float64Array; variance: Float64Array } {
  const [mean, variance] = readAt(
    model,
    design,
    (term) => !held[term],
    (rows) => rows.moments().map((values) => values.slice()),
  );
  return { mean, variance };
}

/**
 * The mean of f over a normal shift in one part's predictor, with these variances. It is the trapezoid rule, which for a
 * smooth function under a normal curve converges exponentially in the step. `unbounded`: f may grow as exp(2 shift).
 */
function overShift(
  design: Design,
  name: PartName,
  variances: Float64Array,
  unbounded: boolean,
  f: (shifted: Design) => number,
): number {
  const sd = variances.map(Math.sqrt);
  const widest = sd.reduce((a, b) => Math.max(a, b));
  if (widest === 0) return f(design);
  const step = Math.max(0.01, 0.6 / Math.max(1, widest));
  let total = 0;
  for (let u = -REACH; u < REACH + (unbounded ? Math.min(2 * widest, 20) : 0); u += step) {
    const parts = design.parts.map((part) =>
      part.name === name ? { ...part, offset: sd.map((spread, i) => u * spread + (part.offset?.[i] ?? 0)) } : part,
    );
    total += Math.exp(-0.5 * u * u) * f({ ...design, parts });
  }
  return (total * step) / Math.sqrt(2 * Math.PI);
}

/** The variance of a row's mean given the shared effects, averaged over the rows. `mean` is the marginal mean. */
function betweenVariance(model: Model, sample: Sample, mean: Float64Array, shared: readonly boolean[]): number {
  const [count, zero] = (["count", "zero"] as const).map((part) => effectVariances(model, sample.design, shared, part));
  const bounded = hasTrials(model.family);
  const sharedZero = sample.design.random.map(({ part }, term) => shared[term] && part === "zero");
  return overShift(sample.design, "zero", zero, false, (design) => {
    if (!bounded && !isTruncated(model.family)) {
      // The count part's effects multiply the mean by a lognormal factor.
      const given = sharedZero.includes(true) ? moments(model, design, sharedZero).mean : mean;
      return sampleMean(
        sample,
        given.map((own, i) => own ** 2 * Math.expm1(count[i]) + (own - mean[i]) ** 2),
      );
    }
    return overShift(design, "count", count, !bounded, (shifted) =>
      sampleMean(
        sample,
        moments(model, shifted, shared).mean.map((given, i) => (given - mean[i]) ** 2),
      ),
    );
  });
}

/** Which terms two rows of one level of `group` must share, if they are at one time: by the fitted rows, or else by the formula. */
function sharedTerms(model: Model, group: string): boolean[] {
  const { random } = formulasOf(model.spec);
  const own = random.findIndex((term) => term.group === group);
  const terms = model.frame && fittedDesign(model, "icc").random;
  return random.map((term, k) => {
    if (term.group === group) return true;
    if (terms) return liesWithin(groupsOf(terms[own]), terms[k].codes);
    return (
      term.factors.every(({ text }) => random[own].factors.some((each) => each.text === text)) &&
      !term.sited?.coordinates.length
    );
  });
}

/** The intraclass correlation on the scale of the counts: covariance over variance, each averaged over the rows. */
export function icc(model: Model, options: VariationOptions = {}): Icc {
  const sample = readRows(model, options, "The ICC");
  const { design } = sample;
  const { mean, variance } = moments(model, design, []);
  const share = (shared: readonly boolean[]): number =>
    betweenVariance(model, sample, mean, shared) / sampleMean(sample, variance);
  const all = share(design.random.map(() => true));
  const byGroup = groupNames(model).map((group) => {
    const shared = sharedTerms(model, group);
    return { group, icc: shared.every(Boolean) ? all : share(shared) };
  });
  return { scope: "marginal", icc: all, byGroup };
}

/** For each grouping factor: the median ratio of the higher rate to the lower, between two of its levels taken at random. */
export function medianRateRatio(model: Model, options: VariationOptions = {}): MedianRatio[] {
  const components = model.varianceComponents;
  const states = new Map(model.spec.variables);
  checkKeys(options, ["data"]);
  const slopes = components.some(
    ({ part, terms, sites }) => part === "count" && sites === undefined && terms.some((term) => term !== "(Intercept)"),
  );
  const sample = slopes && readRows(model, options, "With a random slope, the median ratio");
  return groupNames(model).flatMap((group) => {
    const own = components.map((component) => component.group === group && component.part === "count");
    if (!own.includes(true)) return [];
    const variance = sample
      ? sampleMean(sample, effectVariances(model, sample.design, own))
      : components.reduce(
          (sum, { sd, terms }, term) => sum + (own[term] ? sd[0] ** 2 * typicalVariance(states, terms[0]) : 0),
          0,
        );
    const label = `Median ${ratioName(linearParts(model)[0]).toLowerCase()}` as MedianRatio["label"];
    return { group, label, ratio: Math.exp(QUARTILE * Math.sqrt(2 * variance)) };
  });
}

/** The shares of the counts' variance, under the model and across the rows, that lie in their means. */
export function rSquared(model: Model, options: VariationOptions = {}): RSquared {
  const sample = readRows(model, options, "R-squared");
  const { design } = sample;
  const { mean, variance } = moments(model, design, []);
  const centre = sampleMean(sample, mean);
  const fixed = sampleMean(
    sample,
    mean.map((value) => (value - centre) ** 2),
  );
  const between = betweenVariance(
    model,
    sample,
    mean,
    design.random.map(() => true),
  );
  const total = fixed + sampleMean(sample, variance);
  return { marginal: fixed / total, conditional: (fixed + between) / total };
}
