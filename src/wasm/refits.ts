// Refits to ranges of replicates. Each call starts afresh, so no replicate can depend on what ran before it.
import { PIVOTS } from "../core/adjustment.ts";
import type { Design } from "../core/design.ts";
import type { Quadrature } from "../core/model.ts";
import { designLayout } from "../core/parameters.ts";
import { liesWithin, unitsOf } from "../core/nesting.ts";
import { withEngine } from "./engine.ts";
import type { Pointer } from "./engine.ts";
import { nodesOf } from "./fit.ts";
import { writeInput } from "./input.ts";
import { writeSimulator } from "./simulate.ts";
import type { Groups, Source } from "./simulate.ts";

export interface Refitted {
  readonly design: Design;
  readonly quadrature: Quadrature;
  readonly start?: Float64Array;
}

export interface Refitting {
  readonly seed: number;
  /** Where the counts come from. Without it, each replicate resamples the `groups` of the refitted design. */
  readonly source?: Source;
  readonly refitted: Refitted;
  /** Whether to find standard errors. */
  readonly errors: boolean;
  /** For a likelihood-ratio test. */
  readonly smaller?: Refitted;
  /** Whether errors and tests allow for the variances being estimated. It needs `errors`. */
  readonly adjusted?: boolean;
  /** The coefficients under test, and whether the test is Wald's. */
  readonly tested?: readonly number[];
  readonly byWald?: boolean;
  /** Where those are a smooth's, its place among the smooths. It has a test of its own. */
  readonly smooth?: number;
  readonly groups?: Groups;
  /** The `groups` that stand in for the rows of every design. */
  readonly picks?: Int32Array;
}

/** Places in a record, as in `assembly/simulate/analysis.ts`. The values are followed by their limits, variances and any pivots. */
export const REFIT_FIELD = { outcome: 0, singular: 1, statistic: 2, denominatorDf: 3, values: 4 } as const;

export function recordWidth({ refitted, adjusted, tested }: Refitting): number {
  return REFIT_FIELD.values + (3 + (adjusted && !tested ? PIVOTS.length : 0)) * designLayout(refitted.design).size;
}

/** As in `assembly/simulate/refit.ts`. */
export const OUTCOME = { separated: 2, notConverged: 3, degenerate: 4 } as const;

/** The record of each replicate in turn. */
export function refitRecords(job: Refitting, first: number, count: number): Float64Array {
  const { seed, source, refitted, smaller, adjusted = false, tested, byWald = false, groups, picks } = job;
  return withEngine((engine) => {
    const { kernels } = engine;
    function resamplerOf(design: Design, input: Pointer): Pointer {
      const inside = design.random.map((term) => Number(liesWithin(unitsOf(term), groups!.codes)));
      return kernels.createResampler(
        input,
        engine.writeIndices(groups!.codes),
        groups!.count,
        engine.writeIndices(inside),
      );
    }
    function inputOf(design: Design): Pointer {
      const input = writeInput(engine, design);
      return picks ? kernels.takeGroups(resamplerOf(design, input), engine.writeIndices(picks), picks.length) : input;
    }
    function analysisOf({ design, quadrature, start }: Refitted, input: Pointer): Pointer {
      return kernels.createAnalysis(
        input,
        nodesOf(quadrature),
        engine.write(start),
        designLayout(design).size,
        job.errors,
      );
    }
    const input = inputOf(refitted.design);
    const analysis = analysisOf(refitted, input);
    const rival = smaller ? analysisOf(smaller, inputOf(smaller.design)) : 0;
    kernels.setTest(analysis, adjusted, rival, engine.writeIndices(tested), tested?.length ?? 0, byWald);
    kernels.testSmooth(analysis, job.smooth ?? -1);
    const length = count * recordWidth(job);
    const target = kernels.createVector(length);
    if (source) {
      const simulator = writeSimulator(
        engine,
        source,
        source.design === refitted.design ? input : inputOf(source.design),
      );
      kernels.refitSimulated(analysis, simulator, seed, first, count, target);
    } else kernels.refitResampled(analysis, resamplerOf(refitted.design, input), seed, first, count, target);
    return engine.read(target, length);
  });
}

/** Rows whose means are wanted under each refit. */
export interface Predicted {
  readonly design: Design;
  /** Of each term in turn, level by level. */
  readonly effects: Float64Array;
  /** 1 for each term that is integrated over the population. It has one level. */
  readonly marginal: readonly number[];
}

/** Every row's mean under each set of parameters in turn. */
export function replicateMeans({ design, effects, marginal }: Predicted, parameters: Float64Array): Float64Array {
  const { size } = designLayout(design);
  const count = parameters.length / size;
  return withEngine((engine) => {
    const target = engine.kernels.createVector(count * design.rows);
    const input = writeInput(engine, design);
    engine.kernels.replicateMeans(
      input,
      engine.write(parameters),
      size,
      count,
      engine.write(effects),
      engine.writeIndices(marginal),
      target,
    );
    return engine.read(target, count * design.rows);
  });
}
