// For the long computations that many pages never ask for. Their code loads on first use, outside the main entry.
import { invalidOption } from "../core/options.ts";
import type { RunOptions } from "../core/options.ts";
import { supervise } from "./call.ts";
import { loadChunk } from "./chunks.ts";
import { checkRunOptions } from "./settings.ts";

/** Arrays and plain objects are copied all the way down. Anything else, such as a signal, is kept. */
function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (ArrayBuffer.isView(value)) return structuredClone(value);
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, copyOf(each)]));
}

/** The module, and the options as they were at the call: the caller may change its own while the code loads. */
export async function loadFor<Module, Options extends RunOptions<never>>(
  load: () => Promise<Module>,
  options: Options,
): Promise<[Module, Options]> {
  if (typeof options !== "object" || options === null) throw invalidOption("options", "an object", options);
  const own = copyOf(options) as Options;
  checkRunOptions(options);
  return [await supervise(options.signal, () => loadChunk(load())), own];
}
