// Estimated marginal means: predictions on the reference grid, averaged over the columns that are not of interest.
import { CountmixError } from "../core/errors.ts";
import { checkLimit } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, invalidOption } from "../core/options.ts";
import { applyDesign } from "../design/build.ts";
import { usedColumns } from "../design/columns.ts";
import { fittedFrame } from "../fit/rows.ts";
import type { Scopes } from "../predict/scope.ts";
import {
  axesOf,
  cellCount,
  cellFrequencies,
  cellOf,
  fittedSample,
  gridFrame,
  PREDICTORS,
  unknownPredictor,
} from "./grid.ts";
import type { At, Axis, Sample, Value } from "./grid.ts";
import { combine, headingOf, stack, waldTest } from "./linear.ts";
import type { Linears } from "./linear.ts";
import { inverseLink, readTarget, rowLinks, rowMeans, toLink } from "./target.ts";
import type { Target, TargetOptions } from "./target.ts";
import { readLevel } from "./wald.ts";
import type { WaldTest } from "./wald.ts";

export interface MeansOptions extends TargetOptions {
  /** The column or columns of interest. */
  by?: string | readonly string[];
  /** Values for any columns. Other factors take all their levels, and other numbers their mean. */
  at?: At;
  /** How the levels of the other factors count: equally (the default), or as often as they occur in the fitted rows. */
  weights?: "equal" | "proportional";
  /** Whether to average log means, as emmeans does (the default), or the means themselves. */
  average?: "link" | "response";
}

/** What a table of means or contrasts was computed from. */
export interface GridDescription {
  readonly scope: Scopes;
  /** What the means are, or what the ratios compare. */
  readonly quantity: string;
  /** The columns that were held at one value. */
  readonly at: Readonly<Record<string, Value>>;
  readonly averagedOver: readonly string[];
}

export interface MarginalMean {
  readonly levels: Readonly<Record<string, Value>>;
  /** NaN if the data cannot tell it. */
  readonly mean: number;
  readonly stdError: number;
  readonly df: number;
  readonly confLow: number;
  readonly confHigh: number;
}

export interface MarginalMeans extends GridDescription {
  readonly rows: readonly MarginalMean[];
}

/** Cells times parameters. */
const MOST_ENTRIES = 20_000_000;

export const MEANS_OPTIONS = ["by", "at", "weights", "average"];

export function readColumns(model: Model, option: string, given: unknown = []): string[] {
  const names = [given].flat() as string[];
  const known = usedColumns(model.spec, PREDICTORS);
  for (const name of names) if (!known.includes(name)) throw unknownPredictor(option, name, known);
  return names;
}

function weightsOf(
  model: Model,
  sample: Sample | undefined,
  others: readonly Axis[],
  choice: unknown = "equal",
): number[] {
  let counts: Float64Array = new Float64Array(cellCount(others)).fill(1);
  if (checkChoice("weights", choice, ["equal", "proportional"]) === "proportional") {
    fittedFrame(model, 'weights: "proportional"');
    counts = cellFrequencies(sample!, others);
  }
  const total = counts.reduce((sum, count) => sum + count);
  if (total > 0) return Array.from(counts, (count) => count / total);
  throw new CountmixError(
    "invalid-option",
    'No fitted row has the values in at, so weights cannot be "proportional".',
    { option: "weights" },
  );
}

/** The log or logit of the mean in each cell of the `kept` columns, and tests of their linear combinations. */
export class MeansTable {
  readonly axes: readonly Axis[];
  readonly description: Omit<GridDescription, "quantity">;
  private readonly model: Model;
  private readonly level: number;
  private readonly means: Linears;
  /** What the means are weighted sums of: each one's rows are a run of `weights.length`. */
  private readonly cells: Linears;
  private readonly weights: readonly number[];

  constructor(target: Target, kept: readonly string[], options: MeansOptions) {
    const { model } = target;
    if (new Set(kept).size < kept.length) throw invalidOption("by", "different columns", kept);
    const byResponse = checkChoice("average", options.average ?? "link", ["link", "response"]) === "response";
    const sample = fittedSample(model);
    const rest = usedColumns(model.spec, PREDICTORS).filter((name) => !kept.includes(name));
    const grid = axesOf(model, sample, [...rest, ...kept], options.at, kept);
    const remedy = "Hold some of the factors at one level each, with the option at.";
    checkLimit(
      cellCount(grid),
      Math.floor(MOST_ENTRIES / (model.parameters.values.length + grid.length)),
      "cells in the grid",
      remedy,
    );
    const others = grid.slice(0, rest.length);
    this.model = model;
    this.level = readLevel(options.level);
    this.axes = grid.slice(rest.length);
    this.description = {
      scope: target.scoping.scope,
      at: cellOf(
        others.filter(({ values }) => values.length === 1),
        0,
      ),
      averagedOver: others.filter(({ values }) => values.length > 1).map(({ name }) => name),
    };
    this.weights = weightsOf(model, sample, others, options.weights);
    const design = applyDesign(model.spec, gridFrame(grid), PREDICTORS);
    const cells = (byResponse ? rowMeans : rowLinks)(target, design);
    const averages = stack(
      Array.from({ length: cellCount(this.axes) }, (_, mean) => combine(cells, this.rowsOf(mean), this.weights)),
    );
    this.means = byResponse ? toLink(target, averages) : averages;
    this.cells = byResponse ? this.means : cells;
    if (byResponse) this.weights = [1];
  }

  test(means: readonly number[], coefficients: readonly number[]): WaldTest {
    return waldTest(this.model, combine(this.means, means, coefficients), this.level, () => {
      const weights = coefficients.flatMap((coefficient) => this.weights.map((weight) => coefficient * weight));
      return headingOf(
        this.model,
        this.cells,
        means.flatMap((mean) => this.rowsOf(mean)),
        weights,
      );
    });
  }

  private rowsOf(mean: number): number[] {
    return this.weights.map((_, k) => mean * this.weights.length + k);
  }
}

/** The mean at each level of some columns, with the other predictors held or averaged over. */
export function marginalMeans(model: Model, options: MeansOptions): MarginalMeans {
  const target = readTarget(model, options, MEANS_OPTIONS);
  const table = new MeansTable(target, readColumns(model, "by", options.by), options);
  const rows = Array.from({ length: cellCount(table.axes) }, (_, cell) => {
    const { estimate, stdError, df, confLow: low, confHigh: high } = table.test([cell], [1]);
    const [mean, confLow, confHigh] = [estimate, low, high].map((value) => inverseLink(target, value));
    const slope = mean * (target.logit ? 1 - mean : 1);
    return { levels: cellOf(table.axes, cell), mean, stdError: slope * stdError, df, confLow, confHigh };
  });
  return { ...table.description, quantity: target.mean, rows };
}
