// The public readers. The parsers load on first use, so that a page whose data is not in a file never downloads them.
import { CountmixError } from "../core/errors.ts";
import type { Table } from "../core/frame.ts";
import { MAX_FILE_BYTES, checkLimit } from "../core/limits.ts";
import type { RunOptions } from "../core/options.ts";
import { quote } from "../core/text.ts";
import { frameData } from "../data/frame.ts";
import type { ReadOptions, ReadProgress, TableReport } from "../data/read-options.ts";
import { loadFor } from "./on-demand.ts";
import { runReader } from "./run.ts";

/** The content of a file. A string is the text itself, never a path. */
export type TableSource = string | Uint8Array | ArrayBuffer | Blob;

type Options = ReadOptions & RunOptions<ReadProgress>;

const PATH = /^(https?:\/\/[^\n]*|[^\n]*\.(csv|tsv|txt|dat|xlsx?|parquet|arrow|feather))$/i;

async function contentOf(source: TableSource): Promise<string | Uint8Array> {
  if (typeof source === "string") {
    if (source.length >= 4096 || !PATH.test(source)) return source;
    throw new CountmixError(
      "invalid-file",
      `${quote(source)} looks like a path, but a string is taken as the content of a file. Pass the bytes: ` +
        `await readFile(path) in Node, or await (await fetch(url)).blob() in a browser.`,
    );
  }
  const size = (source as Blob)?.size ?? (source as ArrayBuffer)?.byteLength ?? 0;
  checkLimit(size, MAX_FILE_BYTES, "bytes in the file", "Save only the columns that you need, or save it as Parquet.");
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (typeof source?.arrayBuffer === "function") return new Uint8Array(await source.arrayBuffer());
  throw new CountmixError("invalid-file", `A table is read from text, bytes or a Blob; got ${quote(source)}.`);
}

async function read(source: TableSource, given: Options, inspect: boolean): Promise<TableReport> {
  const [{ checkReadOptions }, own] = await loadFor(() => import("../data/read-options.ts"), given);
  const request = { options: checkReadOptions(own), source: await contentOf(source), inspect };
  const { data, ...report } = await runReader("read", request, own);
  return { ...report, data: frameData({ rows: report.rows, columns: data }) };
}

/**
 * Reads CSV, TSV, xlsx, Parquet or Arrow into an object of columns. Dates become days since 1970. What the file leaves
 * ambiguous rejects with a `CountmixError` that names the line and the option that settles it.
 */
export async function readTable(source: TableSource, options: Options = {}): Promise<Table> {
  return (await read(source, options, false)).data;
}

/**
 * Reads a file as `readTable` does, and says how each column was understood. An ambiguous column is reported instead
 * of stopping the reading, so that a user can settle it. A fault in the file as a whole still rejects.
 */
export function inspectTable(source: TableSource, options: Options = {}): Promise<TableReport> {
  return read(source, options, true);
}
