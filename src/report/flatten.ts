// Columns whose cells hold objects or arrays, as more columns of plain values.
import { isList } from "../core/arrays.ts";

export type NamedColumn = [name: string, values: ArrayLike<unknown>];

export function isNested(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(value instanceof Date);
}

/** A column for each field of any row, or for each place in a list, numbered from 1. What a row lacks is null. */
export function columnsOfRows(rows: readonly unknown[]): NamedColumn[] {
  const columns = new Map<string, unknown[]>();
  rows.forEach((row, i) => {
    if (!isNested(row)) return;
    for (const [key, value] of Object.entries(row)) {
      const name = isList(row) ? String(Number(key) + 1) : key;
      if (!columns.has(name)) columns.set(name, new Array(rows.length).fill(null));
      columns.get(name)![i] = value;
    }
  });
  return [...columns];
}

/** The fields of `levels: { age: 30 }` keep their names, unless one is taken: then they are like `levels.age`. */
export function flatColumns(columns: readonly NamedColumn[]): NamedColumn[] {
  const taken = new Set(columns.map(([name]) => name));
  return columns.flatMap(([name, values]): NamedColumn[] => {
    if (!Array.isArray(values) || !values.some(isNested)) return [[name, values]];
    const inner = flatColumns(columnsOfRows(values));
    const prefixed = values.some(isList) || inner.some(([field]) => taken.has(field));
    const flat = inner.map(([field, cells]): NamedColumn => [prefixed ? `${name}.${field}` : field, cells]);
    for (const [field] of flat) taken.add(field);
    const plain = values.map((value) => (isNested(value) ? null : (value ?? null)));
    return plain.some((value) => value !== null) ? [[name, plain], ...flat] : flat;
  });
}
