// One variable of a predictor: learning its state from training rows, and turning any rows into its values.
import type { Labels, VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { FrameColumn } from "../core/frame.ts";
import { MAX_COEFFICIENTS, checkLimit } from "../core/limits.ts";
import { quote, suggest } from "../core/text.ts";
import type { SmoothBasis, Variable } from "../formula/expression.ts";
import { nameOf } from "./evaluate.ts";
import { numberLabel, recode, sortLevels } from "./labels.ts";
import { asNumbers, isCategories } from "./numbers.ts";
import { learnPoly, polyColumns, powerColumns } from "./poly.ts";
import type { Rows } from "./rows.ts";
import { learnSmooth, smoothColumns } from "./smooth.ts";
import { learnSpline, splineColumns } from "./spline.ts";

export const NUMERIC: VariableState = { kind: "numeric" };
export const LOGICAL: VariableState = { kind: "factor", levels: ["FALSE", "TRUE"] };

function learnFactor(variable: Variable, values: FrameColumn, rows: Rows): VariableState {
  const column = nameOf(variable.expression);
  let { levels } = rows.takeLevels(variable, values);
  if (values.kind === "numeric") levels = [...new Set(levels.map((label) => numberLabel(Number(label))))];
  const remedy = "If it identifies subjects or groups, put it right of a bar: (1 | group).";
  checkLimit(levels.length, MAX_COEFFICIENTS, `levels in the factor ${quote(column)}`, remedy, { column });
  if (levels.length < 2) {
    throw new CountmixError(
      "invalid-data",
      `The factor ${quote(column)} is ${quote(levels[0])} in every row used, so there is nothing to compare. Leave it out of the formula.`,
      { column, value: levels[0] },
    );
  }
  if (values.kind === "categorical" && values.origin === "declared") return { kind: "factor", levels };
  return { kind: "factor", levels: sortLevels(levels, values.kind === "numeric" || values.origin === "bigint") };
}

export function learnBasis({ text, basis }: Variable, x: Float64Array): VariableState {
  if (basis?.kind === "ns") return learnSpline(text, basis, x);
  return basis?.kind === "poly" && !basis.raw ? learnPoly(text, basis.degree, x) : NUMERIC;
}

/** `column` is the value of the variable's expression in every input row. */
export function learnVariable(variable: Variable, column: FrameColumn, rows: Rows): VariableState {
  const { expression, basis } = variable;
  if (basis) {
    const name = nameOf(expression);
    if (
      basis.kind === "smooth" &&
      (expression.kind === "factor" || (column.kind !== "numeric" && isCategories(column, name)))
    ) {
      const message = `${quote(variable.text)} needs numbers, but ${quote(name)} is a factor. Add it as a plain term, or as a group: (1 | group).`;
      throw new CountmixError("invalid-data", message, { column: name });
    }
    const x = asNumbers(column, name);
    const fitted = rows.takeFinite(variable, x);
    return basis.kind === "smooth" ? learnSmooth(variable.text, name, basis, fitted) : learnBasis(variable, x);
  }
  if (expression.kind === "factor") return learnFactor(variable, column, rows);
  if (column.kind === "numeric" || !isCategories(column, nameOf(expression))) return NUMERIC;
  return column.logical ? LOGICAL : learnFactor(variable, column, rows);
}

/** New data may spell a logical as 0 and 1 or in lower case, and give a factor of 0 and 1 as booleans. */
const SYNONYMS = new Map([
  ["0", "FALSE"],
  ["1", "TRUE"],
  ["false", "FALSE"],
  ["true", "TRUE"],
  ["FALSE", "0"],
  ["TRUE", "1"],
]);

function levelCodes(variable: Variable, known: readonly string[], { codes, levels }: Labels, rows: Rows): Int32Array {
  const places = new Map<string | undefined, number>();
  known.forEach((level, k) => places.set(level, k));
  const mapping = levels.map((level, code) => {
    const place = places.get(level) ?? (known.length === 2 ? places.get(SYNONYMS.get(level)) : undefined);
    if (place !== undefined) return place;
    const advice = `The model has no such level. ${suggest(level, known)}`;
    throw rows.error("unknown-level", variable, rows.inputRow(codes.indexOf(code)), level, advice);
  });
  return mapping.every((place, code) => place === code) ? codes : recode(codes, new Int32Array(mapping));
}

/** In the kept rows: a factor's level, or the columns of anything else. */
export function encodeVariable(
  variable: Variable,
  state: VariableState,
  column: FrameColumn,
  rows: Rows,
): Int32Array | Float64Array[] {
  if (state.kind === "factor") {
    const { codes, levels } = rows.takeLevels(variable, column);
    // A model keeps its own levels, and one saved by 0.1.0 may have them to 17 digits.
    const own = new Set(state.levels);
    const level = (label: string): string =>
      column.kind === "numeric" && !own.has(label) ? numberLabel(Number(label)) : label;
    return levelCodes(variable, state.levels, { codes, levels: levels.map(level) }, rows);
  }
  const x = rows.takeFinite(variable, asNumbers(column, nameOf(variable.expression)));
  let columns: Float64Array[];
  if (state.kind === "poly") columns = polyColumns(state, x);
  else if (state.kind === "ns") columns = splineColumns(state, x);
  else if (state.kind === "smooth") columns = smoothColumns(state, variable.basis as SmoothBasis, x);
  else if (variable.basis?.kind === "poly") columns = powerColumns(variable.basis.degree, x);
  else return [x];
  return columns.map((values) => rows.checkFinite(variable, values));
}
