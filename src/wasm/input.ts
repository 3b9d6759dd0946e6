import type { Design } from "../core/design.ts";
import { FAMILIES } from "../core/family.ts";
import type { Engine, Pointer } from "./engine.ts";

/** Copies a design into the engine, as an `Input` of `assembly/design/input.ts`. */
export function writeInput(engine: Engine, design: Design): Pointer {
  const { kernels } = engine;
  const input = kernels.createInput(design.rows, FAMILIES.indexOf(design.family), design.zero !== undefined);
  kernels.setRows(
    input,
    engine.write(design.y),
    engine.write(design.trials),
    engine.write(design.weights),
    engine.write(design.fixed.offset),
    engine.write(design.zero?.offset),
  );
  for (const part of [design.fixed, design.zero]) {
    for (const { values, rows } of part?.columns ?? []) {
      kernels.addColumn(input, part !== design.fixed, engine.write(values), engine.writeIndices(rows), values.length);
    }
  }
  const written = new Map<Int32Array, Pointer>();
  for (const { codes, levels, columns, correlated } of design.random) {
    const pointer = written.get(codes) ?? engine.writeIndices(codes);
    written.set(codes, pointer);
    const term = kernels.addTerm(input, pointer, levels.length, correlated);
    for (const values of columns) kernels.addEffect(term, engine.write(values));
  }
  return input;
}
