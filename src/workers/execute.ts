// Runs registered work on the thread that it is called on: a worker, or the caller's own.
import type { Job, Task, Timed } from "./protocol.ts";
import { jobs, tasks } from "./tasks.ts";

const PROGRESS_MILLISECONDS = 50;

/** `send` gets the first and the last report, and between them one in each interval. */
export function executeTask(name: string, request: unknown, send: (progress: unknown) => void): unknown {
  let due = 0;
  let held: { progress: unknown } | undefined;
  const result = (tasks as Record<string, Task>)[name](request as never, (progress) => {
    const now = performance.now();
    held = now < due ? { progress } : undefined;
    if (held) return;
    due = now + PROGRESS_MILLISECONDS;
    send(progress);
  });
  if (held) send(held.progress);
  return result;
}

export function openJob(name: string, setup: unknown): (first: number, count: number) => Timed {
  const run = (jobs as Record<string, Job>)[name](setup as never);
  return (first, count) => {
    const start = performance.now();
    const result = run(first, count);
    return { result, milliseconds: performance.now() - start };
  };
}
