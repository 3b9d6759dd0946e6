// Spreads the batches of one job over workers, and hands their results on in order.
import type { Call } from "./call.ts";
import { openJob } from "./execute.ts";
import { nextTurn } from "./platform.ts";
import type { Pool } from "./pool.ts";
import type { Job } from "./protocol.ts";
import { type Range, Schedule } from "./schedule.ts";
import type { JobSetup, Thread } from "./thread.ts";

type OnBatch = (result: unknown, first: number, count: number) => void | Promise<void>;

/** The work that makes it worth calling on one more worker: one that is running, and one that has to start. */
const IDLE_WORTH_MILLISECONDS = 5;
const START_WORTH_MILLISECONDS = 50;

/** How far the workers may run ahead of the consumer. */
const BATCHES_PER_WORKER = 3;

let jobsStarted = 0;

export async function runHere(call: Call, job: Job, setup: unknown, range: Range, onBatch: OnBatch): Promise<void> {
  const schedule = new Schedule(range);
  const run = openJob(job, setup);
  let busy = 0;
  while (schedule.grainsLeft > 0) {
    call.check();
    const { first, count } = schedule.take(1);
    const start = performance.now();
    const { result, milliseconds } = run(first, count, range.items?.slice(first, first + count));
    schedule.record(count, milliseconds);
    await onBatch(result, first, count);
    busy += performance.now() - start;
    if (busy < IDLE_WORTH_MILLISECONDS) continue;
    busy = 0;
    await nextTurn();
  }
}

export class PooledJob {
  private readonly job: JobSetup;
  private readonly schedule: Schedule;
  /** Batches that are done and wait for their turn, by their first replicate. */
  private readonly finished = new Map<number, { result: unknown; count: number }>();
  /** How many workers to keep busy, and how many have been asked for or are at work. */
  private width = 1;
  private active = 0;
  private wake?: () => void;
  private slowStart?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly pool: Pool,
    private readonly call: Call,
    name: string,
    setup: unknown,
    private readonly range: Range,
    private readonly workers: number,
  ) {
    this.job = { id: ++jobsStarted, name, setup };
    this.schedule = new Schedule(range);
    call.cleanups.add(() => {
      clearTimeout(this.slowStart);
      this.pool.closeJob(this.job.id);
    });
  }

  async deliver(onBatch: OnBatch): Promise<void> {
    const end = this.range.first + this.range.count;
    this.fill();
    for (let first = this.range.first; first < end;) {
      while (!this.finished.has(first)) await new Promise<void>((resolve) => (this.wake = resolve));
      const { result, count } = this.finished.get(first)!;
      this.finished.delete(first);
      this.fill();
      // The workers get their next batches before the consumer takes up this thread.
      await nextTurn();
      this.call.check();
      await onBatch(result, first, count);
      first += count;
    }
  }

  /** Each batch queues for a worker anew, so that concurrent calls take turns. */
  private fill(): void {
    const room = BATCHES_PER_WORKER * this.width - this.finished.size;
    const wanted = Math.min(this.width, room, this.active + this.schedule.grainsLeft);
    while (!this.call.ended && this.active < wanted) {
      this.active++;
      this.runBatch().catch(this.call.fail);
    }
  }

  private widen(width: number): void {
    this.width = Math.max(this.width, Math.min(width, this.workers));
    this.fill();
  }

  private async runBatch(): Promise<void> {
    // Taken only once a worker is ready, so that none waits on one that is starting; kept for another attempt.
    let batch: Range | undefined;
    await this.pool.run(this.call, this.workers, async (thread: Thread) => {
      if (!batch && this.schedule.grainsLeft === 0) return;
      const { first, count } = (batch ??= this.schedule.take(this.width));
      this.slowStart ??= setTimeout(() => this.widen(this.workers), START_WORTH_MILLISECONDS);
      await thread.open(this.job);
      this.call.check();
      const items = this.range.items?.slice(first, first + count);
      const { result, milliseconds } = await thread.batch(this.job.id, first, count, items);
      clearTimeout(this.slowStart);
      this.schedule.record(count, milliseconds);
      this.finished.set(first, { result, count });
    });
    this.active--;
    const left = this.schedule.millisecondsLeft;
    const running = Math.min(Math.ceil(left / IDLE_WORTH_MILLISECONDS), this.active + this.pool.idleWorkers);
    this.widen(Math.max(running, Math.ceil(left / START_WORTH_MILLISECONDS)));
    this.wake?.();
  }
}
