// What passes between the pool and a worker.
import type { ErrorCode, ErrorDetails } from "../core/errors.ts";

export type Task = (request: never, report: (progress: unknown) => void) => unknown;
export type Job = (setup: never) => (first: number, count: number, items: never) => unknown;

/** Comlink keeps only the message of what is thrown, so failures travel as values. */
export type Answer<T> =
  | { readonly value: T }
  | { readonly foreseen: { code: ErrorCode; message: string; details: ErrorDetails } }
  | { readonly thrown: unknown };

export interface Timed {
  readonly result: unknown;
  readonly milliseconds: number;
}

/** What a worker exposes. Beside Comlink's messages it posts `{ progress }`, in order with them. */
export interface Service {
  /** Takes the engine if it needs one, holds the Web Lock of that name for life, and says which build it is. */
  start(module: WebAssembly.Module | undefined, lock: string): Promise<Answer<string>>;
  task(name: string, request: unknown, reporting: boolean): Promise<Answer<unknown>>;
  open(job: number, name: string, setup: unknown): Promise<Answer<void>>;
  batch(job: number, first: number, count: number, items: unknown): Promise<Answer<Timed>>;
  close(job: number): void;
}
