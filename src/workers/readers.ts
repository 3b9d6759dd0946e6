// What `runReader` can be asked to do. Requests and results must survive structuredClone.
import { readSource } from "../data/read.ts";
import type { Task } from "./protocol.ts";

// async (request, report) => result
export const readers = { read: readSource } satisfies Record<string, Task>;
