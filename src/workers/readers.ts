// What `runReader` can be asked to do. Requests and results must survive structuredClone.
import { inspectTable } from "../data/inspect.ts";
import type { ReadOptions } from "../data/read-options.ts";
import { readTable, type TableSource } from "../data/read.ts";
import type { Task } from "./protocol.ts";

interface ReadRequest {
  readonly source: TableSource;
  readonly options?: ReadOptions;
}

export const readers = {
  // async (request, report) => result
  readTable: ({ source, options }: ReadRequest) => readTable(source, options),
  inspectTable: ({ source, options }: ReadRequest) => inspectTable(source, options),
} satisfies Record<string, Task>;
