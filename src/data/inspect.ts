import { CountmixError } from "../core/errors.ts";
import type { ErrorCode, ErrorDetails } from "../core/errors.ts";
import type { RawColumn, RawTable } from "./cells.ts";
import { readColumn } from "./column-rules.ts";
import type { Reading } from "./column-rules.ts";
import { formatDate } from "./dates.ts";
import { numeralColumns } from "./frame-column.ts";
import { readRawTable } from "./read.ts";
import type { Table, TableSource } from "./read.ts";
import type { ColumnType, ReadOptions } from "./read-options.ts";

/** How one column was read. */
export interface ColumnReport {
  readonly name: string;
  /** `"text"` for a column with a problem. */
  readonly type: ColumnType;
  /** The text is numerals such as 007, which a formula takes as labels right of a bar and as numbers elsewhere. */
  readonly numerals: boolean;
  /** How many cells are missing. */
  readonly missing: number;
  /** How many different values there are, counted no further than 10,000. */
  readonly distinct: number;
  /** The first few different values, as they were understood; dates are in ISO form. */
  readonly examples: readonly string[];
  /** Why the column cannot be used as it stands. `details.option` names the option that settles it. */
  readonly problem?: { readonly code: ErrorCode; readonly message: string; readonly details: ErrorDetails };
}

/** How a file was read. `delimiter` is for text, `sheet` and `sheets` for a workbook, and `headerRow` for both. */
export interface TableReport extends Omit<RawTable, "columns"> {
  readonly columns: readonly ColumnReport[];
  /** The columns that have no problem, ready to fit. */
  readonly data: Table;
}

const MOST_DISTINCT = 10_000;
const EXAMPLES = 5;

function describe(name: string, { type, values }: Reading): ColumnReport {
  const seen = new Set<number | string | boolean>();
  let missing = 0;
  for (const value of values) {
    if (value === null || Number.isNaN(value)) missing++;
    else if (seen.size < MOST_DISTINCT) seen.add(value);
  }
  const examples = [...seen].slice(0, EXAMPLES).map((value) => (type === "date" ? formatDate(+value) : String(value)));
  return { name, type, numerals: numeralColumns.has(values), missing, distinct: seen.size, examples };
}

function describeProblem({ name, content }: RawColumn, { code, message, details }: CountmixError): ColumnReport {
  const { cells, codes } = "cells" in content ? content : { cells: [], codes: [] };
  let missing = 0;
  for (const cell of codes) if (cell < 0) missing++;
  const distinct = Math.min(cells.length, MOST_DISTINCT);
  const examples = cells.slice(0, EXAMPLES);
  return { name, type: "text", numerals: false, missing, distinct, examples, problem: { code, message, details } };
}

export async function inspectTable(source: TableSource, options: ReadOptions = {}): Promise<TableReport> {
  const table = await readRawTable(source, options);
  const entries: [string, Reading["values"]][] = [];
  const columns = table.columns.map((column) => {
    try {
      const reading = readColumn(column, table, options);
      entries.push([column.name, reading.values]);
      return describe(column.name, reading);
    } catch (error) {
      if (error instanceof CountmixError) return describeProblem(column, error);
      throw error;
    }
  });
  return { ...table, columns, data: Object.fromEntries(entries) };
}
