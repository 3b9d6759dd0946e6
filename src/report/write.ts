import { CountmixError } from "../core/errors.ts";
import { grouped, quote } from "../core/text.ts";
import { columnsOfRows, flatColumns } from "./flatten.ts";
import type { NamedColumn } from "./flatten.ts";
import { PLAIN_NUMBER } from "../data/numerals.ts";

/** An object of columns, or an array of row objects such as `model.coefficients`. */
export type CsvData = Readonly<Record<string, ArrayLike<unknown>>> | readonly object[];

// A spreadsheet may split on any of these, whichever we meant, so each of them can start a cell.
const FORMULA_START = /(^|[;\t\r\n])((?:[^\S\t\r\n]|")*[=+\-@＝＋－＠])/g;
const ROWS_PER_PIECE = 4096;

function textCell(text: string): string {
  const safe = PLAIN_NUMBER.test(text) ? text : text.replace(FORMULA_START, "$1'$2");
  return /[",;\t\r\n]|^\s|\s$/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function cell(value: unknown): string {
  if (typeof value === "number") {
    if (Number.isFinite(value)) return String(value);
    // A spreadsheet would take -Inf for a formula; this overflows to it in R, Python and `readTable`.
    return Number.isNaN(value) ? "NA" : value > 0 ? "Inf" : "-1e999";
  }
  if (value === null || value === undefined) return "NA";
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  return textCell(value instanceof Date ? (value.toJSON() ?? "NA") : String(value));
}

function columnsOf(data: CsvData): NamedColumn[] {
  if (typeof data !== "object" || data === null) {
    throw new CountmixError("invalid-data", `CSV is written from columns or an array of rows; got ${quote(data)}.`);
  }
  return flatColumns(
    Array.isArray(data) ? columnsOfRows(data) : Object.entries(data as Record<string, ArrayLike<unknown>>),
  );
}

/** The text of `writeCsv` in pieces, for tables too large for one string. */
export function* csvPieces(data: CsvData): Generator<string> {
  const entries = columnsOf(data);
  const rows = entries[0]?.[1]?.length ?? 0;
  for (const [column, values] of entries) {
    if (typeof values === "object" && values?.length === rows) continue;
    const message = `Column ${quote(column)} must be an array of ${grouped(rows)} values, as long as the others.`;
    throw new CountmixError("invalid-data", message, { column });
  }
  yield `${entries.map(([name]) => textCell(name)).join(",")}\n`;
  const columns = entries.map(([, values]) => values);
  for (let start = 0; start < rows; start += ROWS_PER_PIECE) {
    const lines = [];
    for (let row = start; row < Math.min(rows, start + ROWS_PER_PIECE); row++) {
      let line = cell(columns[0][row]);
      for (let column = 1; column < columns.length; column++) line += `,${cell(columns[column][row])}`;
      lines.push(line);
    }
    yield `${lines.join("\n")}\n`;
  }
}

/**
 * Comma-separated text with a header, numbers in full and `NA` for missing. Text that a spreadsheet would run as a
 * formula gets an apostrophe in front; negative numbers stay numbers. An object or array in a cell becomes more columns.
 */
export function writeCsv(data: CsvData): string {
  return [...csvPieces(data)].join("");
}
