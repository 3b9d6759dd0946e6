// Estimated marginal means.
import type { Model } from "../core/model.ts";
import { usedColumns } from "../design/columns.ts";
import type { Scopes } from "../predict/scope.ts";
import { PREDICTORS, unknownPredictor } from "./grid.ts";
import type { At, Value } from "./grid.ts";
import { MeansTable } from "./means-table.ts";
import { readTarget } from "./target.ts";
import type { TargetOptions } from "./target.ts";
import { linkValues } from "../wasm/links.ts";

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

export const MEANS_OPTIONS = ["by", "at", "weights", "average"];

export function readColumns(model: Model, option: string, given: unknown = []): string[] {
  const names = [given].flat() as string[];
  const known = usedColumns(model.spec, PREDICTORS);
  for (const name of names) if (!known.includes(name)) throw unknownPredictor(option, name, known);
  return names;
}

/** The mean at each level of some columns, with the other predictors held or averaged over. */
export function marginalMeans(model: Model, options: MeansOptions): MarginalMeans {
  const target = readTarget(model, options, MEANS_OPTIONS);
  const table = new MeansTable({ ...target, scale: target.link }, readColumns(model, "by", options.by), options);
  const rows = table.levels.map((levels, cell) => {
    const { estimate, stdError, df, confLow: low, confHigh: high } = table.test([cell], [1]);
    const links = Float64Array.of(estimate, low, high);
    const [mean, confLow, confHigh] = linkValues(target.link, "inverse", links);
    return { levels, mean, stdError: linkValues(target.link, "slope", links)[0] * stdError, df, confLow, confHigh };
  });
  return { ...table.description, quantity: target.mean, rows };
}
