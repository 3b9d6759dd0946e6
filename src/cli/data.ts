import type { Table } from "../core/frame.ts";
import { readTable } from "../workers/read.ts";
import { readInput } from "./files.ts";
import { readOptionsOf } from "./flags.ts";
import type { ReadingFlags } from "./flags.ts";

/** Reads a DATA argument. With `columns`, nothing odd in the file's other columns gets in the way. */
export async function readData(path: string, flags: ReadingFlags, columns?: readonly string[]): Promise<Table> {
  const bytes = await readInput(path);
  // A table of no columns would not even tell how many rows it has.
  return readTable(bytes, { ...readOptionsOf(flags), columns: columns?.length ? columns : undefined, workers: 0 });
}
