// What can be said to the workers before their code has loaded.
import { checkInteger, checkKeys, invalidOption, type RunOptions } from "../core/options.ts";
import { cancelAll } from "./call.ts";
import { cores, hasWorkers } from "./platform.ts";

/** Settings for all later calls. */
export interface Configuration {
  /** Where the file `countmix/worker` is served, for a page whose Content-Security-Policy forbids `blob:` workers. */
  workerUrl?: string | URL;
  /** How many workers calls share, unless one asks for more; by default one per core. 0 runs on the calling thread. */
  workers?: number;
}

const MOST_WORKERS = 256;

/** Each pool joins as it is made. */
export const livePools: { retire(): void; stop(): Promise<void> }[] = [];

export let configuration: Configuration = {};
let defaultWorkers: number | undefined;

export function poolSize(): number {
  return configuration.workers ?? (defaultWorkers ??= Math.min(cores(), MOST_WORKERS));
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
  for (const pool of livePools) pool.retire();
}

/** Cancels all work in progress and stops the workers, which frees their memory. A later call starts new ones. */
export async function shutdown(): Promise<void> {
  cancelAll();
  await Promise.all(livePools.map((pool) => pool.stop()));
}
