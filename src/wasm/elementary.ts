// JavaScript's own exp and log differ in the last bit between runtimes, and that would carry into every replicate.
import { withEngine } from "./engine.ts";

const FUNCTIONS = ["exp", "log", "log1p", "log10", "log2", "sin", "cos"] as const;
/** Values go through the engine in blocks that stay in the cache. */
const BLOCK = 4096;

export type Elementary = (typeof FUNCTIONS)[number];

export function portableValues(name: Elementary, values: Float64Array): Float64Array {
  return withEngine((engine) => {
    const results = new Float64Array(values.length);
    const pointer = engine.kernels.createVector(Math.min(BLOCK, values.length));
    for (let first = 0; first < values.length; first += BLOCK) {
      const block = engine.view(pointer, Math.min(BLOCK, values.length - first));
      block.set(values.subarray(first, first + BLOCK));
      engine.kernels.applyElementary(FUNCTIONS.indexOf(name), pointer, block.length);
      results.set(block, first);
    }
    return results;
  });
}

export function portable(name: Elementary, value: number): number {
  return portableValues(name, Float64Array.of(value))[0];
}
