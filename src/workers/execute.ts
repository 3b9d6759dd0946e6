// Runs work on the thread that it is called on: a worker, or the caller's own.
import type { Job, Task, Timed } from "./protocol.ts";

const PROGRESS_MILLISECONDS = 50;

/** `send` gets the first and the last report, and between them one in each interval. */
export async function executeTask(task: Task, request: unknown, send: (progress: unknown) => void): Promise<unknown> {
  let due = 0;
  let held: { progress: unknown } | undefined;
  const result = await task(request as never, (progress) => {
    const now = performance.now();
    held = now < due ? { progress } : undefined;
    if (held) return;
    due = now + PROGRESS_MILLISECONDS;
    send(progress);
  });
  if (held) send(held.progress);
  return result;
}

export function openJob(job: Job, setup: unknown): (first: number, count: number, items?: unknown) => Timed {
  const run = job(setup as never);
  return (first, count, items) => {
    const start = performance.now();
    const result = run(first, count, items as never);
    return { result, milliseconds: performance.now() - start };
  };
}
