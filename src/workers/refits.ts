import type { RunOptions } from "../core/options.ts";
import type { Replicates } from "../simulate/options.ts";
import { addTally, emptyTally } from "../simulate/refits.ts";
import type { Batch, Collector, Plan } from "../simulate/refits.ts";
import { runBatches } from "./run.ts";
import type { Range } from "./schedule.ts";

/** Runs a plan's replicates, or a range of them, and gathers them in their order. */
export async function runPlan<Head extends Replicates, Result, Progress>(
  { head, job }: Plan<Head>,
  collect: (head: Head) => Collector<Result, Progress>,
  options: RunOptions<Progress>,
  range: Range = { first: 0, count: head.replicates },
): Promise<Result> {
  const collector = collect(head);
  const tally = emptyTally();
  const onBatch = (batch: Batch): void => {
    addTally(tally, batch.tally);
    collector.add?.(batch.rows);
    return options.onProgress?.(collector.progress(tally));
  };
  await runBatches("refits", job, range, onBatch, options);
  return collector.result(tally);
}
