import type { Design, LinearPart } from "../core/design.ts";
import { FAMILIES } from "../core/family.ts";
import { PARTS } from "../core/parts.ts";
import { STRUCTURE_NAMES } from "../core/structures.ts";
import type { Engine, Pointer } from "./engine.ts";

function writePart(engine: Engine, input: Pointer, { name, columns, offset }: LinearPart): void {
  const linear = engine.kernels.addPart(input, PARTS.indexOf(name), engine.write(offset));
  for (const { values, rows } of columns) {
    engine.kernels.addColumn(linear, engine.write(values), engine.writeIndices(rows), values.length);
  }
}

/** Copies a design into the engine, as an `Input` of `assembly/model/input.ts`. */
export function writeInput(engine: Engine, design: Design): Pointer {
  const { kernels } = engine;
  const [y, trials, weights] = [design.y, design.trials, design.weights].map((column) => engine.write(column));
  const input = kernels.createInput(design.rows, FAMILIES.indexOf(design.family), y, trials, weights);
  for (const part of design.parts) writePart(engine, input, part);
  const written = new Map<Int32Array, Pointer>();
  for (const { part, structure, codes, levels, columns } of design.random) {
    const pointer = written.get(codes) ?? engine.writeIndices(codes);
    written.set(codes, pointer);
    const covariance = kernels.createStructure(STRUCTURE_NAMES.indexOf(structure), columns.length);
    const term = kernels.addTerm(input, PARTS.indexOf(part), pointer, levels.length, covariance);
    for (const values of columns) kernels.addEffect(term, engine.write(values));
  }
  return input;
}
