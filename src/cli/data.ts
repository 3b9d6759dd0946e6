import type { Table } from "../data/read.ts";
import { readInput } from "./files.ts";
import { readOptionsOf } from "./flags.ts";
import type { ReadingFlags } from "./flags.ts";

/** Reads a DATA argument. With `columns`, nothing odd in the file's other columns gets in the way. */
export async function readData(path: string, flags: ReadingFlags, columns?: readonly string[]): Promise<Table> {
  const [bytes, { readTable }] = await Promise.all([readInput(path), import("../data/read.ts")]);
  // A table of no columns would not even tell how many rows it has.
  return readTable(bytes, { ...readOptionsOf(flags), columns: columns?.length ? columns : undefined });
}
