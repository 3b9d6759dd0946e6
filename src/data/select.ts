// Which columns of a file are read, and under what names.
import { CountmixError } from "../core/errors.ts";
import { quote, suggest } from "../core/text.ts";
import { tidy } from "./cells.ts";
import { setting } from "./read-options.ts";
import type { ReadOptions } from "./read-options.ts";

export interface Selected {
  readonly name: string;
  readonly position: number;
  /** The file gave no name, so the column is dropped if it proves empty. */
  readonly unnamed: boolean;
  readonly problem?: CountmixError;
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
  const names = renamed(written, options.names).map(tidy);
  const positions = new Map<string, number[]>();
  names.forEach((given, position) => {
    if (given === "" && position === 0) return;
    const name = given || `column${position + 1}`;
    if (!positions.get(name)?.push(position)) positions.set(name, [position]);
  });

  for (const name of [...(options.columns ?? []), ...Object.keys(options.types ?? {})]) {
    if (positions.has(tidy(name))) continue;
    const message = `The file has no column ${quote(name)}. ${suggest(name, [...positions.keys()])}`;
    throw new CountmixError("unknown-column", message, { column: name });
  }
  const wanted = options.columns && new Map(options.columns.map((name) => [tidy(name), name]));
  return [...positions]
    .filter(([name]) => wanted?.has(name) ?? true)
    .map(([name, found]) => ({
      name: wanted?.get(name) ?? name,
      position: found[0],
      unnamed: names[found[0]] === "" && !wanted,
      problem: found.length > 1 ? repeatedName(name, found, line) : undefined,
    }));
}
