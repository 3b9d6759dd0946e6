import type { ErrorCode, ErrorDetails } from "../core/errors.ts";
import type { Table } from "../core/frame.ts";
import { RUN_OPTIONS, checkChoice, checkInteger, checkKeys, invalidOption } from "../core/options.ts";
import { printable, quote } from "../core/text.ts";

export const COLUMN_TYPES = ["number", "text", "date", "boolean"] as const;
export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;

export type ColumnType = (typeof COLUMN_TYPES)[number];
export type DateOrder = (typeof DATE_ORDERS)[number];
export type DecimalMark = "." | ",";
export type SpellingRule = "merge" | "keep";
/** One value for every column, or a value for some columns by name. */
export type ByColumn<T> = T | Readonly<Record<string, T>>;

/** What a file cannot say about itself. Lines count from 1, as in an editor or down the side of a spreadsheet. */
export interface ReadOptions {
  /** What separates cells. By default: comma, semicolon, tab, bar or space, whichever makes a table. */
  delimiter?: string;
  /** The decimal mark; the other of the two then separates thousands. */
  decimal?: DecimalMark;
  /** The mark between thousands; the other of the two is then the decimal mark. */
  thousands?: DecimalMark;
  /** The line that holds the column names, or 0 if none does. By default titles above it are passed over. */
  headerRow?: number;
  /** A name for every column, in place of those in the file. */
  names?: readonly string[];
  /** Lines that are not data, such as units or totals. */
  skipLines?: readonly number[];
  /** Any label that `TextDecoder` knows. The default is UTF-8. */
  encoding?: string;
  /** More codes for a missing value, such as `"-99"`. */
  missing?: readonly string[];
  /** False to keep `NA`, `N/A`, `#N/A` and `.` as values. */
  defaultMissing?: boolean;
  /** The order of day, month and year in dates such as 03/04/2024. */
  dateOrder?: ByColumn<DateOrder>;
  /** Whether labels such as `Placebo` and `placebo` are one level, spelled the commonest way, or two. */
  spellings?: ByColumn<SpellingRule>;
  /** The sheet of a workbook, by name or by position from 1. */
  sheet?: string | number;
  /** The only columns to read. Nothing odd in the others stops the reading. */
  columns?: readonly string[];
  /** The type of some columns, by name. */
  types?: Readonly<Record<string, ColumnType>>;
}

/** In bytes of the file. */
export interface ReadProgress {
  readonly completed: number;
  readonly total: number;
}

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

/** How a file was read. `delimiter` is for text, `sheet` and `sheets` for a workbook, and `headerRow` and `lines` for both. */
export interface TableReport {
  readonly format: "text" | "xlsx" | "parquet" | "arrow";
  readonly rows: number;
  /** The decimal mark, where the options or the file as a whole settle it. */
  readonly decimal?: DecimalMark;
  readonly delimiter?: string;
  readonly headerRow?: number;
  /** The line on which each row starts, which turns the `row` of a model's error into a place in the file. */
  readonly lines?: Int32Array;
  readonly sheet?: string;
  readonly sheets?: readonly string[];
  readonly columns: readonly ColumnReport[];
  /** The columns that have no problem, ready to fit. */
  readonly data: Table;
}

type Check = (option: string, value: unknown) => unknown;

const MOST_LINES = 2 ** 31;

function checkText(option: string, value: unknown): void {
  if (typeof value !== "string") throw invalidOption(option, "text", value);
}

function listOf(check: Check): Check {
  return (option, value) => {
    if (!Array.isArray(value)) throw invalidOption(option, "an array", value);
    for (const item of value) check(option, item);
  };
}

function byColumn(choices: readonly string[], forAll = true): Check {
  return (option, value) => {
    const named = typeof value === "object" && value !== null && !Array.isArray(value);
    if (!named && !forAll) throw invalidOption(option, "an object with a type for each column name", value);
    for (const each of named ? Object.values(value) : [value]) checkChoice(option, each, choices);
  };
}

const CHECKS: Record<keyof ReadOptions, Check> = {
  delimiter(option, value) {
    if (typeof value === "string" && /^[^"\r\n\ufeff]$/.test(value)) return;
    throw invalidOption(option, "one character, other than a quotation mark or a line end", value);
  },
  decimal: (option, value) => checkChoice(option, value, [".", ","]),
  thousands: (option, value) => checkChoice(option, value, [".", ","]),
  headerRow: (option, value) => checkInteger(option, value, 0, MOST_LINES),
  names: listOf(checkText),
  skipLines: listOf((option, value) => checkInteger(option, value, 1, MOST_LINES)),
  encoding(option, value) {
    try {
      return new TextDecoder(value as string);
    } catch {
      throw invalidOption(option, 'the name of an encoding, such as "utf-8", "windows-1252" or "utf-16le"', value);
    }
  },
  missing: listOf(checkText),
  defaultMissing(option, value) {
    if (typeof value !== "boolean") throw invalidOption(option, "true or false", value);
  },
  dateOrder: byColumn(DATE_ORDERS),
  spellings: byColumn(["merge", "keep"]),
  sheet: (option, value) => typeof value === "string" || checkInteger(option, value, 1, MOST_LINES),
  columns: listOf(checkText),
  types: byColumn(COLUMN_TYPES, false),
};

/** A copy of the options that say how to read, without those that say where to run. */
export function checkReadOptions(given: ReadOptions): ReadOptions {
  checkKeys(given, [...Object.keys(CHECKS), ...RUN_OPTIONS]);
  const entries = Object.entries(given).filter(([option, value]) => option in CHECKS && value !== undefined);
  for (const [option, value] of entries) CHECKS[option as keyof ReadOptions](option, value);
  if (given.decimal !== undefined && given.decimal === given.thousands) {
    throw invalidOption("thousands", "different from the decimal mark", given.thousands);
  }
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)));
}

export function statedDecimal({ decimal, thousands }: ReadOptions): DecimalMark | undefined {
  return decimal ?? (thousands && (thousands === "," ? "." : ","));
}

/** An option and its value as a message offers them: `decimal: ","`. The command line turns this form into flags. */
export function setting<Key extends keyof ReadOptions>(option: Key, value: ReadOptions[Key]): string {
  return `${option}: ${printable(JSON.stringify(value))}`;
}

export function columnSetting(option: "types" | "dateOrder" | "spellings", column: string, value: string): string {
  return `${option}: { ${quote(column)}: "${value}" }`;
}
