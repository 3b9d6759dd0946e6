// What a row observed: its count, trials, weight and exposure. All arrays here have every input row.
import type { DesignSpec } from "../core/design.ts";
import { hasTrials, isTruncated } from "../core/family.ts";
import { formulaError } from "../formula/error.ts";
import type { Variable } from "../formula/expression.ts";
import { arithmetic } from "./evaluate.ts";
import type { Evaluator } from "./evaluate.ts";
import type { Rows } from "./rows.ts";
import type { Formulas } from "./formulas.ts";

export interface Observed {
  readonly y?: Float64Array;
  readonly trials?: Float64Array;
  readonly weights?: Float64Array;
  readonly weightsAreTrials?: boolean;
}

/** How far a proportion times its trials may be from a whole number. It is glmer's tolerance. */
const ROUNDING = 1e-3;

export function isCount(value: number): boolean {
  return value >= 0 && value <= Number.MAX_SAFE_INTEGER && Math.floor(value) === value;
}

function firstNotCount(values: Float64Array, rows: Rows): number {
  for (let i = 0; i < values.length; i++) if (!isCount(values[i]) && rows.has(i)) return i;
  return -1;
}

function checkCounts(variable: Variable, values: Float64Array, rows: Rows, advice: string): Float64Array {
  const row = firstNotCount(values, rows);
  if (row < 0) return values;
  const requirement = values[row] > Number.MAX_SAFE_INTEGER ? "below 2^53" : "that is not negative";
  throw rows.error(
    "invalid-count",
    variable,
    row,
    values[row],
    `A count must be a whole number ${requirement}. ${advice}`,
  );
}

const FOR_RATES = "To model a rate, keep the count as the response and add offset(log(exposure)).";
const FOR_TRIALS = "Successes must lie between 0 and the number of trials.";
const FOR_BINOMIAL =
  "A binomial response is 0 or 1, cbind(successes, failures), or a proportion with its trials as weights.";

function readWeights(variable: Variable, evaluator: Evaluator, rows: Rows): Float64Array {
  const weights = evaluator.numbers(variable.expression);
  for (let i = 0; i < weights.length; i++) {
    if ((weights[i] >= 0 && weights[i] < Infinity) || !rows.has(i)) continue;
    throw rows.error("invalid-data", variable, i, weights[i], "A weight must be finite and not negative.");
  }
  return weights;
}

function firstNotBinary(values: Float64Array, rows: Rows): number {
  for (let i = 0; i < values.length; i++) if (values[i] !== 0 && values[i] !== 1 && rows.has(i)) return i;
  return -1;
}

function successesOf(variable: Variable, proportions: Float64Array, trials: Float64Array, rows: Rows): Float64Array {
  const y = new Float64Array(trials.length);
  for (let i = 0; i < y.length; i++) {
    if (!rows.has(i) || trials[i] === 0) continue;
    const successes = proportions[i] * trials[i];
    y[i] = Math.round(successes);
    if (y[i] >= 0 && y[i] <= trials[i] && Math.abs(successes - y[i]) <= ROUNDING) continue;
    const advice = `That is no whole number of successes out of ${trials[i]} trials. ${FOR_BINOMIAL}`;
    throw rows.error("invalid-count", variable, i, proportions[i], advice);
  }
  return y;
}

/** `spec.weightsAreTrials` is decided here while it is undefined. */
export function readResponse(spec: DesignSpec, formulas: Formulas, evaluator: Evaluator, rows: Rows): Observed {
  if (formulas.response === undefined) {
    throw formulaError(spec.formula, 0, 'The formula needs a response: name the column of counts before the "~".');
  }
  const { count, failures } = formulas.response;
  const weights = formulas.weights && readWeights(formulas.weights, evaluator, rows);
  if (!hasTrials(spec.family)) {
    return { y: checkCounts(count, evaluator.numbers(count.expression), rows, FOR_RATES), weights };
  }
  if (failures) {
    const [y, rest] = [count, failures].map((each) =>
      checkCounts(each, evaluator.numbers(each.expression), rows, FOR_TRIALS),
    );
    return { y, trials: arithmetic("+", y, rest), weights };
  }
  const y = evaluator.numbers(count.expression, `${FOR_BINOMIAL} For labels, write I(outcome == "yes").`);
  const row = firstNotBinary(y, rows);
  if (weights && (spec.weightsAreTrials ?? (row >= 0 || firstNotCount(weights, rows) < 0))) {
    const trials = checkCounts(formulas.weights, weights, rows, "The weights of a proportion are its trials.");
    return { y: successesOf(count, y, trials, rows), trials, weightsAreTrials: true };
  }
  if (row >= 0) throw rows.error("invalid-count", count, row, y[row], FOR_BINOMIAL);
  return { y, trials: new Float64Array(y.length).fill(1), weights, weightsAreTrials: weights && false };
}

/** The trials of rows whose successes are not wanted: the sum of `variables`, or 1 when there is none. */
export function readTrials(variables: readonly Variable[], evaluator: Evaluator, rows: Rows): Float64Array {
  const parts = variables.map((each) => checkCounts(each, evaluator.numbers(each.expression), rows, FOR_TRIALS));
  return parts.length > 0
    ? parts.reduce((a, b) => arithmetic("+", a, b))
    : new Float64Array(evaluator.frame.rows).fill(1);
}

/** Drops the rows that say nothing, and refuses counts that the model makes impossible. */
export function dropEmptyRows(
  spec: DesignSpec,
  { response, parts: [fixed] }: Formulas,
  { y, trials, weights }: Observed,
  offsets: readonly Float64Array[],
  rows: Rows,
): void {
  if (y === undefined || response === undefined) return;
  for (const sizes of [weights, trials]) {
    if (sizes) for (let i = 0; i < y.length; i++) if (sizes[i] === 0 && rows.has(i)) rows.dropEmpty(i);
  }
  offsets.forEach((offset, k) => {
    for (let i = 0; i < y.length; i++) {
      if (offset[i] !== -Infinity || !rows.has(i)) continue;
      if (y[i] === 0) rows.dropEmpty(i);
      else {
        const advice = `A count of ${y[i]} is impossible with no exposure. Correct one of them, or leave the row out.`;
        throw rows.error("invalid-data", fixed.offsets[k], i, -Infinity, advice);
      }
    }
  });
  if (!isTruncated(spec.family) || spec.zeroInflation !== undefined) return;
  for (let i = 0; i < y.length; i++) {
    if (y[i] !== 0 || !rows.has(i)) continue;
    const advice = `The family "${spec.family}" has no zeros. Leave such rows out, or add zeroInflation for a hurdle model.`;
    throw rows.error("invalid-count", response.count, i, 0, advice);
  }
}

/** The sum of the offsets in the kept rows. `allowNone` lets it be -Infinity, which is no exposure. */
export function sumOffsets(
  variables: readonly Variable[],
  offsets: readonly Float64Array[],
  rows: Rows,
  allowNone: boolean,
): Float64Array | undefined {
  let sum: Float64Array | undefined;
  offsets.forEach((offset, k) => {
    const values = rows.take(offset);
    for (let i = 0; i < values.length; i++) {
      if (values[i] < Infinity && (allowNone || values[i] > -Infinity)) continue;
      throw rows.notFinite(variables[k], rows.inputRow(i), values[i]);
    }
    sum = sum ? arithmetic("+", sum, values) : values;
  });
  return sum;
}
