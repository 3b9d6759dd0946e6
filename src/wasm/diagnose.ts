// The statistics and refits behind a diagnosis.
import type { Design } from "../core/design.ts";
import type { Quadrature } from "../core/model.ts";
import { withEngine } from "./engine.ts";
import type { Engine, Pointer } from "./engine.ts";
import { nodesOf } from "./fit.ts";
import { writeInput } from "./input.ts";
import { REFIT_FIELD } from "./refits.ts";
import { writeSimulator } from "./simulate.ts";
import type { Groups } from "./simulate.ts";

/** Places in a record, as in `assembly/diagnose/statistics.ts`. The zeros are followed by their mean and variance. */
export const CHECK_FIELD = {
  outcome: 0,
  singular: 1,
  dispersion: 2,
  zeros: 3,
  upperTail: 6,
  estimates: 7,
  probes: 12,
} as const;

const PROBES = ["frequencies", "quantiles", "fittedMean", "means", "spreads", "pairs", "shape"] as const;

/** The number of the data among the replicates. */
const OBSERVED = -1;

/** Adds `size` numbers to each record. */
export interface Probe {
  readonly kind: (typeof PROBES)[number];
  readonly size: number;
  /**
   * Quantiles: their ranks, from 0. Fitted mean: the ranks that end each bin but the last. Means and spreads: each row's
   * bin. Pairs: each row's cell or -1, unless each row is one. Shape: the number of a random term.
   */
  readonly codes?: ArrayLike<number>;
  /** Frequencies: the last count of each bin but the last. Pairs: the weight of each. */
  readonly numbers?: ArrayLike<number>;
  /** Of cells, end to end. */
  readonly pairs?: ArrayLike<number>;
}

export interface Inspection {
  readonly design: Design;
  readonly parameters: Float64Array;
  readonly quadrature: Quadrature;
  readonly seed: number;
  readonly probes: readonly Probe[];
  readonly factors: readonly Groups[];
}

export interface Omission {
  readonly factor: number;
  readonly level: number;
}

/** Gives a function from a replicate's number to its record and, for the data, the rows' scores. */
function inspector(engine: Engine, job: Inspection, input: Pointer): (replicate: number) => [Float64Array, Pointer] {
  const { kernels } = engine;
  const { parameters, quadrature, seed } = job;
  const simulator = writeSimulator(engine, job, input);
  const start = engine.write(parameters);
  const probes = kernels.createProbes();
  let width: number = CHECK_FIELD.probes;
  for (const { kind, size, codes, numbers, pairs = [] } of job.probes) {
    kernels.addProbe(
      probes,
      PROBES.indexOf(kind),
      size,
      engine.writeIndices(codes),
      engine.write(numbers),
      engine.writeIndices(pairs),
      pairs.length / 2,
    );
    width += size;
  }
  const nodes = nodesOf(quadrature);
  return (replicate) => {
    const record = kernels.createVector(width);
    const scores = kernels.inspectReplicate(
      simulator,
      probes,
      nodes,
      start,
      parameters.length,
      seed,
      replicate,
      record,
    );
    return [engine.read(record, width), scores];
  };
}

/** The record of the data, and for each factor a rough measure of every level's influence. */
export function inspectData(job: Inspection & { covariance: Float64Array }): {
  record: Float64Array;
  influences: Float64Array[];
} {
  return withEngine((engine) => {
    const input = writeInput(engine, job.design);
    const [record, scores] = inspector(engine, job, input)(OBSERVED);
    const covariance = engine.write(job.covariance);
    const size = job.parameters.length;
    const influences = (scores ? job.factors : []).map(({ codes, count }) => {
      const target = engine.kernels.createVector(count);
      engine.kernels.roughInfluence(input, scores, covariance, size, engine.writeIndices(codes), count, target);
      return engine.read(target, count);
    });
    return { record, influences };
  });
}

/** Numbers from 0 are replicates. The omissions lead up to -1, and each gives a record as `refitRecords` does. */
export function diagnosisJob(
  job: Inspection & { omissions: readonly Omission[] },
): (first: number, count: number) => Float64Array[] {
  const { design, parameters, quadrature, factors, omissions } = job;
  return (first, count) =>
    withEngine((engine) => {
      const { kernels } = engine;
      const input = writeInput(engine, design);
      const inspect = inspector(engine, job, input);
      const size = parameters.length;
      const analysis =
        first < 0 ? kernels.createAnalysis(input, nodesOf(quadrature), engine.write(parameters), size, false) : 0;
      // The omissions come first, since a replicate overwrites the counts.
      return Array.from({ length: count }, (_, k) => {
        if (first + k >= 0) return inspect(first + k)[0];
        const { factor, level } = omissions.at(first + k)!;
        const record = kernels.createVector(REFIT_FIELD.values + 3 * size);
        kernels.refitWithout(analysis, engine.writeIndices(factors[factor].codes), level, record);
        return engine.read(record, REFIT_FIELD.values + 2 * size);
      });
    });
}
