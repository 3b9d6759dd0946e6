// Work that takes time, and redrawing while it runs.

/** Work of which only the latest run counts: starting one cancels the one before, and nothing more is heard of that. */
export class Job {
  #controller = new AbortController();

  cancel(): void {
    this.#controller.abort();
  }

  start<T>(
    work: (signal: AbortSignal) => Promise<T>,
    done: (result: T) => void,
    failed: (error: unknown) => void,
  ): void {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    work(signal).then(
      (result) => signal.aborted || done(result),
      (error) => signal.aborted || failed(error),
    );
  }
}

/** Lets the page paint, or the user type on. Rejects if the work was cancelled meanwhile. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/** Many calls in quick succession lead to one call of `draw`. */
export function throttled(draw: () => void, milliseconds: number): () => void {
  let pending = false;
  return () => {
    if (pending) return;
    pending = true;
    setTimeout(() => {
      pending = false;
      draw();
    }, milliseconds);
  };
}
