// The rows of a frame that a design keeps, and messages that point back to the input row.
import { take } from "../core/arrays.ts";
import type { Labels, Omitted } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { ErrorCode } from "../core/errors.ts";
import type { Frame, FrameColumn } from "../core/frame.ts";
import { printable, quote } from "../core/text.ts";
import { partsOf, passesMissing } from "../formula/expression.ts";
import type { Variable } from "../formula/expression.ts";
import { columnsOf } from "./columns.ts";
import { frameColumn } from "./evaluate.ts";
import type { Evaluator } from "./evaluate.ts";
import { asLabels, dropUnused, exactLabels, isMissing } from "./labels.ts";

function firstNotFinite(values: Float64Array): number {
  let i = 0;
  // A sum is finite only if its terms are.
  while (i + 3 < values.length && Number.isFinite(values[i] + values[i + 1] + (values[i + 2] + values[i + 3]))) i += 4;
  for (; i < values.length; i++) if (values[i] - values[i] !== 0) return i;
  return -1;
}

function cellOf(column: FrameColumn, row: number): number | string {
  return column.kind === "numeric" ? column.values[row] : column.levels[column.codes[row]];
}

/** Starts with the rows in which some variables have a value. Empty rows are then dropped, and the selection is closed. */
export class Rows {
  /** After `close`: the input row of each kept row, unless all are kept. */
  kept?: Int32Array;
  count: number;
  private readonly frame: Frame;
  private readonly missing: { column: string; rows: number }[] = [];
  /** The arrays that need no second look. */
  private readonly finite = new Set<Float64Array>();
  private readonly factors = new Map<Variable, Labels>();
  private dropped?: Uint8Array;
  private empty = 0;

  constructor(evaluator: Evaluator, used: readonly (Variable | undefined)[]) {
    const { frame } = evaluator;
    this.frame = frame;
    this.count = frame.rows;
    const variables = used.filter((variable) => variable !== undefined);
    const needed = new Set(columnsOf(variables.filter(({ expression }) => passesMissing(expression))));
    const others = variables.filter(({ expression }) => !passesMissing(expression));
    const lacks = (variable: Variable, row: number): boolean => isMissing(evaluator.variable(variable), row);
    for (const name of columnsOf(variables)) {
      const column = frameColumn(frame, name);
      const first = column.kind === "numeric" ? firstNotFinite(column.values) : column.codes.indexOf(-1);
      if (first < 0 && column.kind === "numeric") this.finite.add(column.values);
      if (first < 0) continue;
      const readers = others.filter(({ columns }) => columns.includes(name));
      const matters = (row: number): boolean => needed.has(name) || readers.some((variable) => lacks(variable, row));
      this.dropMissing(name, first, (row) => isMissing(column, row) && matters(row));
    }
    for (const variable of others) {
      // What lies outside the breaks of cut() is missing too, though no column is.
      if (!partsOf(variable.expression).some(({ kind }) => kind === "cut")) continue;
      this.dropMissing(variable.text, 0, (row) => this.has(row) && lacks(variable, row));
    }
  }

  private dropMissing(name: string, first: number, missing: (row: number) => boolean): void {
    let rows = 0;
    for (let row = first; row < this.frame.rows; row++) {
      if (!missing(row)) continue;
      rows++;
      if (this.has(row)) this.drop(row);
    }
    if (rows > 0) this.missing.push({ column: name, rows });
  }

  private drop(row: number): void {
    (this.dropped ??= new Uint8Array(this.frame.rows))[row] = 1;
    this.count--;
  }

  has(row: number): boolean {
    return this.dropped === undefined || this.dropped[row] === 0;
  }

  dropEmpty(row: number): void {
    this.drop(row);
    this.empty++;
  }

  close(): Omitted {
    if (this.dropped) {
      this.kept = new Int32Array(this.count);
      for (let row = 0, k = 0; k < this.count; row++) if (this.has(row)) this.kept[k++] = row;
    }
    return { rows: this.frame.rows - this.count, missing: this.missing, empty: this.empty };
  }

  inputRow(index: number): number {
    return this.kept ? this.kept[index] : index;
  }

  /** The kept rows of an array, which is shared when all are kept. */
  take(values: Float64Array): Float64Array {
    return this.kept ? take(values, this.kept) : values;
  }

  takeFinite(variable: Variable, values: Float64Array): Float64Array {
    const taken = this.take(values);
    return this.finite.has(values) ? taken : this.checkFinite(variable, taken);
  }

  /** `values` has one entry per kept row. */
  checkFinite(variable: Variable, values: Float64Array): Float64Array {
    const index = firstNotFinite(values);
    if (index >= 0) throw this.notFinite(variable, this.inputRow(index), values[index]);
    return values;
  }

  /** The kept rows as labels, with only the levels that occur in them. */
  takeLabels(variable: Variable, column: FrameColumn, labelsOf = asLabels): Labels {
    const { kept } = this;
    const { codes: all, levels } = labelsOf(column, variable.text);
    let codes = all;
    if (kept) {
      codes = new Int32Array(kept.length);
      for (let i = 0; i < kept.length; i++) codes[i] = all[kept[i]];
    }
    const index = variable.expression.kind === "column" ? -1 : codes.indexOf(-1);
    if (index >= 0) throw this.notFinite(variable, this.inputRow(index), NaN);
    return column.kind === "numeric" && !kept ? { codes, levels } : dropUnused({ codes, levels });
  }

  /** The same with a label for every different number. Kept, because learning a factor and encoding it both ask. */
  takeLevels(variable: Variable, column: FrameColumn): Labels {
    const labels = this.factors.get(variable) ?? this.takeLabels(variable, column, exactLabels);
    this.factors.set(variable, labels);
    return labels;
  }

  notFinite(variable: Variable, row: number, value: number): CountmixError {
    const remedy = /\blog/.test(variable.text) ? "A logarithm needs a positive number. " : "";
    const message = `It must be a finite number. ${remedy}Correct the value, or make it missing to leave the row out.`;
    return this.error("invalid-data", variable, row, value, message);
  }

  /** An error about a variable's value in an input row. It shows the cells that the value was computed from. */
  error(code: ErrorCode, variable: Variable, row: number, value: number | string, advice: string): CountmixError {
    const show = (cell: number | string): string => (typeof cell === "string" ? quote(cell) : String(cell));
    const cells = variable.columns
      .slice(0, 8)
      .map((name) => [name, cellOf(frameColumn(this.frame, name), row)] as const);
    const sources = cells.map(([name, cell]) => `column ${quote(name)} is ${show(cell)}`).join(" and ");
    const computed = `${printable(variable.text.slice(0, 200))} is ${show(value)}${sources && `, because ${sources}`}`;
    const direct = variable.expression.kind === "column" && variable.basis === undefined;
    const [column, cell = value] = cells.find(([, each]) => !(Number(each) > 0)) ?? cells[0] ?? [];
    const details = { column, row: row + 1, value: cell };
    return new CountmixError(code, `In row ${row + 1}, ${direct ? sources : computed}. ${advice}`, details);
  }
}
