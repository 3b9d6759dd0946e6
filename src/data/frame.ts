// The shapes that data comes in, to our own copy of the columns that a model uses.
import { CountmixError } from "../core/errors.ts";
import type { ArrowTable, Data, Frame, FrameColumn } from "../core/frame.ts";
import { MAX_CELLS, MAX_ROWS, checkLimit } from "../core/limits.ts";
import { grouped, quote, suggest } from "../core/text.ts";
import { MILLISECONDS_A_DAY, numeralColumns, readColumn } from "./frame-column.ts";

type Row = Readonly<Record<string, unknown>>;

/** The ids of Date and Timestamp in Arrow's schema. Both libraries give such cells as milliseconds. */
const ARROW_TIME_TYPES: readonly unknown[] = [8, 10];

function isArrow(data: Data): data is ArrowTable {
  const table = data as ArrowTable;
  return typeof table.getChild === "function" && Array.isArray(table.schema?.fields);
}

function isColumn(value: unknown): value is ArrayLike<unknown> {
  return typeof value === "object" && value !== null && Number.isInteger((value as ArrayLike<unknown>).length);
}

function checkShape(data: Data): void {
  const pending = data instanceof Promise;
  if (typeof data === "object" && data !== null && !pending && !ArrayBuffer.isView(data)) return;
  const remedy = pending ? "It is a promise: await it first." : "To read a file or its text, use readTable.";
  throw new CountmixError(
    "invalid-data",
    `The data must be an array of row objects, an object of columns or an Arrow table. ${remedy}`,
  );
}

function rowAt(rows: readonly unknown[], index: number): Row {
  const row = rows[index];
  if (typeof row === "object" && row !== null) return row as Row;
  const message = `Row ${index + 1} of the data is ${quote(row)}. Each row must be an object, such as { y: 3, x: 1.5 }.`;
  throw new CountmixError("invalid-data", message, { row: index + 1 });
}

/** Every column of the data. Among row objects, a key of any row counts. */
export function columnNames(data: Data): string[] {
  checkShape(data);
  if (!Array.isArray(data)) return isArrow(data) ? data.schema.fields.map(({ name }) => name) : Object.keys(data);
  const names = new Set<string>();
  for (let i = 0; i < data.length; i++) for (const name of Object.keys(rowAt(data, i))) names.add(name);
  return [...names];
}

/** Stops at the first row object that has the column. */
export function hasColumn(data: Data, name: string): boolean {
  if (!Array.isArray(data)) return columnNames(data).includes(name);
  // A row's class may supply a cell through a getter, but what every object inherits is no cell.
  const inherited = name in Object.prototype;
  for (let i = 0; i < data.length; i++) {
    const row = rowAt(data, i);
    if (inherited ? Object.hasOwn(row, name) : name in row) return true;
  }
  return false;
}

export function unknownColumn(column: string, known: readonly string[]): CountmixError {
  const message = `The data has no column ${quote(column)}. ${suggest(column, known)}`;
  return new CountmixError("unknown-column", message, { column });
}

function rowCells(rows: readonly object[], name: string): ArrayLike<unknown> | undefined {
  if (rows.length > 0 && !hasColumn(rows, name)) return undefined;
  const inherited = name in Object.prototype;
  // Most columns are all numbers, and those are spared an array of boxed ones.
  const numbers = new Float64Array(rows.length);
  let i = 0;
  for (; !inherited && i < rows.length; i++) {
    const cell = rowAt(rows, i)[name];
    if (typeof cell !== "number") break;
    numbers[i] = cell;
  }
  if (i === rows.length) return numbers;
  const cells: unknown[] = Array(rows.length);
  for (i = 0; i < rows.length; i++) {
    const row = rowAt(rows, i);
    if (!inherited || Object.hasOwn(row, name)) cells[i] = row[name];
  }
  return cells;
}

function arrowCells(table: ArrowTable, column: string): unknown[] | undefined {
  const field = table.schema.fields.find(({ name }) => name === column);
  if (field === undefined) return undefined;
  let cells: unknown[];
  try {
    cells = Array.from(table.getChild(column as never) ?? []);
  } catch (error) {
    throw new CountmixError(
      "invalid-data",
      `The table could not give its column ${quote(column)}: ${quote(error)}. ` +
        "If it holds long integers, read it with Flechette's option useBigInt.",
      { column },
    );
  }
  if (!ARROW_TIME_TYPES.includes((field.type as { typeId?: number } | undefined)?.typeId)) return cells;
  return cells.map((cell) => (typeof cell === "number" ? cell / MILLISECONDS_A_DAY : cell));
}

function cellsOf(data: Data, column: string): ArrayLike<unknown> {
  let cells: unknown;
  if (Array.isArray(data)) cells = rowCells(data, column);
  else if (isArrow(data)) cells = arrowCells(data, column);
  else if (Object.hasOwn(data, column)) cells = (data as Row)[column];
  if (cells === undefined) throw unknownColumn(column, columnNames(data));
  if (isColumn(cells)) return cells;
  throw new CountmixError(
    "invalid-data",
    `Column ${quote(column)} must be an array, with one value per row. To give a single row, write [{ ... }].`,
    { column },
  );
}

function countRows(data: Data, names: readonly string[]): number {
  if (Array.isArray(data)) return data.length;
  if (isArrow(data)) return data.numRows;
  const first = names[0] ?? Object.keys(data)[0];
  return first === undefined ? 0 : cellsOf(data, first).length;
}

/** Our own copy of the named columns. Dates become days since 1970. */
export function toFrame(data: Data, names: readonly string[]): Frame {
  checkShape(data);
  const rows = countRows(data, names);
  checkLimit(rows, MAX_ROWS, "rows", "Add up rows that share their predictors, or use a sample of the groups.");
  checkLimit(rows * names.length, MAX_CELLS, "cells in the columns used", "Use fewer rows or fewer columns.");
  const columns = new Map<string, FrameColumn>();
  for (const column of names) {
    const cells = cellsOf(data, column);
    if (cells.length !== rows) {
      throw new CountmixError(
        "invalid-data",
        `Column ${quote(column)} has ${grouped(cells.length)} values, but ${quote(names[0])} has ${grouped(rows)}. ` +
          "Give every column one value per row, with null where it is missing.",
        { column },
      );
    }
    columns.set(column, readColumn(cells, column));
  }
  return { rows, columns };
}

function plainCells(column: FrameColumn): ArrayLike<unknown> {
  if (column.kind === "numeric") return column.values.slice();
  const cells = column.levels.map((level) => {
    if (column.logical) return level === "TRUE";
    return column.origin === "bigint" && /^(0|-?[1-9]\d*)$/.test(level) ? BigInt(level) : level;
  });
  const plain = Array.from(column.codes, (code) => (code < 0 ? null : cells[code]));
  if (column.origin === "bigint") numeralColumns.add(plain);
  return plain;
}

/** A frame as plain columns that the caller may keep. A missing number is NaN, and a missing label null. */
export function frameData(frame: Frame): Record<string, ArrayLike<unknown>> {
  return Object.fromEntries(Array.from(frame.columns, ([name, column]) => [name, plainCells(column)]));
}
