// Any result as flat rows. It goes by shape, so a new kind of result needs no code here.
import { isList } from "../core/arrays.ts";
import { invalidOption } from "../core/options.ts";
import { columnsOfRows, flatColumns, isNested } from "./flatten.ts";
import { tableRows } from "../data/frame.ts";
import type { Table, TableRow } from "../core/frame.ts";

type Fields = Readonly<Record<string, unknown>>;

const isRecord = (value: unknown): value is Fields => isNested(value) && !isList(value);

/** Warnings are remarks on a result, never its table. */
function isTable(name: string, value: unknown): value is readonly Fields[] {
  return Array.isArray(value) && name !== "warnings" && (value.length > 0 ? isRecord(value[0]) : name === "rows");
}

/** One row for each place in the longest lists. The other fields are repeated. */
function alongLists(fields: Fields): Fields[] {
  const entries = Object.entries(fields);
  const lists = entries.filter(([name, value]) => isList(value) && name !== "warnings");
  if (lists.length === 0) return [fields];
  const length = Math.max(...lists.map(([, list]) => (list as ArrayLike<unknown>).length));
  const at = (value: unknown, row: number): unknown => {
    const cell = isList(value) && value.length === length ? value[row] : value;
    return ArrayBuffer.isView(cell) ? Array.from(cell as Float64Array) : cell;
  };
  return Array.from({ length }, (_, row) => Object.fromEntries(entries.map(([name, value]) => [name, at(value, row)])));
}

/** The results that hold a matrix or a number for each label, which are read better one number to a row. */
function longForm({ counts, values, byGroup, ...rest }: Fields): Fields[] | undefined {
  if (isRecord(byGroup)) {
    const { value: total, ...others } = rest;
    const levels = Object.entries(byGroup).map(([level, value]) => ({
      level,
      value,
      ...others,
      "overall.value": total,
    }));
    return levels.length > 0 ? levels : undefined;
  }
  if (!Array.isArray(counts) || rest.scope === undefined) return undefined;
  if (Array.isArray(values)) {
    return (values as number[][]).flatMap((chances, row) =>
      chances.map((probability, k) => ({ row: row + 1, count: counts[k], probability, ...rest })),
    );
  }
  return (counts as Float64Array[]).flatMap((drawn, k) =>
    Array.from(drawn, (count, row) => ({ replicate: k + 1, row: row + 1, count, ...rest })),
  );
}

/** The first table, or `rows`, and below it the others that have all its columns. */
function stackedTables(tables: readonly (readonly [string, readonly Fields[]])[]): readonly Fields[] {
  const [name, first] = tables.find(([key]) => key === "rows") ?? tables[0];
  const alike = tables.filter(([, [row]]) => name !== "rows" && Object.keys(first[0]).every((key) => key in row));
  return alike.length > 1 ? alike.flatMap(([table, rows]) => rows.map((row) => ({ table, ...row }))) : first;
}

function rowsOf(result: object): readonly Fields[] {
  if (isList(result)) {
    // A row that names several effects, as a variance component does, becomes a row for each.
    return Array.from(result).flatMap((row): Fields[] =>
      !isRecord(row) ? [{ value: row }] : Array.isArray(row.terms) ? alongLists(row) : [row],
    );
  }
  const entries = Object.entries(result);
  const tables = entries.filter((entry): entry is [string, Fields[]] => isTable(...entry));
  if (tables.length === 0) return longForm(result as Fields) ?? alongLists(result as Fields);
  const rows = rowsOf(stackedTables(tables));
  const shared = entries.flatMap(([name, value]) => {
    if (isNested(value) && name !== "scope" && name !== "at") return [];
    if (!rows.some((row) => Object.hasOwn(row, name))) return [[name, value]];
    return rows.every((row) => row[name] === value) ? [] : [[`overall.${name}`, value]];
  });
  return rows.map((row) => ({ ...row, ...Object.fromEntries(shared) }));
}

/** Warnings become their text. The draws behind a row are data of their own, and are left out. */
function tidied(row: Fields): Fields {
  const entries = Object.entries(row).flatMap(([name, value]) => {
    if (value === undefined || ArrayBuffer.isView(value)) return [];
    const remarks = name === "warnings" && Array.isArray(value);
    return [[name, remarks ? value.map((each) => each?.message ?? each).join(" ") : value]];
  });
  return Object.fromEntries(entries);
}

function isPlainTable(result: object): result is Table {
  const columns = isList(result) ? [] : Object.values(result);
  const plain = (cells: unknown): boolean =>
    isList(cells) && cells.length === columns[0].length && !(Array.isArray(cells) && cells.some(isNested));
  return columns.length > 0 && !Object.hasOwn(result, "rows") && columns.every(plain);
}

/** Any result or table as row objects that all have the same fields, none of them an object or an array. */
export function toRows(result: object): TableRow[] {
  if (!isNested(result) || result instanceof Promise)
    throw invalidOption("The argument of toRows", "a result or a table, awaited if it is a promise", result);
  if (isPlainTable(result)) return tableRows(result);
  const rows = rowsOf(result).map(tidied);
  const columns = flatColumns(columnsOfRows(rows));
  return rows.map((_, row) => Object.fromEntries(columns.map(([name, values]) => [name, values[row] ?? null])));
}
