// What differs between Node and a browser. Node's modules are fetched at run time, where no bundler sees them.

/** A page that also has Node's modules, as in Electron, can only start Web Workers. */
export function nodeThreads(): typeof import("node:worker_threads") | undefined {
  if ("document" in globalThis && "Worker" in globalThis) return undefined;
  return globalThis.process?.getBuiltinModule?.("node:worker_threads");
}

export function hasWorkers(): boolean {
  return nodeThreads() !== undefined || "Worker" in globalThis;
}

export function cores(): number {
  if (nodeThreads()) return process.getBuiltinModule("node:os").availableParallelism();
  return globalThis.navigator?.hardwareConcurrency || 1;
}

/** Lets timers and events run. A timer would not do: hidden tabs delay it by a second. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

// No event tells a page that its Web Worker has ended, but a lock that the worker held is then released.
// Insecure and sandboxed pages have no locks, and do without.

function locks(): LockManager | undefined {
  return nodeThreads() ? undefined : globalThis.navigator?.locks;
}

export function holdLock(name: string): Promise<unknown> {
  return new Promise((resolve) => {
    const held = locks()?.request(name, () => new Promise(() => resolve(true)));
    if (held) held.catch(resolve);
    else resolve(false);
  });
}

export async function watchLock(name: string, onRelease: () => void): Promise<void> {
  try {
    const held = await locks()?.request(name, { ifAvailable: true }, (lock) => lock === null);
    if (held) await locks()?.request(name, onRelease);
  } catch {
    // The page may not use locks.
  }
}
