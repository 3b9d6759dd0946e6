// Counts and residuals from a model. Each call starts afresh, so no replicate can depend on what ran before it.
import type { Design } from "../core/design.ts";
import { withEngine } from "./engine.ts";
import type { Engine, Pointer } from "./engine.ts";
import { writeInput } from "./input.ts";
import { writePosterior } from "./posterior.ts";
import type { Past } from "./posterior.ts";

/** The effects at which a term is held, level by level. */
export interface HeldEffects {
  readonly means: Float64Array;
}

/** A model on some rows. A term without `levels` draws its effects from the population. */
export interface Source {
  readonly design: Design;
  readonly parameters: Float64Array;
  readonly levels?: readonly (HeldEffects | undefined)[];
}

export interface DrawRequest {
  readonly seed: number;
  readonly source: Source;
  /** The fitted rows, and for each term of posterior scope the level there (or -1) of each level of `source`. */
  readonly posterior?: { readonly past: Past; readonly links: readonly (Int32Array | undefined)[] };
}

/** A division of the rows into whole groups. */
export interface Groups {
  readonly codes: Int32Array;
  readonly count: number;
}

export function writeSimulator(engine: Engine, source: Source, input = writeInput(engine, source.design)): Pointer {
  const simulator = engine.kernels.createSimulator(input, engine.write(source.parameters));
  source.levels?.forEach((levels, term) => {
    if (levels) engine.kernels.holdEffects(simulator, term, engine.write(levels.means));
  });
  return simulator;
}

/** The counts of each replicate in turn. */
export function drawCounts({ seed, source, posterior }: DrawRequest, first: number, count: number): Float64Array {
  return withEngine((engine) => {
    const { kernels } = engine;
    const sampler = posterior ? kernels.createSampler(writePosterior(engine, posterior.past)) : 0;
    posterior?.links.forEach((places, term) => {
      if (places) kernels.linkSampler(sampler, term, engine.writeIndices(places), places.length);
    });
    const target = kernels.createVector(count * source.design.rows);
    kernels.drawReplicates(writeSimulator(engine, source), sampler, seed, first, count, target);
    return engine.read(target, count * source.design.rows);
  });
}

/** `type` is a place in `RESIDUAL_TYPES`. The source's levels hold its effects. */
export function rowResiduals(source: Source, type: number, seed: number): Float64Array {
  return withEngine((engine) => {
    const target = engine.kernels.createVector(source.design.rows);
    engine.kernels.writeResiduals(writeSimulator(engine, source), type, seed, target);
    return engine.read(target, source.design.rows);
  });
}
