import type { Design, LinearPart, RandomTerm } from "../core/design.ts";
import { familyCode } from "../core/family.ts";
import { PARTS } from "../core/parts.ts";
import { STRUCTURE_NAMES } from "../core/structures.ts";
import { Engine, withEngine } from "./engine.ts";
import type { Pointer } from "./engine.ts";

function writePart(engine: Engine, input: Pointer, { name, columns, offset }: LinearPart): void {
  const linear = engine.kernels.addPart(input, PARTS.indexOf(name), engine.write(offset));
  for (const { values, rows, term, penalty } of columns) {
    engine.kernels.addColumn(linear, engine.write(values), engine.writeIndices(rows), values.length);
    if (penalty === undefined) continue;
    const first = columns.findIndex((column) => column.term === term);
    engine.kernels.markSmooth(linear, first, penalty);
  }
}

function writeStructure(engine: Engine, { structure, levels, columns, dependence }: RandomTerm): Pointer {
  const kind = STRUCTURE_NAMES.indexOf(structure);
  if (!dependence) return engine.kernels.createStructure(kind, columns.length);
  const { coordinates, edges = [], matrix, setting = 0 } = dependence;
  return engine.kernels.createDependence(
    kind,
    levels.length,
    engine.write(coordinates),
    engine.writeIndices(edges),
    edges.length / 2,
    engine.write(matrix),
    setting,
  );
}

/** Copies a design into the engine, as an `Input` of `assembly/model/input.ts`. */
export function writeInput(engine: Engine, design: Design): Pointer {
  const { kernels } = engine;
  const [y, trials, weights] = [design.y, design.trials, design.weights].map((column) => engine.write(column));
  const input = kernels.createInput(design.rows, familyCode(design), y, trials, weights);
  for (const part of design.parts) writePart(engine, input, part);
  const written = new Map<Int32Array, Pointer>();
  for (const random of design.random) {
    const { part, codes, levels, columns } = random;
    const pointer = written.get(codes) ?? engine.writeIndices(codes);
    written.set(codes, pointer);
    const term = kernels.addTerm(input, PARTS.indexOf(part), pointer, levels.length, writeStructure(engine, random));
    for (const values of columns) kernels.addEffect(term, engine.write(values));
  }
  return input;
}

/** An engine with the design of its `owner` at the bottom of the arena. */
interface Keeper {
  readonly engine: Engine;
  readonly bottom: Pointer;
  owner?: object;
  input: Pointer;
}

/** Each engine reserves gigabytes of addresses, so shared designs take turns in one, which lives as long as any of them. */
let lastKeeper: WeakRef<Keeper> | undefined;

/** Runs a job on a design that has been written into an engine. */
export type WithInput = <T>(design: Design, job: (engine: Engine, input: Pointer) => T) => T;

export const withInput: WithInput = (design, job) => withEngine((engine) => job(engine, writeInput(engine, design)));

/** Stands in for `withInput` on designs that differ from this one only in their counts, and arranges their rows once. */
export function shareInput(shared: Design): WithInput {
  let keeper = lastKeeper?.deref();
  if (!keeper) {
    const engine = new Engine();
    lastKeeper = new WeakRef((keeper = { engine, bottom: engine.kernels.mark(), input: 0 }));
  }
  const owner = {};
  return ({ y }, job) => {
    const { engine, bottom } = keeper;
    if (keeper.owner !== owner) {
      keeper.owner = undefined;
      engine.kernels.release(bottom);
      keeper.input = engine.kernels.shareInput(writeInput(engine, shared));
      keeper.owner = owner;
    }
    return engine.run(() => {
      engine.kernels.setCounts(keeper.input, engine.write(y));
      return job(engine, keeper.input);
    });
  };
}
