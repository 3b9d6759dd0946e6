// Flags that several commands share, and parsers for their values.
import { InvalidArgumentError, Option } from "commander";
import type { Command } from "commander";
import { PLAIN_NUMBER } from "../data/numerals.ts";
import { COLUMN_TYPES, DATE_ORDERS } from "../data/read-options.ts";
import type { TableName } from "../core/structures.ts";
import type { ByColumn, ReadOptions } from "../data/read-options.ts";

export function numberFlag(text: string): number {
  const value = PLAIN_NUMBER.test(text.trim()) ? Number(text) : NaN;
  if (Number.isFinite(value)) return value;
  throw new InvalidArgumentError("Give a number, such as 0.05.");
}

/** A whole number, 0 or more. The function that receives it checks its range. */
export function wholeFlag(text: string): number {
  if (/^\d+(e\d+)?$/i.test(text.trim()) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a whole number, such as 12.");
}

/** A value of a column, which may be a number or a label. */
export const labelFlag = (text: string): string | number => (PLAIN_NUMBER.test(text) ? Number(text) : text);
export const repeatedFlag = (text: string, earlier: string[] = []): string[] => [...earlier, text];
export const single = <T>(values?: T[]): T | T[] | undefined => (values?.length === 1 ? values[0] : values);

export const levelOption = (): Option =>
  new Option("--level <share>", "of the intervals (default: 0.95)").argParser(numberFlag);
export const perOption = (): Option =>
  new Option("--per <variable=change>", "the change in a number, such as age=10; may be repeated").argParser(
    pairsFlag(numberFlag),
  );

/** Those of these flags that were given, as a function's options. */
export function valuesOf(options: readonly Option[], flags: object): Record<string, unknown> {
  const names = options.map((option) => option.attributeName());
  return Object.fromEntries(Object.entries(flags).filter(([name]) => names.includes(name)));
}

/** Values separated by commas, in one flag or several. */
export function listFlag<T>(parse: (text: string) => T): (text: string, earlier?: readonly T[]) => T[] {
  return (text, earlier = []) => [...earlier, ...text.split(",").map((item) => parse(item.trim()))];
}

/** NAME=VALUE, once for each name. */
export function pairsFlag<T>(
  parse: (text: string) => T,
): (text: string, earlier?: Readonly<Record<string, T>>) => Record<string, T> {
  return (text, earlier = {}) => {
    const split = text.indexOf("=");
    if (split < 1) throw new InvalidArgumentError("Write it as NAME=VALUE.");
    return { ...earlier, [text.slice(0, split).trim()]: parse(text.slice(split + 1).trim()) };
  };
}

function choiceFlag(choices: readonly string[]): (text: string) => string {
  return (text) => {
    if (choices.includes(text)) return text;
    throw new InvalidArgumentError(`The choices are ${choices.join(", ")}.`);
  };
}

/** A choice for every column, or COLUMN=CHOICE once for each. */
function byColumnFlag(choices: readonly string[]): (text: string, earlier?: ByColumn<string>) => ByColumn<string> {
  return (text, earlier) => {
    const named = text.includes("=");
    if (earlier !== undefined && named !== (typeof earlier === "object")) {
      throw new InvalidArgumentError("Give one value for every column, or name the column each time.");
    }
    return named ? pairsFlag(choiceFlag(choices))(text, earlier as Record<string, string>) : choiceFlag(choices)(text);
  };
}

/** The values of the flags that `addReadingFlags` adds. */
export type ReadingFlags = Omit<ReadOptions, "columns"> & Partial<Record<TableName, string[]>>;

function readingOptions(): Option[] {
  return [
    new Option("--delimiter <character>", 'what separates cells, or "tab"').argParser((text) =>
      text === "tab" || text === "\\t" ? "\t" : text,
    ),
    new Option("--decimal <mark>", "the decimal mark").choices([".", ","]),
    new Option("--thousands <mark>", "the mark between thousands").choices([".", ","]),
    new Option("--encoding <name>", "such as windows-1252 or utf-16le (default: UTF-8)"),
    new Option("--header-row <line>", "the line with the column names; 0 if there is none").argParser(wholeFlag),
    new Option("--names <a,b,...>", "a name for every column").argParser(listFlag(String)),
    new Option("--skip-lines <n,...>", "lines that are not data").argParser(listFlag(wholeFlag)),
    new Option("--missing <code>", "another code for a missing value; may be repeated").argParser(repeatedFlag),
    new Option("--no-default-missing", "keep NA, N/A, #N/A and . as values"),
    new Option("--date-order <[column=]order>", `how to read 03/04/2024: ${DATE_ORDERS.join(", ")}`).argParser(
      byColumnFlag(DATE_ORDERS),
    ),
    new Option("--spellings <[column=]rule>", "merge or keep labels such as Placebo and placebo").argParser(
      byColumnFlag(["merge", "keep"]),
    ),
    new Option("--sheet <name>", "the sheet of a workbook, by name or number"),
    new Option("--types <column=type>", `${COLUMN_TYPES.join(", ")}; may be repeated`).argParser(
      pairsFlag(choiceFlag(COLUMN_TYPES)),
    ),
  ];
}

/** Adds a flag for each option of `readTable`. Call it last, so that the command's own flags lead its help. */
export function addReadingFlags(command: Command): Command {
  const tables = [
    new Option("--neighbours <[column=]file>", "for car(): two columns of labels, a row for each pair"),
    new Option("--covariance <[column=]file>", "for related(): the labels, then a column for each"),
  ].map((option) => option.argParser(repeatedFlag));
  for (const option of [...readingOptions(), ...tables]) command.addOption(option.helpGroup("Reading the data:"));
  return command;
}

/** The options for `readTable` among all of a command's flags. */
export function readOptionsOf(flags: ReadingFlags): ReadOptions {
  return valuesOf(readingOptions(), flags);
}
