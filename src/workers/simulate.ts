import { checkLimit } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import type { Scopes } from "../predict/scope.ts";
import { planSimulation } from "../simulate/counts.ts";
import type { SimulateOptions, SimulationPlan } from "../simulate/counts.ts";
import { MAX_KEPT } from "../simulate/options.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { checkRunOptions } from "./settings.ts";
import { runBatches } from "./run.ts";
import type { Range } from "./schedule.ts";

type Options = SimulateOptions & RunOptions<ReplicateProgress>;

export interface Simulation {
  readonly scope: Scopes;
  readonly seed: number;
  /** `counts[replicate][row]`, with NaN in the rows that lack a value the model needs. */
  readonly counts: readonly Float64Array[];
}

/** Gives the counts of each replicate in turn. */
export interface SimulationStream extends Omit<Simulation, "counts">, AsyncIterable<Float64Array> {}

/** The array that holds a replicate costs about as much as this many counts. */
const ARRAY_OVERHEAD = 16;

/** Hands a range of replicates to `consume`, a batch at a time and in order. */
export function drawReplicates(
  plan: SimulationPlan,
  options: RunOptions<ReplicateProgress>,
  consume: (counts: Float64Array[]) => void | Promise<void>,
  range: Range = { first: 0, count: plan.replicates },
): Promise<void> {
  const rows = plan.source.design.inputRows;
  const onBatch = async (counts: Float64Array, first: number, length: number): Promise<void> => {
    await consume(Array.from({ length }, (_, r) => counts.subarray(r * rows, (r + 1) * rows)));
    return options.onProgress?.({ completed: first + length - range.first, total: range.count });
  };
  return runBatches("simulate", plan, range, onBatch, options);
}

/** Draws counts from a model, on its fitted rows or on `data`. */
export async function simulate(model: Model, options: Options): Promise<Simulation> {
  const plan = planSimulation(model, options ?? {});
  const cost = plan.replicates * (plan.source.design.inputRows + ARRAY_OVERHEAD);
  checkLimit(cost, MAX_KEPT, "numbers to keep", "Use simulateStream, or fewer replicates.", { option: "replicates" });
  const batches: Float64Array[][] = [];
  await drawReplicates(plan, options, (batch) => void batches.push(batch));
  return { scope: plan.scope, seed: plan.seed, counts: batches.flat() };
}

export async function* streamOf(
  plan: SimulationPlan,
  options: RunOptions<ReplicateProgress>,
): AsyncGenerator<Float64Array> {
  const { readable, writable } = new TransformStream<Float64Array[], Float64Array[]>();
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const failures: unknown[] = [];
  const work = drawReplicates(plan, options, (batch) => writer.write(batch))
    .then(() => writer.close())
    .catch((error) => {
      failures.push(error);
      return reader.cancel();
    });
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      for (const counts of next.value) if (failures.length === 0) yield counts;
    }
    if (failures.length > 0) throw failures[0];
  } finally {
    // The next write then fails, which ends the job.
    await reader.cancel();
    await work;
  }
}

/** The replicates of `simulate`, drawn only a little ahead of the loop that reads them. Leaving the loop ends the work. */
export function simulateStream(model: Model, options: Options): SimulationStream {
  const plan = planSimulation(model, options ?? {});
  checkRunOptions(options);
  return { scope: plan.scope, seed: plan.seed, [Symbol.asyncIterator]: () => streamOf(plan, options) };
}
