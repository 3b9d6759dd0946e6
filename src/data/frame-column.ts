// One column of JavaScript values to one column of a frame.
import { Distinct } from "../core/distinct.ts";
import { CountmixError } from "../core/errors.ts";
import type { CategoricalColumn, FrameColumn } from "../core/frame.ts";
import { MAX_LEVELS, checkLimit } from "../core/limits.ts";
import { quote } from "../core/text.ts";

export const MILLISECONDS_A_DAY = 86_400_000;

/** What a file said about a column that its strings cannot say. */
export interface Declaration {
  readonly origin: CategoricalColumn["origin"];
  readonly levels?: readonly string[];
}

export const declarations = new WeakMap<object, Declaration>();

/** The columns of numbers that were dates in their file. */
export const dateColumns = new WeakSet<object>();

/** The same cells, whose `filter` and `slice` pass their results through `mark`. */
function handOn<Cells extends object>(cells: Cells, mark: (part: Cells) => Cells): Cells {
  for (const method of ["filter", "slice"]) {
    const value = (...call: unknown[]): Cells => mark(Reflect.apply(Object.getPrototypeOf(cells)[method], cells, call));
    Object.defineProperty(cells, method, { value });
  }
  return cells;
}

/** The same array, which keeps the declaration and hands it on when it is filtered or sliced. */
export function declare<T>(cells: T[], declaration: Declaration | undefined): T[] {
  if (!declaration) return cells;
  declarations.set(cells, declaration);
  return handOn(cells, (part) => declare(part, declaration));
}

/** Likewise, that its numbers are dates. */
export function declareDates<Cells extends object>(cells: Cells): Cells {
  dateColumns.add(cells);
  return handOn(cells, declareDates);
}

export function logicalColumn(codes: Int32Array): CategoricalColumn {
  return { kind: "categorical", codes, levels: ["FALSE", "TRUE"], logical: true };
}

export function checkLevelCount(count: number, column: string): void {
  if (count <= MAX_LEVELS) return;
  checkLimit(count, MAX_LEVELS, `distinct labels in ${quote(column)}`, "Use a sample of the groups.", { column });
}

/** The cell as a double, if that loses nothing. */
function exactNumber(cell: unknown): number | undefined {
  if (typeof cell === "number") return cell;
  if (cell === null || cell === undefined) return NaN;
  if (typeof cell === "bigint") return Number.isSafeInteger(Number(cell)) ? Number(cell) : undefined;
  return cell instanceof Date ? cell.getTime() / MILLISECONDS_A_DAY : undefined;
}

/**
 * Cells are read from copies of this length. Code that has met an array with nulls makes V8 box every number of each
 * later array that it indexes, which would triple the memory of the caller's own.
 */
const PIECE = 4096;

/** Whether they were all numbers. A number that shared a variable with `undefined` would be boxed. */
function copyNumbers(cells: readonly unknown[], values: Float64Array): boolean {
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i];
    if (typeof cell === "number") {
      values[i] = cell;
      continue;
    }
    const value = exactNumber(cell);
    if (value === undefined) return false;
    values[i] = value;
  }
  return true;
}

function readNumbers(cells: readonly unknown[]): FrameColumn | undefined {
  const values = new Float64Array(cells.length);
  for (let first = 0; first < values.length; first += PIECE)
    if (!copyNumbers(cells.slice(first, first + PIECE), values.subarray(first))) return undefined;
  const dates = dateColumns.has(cells) || cells[values.findIndex(Number.isFinite)] instanceof Date;
  return { kind: "numeric", values, ...(dates && { dates }) };
}

function readBooleans(cells: ArrayLike<unknown>): FrameColumn | undefined {
  const codes = new Int32Array(cells.length);
  for (let i = 0; i < codes.length; i++) {
    const cell = cells[i];
    if (cell === true) codes[i] = 1;
    else if (Number.isNaN(exactNumber(cell))) codes[i] = -1;
    else if (cell !== false) return undefined;
  }
  return logicalColumn(codes);
}

/** The label of a cell; undefined when it is missing. */
export function labelOf(cell: unknown, column: string, row: number): string | undefined {
  if (typeof cell === "boolean") return cell ? "TRUE" : "FALSE";
  if (typeof cell === "string" || typeof cell === "bigint") return String(cell);
  const value = exactNumber(cell);
  if (value !== undefined) return Number.isNaN(value) ? undefined : String(value);
  throw new CountmixError(
    "invalid-data",
    `Row ${row} of column ${quote(column)} holds a value of type ${Array.isArray(cell) ? "array" : typeof cell}. ` +
      "A cell must be a number, a bigint, a string, a boolean, a Date or null.",
    { column, row },
  );
}

function readLabels(cells: ArrayLike<unknown>, column: string, declaration?: Declaration): CategoricalColumn {
  const codes = new Int32Array(cells.length);
  const known = new Distinct<string>();
  const levels = known.values;
  for (const level of declaration?.levels ?? []) known.codeOf(level);
  let numbers = false;
  let words = false;
  let previous: unknown;
  let code = -1;
  for (let i = 0; i < codes.length; i++) {
    const cell = cells[i];
    // A group's rows usually come together, and comparing is cheaper than hashing.
    if (cell !== previous) {
      previous = cell;
      const label = typeof cell === "string" ? cell : labelOf(cell, column, i + 1);
      code = label === undefined ? -1 : known.codeOf(label);
      checkLevelCount(levels.length, column);
      if (typeof cell === "string" || typeof cell === "boolean") words = true;
      else numbers ||= code >= 0;
    }
    codes[i] = code;
  }
  const origin = declaration?.origin ?? (numbers ? (words ? "mixed" : "bigint") : undefined);
  return { kind: "categorical", codes, levels, logical: false, ...(origin && { origin }) };
}

/** A copy of the cells. What mixes types becomes labels: whether that is a mistake depends on how a formula uses it. */
export function readColumn(cells: ArrayLike<unknown>, name: string): FrameColumn {
  if (ArrayBuffer.isView(cells) && typeof cells[0] === "number") {
    const values = new Float64Array(cells as ArrayLike<number>);
    return { kind: "numeric", values, ...(dateColumns.has(cells) && { dates: true }) };
  }
  if (typeof cells[0] === "string" || declarations.has(cells)) return readLabels(cells, name, declarations.get(cells));
  return (
    readNumbers(Array.isArray(cells) ? cells : Array.from(cells)) ?? readBooleans(cells) ?? readLabels(cells, name)
  );
}
