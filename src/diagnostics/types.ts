// What `residuals` and `diagnose` take and give. A diagnosis is plain data, and its size does not grow with the rows.
import type { Data } from "../core/frame.ts";
import type { Structures } from "../design/dependence/option.ts";
import type { FitOptions } from "../fit/request.ts";
import type { ReplicateOptions } from "../simulate/options.ts";
import type { Refits } from "../simulate/refits.ts";

export const RESIDUAL_TYPES = ["pearson", "deviance", "response", "quantile"] as const;

export interface ResidualOptions {
  /** By default `"pearson"`. Quantile residuals are on the standard normal scale. */
  type?: (typeof RESIDUAL_TYPES)[number];
  /** For the randomisation of quantile residuals; by default 1. */
  seed?: number;
}

/** The name of a column, or one value per input row. */
export type ColumnOption = string | ArrayLike<number>;

export interface DiagnoseOptions extends ReplicateOptions {
  /** By default from 1,000 for small data down to 100 for large data. */
  replicates?: number;
  /** The time of each row. By default that of the model's `ar1` or `ou` term, or else the order of the rows. */
  order?: ColumnOption;
  /** The place of each row, to check for correlation in space. By default that of the model's `matern` term. */
  coordinates?: readonly [ColumnOption, ColumnOption];
  /** Neighbours, to check for correlation on a map. By default those that the model was given. */
  structures?: Structures;
  /** The data that the model was fitted to, for columns that the model does not use. */
  data?: Data;
}

/** The options that say where the rows lie. */
export const PLACING_OPTIONS = ["order", "coordinates", "structures", "data"] as const;

/** A change to the model. Refit with this formula, if it has one, and these options in place of the model's. */
export interface Remedy {
  readonly label: string;
  readonly formula?: string;
  readonly options?: Omit<FitOptions, "structures">;
}

export type CheckName =
  | "dispersion"
  | "zeros"
  | "upperTail"
  | "fittedMean"
  | "covariate"
  | "serialCorrelation"
  | "timeCorrelation"
  | "spatialCorrelation"
  | "randomEffects";

/** One statistic of the data, beside the same statistic of counts simulated from the fit and refitted. */
export interface Check {
  readonly name: CheckName;
  /** The covariate or grouping factor, for a check that is made of each. */
  readonly subject?: string;
  /** For display: the name in words, with the subject. */
  readonly label: string;
  /** What `observed` and `expected` measure. */
  readonly statistic: string;
  readonly observed: number;
  readonly expected: number;
  /** The range that holds 95% of the replicates' values. */
  readonly low: number;
  readonly high: number;
  /** For this check alone. Never 0. */
  readonly pValue: number;
  /** Allowing for all the checks that were made. */
  readonly adjustedPValue: number;
  /** Whether `adjustedPValue` is at most 0.05. */
  readonly flagged: boolean;
  /** What it may mean, and what to try. */
  readonly message: string;
  /** The same advice for a program, the likeliest first. Empty unless `pValue` is at most 0.05. */
  readonly remedies: readonly Remedy[];
}

/** Observed values with what the replicates give: their mean, and a pointwise 95% envelope. */
export interface Envelope {
  readonly observed: Float64Array;
  readonly expected: Float64Array;
  readonly low: Float64Array;
  readonly high: Float64Array;
}

/** How many rows have a count from `from[k]` to `to[k]`, inclusive. At most 60 bins; the last `to` is Infinity. */
export interface Frequencies extends Envelope {
  /** The replicates draw new groups. */
  readonly scope: "marginal";
  readonly from: Float64Array;
  readonly to: Float64Array;
}

/** At most 200 order statistics of the quantile residuals, both extremes included, against normal quantiles. */
export interface ResidualQuantiles extends Envelope {
  /** The residuals are given the fitted effects. */
  readonly scope: "conditional";
  readonly theoretical: Float64Array;
}

/** What leaving out one level would do to the coefficients. */
export interface LevelInfluence {
  readonly level: string;
  /** Cook's distance: the squared change of all coefficients, in standard errors, over their number. */
  readonly distance: number;
  /** For each of `terms`: the estimate with the level less the estimate without it, in standard errors. */
  readonly changes: readonly number[];
}

export interface Influence {
  /** The grouping factor; `"row"` in a model without one, whose levels are row numbers counted from 1. */
  readonly group: string;
  /** How many levels it has. */
  readonly count: number;
  readonly terms: readonly string[];
  /** The most influential first; at most 100. */
  readonly levels: readonly LevelInfluence[];
}

export interface Diagnosis extends Refits {
  /** That of the model that was checked, which tells its diagnosis from another's. */
  readonly logLik: number;
  readonly checks: readonly Check[];
  /** Whether any check is flagged. For a true model that happens about 5% of the time. */
  readonly flagged: boolean;
  /** The checks that these data or this model leave no room for. */
  readonly skipped: readonly { readonly name: CheckName; readonly label: string; readonly reason: string }[];
  /** One for each grouping factor. */
  readonly influence: readonly Influence[];
  readonly frequencies: Frequencies;
  readonly quantiles: ResidualQuantiles;
}
