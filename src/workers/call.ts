// The life of one asynchronous call: it ends once, by its result, a failure or cancellation.
import { CountmixError } from "../core/errors.ts";

/** The calls in progress by their signal, which gets one listener for all of them: Node warns past ten. */
const running = new Map<AbortSignal | undefined, Set<Call>>();

function cancelled(): CountmixError {
  return new CountmixError("cancelled", "The work was cancelled.");
}

function onAbort(this: AbortSignal): void {
  for (const call of running.get(this) ?? []) call.fail(cancelled());
}

export function cancelAll(): void {
  for (const calls of running.values()) for (const call of calls) call.fail(cancelled());
}

export class Call {
  ended = false;
  /** Run when the call ends, however it does. */
  readonly cleanups = new Set<() => void>();

  constructor(private readonly reject: (error: unknown) => void) {}

  /** Rejects the caller's promise at once, whatever the work is waiting for. */
  readonly fail = (error: unknown): void => {
    this.reject(error);
    this.end();
  };

  /** Stops work that nobody waits for any more. */
  check(): void {
    if (this.ended) throw cancelled();
  }

  end(): void {
    this.ended = true;
    for (const cleanup of this.cleanups) cleanup();
    this.cleanups.clear();
  }
}

export function supervise<T>(signal: AbortSignal | undefined, work: (call: Call) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw cancelled();
    const call = new Call(reject);
    const calls = running.get(signal) ?? new Set();
    running.set(signal, calls.add(call));
    signal?.addEventListener("abort", onAbort);
    call.cleanups.add(() => {
      calls.delete(call);
      if (calls.size > 0) return;
      running.delete(signal);
      signal?.removeEventListener("abort", onAbort);
    });
    work(call).then((result) => {
      resolve(result);
      call.end();
    }, call.fail);
  });
}
