import type { Table } from "../core/frame.ts";
import { readTable } from "../workers/read.ts";
import { readInput } from "./files.ts";
import { readOptionsOf } from "./flags.ts";
import type { ReadingFlags } from "./flags.ts";

/** Reads a DATA argument. With `columns`, nothing odd in the file's other columns gets in the way. */
export async function readData(
  source: string | Uint8Array,
  flags: ReadingFlags,
  columns?: readonly string[],
): Promise<Table> {
  const bytes = typeof source === "string" ? await readInput(source) : source;
  // A table of no columns would not even tell how many rows it has.
  return readTable(bytes, { ...readOptionsOf(flags), columns: columns?.length ? columns : undefined, workers: 0 });
}

/** Columns as text, so that an id keeps its leading zeros, its long digits and its spelling. */
export function readAsWritten(bytes: Uint8Array, flags: ReadingFlags, columns: readonly string[]): Promise<Table> {
  const types = Object.fromEntries(columns.map((name) => [name, "text" as const]));
  return readData(
    bytes,
    { ...flags, types, spellings: "keep", dateOrder: undefined, missing: undefined, defaultMissing: false },
    columns,
  );
}
