import type { RunOptions } from "../core/options.ts";
import type { Fitted } from "../fit/many/job.ts";
import type { ManyRequest } from "../fit/many/request.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { runBatches } from "./run.ts";

/** A worker gets the design once, and only the counts of the batch in hand. */
export async function fitEach(
  { shared, responses }: ManyRequest,
  { signal, workers, onProgress }: RunOptions<ReplicateProgress>,
): Promise<Fitted[]> {
  const all: Fitted[] = [];
  const onBatch = (batch: Fitted[]): void => {
    for (const fitted of batch) all.push(fitted);
    return onProgress?.({ completed: all.length, total: responses.length });
  };
  const range = { first: 0, count: responses.length, items: responses };
  await runBatches("many", shared, range, onBatch, { signal, workers, onProgress });
  return all;
}
