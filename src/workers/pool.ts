// The workers of this thread: started when work waits for them, lent out in order of asking, replaced when lost.
import { CountmixError } from "../core/errors.ts";
import type { Call } from "./call.ts";
import { configuration, livePools, poolSize } from "./settings.ts";
import type { Kind } from "./source.ts";
import { Thread } from "./thread.ts";

const ATTEMPTS = 3;

/** A worker whose call has ended gets this long to finish, which spares starting another, and is then stopped. */
const GRACE_MILLISECONDS = 60;
const IDLE_MILLISECONDS = 60_000;

interface Waiter {
  readonly call: Call;
  /** How many workers the pool may grow to for this call. */
  readonly capacity: number;
  readonly lend: (thread: Thread) => void;
}

export class Pool {
  private failedStarts = 0;
  private readonly threads = new Set<Thread>();
  private readonly starting = new Set<Thread>();
  /** Started under an earlier configuration, and stopped when next free. */
  private readonly outdated = new WeakSet<Thread>();
  /** With the timer that retires each. The last is the warmest. */
  private readonly idle = new Map<Thread, ReturnType<typeof setTimeout>>();
  private readonly waiting = new Set<Waiter>();

  constructor(private readonly kind: Kind) {
    livePools.push(this);
  }

  get idleWorkers(): number {
    return this.idle.size;
  }

  /** Runs `work` on the next free worker, and again on another if that one dies. */
  async run<T>(call: Call, workers: number, work: (thread: Thread) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const thread = await this.acquire(call, workers);
      let grace: ReturnType<typeof setTimeout> | undefined;
      const abandon = (): void => void (grace = setTimeout(() => thread.stop("it was cancelled"), GRACE_MILLISECONDS));
      call.cleanups.add(abandon);
      try {
        call.check();
        return await work(thread);
      } catch (error) {
        if (thread.loss === undefined || call.ended) throw error;
        if (attempt === ATTEMPTS) {
          throw new CountmixError(
            "worker",
            `A worker died on each of ${ATTEMPTS} attempts at this work (${thread.loss}). Memory may have run out: ` +
              "use fewer workers or less data.",
          );
        }
        // What killed this one may have killed the idle ones, and the news be on its way.
        this.stopIdle();
      } finally {
        call.cleanups.delete(abandon);
        clearTimeout(grace);
        this.release(thread);
      }
    }
  }

  closeJob(job: number): void {
    for (const thread of this.threads) thread.close(job);
  }

  /** Stops each worker once it is free. */
  retire(): void {
    for (const thread of this.threads) this.outdated.add(thread);
    this.stopIdle();
  }

  async stop(): Promise<void> {
    for (const thread of this.threads) this.outdated.add(thread);
    await Promise.all([...this.threads].map((thread) => thread.stop("it was shut down")));
  }

  private stopIdle(): void {
    for (const thread of this.idle.keys()) void thread.stop("it was retired");
  }

  private leaveIdle(thread: Thread): void {
    clearTimeout(this.idle.get(thread));
    this.idle.delete(thread);
  }

  private async startThread(): Promise<void> {
    const thread = new Thread(() => {
      this.threads.delete(thread);
      this.leaveIdle(thread);
    });
    this.threads.add(thread);
    this.starting.add(thread);
    try {
      await thread.start(this.kind, configuration.workerUrl);
      this.failedStarts = 0;
    } catch (error) {
      if (!this.outdated.has(thread) && ++this.failedStarts >= ATTEMPTS && this.threads.size === 0) {
        for (const { call } of this.waiting) call.fail(error);
      }
    }
    this.starting.delete(thread);
    this.release(thread);
  }

  private dispatch(): void {
    let unserved = 0;
    for (const waiter of this.waiting) {
      const thread = [...this.idle.keys()].pop();
      if (thread) {
        this.leaveIdle(thread);
        thread.keepAlive(true);
        waiter.lend(thread);
      } else if (++unserved > this.starting.size) {
        // Where no more will start, those that run do the work.
        const { size } = this.threads;
        if (size >= waiter.capacity || (this.failedStarts >= ATTEMPTS && size > 0)) return;
        void this.startThread();
      }
    }
    if (this.waiting.size === 0) this.failedStarts = 0;
  }

  private release(thread: Thread): void {
    if (this.outdated.has(thread)) void thread.stop("it was retired");
    if (thread.loss === undefined) {
      const timer = setTimeout(() => thread.stop("it was idle"), IDLE_MILLISECONDS);
      timer.unref?.();
      thread.keepAlive(false);
      this.idle.set(thread, timer);
    }
    this.dispatch();
  }

  private acquire(call: Call, workers: number): Promise<Thread> {
    return new Promise((resolve) => {
      call.check();
      const leave = (): void => void (this.waiting.delete(waiter), call.cleanups.delete(leave));
      const waiter: Waiter = {
        call,
        capacity: Math.max(workers, poolSize()),
        lend(thread) {
          leave();
          resolve(thread);
        },
      };
      this.waiting.add(waiter);
      call.cleanups.add(leave);
      this.dispatch();
    });
  }
}

/** Files are read by workers of their own, so that a fit never downloads the readers. */
export const pools: Readonly<Record<Kind, Pool>> = { engine: new Pool("engine"), readers: new Pool("readers") };
