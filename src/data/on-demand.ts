// The public readers. They load on first use, so that a page whose data is not in a file never downloads them.
import type { TableReport } from "./inspect.ts";
import type { ReadOptions } from "./read-options.ts";
import type { Table, TableSource } from "./read.ts";

/**
 * Reads CSV, TSV, xlsx, Parquet or Arrow into an object of columns. Dates become days since 1970. What the file leaves
 * ambiguous rejects with a `CountmixError` that names the line and the option that settles it.
 */
export async function readTable(source: TableSource, options?: ReadOptions): Promise<Table> {
  return (await import("./read.ts")).readTable(source, options);
}

/**
 * Reads a file as `readTable` does, and says how each column was understood. An ambiguous column is reported instead
 * of stopping the reading, so that a user can settle it. A fault in the file as a whole still rejects.
 */
export async function inspectTable(source: TableSource, options?: ReadOptions): Promise<TableReport> {
  return (await import("./inspect.ts")).inspectTable(source, options);
}
