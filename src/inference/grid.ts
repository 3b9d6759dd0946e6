// The reference grid: every combination of some values of each predictor column.
import { take } from "../core/arrays.ts";
import type { Design } from "../core/design.ts";
import { applyDesign } from "../design/build.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data, Frame, FrameColumn } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { invalidOption } from "../core/options.ts";
import { quote, suggest } from "../core/text.ts";
import { toFrame } from "../data/frame.ts";
import { MILLISECONDS_A_DAY } from "../data/frame-column.ts";
import { usedColumns } from "../design/columns.ts";
import { asLabels, dropUnused, sortLevels } from "../design/labels.ts";
import { levelLabel } from "../design/reference.ts";
import { predictorVariables, formulasOf } from "../design/formulas.ts";
import { fittedDesign } from "../fit/rows.ts";

export type Value = string | number | boolean;

/** By column, one value or several. */
export type At = Readonly<Record<string, Value | Date | readonly (Value | Date)[]>>;

/** By column, one value. */
export type GridPoint = Readonly<Record<string, Value>>;

export interface Axis {
  readonly name: string;
  readonly values: readonly Value[];
}

/** The rows that a model was fitted to, or others that stand for its population. */
export interface Sample {
  readonly frame: Frame;
  readonly design: Design;
  /** How much each row of the design counts in an average: its weight times its trials, as a share of all. */
  readonly shares: Float64Array;
}

/** A numeric column with more values than this is not listed value by value unless it is a factor. */
const FEW_VALUES = 20;

export const PREDICTORS = { response: false, groups: false } as const;

export function sampleOf(frame: Frame, design: Design, weights = design.weights): Sample {
  const sizes = new Float64Array(design.rows).map((_, i) => (weights?.[i] ?? 1) * (design.trials?.[i] ?? 1));
  const total = sizes.reduce((sum, size) => sum + size, 0);
  if (total > 0) return { frame, design, shares: sizes.map((size) => size / total) };
  throw new CountmixError("invalid-data", "data has no complete row with some weight.", { option: "data" });
}

export function fittedSample(model: Model): Sample | undefined {
  return model.frame && sampleOf(model.frame, fittedDesign(model, "This"));
}

/** The mean over a sample's rows. It is taken about the first value, so that a constant column gives that exactly. */
export function sampleMean({ shares }: Pick<Sample, "shares">, values: Float64Array, skipsMissing = false): number {
  const first = values.find(Number.isFinite) ?? 0;
  let [sum, absent] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    // A row may be used though a column is missing in it, as under is.na().
    if (skipsMissing && Number.isNaN(values[i])) absent += shares[i];
    else if (shares[i] > 0) sum += shares[i] * (values[i] - first);
  }
  return first + sum / (1 - absent);
}

/** A column in the sample's complete rows. */
export function sampleColumn({ frame, design: { kept } }: Omit<Sample, "shares">, name: string): FrameColumn {
  const column = frame.columns.get(name)!;
  if (!kept) return column;
  if (column.kind === "numeric") return { ...column, values: take(column.values, kept) };
  return { ...column, codes: kept.map((row) => column.codes[row]) };
}

function distinctNumbers(values: Float64Array, most: number): number[] | undefined {
  const seen = new Set<number>();
  for (const value of values) if (!Number.isNaN(value) && seen.add(value).size > most) return undefined;
  return [...seen].sort((a, b) => a - b);
}

/** The values of a column that acts as a factor, the reference first. Numbers do if they take at most `most` values. */
export function levelsOf(
  { spec }: Model,
  name: string,
  column: FrameColumn | undefined,
  most: number,
): Value[] | undefined {
  const states = new Map(spec.variables);
  for (const { text, expression, columns } of predictorVariables(formulasOf(spec))) {
    const state = states.get(text)!;
    if (state.kind !== "factor" || !columns.includes(name)) continue;
    const wrapped = expression.kind === "factor";
    if ((wrapped ? expression.x : expression).kind !== "column") {
      if (wrapped) most = Infinity;
      continue;
    }
    const numeric = column ? column.kind === "numeric" : wrapped;
    if (state.levels.every((level) => level === "TRUE" || level === "FALSE"))
      return state.levels.map((level) => level === "TRUE");
    return state.levels.map((level) => (numeric && String(Number(level)) === level ? Number(level) : level));
  }
  if (column?.kind !== "categorical") return column && distinctNumbers(column.values, most);
  if (column.logical) return [false, true];
  const { levels } = dropUnused(column);
  return column.origin === "declared" ? [...levels] : sortLevels(levels, false);
}

export function unknownPredictor(option: string, name: unknown, known: readonly string[]): CountmixError {
  const message = `${option} names ${quote(name)}, which is not a column among the predictors. ${suggest(String(name), known)}`;
  return new CountmixError("unknown-column", message, { option, column: String(name) });
}

export function givenValues(name: string, given: unknown): Value[] {
  const values = [given]
    .flat()
    .map((value) => (value instanceof Date ? value.getTime() / MILLISECONDS_A_DAY : value)) as Value[];
  const valid = values.every((value) => Number.isFinite(value) || ["string", "boolean"].includes(typeof value));
  if (valid && values.length > 0 && new Set(values).size === values.length) return values;
  throw invalidOption(`at for ${quote(name)}`, "a number or a level, or an array of different ones", given);
}

/**
 * The axes of the columns in `names`. Factors, and numbers with two values, take all their levels; other numbers are held
 * at their mean, unless they are `listed` or given in `at`.
 */
export function axesOf(
  model: Model,
  sample: Sample | undefined,
  names: readonly string[],
  at: At = {},
  listed: readonly string[] = [],
): Axis[] {
  if (typeof at !== "object" || at === null) throw invalidOption("at", "an object, such as { age: [20, 40] }", at);
  const known = usedColumns(model.spec, PREDICTORS);
  for (const name of Object.keys(at)) if (!known.includes(name)) throw unknownPredictor("at", name, known);
  return names.map((name) => {
    if (Object.hasOwn(at, name)) return { name, values: givenValues(name, at[name]) };
    const column = sample && sampleColumn(sample, name);
    const values = levelsOf(model, name, column, listed.includes(name) ? FEW_VALUES : 2);
    if (values) return { name, values };
    if (column?.kind === "numeric" && !listed.includes(name)) {
      return { name, values: [sampleMean(sample!, column.values, true)] };
    }
    const cause = column
      ? "has too many values to list"
      : "is numeric, and the model has no rows to take its mean from";
    const message = `${quote(name)} ${cause}. Choose some: at: { ${quote(name)}: [...] }.`;
    throw new CountmixError(column ? "invalid-option" : "needs-data", message, { option: "at", column: name });
  });
}

export function cellCount(axes: readonly Axis[]): number {
  return axes.reduce((count, { values }) => count * values.length, 1);
}

/** The values in one cell, by column. The first axis changes fastest. */
export function cellOf(axes: readonly Axis[], cell: number): Record<string, Value> {
  return Object.fromEntries(
    axes.map(({ name, values }) => {
      const place = cell % values.length;
      cell = (cell - place) / values.length;
      return [name, values[place]];
    }),
  );
}

/** The inverse of `cellOf`. An axis that the cell lacks is at its first value. */
export function indexOf(axes: readonly Axis[], cell: GridPoint): number {
  return axes.reduceRight(
    (index, { name, values }) => index * values.length + Math.max(0, values.indexOf(cell[name])),
    0,
  );
}

/** One row for each of `cells`: by default all, in the order of `cellOf`. */
export function gridData(axes: readonly Axis[], cells = [...new Array(cellCount(axes)).keys()]): Data {
  if (axes.length === 0) return [{}];
  const columns = axes.map(({ name, values }, k) => {
    const stride = cellCount(axes.slice(0, k));
    return [name, cells.map((cell) => values[Math.floor(cell / stride) % values.length])];
  });
  return Object.fromEntries(columns);
}

/** The design of rows that were made up, each of which must have a value. */
export function gridDesign(spec: Model["spec"], frame: Frame): Design {
  const design = applyDesign(spec, frame, PREDICTORS);
  if (design.rows === frame.rows) return design;
  const message = `${quote(design.omitted.missing[0].column)} has no value at a point that is needed. Choose values within its breaks with the option at.`;
  throw new CountmixError("invalid-option", message, { option: "at" });
}

export function gridFrame(axes: readonly Axis[], cells?: number[]): Frame {
  const names = axes.map(({ name }) => name);
  return toFrame(gridData(axes, cells), names);
}

/** The share of the sample that lies in each cell. An axis of one value splits nothing. */
export function cellFrequencies(sample: Sample, axes: readonly Axis[]): Float64Array {
  const cells = new Float64Array(sample.design.rows);
  let stride = 1;
  for (const { name, values } of axes) {
    if (values.length === 1) continue;
    const { codes, levels } = asLabels(sampleColumn(sample, name), name);
    const places = new Map(values.map((value, place) => [levelLabel(value), place]));
    const shifts = levels.map((level) => (places.get(level) ?? NaN) * stride);
    for (let i = 0; i < cells.length; i++) cells[i] += shifts[codes[i]];
    stride *= values.length;
  }
  const frequencies = new Float64Array(stride);
  cells.forEach((cell, row) => cell >= 0 && (frequencies[cell] += sample.shares[row]));
  return frequencies;
}
