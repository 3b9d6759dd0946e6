import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { readBinary } from "./binary.ts";
import type { RawTable } from "./cells.ts";
import { readColumn } from "./column-rules.ts";
import type { TableColumn } from "./column-rules.ts";
import { readDelimited } from "./delimited.ts";
import { checkReadOptions } from "./read-options.ts";
import type { ReadOptions } from "./read-options.ts";

/** The content of a file. A string is the text itself, never a path. */
export type TableSource = string | Uint8Array | ArrayBuffer | Blob;

/** Columns by name. */
export type Table = Record<string, TableColumn>;

const PATH = /^(https?:\/\/[^\n]*|[^\n]*\.(csv|tsv|txt|dat|xlsx?|parquet|arrow|feather))$/i;

async function bytesOf(source: Exclude<TableSource, string>): Promise<Uint8Array> {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (typeof source?.arrayBuffer === "function") return new Uint8Array(await source.arrayBuffer());
  throw new CountmixError("invalid-file", `A table is read from text, bytes or a Blob; got ${quote(source)}.`);
}

export async function readRawTable(source: TableSource, options: ReadOptions): Promise<RawTable> {
  checkReadOptions(options);
  if (typeof source !== "string") {
    const bytes = await bytesOf(source);
    return (await readBinary(bytes, options)) ?? readDelimited(bytes, options);
  }
  if (source.length < 4096 && PATH.test(source)) {
    throw new CountmixError(
      "invalid-file",
      `${quote(source)} looks like a path, but a string is taken as the content of a file. Pass the bytes: ` +
        `await readFile(path) in Node, or await (await fetch(url)).blob() in a browser.`,
    );
  }
  return readDelimited(source, options);
}

export async function readTable(source: TableSource, options: ReadOptions = {}): Promise<Table> {
  const table = await readRawTable(source, options);
  return Object.fromEntries(table.columns.map((column) => [column.name, readColumn(column, table, options).values]));
}
