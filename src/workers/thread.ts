import { type Remote, wrap } from "comlink";
import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { loadModule } from "../wasm/module.ts";
import { copyToSend } from "./buffers.ts";
import { watchLock } from "./platform.ts";
import type { Answer, Service, Timed } from "./protocol.ts";
import { type Kind, loadScript } from "./source.ts";
import { spawn, type Spawned } from "./spawn.ts";

const START_MILLISECONDS = 10_000;

/** Each open job holds a WebAssembly memory, of which a browser allows about a hundred. */
const MOST_OPEN_JOBS = 4;

/** One call of `runBatches`, as a worker knows it. */
export interface JobSetup {
  readonly id: number;
  readonly name: string;
  readonly setup: unknown;
}

function startError(url: string | URL | undefined, cause: string): CountmixError {
  const remedy = /trusted/i.test(cause)
    ? "The page's Content-Security-Policy has require-trusted-types-for: give configure({ workerUrl }) a " +
      "TrustedScriptURL of the file countmix/worker."
    : url === undefined
      ? "If the page has a Content-Security-Policy, add blob: to worker-src, or serve the file countmix/worker " +
        "yourself and name it in configure({ workerUrl })."
      : `Check that ${quote(url)} is the file countmix/worker, on the page's own origin, and that worker-src in ` +
        "any Content-Security-Policy allows it.";
  return new CountmixError("worker", `A worker could not start (${cause}). ${remedy}`);
}

function copyError({ message }: Error): CountmixError {
  return new CountmixError(
    "invalid-option",
    `An argument could not be copied to a worker: ${quote(message)}. Pass plain data, not a function or a reactive ` +
      "proxy (keep a model in shallowRef in Vue, or in $state.raw in Svelte).",
  );
}

/** One worker, which does one thing at a time. Unlike a bare Comlink call, a call rejects if the worker dies. */
export class Thread {
  /** Why the worker is gone, once it is. */
  loss?: string;
  private worker?: Spawned;
  private service!: Remote<Service>;
  private interrupt?: (error: Error) => void;
  private onProgress?: (progress: unknown) => void;
  /** From the least recently used. */
  private readonly openJobs = new Set<number>();

  constructor(private readonly onLoss: () => void) {}

  async start(kind: Kind, url: string | URL | undefined): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      const script = url === undefined ? { text: await loadScript(kind) } : { url };
      if (this.loss !== undefined) throw new Error(this.loss);
      timer = setTimeout(() => this.stop("it did not answer"), START_MILLISECONDS);
      this.worker = spawn(script, (cause) => this.stop(cause));
      this.service = wrap(this.worker.endpoint);
      this.worker.endpoint.addEventListener("message", (event) => {
        const { data } = event as MessageEvent;
        if (data?.progress !== undefined) this.onProgress?.(data.progress);
      });
      const module = kind === "engine" ? await loadModule() : undefined;
      const lock = `countmix ${Math.random()}`;
      const build = await this.ask<string>(() => this.service.start(module, lock));
      if (build !== COUNTMIX_BUILD) throw new Error("its script is from another version of countmix");
      void watchLock(lock, () => void this.stop("it was closed"));
    } catch (error) {
      void this.stop("it could not start");
      throw error instanceof CountmixError ? error : startError(url, (error as Error).message);
    } finally {
      clearTimeout(timer);
    }
  }

  async stop(cause: string): Promise<void> {
    if (this.loss !== undefined) return;
    this.loss = cause;
    this.interrupt?.(new Error(cause));
    this.onLoss();
    await this.worker?.terminate();
  }

  keepAlive(alive: boolean): void {
    this.worker?.keepAlive(alive);
  }

  async task(name: string, request: unknown, onProgress?: (progress: unknown) => void): Promise<unknown> {
    this.onProgress = onProgress;
    try {
      return await this.ask(() => this.service.task(name, copyToSend(request), onProgress !== undefined));
    } finally {
      this.onProgress = undefined;
    }
  }

  /** Sends the job's setup, unless this worker already has it. */
  async open({ id, name, setup }: JobSetup): Promise<void> {
    const isOpen = this.openJobs.delete(id);
    this.openJobs.add(id);
    if (isOpen) return;
    if (this.openJobs.size > MOST_OPEN_JOBS) this.close(this.openJobs.values().next().value!);
    await this.ask(() => this.service.open(id, name, copyToSend(setup)));
  }

  batch(job: number, first: number, count: number, items?: unknown): Promise<Timed> {
    return this.ask(() => this.service.batch(job, first, count, items));
  }

  close(job: number): void {
    if (this.openJobs.delete(job) && this.loss === undefined) void this.service.close(job);
  }

  private async ask<T>(send: () => Promise<Answer<T>>): Promise<T> {
    if (this.loss !== undefined) throw new Error(this.loss);
    const outcome = await new Promise<Answer<T>>((resolve, reject) => {
      this.interrupt = reject;
      send().then(resolve, (error) => reject(error.name === "DataCloneError" ? copyError(error) : error));
    }).finally(() => (this.interrupt = undefined));
    if ("value" in outcome) return outcome.value;
    if ("thrown" in outcome) throw outcome.thrown;
    throw new CountmixError(outcome.foreseen.code, outcome.foreseen.message, outcome.foreseen.details);
  }
}
