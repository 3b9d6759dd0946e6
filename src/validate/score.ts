// What cross-validation gives, and the error of a total over groups of rows.

/** The arrays have a value for each row of the data, and NaN where the fit left it out. */
export interface CrossValidation {
  /** The sum over rows of the log-probability of the count, given the other folds. Higher is better. */
  readonly logScore: number;
  readonly stdError: number;
  /** The rows scored. */
  readonly nObs: number;
  readonly folds: number;
  readonly by: string;
  readonly seed: number;
  readonly warnings: readonly string[];
  /** The row's fold and its level of `by`, both numbered from 1. */
  readonly fold: Float64Array;
  readonly unit: Float64Array;
  readonly weight: Float64Array;
  readonly observed: Float64Array;
  /** Its mean and its log-probability, given the other folds. */
  readonly predicted: Float64Array;
  readonly score: Float64Array;
}

export interface RankedValidation extends CrossValidation {
  readonly name: string;
  /** Its `logScore` less the best model's, and the standard error of that, from the rows in pairs. */
  readonly difference: number;
  readonly differenceError: number;
}

/** The weighted total of a value over some rows. Its error takes the units as independent, and their sizes as fixed. */
export function totalOver(
  { unit, weight }: Pick<CrossValidation, "unit" | "weight">,
  rows: Int32Array,
  value: (row: number) => number,
): { total: number; stdError: number; size: number; units: number } {
  let [total, size] = [0, 0];
  for (const row of rows) {
    total += weight[row] * value(row);
    size += weight[row];
  }
  const gaps = new Map<number, number>();
  for (const row of rows) gaps.set(unit[row], (gaps.get(unit[row]) ?? 0) + weight[row] * (value(row) - total / size));
  let squares = 0;
  for (const gap of gaps.values()) squares += gap * gap;
  const units = gaps.size;
  return { total, stdError: units > 1 ? Math.sqrt((squares * units) / (units - 1)) : NaN, size, units };
}
