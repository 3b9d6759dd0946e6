// Typed arrays cross to and from a worker by transfer.
import { transfer } from "comlink";
import { nodeThreads } from "./platform.ts";

/** Below this size a clone is cheaper than a transfer. */
const TRANSFER_BYTES = 4096;

function isLarge(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && value.byteLength >= TRANSFER_BYTES;
}

export function largeBuffers(root: unknown): Set<ArrayBufferLike> {
  const buffers = new Set<ArrayBufferLike>();
  const reached = new Set([root]);
  for (const value of reached) {
    if (isLarge(value)) buffers.add(value.buffer);
    else if (typeof value === "object" && value !== null && !ArrayBuffer.isView(value)) {
      const children = Array.isArray(value) ? value : value instanceof Map ? value.values() : Object.values(value);
      for (const child of children) if (typeof child === "object") reached.add(child);
    }
  }
  return buffers;
}

/**
 * `root` with copies of its large arrays, marked for transfer: the caller keeps its own, to send again. Chromium clones an
 * array five times more slowly than it slices one, but in Node the clone is the quicker.
 */
export function copyToSend<T>(root: T): T {
  if (nodeThreads()) return root;
  const copies = new Map<unknown, Uint8Array>();
  const copyEntry = ([key, value]: [string, unknown]): [string, unknown] => [key, copy(value)];
  function copy(value: unknown): unknown {
    if (isLarge(value)) return copies.get(value) ?? copies.set(value, value.slice()).get(value);
    if (Array.isArray(value)) return typeof value[0] === "object" ? value.map(copy) : value;
    if (value instanceof Map) return new Map(Array.from(value, copyEntry));
    return value?.constructor === Object ? Object.fromEntries(Object.entries(value).map(copyEntry)) : value;
  }
  const sent = copy(root) as T;
  const buffers = Array.from(copies.values(), ({ buffer }) => buffer);
  return buffers.length > 0 ? transfer(sent, buffers) : root;
}
