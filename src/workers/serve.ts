// What every worker runs, in a browser and in Node.
import { type Endpoint, expose, transfer } from "comlink";
import { CountmixError } from "../core/errors.ts";
import { adoptModule } from "../wasm/module.ts";
import { largeBuffers } from "./buffers.ts";
import { executeTask, openJob } from "./execute.ts";
import { holdLock, nodeThreads } from "./platform.ts";
import type { Job, Answer, Service, Task } from "./protocol.ts";

/** The outcome of `work`, with its buffers marked for transfer, except those that later batches still need. */
async function attempt<T>(work: () => T | Promise<T>, kept?: Set<ArrayBufferLike>): Promise<Answer<T>> {
  try {
    const value = await work();
    const moved = [...largeBuffers(value)].filter((buffer) => !kept?.has(buffer));
    return transfer({ value }, moved);
  } catch (error) {
    if (!(error instanceof CountmixError)) return { thrown: error };
    return { foreseen: { code: error.code, message: error.message, details: error.details } };
  }
}

/** Answers the thread that started this one. */
export function serve(tasks: Record<string, Task>, jobs: Record<string, Job>): void {
  const port = (nodeThreads()?.parentPort ?? globalThis) as Endpoint;
  const openJobs = new Map<number, { run: ReturnType<typeof openJob>; kept: Set<ArrayBufferLike> }>();
  const service: Service = {
    async start(module, lock) {
      if (module) adoptModule(module);
      await holdLock(lock);
      return { value: COUNTMIX_BUILD };
    },
    task: (name, request, reporting) =>
      attempt(() => executeTask(tasks[name], request, (progress) => reporting && port.postMessage({ progress }))),
    open: (job, name, setup) =>
      attempt(() => void openJobs.set(job, { run: openJob(jobs[name], setup), kept: largeBuffers(setup) })),
    batch(job, first, count, items) {
      const { run, kept } = openJobs.get(job)!;
      return attempt(() => run(first, count, items), kept);
    },
    close: (job) => void openJobs.delete(job),
  };
  expose(service, port);
}
