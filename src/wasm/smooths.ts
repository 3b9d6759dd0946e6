import type { Smooth } from "../core/model.ts";
import { smoothsOf } from "../core/smooths.ts";
import type { Pointer } from "./engine.ts";
import type { EngineFit } from "./fit.ts";

/** `adjustment` is 0 where the variances count as known. */
export function readSmooths({ engine, design, pointer }: EngineFit, adjustment: Pointer): Smooth[] {
  const smooths = smoothsOf(design);
  if (smooths.length === 0) return [];
  const target = engine.kernels.createVector(2 * smooths.length);
  engine.kernels.smoothResults(pointer, adjustment, target);
  const results = engine.view(target, 2 * smooths.length);
  return smooths.map((smooth, k) => ({ ...smooth, edf: results[2 * k], pValue: results[2 * k + 1] }));
}
