// The ways to run the work that is registered in tasks.ts and readers.ts. This thread loads those only to do the
// work itself.
import type { RunOptions } from "../core/options.ts";
import { supervise } from "./call.ts";
import { loadChunk } from "./chunks.ts";
import type { Pool } from "./pool.ts";
import type { Task } from "./protocol.ts";
import type { readers } from "./readers.ts";
import type { Range } from "./schedule.ts";
import { checkRunOptions, configuration } from "./settings.ts";
import { type Kind, loadScript } from "./source.ts";
import type { jobs, tasks } from "./tasks.ts";

type Tasks = typeof tasks;
type Readers = typeof readers;
type Jobs = typeof jobs;
type BatchOf<Job> = Job extends (setup: never) => (...batch: never[]) => infer Result ? Result : never;
type ProgressOf<Task> = Task extends (request: never, report: (progress: infer P) => void) => unknown ? P : never;

/** The workers' script downloads side by side with the pool's code. */
async function loadPool(kind: Kind): Promise<Pool> {
  const script = configuration.workerUrl === undefined && loadScript(kind);
  const [{ pools }] = await Promise.all([loadChunk(import("./pool.ts")), script]);
  return pools[kind];
}

/** `here` gives the task for when there are no workers. */
async function runOn<Result>(
  kind: Kind,
  name: string,
  request: unknown,
  options: RunOptions<never>,
  here: () => Task | Promise<Task>,
): Promise<Result> {
  const workers = checkRunOptions(options);
  const { signal, onProgress } = options;
  const result = await supervise(signal, async (call) => {
    const report = (progress: unknown): void => {
      try {
        if (!call.ended) Promise.resolve(onProgress?.(progress as never)).catch(call.fail);
      } catch (error) {
        call.fail(error);
      }
    };
    if (workers > 0)
      return (await loadPool(kind)).run(call, workers, (thread) => thread.task(name, request, onProgress && report));
    const [task, { executeTask }] = await Promise.all([here(), loadChunk(import("./execute.ts"))]);
    call.check();
    return executeTask(task, request, (progress) => {
      report(progress);
      call.check();
    });
  });
  return result as Result;
}

/** Runs one task on a worker. The request is copied when a worker takes it. Other keys of `options` are ignored. */
export function runTask<Name extends keyof Tasks>(
  name: Name,
  request: Parameters<Tasks[Name]>[0],
  options: RunOptions<ProgressOf<Tasks[Name]>> = {},
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
  return runOn("engine", name, request, options, async () => (await loadChunk(import("./tasks.ts"))).tasks[name]);
}

/** Runs a reader as `runTask` runs a task. */
export function runReader<Name extends keyof Readers>(
  name: Name,
  request: Parameters<Readers[Name]>[0],
  options: RunOptions<ProgressOf<Readers[Name]>> = {},
): Promise<Awaited<ReturnType<Readers[Name]>>> {
  return runOn("readers", name, request, options, async () => (await loadChunk(import("./readers.ts"))).readers[name]);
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
  await supervise(options.signal, async (call) => {
    const [{ PooledJob, runHere }, pool] = await Promise.all([
      loadChunk(import("./batches.ts")),
      workers > 0 && loadPool("engine"),
    ]);
    call.check();
    if (pool) return new PooledJob(pool, call, name, setup, range, workers).deliver(consume);
    return runHere(call, (await loadChunk(import("./tasks.ts"))).jobs[name], setup, range, consume);
  });
}
