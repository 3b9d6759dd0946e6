// The workers of this thread: started when work waits for them, lent out in order of asking, replaced when lost.
import { CountmixError } from "../core/errors.ts";
import { checkInteger, checkKeys, invalidOption, type RunOptions } from "../core/options.ts";
import { type Call, cancelAll } from "./call.ts";
import { cores, hasWorkers } from "./platform.ts";
import { Thread } from "./thread.ts";

/** Settings for all later calls. */
export interface Configuration {
  /** Where the file `countmix/worker` is served, for a page whose Content-Security-Policy forbids `blob:` workers. */
  workerUrl?: string | URL;
  /** How many workers calls share, unless one asks for more; by default one per core. 0 runs on the calling thread. */
  workers?: number;
}

const MOST_WORKERS = 256;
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

let configuration: Configuration = {};
let defaultWorkers: number | undefined;
let failedStarts = 0;
const threads = new Set<Thread>();
const starting = new Set<Thread>();
/** Started under an earlier configuration, and stopped when next free. */
const outdated = new WeakSet<Thread>();
/** With the timer that retires each. The last is the warmest. */
const idle = new Map<Thread, ReturnType<typeof setTimeout>>();
const waiting = new Set<Waiter>();

function poolSize(): number {
  return configuration.workers ?? (defaultWorkers ??= Math.min(cores(), MOST_WORKERS));
}

function leaveIdle(thread: Thread): void {
  clearTimeout(idle.get(thread));
  idle.delete(thread);
}

async function startThread(): Promise<void> {
  const thread = new Thread(() => {
    threads.delete(thread);
    leaveIdle(thread);
  });
  threads.add(thread);
  starting.add(thread);
  try {
    await thread.start(configuration.workerUrl);
    failedStarts = 0;
  } catch (error) {
    if (!outdated.has(thread) && ++failedStarts >= ATTEMPTS && threads.size === 0) {
      for (const { call } of waiting) call.fail(error);
    }
  }
  starting.delete(thread);
  release(thread);
}

function dispatch(): void {
  let unserved = 0;
  for (const waiter of waiting) {
    const thread = [...idle.keys()].pop();
    if (thread) {
      leaveIdle(thread);
      thread.keepAlive(true);
      waiter.lend(thread);
    } else if (++unserved > starting.size) {
      // Where no more will start, those that run do the work.
      if (threads.size >= waiter.capacity || (failedStarts >= ATTEMPTS && threads.size > 0)) return;
      void startThread();
    }
  }
  if (waiting.size === 0) failedStarts = 0;
}

function release(thread: Thread): void {
  if (outdated.has(thread)) void thread.stop("it was retired");
  if (thread.loss === undefined) {
    const timer = setTimeout(() => thread.stop("it was idle"), IDLE_MILLISECONDS);
    timer.unref?.();
    thread.keepAlive(false);
    idle.set(thread, timer);
  }
  dispatch();
}

function acquire(call: Call, workers: number): Promise<Thread> {
  return new Promise((resolve) => {
    call.check();
    const leave = (): void => void (waiting.delete(waiter), call.cleanups.delete(leave));
    const waiter: Waiter = {
      call,
      capacity: Math.max(workers, poolSize()),
      lend(thread) {
        leave();
        resolve(thread);
      },
    };
    waiting.add(waiter);
    call.cleanups.add(leave);
    dispatch();
  });
}

function stopIdle(): void {
  for (const thread of idle.keys()) void thread.stop("it was retired");
}

/** Runs `work` on the next free worker, and again on another if that one dies. */
export async function onThread<T>(call: Call, workers: number, work: (thread: Thread) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const thread = await acquire(call, workers);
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
      stopIdle();
    } finally {
      call.cleanups.delete(abandon);
      clearTimeout(grace);
      release(thread);
    }
  }
}

export function idleWorkers(): number {
  return idle.size;
}

export function closeJob(job: number): void {
  for (const thread of threads) thread.close(job);
}

/** Checks the options that all work shares, and gives the most workers to use. */
export function checkRunOptions({ signal, onProgress, workers }: RunOptions<never>): number {
  if (signal !== undefined && (typeof signal?.aborted !== "boolean" || !signal.addEventListener)) {
    throw invalidOption("signal", "an AbortSignal, such as controller.signal", signal);
  }
  if (onProgress !== undefined && typeof onProgress !== "function") {
    throw invalidOption("onProgress", "a function", onProgress);
  }
  const most = workers === undefined ? poolSize() : checkInteger("workers", workers, 0, MOST_WORKERS);
  return hasWorkers() ? most : 0;
}

/** Changes the given settings; `undefined` restores a default. Work in progress carries on. */
export function configure(options: Configuration): void {
  checkKeys(options, ["workerUrl", "workers"]);
  const { workerUrl, workers } = options;
  if (workers !== undefined) checkInteger("workers", workers, 0, MOST_WORKERS);
  const isUrl = typeof workerUrl === "string" ? workerUrl !== "" : /URL\]$/.test({}.toString.call(workerUrl));
  if (workerUrl !== undefined && !isUrl) throw invalidOption("workerUrl", "a URL or a string", workerUrl);
  const previous = configuration;
  configuration = { ...previous, ...options };
  if (configuration.workers === previous.workers && `${configuration.workerUrl}` === `${previous.workerUrl}`) return;
  for (const thread of threads) outdated.add(thread);
  stopIdle();
}

/** Cancels all work in progress and stops the workers, which frees their memory. A later call starts new ones. */
export async function shutdown(): Promise<void> {
  cancelAll();
  for (const thread of threads) outdated.add(thread);
  await Promise.all([...threads].map((thread) => thread.stop("it was shut down")));
}
