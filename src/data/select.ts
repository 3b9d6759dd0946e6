// Which columns of a file are read, and under what names.
import { CountmixError } from "../core/errors.ts";
import { MAX_FILE_COLUMNS, checkLimit } from "../core/limits.ts";
import { quote, suggest } from "../core/text.ts";
import { tidy } from "./cells.ts";
import { matchName } from "./frame.ts";
import { setting } from "./read-options.ts";
import type { ByColumn, ColumnType, DateOrder, ReadOptions, SpellingRule } from "./read-options.ts";

/** A column, with what the options say about it. */
export interface Selected {
  readonly name: string;
  readonly position: number;
  /** The file gave no name, so the column is dropped if it proves empty. */
  readonly unnamed: boolean;
  readonly problem?: CountmixError;
  readonly type?: ColumnType;
  readonly dateOrder?: DateOrder;
  readonly spellings?: SpellingRule;
}

function renamed(written: readonly string[], names: readonly string[] | undefined): readonly string[] {
  if (!names) return written;
  const first = written[0] === "" && names.length < written.length ? 1 : 0;
  const named = written.findLastIndex((name) => name !== "") + 1;
  if (names.length + first < named || names.length + first > written.length) {
    const message = `names must have one name for each of the ${named - first} columns; got ${names.length}.`;
    throw new CountmixError("invalid-option", message, { option: "names" });
  }
  return written.map((_, position) => names[position - first] ?? "");
}

function repeatedName(name: string, positions: readonly number[], line: number | undefined): CountmixError {
  return new CountmixError(
    "ambiguous-file",
    `The header${line ? ` on line ${line}` : ""} repeats the name ${quote(name)}, in columns ${positions[0] + 1} and ` +
      `${positions[1] + 1}. Rename one in the file, or name every column with ${setting("names", ["first", "second"])}.`,
    { column: name, line, option: "names" },
  );
}

/** A first column without a name holds R's row names or pandas' index, and is not data. */
export function selectColumns(written: readonly string[], options: ReadOptions, line?: number): Selected[] {
  checkLimit(written.length, MAX_FILE_COLUMNS, "columns in the file", "Save only those that you need.");
  const names = renamed(written, options.names).map(tidy);
  const positions = new Map<string, number[]>();
  names.forEach((given, position) => {
    if (given === "" && position === 0) return;
    const name = given || `column${position + 1}`;
    if (!positions.get(name)?.push(position)) positions.set(name, [position]);
  });

  function find(column: string): string {
    const name = positions.has(column) ? column : matchName(tidy(column), [...positions.keys()]);
    if (name !== undefined) return name;
    const message = `The file has no column ${quote(column)}. ${suggest(column, [...positions.keys()])}`;
    throw new CountmixError("unknown-column", message, { column });
  }
  function stated<T extends string>(option: ByColumn<T> | undefined): (name: string) => T | undefined {
    if (typeof option !== "object") return () => option;
    const values = new Map(Object.entries(option).map(([column, value]) => [find(column), value]));
    return (name) => values.get(name);
  }
  const wanted = options.columns && new Map(options.columns.map((column) => [find(column), column]));
  const [type, dateOrder, spellings] = [stated(options.types), stated(options.dateOrder), stated(options.spellings)];
  return [...positions]
    .filter(([name]) => wanted?.has(name) ?? true)
    .map(([name, found]) => ({
      name: wanted?.get(name) ?? name,
      position: found[0],
      unnamed: names[found[0]] === "" && !wanted,
      problem: found.length > 1 ? repeatedName(name, found, line) : undefined,
      type: type(name),
      dateOrder: dateOrder(name),
      spellings: spellings(name),
    }));
}
