// Means and variances of counts.
import type { Design } from "../core/design.ts";
import { hasTrials } from "../core/family.ts";
import type { Data } from "../core/frame.ts";
import { checkLimit } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { checkFraction } from "../core/options.ts";
import { farRows } from "../core/reach.ts";
import { byInputRow, designOf, forecast, groupsAtHand, readOptions } from "./forecast.ts";
import type { ForecastOptions, Scoped } from "./forecast.ts";
import { forOwnMeans } from "./widened.ts";

/** Of a covariance matrix. */
const MOST_ROWS = 2000;

export interface PredictOptions extends ForecastOptions {
  /** Of the intervals; 0.95 by default. */
  level?: number;
}

/** One value per row of the data: NaN where a value is missing, or where the fit cannot tell the mean. */
export interface Prediction extends Scoped {
  readonly level: number;
  /** Present for a binomial model when the data has no trials: each mean is then a probability. */
  readonly perTrial?: true;
  readonly mean: Float64Array;
  /** Of the count, not of the estimate of its mean. */
  readonly variance: Float64Array;
  /** Of the estimate of the mean. */
  readonly stdError: Float64Array;
  /** The degrees of freedom of that error. */
  readonly df: Float64Array;
  /** A confidence interval for the mean. `predictionIntervals` gives one for the count. */
  readonly confLow: Float64Array;
  readonly confHigh: Float64Array;
  /** For a fitted model: whether the row lies far outside the range of the fitted predictors. */
  readonly extrapolated?: boolean[];
  /** Under the scope "posterior": whether the row names a group that has no observed rows. */
  readonly newGroup?: boolean[];
}

/** `covariance[i][j]` belongs to the counts of rows i and j. */
export interface CountCovariance extends Scoped {
  readonly covariance: Float64Array[];
  readonly correlation: Float64Array[];
}

function marksByInputRow({ kept, inputRows }: Design, marks: boolean[]): boolean[] {
  if (!kept) return marks;
  const aligned = new Array<boolean>(inputRows).fill(false);
  kept.forEach((row, i) => (aligned[row] = marks[i]));
  return aligned;
}

/** The mean count of each row with its confidence interval, and the variance of the count. */
export function predict(model: Model, data: Data, options: PredictOptions): Prediction {
  const scoping = readOptions(model, options, ["history", "level"]);
  const level = checkFraction("level", options.level ?? 0.95);
  const design = designOf(model, data, { response: false, groups: scoping.labelled }, false);
  const perTrial = hasTrials(model.family) && !design.trials;
  const learns = scoping.terms.some(({ scope }) => scope === "posterior");
  const read = (own: Model): Scoped & { columns: Float64Array[]; newGroup?: boolean[] } =>
    forecast(own, scoping, design, { history: options.history, intervals: true }, (rows, newGroups) => ({
      columns: rows.intervals((1 - level) / 2).map((values) => byInputRow(design, values)),
      ...(learns && { newGroup: marksByInputRow(design, newGroups()) }),
    }));
  const { scope, columns, ...notes } = read(model);
  const wide = scoping.labelled.length > 0 ? forOwnMeans(model) : model;
  const [mean, variance] = columns;
  const [, , stdError, confLow, confHigh, df] = wide === model ? columns : read(wide).columns;
  const { reach } = model.parameters;
  const marks = reach && { extrapolated: marksByInputRow(design, farRows(reach, design)) };
  return {
    scope,
    level,
    ...(perTrial && { perTrial }),
    mean,
    variance,
    stdError,
    df,
    confLow,
    confHigh,
    ...marks,
    ...notes,
  };
}

/** How the counts of some rows vary together. Without a grouping column, all the rows are of one group. */
export function countCovariance(model: Model, data: Data, options: ForecastOptions): CountCovariance {
  const scoping = readOptions(model, options, ["history"]);
  const design = designOf(model, data, { response: false, groups: groupsAtHand(model, data, scoping.labelled) });
  const size = design.inputRows;
  checkLimit(size, MOST_ROWS, "rows for a covariance matrix", "Pass the rows of one group at a time.");
  return forecast(model, scoping, design, { history: options.history, joint: true }, (rows) => {
    const values = rows.covariances();
    const covariance = Array.from({ length: size }, (): Float64Array => new Float64Array(size).fill(NaN));
    for (let i = 0; i < design.rows; i++) {
      covariance[design.kept?.[i] ?? i] = byInputRow(design, values.subarray(i * design.rows, (i + 1) * design.rows));
    }
    const correlation = covariance.map((line, i) =>
      line.map((value, j) => value / Math.sqrt(line[i] * covariance[j][j])),
    );
    return { covariance, correlation };
  });
}
