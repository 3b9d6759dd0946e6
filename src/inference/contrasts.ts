// Ratios between estimated marginal means.
import { checkLimit } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, invalidOption } from "../core/options.ts";
import { quote } from "../core/text.ts";
import { cellCount, cellOf } from "./grid.ts";
import type { Axis, Value } from "./grid.ts";
import { MEANS_OPTIONS, MeansTable, readColumns } from "./means.ts";
import type { GridDescription, MeansOptions } from "./means.ts";
import { readTarget } from "./target.ts";
import type { WaldTest } from "./wald.ts";

export interface ContrastOptions extends MeansOptions {
  by: string | readonly string[];
  /** Make the comparisons separately at each level of these columns. */
  within?: string | readonly string[];
  /**
   * Every pair (the default), each level against the first, or named weights on the log means that sum to 0, in the order
   * of the rows of `marginalMeans`.
   */
  compare?: "pairwise" | "reference" | Readonly<Record<string, readonly number[]>>;
  /** By default Holm's adjustment of the p-values, over all the rows. The intervals are never adjusted. */
  adjust?: "holm" | "none";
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

export interface Contrast extends Ratio {
  /** Such as "drug / placebo". */
  readonly contrast: string;
  readonly within: Readonly<Record<string, Value>>;
}

export interface Contrasts extends GridDescription {
  readonly label: "Rate ratio" | "Odds ratio";
  readonly adjust: "holm" | "none";
  readonly rows: readonly Contrast[];
}

interface Weighting {
  readonly contrast: string;
  readonly means: readonly number[];
  readonly coefficients: readonly number[];
}

const MOST_CONTRASTS = 50_000;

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

function customWeightings(custom: object, count: number): Weighting[] {
  return Object.entries(custom).map(([contrast, coefficients]: [string, number[]]) => {
    const valid = Array.isArray(coefficients) && coefficients.length === count && coefficients.every(Number.isFinite);
    const sum = (map: (value: number) => number): number =>
      coefficients.reduce((total, value) => total + map(value), 0);
    if (valid && Math.abs(sum(Number)) < 1e-9 * sum(Math.abs))
      return { contrast, means: [...coefficients.keys()], coefficients };
    throw invalidOption(
      `compare for ${quote(contrast)}`,
      `${count} numbers that sum to 0, one for each mean`,
      coefficients,
    );
  });
}

function weightingsOf(axes: readonly Axis[], repeats: number, choice: unknown = "pairwise"): Weighting[] {
  const count = cellCount(axes);
  if (count < 2) throw invalidOption("by", "a column with two or more values to compare", axes[0]?.name);
  if (typeof choice === "object" && choice !== null) return customWeightings(choice, count);
  const bases = checkChoice("compare", choice, ["pairwise", "reference"]) === "pairwise" ? count - 1 : 1;
  const remedy = 'Use compare: "reference", or choose levels with at.';
  checkLimit(repeats * bases * (count - (bases + 1) / 2), MOST_CONTRASTS, "contrasts", remedy);
  const names = Array.from({ length: count }, (_, cell) => Object.values(cellOf(axes, cell)).join(" "));
  const weightings = [];
  for (let a = 0; a < bases; a++) {
    for (let b = a + 1; b < count; b++)
      weightings.push({ contrast: `${names[b]} / ${names[a]}`, means: [b, a], coefficients: [1, -1] });
  }
  return weightings;
}

/** Holm's step-down adjustment. A comparison that could not be tested is no part of the family. */
function holm(rows: readonly Contrast[]): Contrast[] {
  const tested = rows.filter(({ pValue }) => pValue >= 0).sort((a, b) => a.pValue - b.pValue);
  let running = 0;
  const adjusted = new Map(
    tested.map((row, k) => [row, (running = Math.min(1, Math.max(running, (tested.length - k) * row.pValue)))]),
  );
  return rows.map((row) => ({ ...row, pValue: adjusted.get(row) ?? NaN }));
}

/** Ratios of the means that `marginalMeans` gives (odds ratios, of probabilities), a later level over an earlier. */
export function contrasts(model: Model, options: ContrastOptions): Contrasts {
  const target = readTarget(model, options, [...MEANS_OPTIONS, "within", "compare", "adjust"]);
  const adjust = checkChoice("adjust", options.adjust ?? "holm", ["holm", "none"]);
  const by = readColumns(model, "by", options.by);
  const table = new MeansTable(target, [...by, ...readColumns(model, "within", options.within)], options);
  const [compared, strata] = [table.axes.slice(0, by.length), table.axes.slice(by.length)];
  const weightings = weightingsOf(compared, cellCount(strata), options.compare);
  const rows = Array.from({ length: cellCount(strata) }, (_, stratum) =>
    weightings.map(({ contrast, means, coefficients }) => {
      const test = table.test(
        means.map((mean) => mean + stratum * cellCount(compared)),
        coefficients,
      );
      return { contrast, within: cellOf(strata, stratum), ...asRatio(test) };
    }),
  ).flat();
  const { quantity, label } = target;
  return { ...table.description, quantity, label, adjust, rows: adjust === "holm" ? holm(rows) : rows };
}
