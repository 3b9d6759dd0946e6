// How to read the file behind a table of the option `structures`.
import type { Table } from "../core/frame.ts";
import type { TableName } from "../core/structures.ts";
import type { ReadOptions } from "./read-options.ts";

const PAIRS: ReadOptions = {
  headerRow: 0,
  names: ["from", "to"],
  types: { from: "text", to: "text" },
  spellings: "keep",
};

/** The table, and the options that give it. A list of pairs often has no header, and its first pair must not be lost as one. */
export async function readRelations(
  kind: TableName,
  read: (options: ReadOptions) => Promise<Table>,
): Promise<{ table: Table; options: ReadOptions }> {
  const options: ReadOptions = kind === "neighbours" ? PAIRS : { headerRow: 1, spellings: "keep" };
  const table = await read(options);
  if (kind !== "neighbours") return { table, options };
  const { from, to } = table;
  const later = new Set([...from.slice(1), ...to.slice(1)]);
  if (later.has(from[0]) || later.has(to[0]) || /^\d+$/.test(String(from[0]))) return { table, options };
  return { table: { from: from.slice(1), to: to.slice(1) }, options: { ...options, headerRow: 1 } };
}
