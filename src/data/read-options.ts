import { checkChoice, checkInteger, checkKeys, invalidOption } from "../core/options.ts";
import { printable, quote } from "../core/text.ts";

export const COLUMN_TYPES = ["number", "text", "date", "boolean"] as const;
export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;

export type ColumnType = (typeof COLUMN_TYPES)[number];
export type DateOrder = (typeof DATE_ORDERS)[number];
export type DecimalMark = "." | ",";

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
  dateOrder?: DateOrder;
  /** Whether labels such as `Placebo` and `placebo` are one level, spelled the commonest way, or two. */
  spellings?: "merge" | "keep";
  /** The sheet of a workbook, by name or by position from 1. */
  sheet?: string | number;
  /** The only columns to read. Nothing odd in the others stops the reading. */
  columns?: readonly string[];
  /** The type of some columns, by name. */
  types?: Readonly<Record<string, ColumnType>>;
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
  dateOrder: (option, value) => checkChoice(option, value, DATE_ORDERS),
  spellings: (option, value) => checkChoice(option, value, ["merge", "keep"]),
  sheet: (option, value) => typeof value === "string" || checkInteger(option, value, 1, MOST_LINES),
  columns: listOf(checkText),
  types(option, value) {
    if (typeof value !== "object" || value === null || Array.isArray(value)) {
      throw invalidOption(option, "an object with a type for each column name", value);
    }
    for (const type of Object.values(value)) checkChoice(option, type, COLUMN_TYPES);
  },
};

export function checkReadOptions(options: ReadOptions): void {
  checkKeys(options, Object.keys(CHECKS));
  for (const [option, value] of Object.entries(options)) {
    if (value !== undefined) CHECKS[option as keyof ReadOptions](option, value);
  }
  if (options.decimal !== undefined && options.decimal === options.thousands) {
    throw invalidOption("thousands", "different from the decimal mark", options.thousands);
  }
}

export function statedDecimal({ decimal, thousands }: ReadOptions): DecimalMark | undefined {
  return decimal ?? (thousands && (thousands === "," ? "." : ","));
}

export function statedType({ types = {} }: ReadOptions, column: string): ColumnType | undefined {
  return Object.hasOwn(types, column) ? types[column] : undefined;
}

/** An option and its value as a message offers them: `decimal: ","`. The command line turns this form into flags. */
export function setting<Key extends keyof ReadOptions>(option: Key, value: ReadOptions[Key]): string {
  return `${option}: ${printable(JSON.stringify(value))}`;
}

export function typeSetting(column: string, type: ColumnType): string {
  return `types: { ${quote(column)}: "${type}" }`;
}
