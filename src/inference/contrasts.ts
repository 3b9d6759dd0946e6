// Ratios and differences between estimated marginal means.
import { checkLimit } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, invalidOption } from "../core/options.ts";
import { quote } from "../core/text.ts";
import type { GridPoint } from "./grid.ts";
import { covarianceOf } from "./linear.ts";
import { MeansTable } from "./means-table.ts";
import { MEANS_OPTIONS, readColumns } from "./means.ts";
import type { GridDescription, MeansOptions } from "./means.ts";
import { keyOf } from "./nested-factors.ts";
import { dunnett, tukey } from "./simultaneous.ts";
import { readTarget } from "./target.ts";
import { readLevel, waldInference } from "./wald.ts";
import type { NullDistribution, WaldTest } from "./wald.ts";

const ADJUSTMENTS = ["holm", "none", "tukey", "dunnett"] as const;
/** The comparisons that each simultaneous adjustment is for. */
const FAMILIES = { tukey: "pairwise", dunnett: "reference" } as const;

export interface ContrastOptions extends MeansOptions {
  by: string | readonly string[];
  /** Make the comparisons separately at each level of these columns. */
  within?: string | readonly string[];
  /**
   * Every pair (the default), each level against the first, or named weights that sum to 0, in the order of the rows of
   * `marginalMeans`: on the log means for a ratio, and on the means for a difference.
   */
  compare?: "pairwise" | "reference" | Readonly<Record<string, readonly number[]>>;
  /** By default `"ratio"`. */
  measure?: "ratio" | "difference";
  /**
   * By default Holm's adjustment of the p-values, over all the rows. Tukey's (for pairs) and Dunnett's (against the first
   * level) widen the intervals too, and treat each level of `within` as a family of its own.
   */
  adjust?: (typeof ADJUSTMENTS)[number];
}

/** A ratio with its Wald test. */
export interface Ratio {
  readonly ratio: number;
  readonly percentChange: number;
  readonly confLow: number;
  readonly confHigh: number;
  /** The log of the ratio, and its standard error. */
  readonly estimate: number;
  readonly stdError: number;
  readonly df: number;
  readonly statistic: number;
  readonly pValue: number;
}

/** A difference of means with its Wald test. `estimate` is the same as `difference`. */
export interface Difference extends WaldTest {
  readonly difference: number;
}

export type Contrast<Measure = Ratio> = Measure & {
  /** Such as "drug / placebo", or "drug - placebo". */
  readonly contrast: string;
  readonly within: GridPoint;
};

export interface Contrasts<Measure = Ratio> extends GridDescription {
  readonly label: Measure extends Ratio ? "Rate ratio" | "Odds ratio" : "Difference";
  readonly adjust: (typeof ADJUSTMENTS)[number];
  readonly rows: readonly Contrast<Measure>[];
}

interface Weighting {
  readonly contrast: string;
  readonly means: readonly number[];
  readonly coefficients: readonly number[];
}

const MOST_CONTRASTS = 50_000;
/** The correlations of a family grow as its square. */
const MOST_DUNNETT = 500;

export function asRatio({ confLow, confHigh, ...test }: WaldTest): Ratio {
  const { estimate } = test;
  return {
    ratio: Math.exp(estimate),
    percentChange: 100 * Math.expm1(estimate),
    confLow: Math.exp(confLow),
    confHigh: Math.exp(confHigh),
    ...test,
  };
}

/** Means that are all at a limit leave no error to measure by. */
export function asDifference(test: WaldTest): Difference {
  const untested = test.stdError === 0 && { stdError: NaN, statistic: NaN, pValue: NaN, confLow: NaN, confHigh: NaN };
  return { difference: test.estimate, ...test, ...untested };
}

function customWeightings(custom: object, means: readonly number[]): Weighting[] {
  const count = means.length;
  return Object.entries(custom).map(([contrast, coefficients]: [string, number[]]) => {
    const valid = Array.isArray(coefficients) && coefficients.length === count && coefficients.every(Number.isFinite);
    const sum = (map: (value: number) => number): number =>
      coefficients.reduce((total, value) => total + map(value), 0);
    if (valid && Math.abs(sum(Number)) < 1e-9 * sum(Math.abs)) return { contrast, means, coefficients };
    throw invalidOption(
      `compare for ${quote(contrast)}`,
      `${count} numbers that sum to 0, one for each mean`,
      coefficients,
    );
  });
}

/** The means at each level of `within`. Of nested factors, not every level has every mean. */
function strataOf(levels: readonly GridPoint[], within: readonly string[]): number[][] {
  const strata = new Map<string, number[]>();
  levels.forEach((cell, mean) => {
    const key = keyOf(cell, within);
    if (!strata.get(key)?.push(mean)) strata.set(key, [mean]);
  });
  return [...strata.values()].filter((means) => means.length > 1);
}

function weightingsOf(strata: number[][], choice: unknown, label: (b: number, a: number) => string): Weighting[][] {
  if (typeof choice === "object" && choice !== null) return strata.map((means) => customWeightings(choice, means));
  const pairwise = checkChoice("compare", choice, ["pairwise", "reference"]) === "pairwise";
  const count = strata.reduce((sum, { length }) => sum + (length - 1) * (pairwise ? length / 2 : 1), 0);
  checkLimit(count, MOST_CONTRASTS, "contrasts", 'Use compare: "reference", or choose levels with at.');
  return strata.map((means) =>
    (pairwise ? means : [means[0]]).flatMap((a, k) =>
      means.slice(k + 1).map((b) => ({ contrast: label(b, a), means: [b, a], coefficients: [1, -1] })),
    ),
  );
}

/** Holm's step-down adjustment. Here and below, a comparison that could not be tested is no part of the family. */
function holm<Row extends { pValue: number }>(rows: readonly Row[]): Row[] {
  const tested = rows.filter(({ pValue }) => pValue >= 0).sort((a, b) => a.pValue - b.pValue);
  let running = 0;
  const adjusted = new Map(
    tested.map((row, k) => [row, (running = Math.min(1, Math.max(running, (tested.length - k) * row.pValue)))]),
  );
  return rows.map((row) => ({ ...row, pValue: adjusted.get(row) ?? NaN }));
}

function correlationsOf(model: Model, gradients: readonly Float64Array[]): number[][] {
  checkLimit(gradients.length, MOST_DUNNETT, "contrasts in Dunnett's family", 'Use adjust: "holm".');
  const covariance = covarianceOf(model, gradients);
  return covariance.map((row, i) => row.map((entry, j) => entry / Math.sqrt(covariance[i][i] * covariance[j][j])));
}

/**
 * Ratios of the means that `marginalMeans` gives (odds ratios, of probabilities), a later level over an earlier; or
 * their differences.
 */
export function contrasts(model: Model, options: ContrastOptions & { measure: "difference" }): Contrasts<Difference>;
export function contrasts(model: Model, options: ContrastOptions & { measure?: "ratio" }): Contrasts;
export function contrasts(model: Model, options: ContrastOptions): Contrasts<Ratio | Difference>;
export function contrasts(model: Model, options: ContrastOptions): Contrasts<Ratio | Difference> {
  const target = readTarget(model, options, [...MEANS_OPTIONS, "within", "compare", "measure", "adjust"]);
  const raw = checkChoice("measure", options.measure ?? "ratio", ["ratio", "difference"]) === "difference";
  const adjust = checkChoice("adjust", options.adjust ?? "holm", ADJUSTMENTS);
  const family = adjust === "tukey" || adjust === "dunnett" ? FAMILIES[adjust] : undefined;
  const choice = options.compare ?? family ?? "pairwise";
  if (family && choice !== family) throw invalidOption("compare", `"${family}" for the adjustment "${adjust}"`, choice);
  const [by, within] = [readColumns(model, "by", options.by), readColumns(model, "within", options.within)];
  const table = new MeansTable(target, [...by, ...within], options);
  const strata = strataOf(table.levels, within);
  if (strata.length === 0) throw invalidOption("by", "a column with two or more values to compare", by[0]);
  const names = table.levels.map((cell) => by.map((name) => cell[name]).join(" "));
  const ranges: NullDistribution[] = [];
  const largest = (tested: readonly Weighting[]): NullDistribution => {
    if (adjust === "dunnett") {
      const gradients = tested.map(({ means, coefficients }) => table.combination(means, coefficients, raw).gradient);
      return dunnett(correlationsOf(model, gradients));
    }
    const { size } = new Set(tested.flatMap(({ means }) => means));
    return (ranges[size] ??= tukey(size));
  };
  const rows = weightingsOf(strata, choice, (b, a) => `${names[b]} ${raw ? "-" : "/"} ${names[a]}`).flatMap((each) => {
    const tests = each.map(({ means, coefficients }) => table.test(means, coefficients, raw));
    const tested = each.filter((_, k) => tests[k].stdError > 0 && tests[k].pValue >= 0);
    const distribution = family && tested.length > 1 ? largest(tested) : undefined;
    return each.map(({ contrast, means }, k) => {
      const test =
        distribution && tests[k].pValue >= 0
          ? waldInference(tests[k], readLevel(options.level), distribution)
          : tests[k];
      const levels = Object.fromEntries(within.map((name) => [name, table.levels[means[0]][name]]));
      return { contrast, within: levels, ...(raw ? asDifference(test) : asRatio(test)) };
    });
  });
  const [quantity, label] = raw ? [target.mean, "Difference" as const] : [target.quantity, target.label];
  return { ...table.description, quantity, label, adjust, rows: adjust === "holm" ? holm(rows) : rows };
}
