// The shapes that data comes in, to our own copy of the columns that a model uses.
import { CountmixError } from "../core/errors.ts";
import type { ArrowTable, ArrowType, Data, Frame, FrameColumn, Table, TableColumn, TableRow } from "../core/frame.ts";
import { MAX_CELLS, MAX_ROWS, checkLimit } from "../core/limits.ts";
import { grouped, quote, suggest } from "../core/text.ts";
import { dateColumns, declarations, declare, declareDates, readColumn } from "./frame-column.ts";
import { arrowCells } from "./typed.ts";

type Row = Readonly<Record<string, unknown>>;

/** The table that a row was taken from, if that declares anything about its columns. */
const sourceTables = new WeakMap<object, Table>();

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

/** The name itself if it is known, or else the only known name that differs from it in letter case alone. */
export function matchName(name: string, known: readonly string[]): string | undefined {
  const matches = known.includes(name) ? [name] : known.filter((each) => each.toLowerCase() === name.toLowerCase());
  return matches.length === 1 ? matches[0] : undefined;
}

/** Stops at the first row object that has the column. */
function rowsHave(data: readonly object[], name: string): boolean {
  // A row's class may supply a cell through a getter, but what every object inherits is no cell.
  const inherited = name in Object.prototype;
  for (let i = 0; i < data.length; i++) {
    const row = rowAt(data, i);
    if (inherited ? Object.hasOwn(row, name) : name in row) return true;
  }
  return false;
}

/** What the data calls a column. Its names are listed only as a last resort: there may be one for every gene. */
function storedName(data: Data, name: string): string | undefined {
  checkShape(data);
  const found = Array.isArray(data)
    ? data.length === 0 || rowsHave(data, name)
    : !isArrow(data) && Object.prototype.propertyIsEnumerable.call(data, name);
  return found ? name : matchName(name, columnNames(data));
}

export function hasColumn(data: Data, name: string): boolean {
  return (data as readonly object[]).length !== 0 && storedName(data, name) !== undefined;
}

export function unknownColumn(column: string, known: readonly string[]): CountmixError {
  const message = `The data has no column ${quote(column)}. ${suggest(column, known)}`;
  return new CountmixError("unknown-column", message, { column });
}

function rowCells(rows: readonly object[], name: string): ArrayLike<unknown> {
  const inherited = name in Object.prototype;
  // Most columns are all numbers, and those are spared an array of boxed ones.
  const numbers = new Float64Array(rows.length);
  let i = 0;
  for (; !inherited && i < rows.length; i++) {
    const cell = rowAt(rows, i)[name];
    if (typeof cell !== "number") break;
    numbers[i] = cell;
  }
  const source = sourceTables.get(rows[0])?.[name];
  if (i === rows.length) return source && dateColumns.has(source) ? declareDates(numbers) : numbers;
  const cells: unknown[] = Array(rows.length);
  for (i = 0; i < rows.length; i++) {
    const row = rowAt(rows, i);
    if (!inherited || Object.hasOwn(row, name)) cells[i] = row[name];
  }
  return declare(cells, source && declarations.get(source));
}

function tableCells(table: ArrowTable, column: string): unknown[] {
  const type = table.schema.fields.find(({ name }) => name === column)!.type as ArrowType | undefined;
  try {
    return arrowCells(table.getChild(column as never) ?? [], type ?? {}, column);
  } catch (error) {
    throw new CountmixError(
      "invalid-data",
      `The table could not give its column ${quote(column)}: ${quote(error)}. ` +
        "If it holds long integers, read it with Flechette's option useBigInt.",
      { column },
    );
  }
}

/** A column that is wanted under its own name, among `names`, cannot also stand in for another. */
function cellsOf(data: Data, column: string, names: readonly string[]): ArrayLike<unknown> {
  const name = storedName(data, column);
  if (name === undefined || (name !== column && names.includes(name))) throw unknownColumn(column, columnNames(data));
  if (Array.isArray(data)) return rowCells(data, name);
  const cells = isArrow(data) ? tableCells(data, name) : (data as Row)[name];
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
  return first === undefined ? 0 : cellsOf(data, first, names).length;
}

/** Our own copy of the named columns. Dates become days since 1970. */
export function toFrame(data: Data, names: readonly string[]): Frame {
  checkShape(data);
  const rows = countRows(data, names);
  checkLimit(rows, MAX_ROWS, "rows", "Add up rows that share their predictors, or use a sample of the groups.");
  checkLimit(rows * names.length, MAX_CELLS, "cells in the columns used", "Use fewer rows or fewer columns.");
  const columns = new Map<string, FrameColumn>();
  for (const column of names) {
    const cells = cellsOf(data, column, names);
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

function plainCells(column: FrameColumn): TableColumn {
  if (column.kind === "numeric") {
    return column.dates ? declareDates(column.values.slice()) : column.values.slice();
  }
  const { codes, levels, origin } = column;
  const byCode = column.logical ? [false, true] : levels;
  const cells = Array(codes.length);
  for (let row = 0; row < codes.length; row++) cells[row] = codes[row] < 0 ? null : byCode[codes[row]];
  return declare(cells, origin && { origin, levels: origin === "declared" ? levels : [] }) as TableColumn;
}

/** A frame as plain columns that the caller may keep. A missing number is NaN, and a missing label null. */
export function frameData(frame: Frame): Table {
  return Object.fromEntries(Array.from(frame.columns, ([name, column]) => [name, plainCells(column)]));
}

/** A table as row objects. Any selection of them keeps the table's declared categories. */
export function tableRows(table: Table): TableRow[] {
  const columns = Object.entries(table);
  const rows = Array.from({ length: columns[0]?.[1].length ?? 0 }, (_, row) =>
    Object.fromEntries(columns.map(([name, cells]) => [name, cells[row]])),
  );
  if (columns.some(([, cells]) => declarations.has(cells) || dateColumns.has(cells)))
    for (const row of rows) sourceTables.set(row, table);
  return rows;
}
