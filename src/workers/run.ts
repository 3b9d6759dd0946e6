// The two ways to run the work that is registered in tasks.ts.
import type { RunOptions } from "../core/options.ts";
import { PooledJob, runHere } from "./batches.ts";
import { supervise } from "./call.ts";
import { executeTask } from "./execute.ts";
import { checkRunOptions, onThread } from "./pool.ts";
import type { Range } from "./schedule.ts";
import type { jobs, tasks } from "./tasks.ts";

type Tasks = typeof tasks;
type Jobs = typeof jobs;
type BatchOf<Job> = Job extends (setup: never) => (first: number, count: number) => infer Result ? Result : never;
type ProgressOf<Task> = Task extends (request: never, report: (progress: infer P) => void) => unknown ? P : never;

/** Runs one task on a worker. The request is copied when a worker takes it. Other keys of `options` are ignored. */
export async function runTask<Name extends keyof Tasks>(
  name: Name,
  request: Parameters<Tasks[Name]>[0],
  options: RunOptions<ProgressOf<Tasks[Name]>> = {},
): Promise<ReturnType<Tasks[Name]>> {
  const workers = checkRunOptions(options);
  const { signal, onProgress } = options;
  const result = await supervise(signal, async (call) => {
    const report = (progress: unknown): void => {
      try {
        if (!call.ended) Promise.resolve(onProgress?.(progress as ProgressOf<Tasks[Name]>)).catch(call.fail);
      } catch (error) {
        call.fail(error);
      }
    };
    if (workers > 0) return onThread(call, workers, (thread) => thread.task(name, request, onProgress && report));
    return executeTask(name, request, (progress) => {
      report(progress);
      call.check();
    });
  });
  return result as ReturnType<Tasks[Name]>;
}

/** Runs a range of replicates in batches on the workers. `onBatch` gets them in order, and is awaited. */
export async function runBatches<Name extends keyof Jobs>(
  name: Name,
  setup: Parameters<Jobs[Name]>[0],
  range: Range,
  onBatch: (result: BatchOf<Jobs[Name]>, first: number, count: number) => void | Promise<void>,
  options: RunOptions<never> = {},
): Promise<void> {
  const workers = checkRunOptions(options);
  const consume = onBatch as (result: unknown, first: number, count: number) => void | Promise<void>;
  await supervise(options.signal, (call) =>
    workers > 0
      ? new PooledJob(call, name, setup, range, workers).deliver(consume)
      : runHere(call, name, setup, range, consume),
  );
}
