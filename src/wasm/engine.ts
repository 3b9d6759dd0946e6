import { CountmixError } from "../core/errors.ts";
import type { Kernels } from "./generated/engine.ts";
import { engineModule } from "./module.ts";
import { statusError } from "./status.ts";

/** An address in an engine's memory; 0 stands for an absent array. It has no meaning outside `src/wasm/`. */
export type Pointer = number;

/**
 * WebAssembly memory never shrinks, so an instance that has grown past this is held only weakly once its job ends. The
 * collector may then free it, but a job that follows at once is spared touching every page anew.
 */
const RETAINED_BYTES = 256 * 2 ** 20;

function fault(detail: string): CountmixError {
  return new CountmixError("internal", `The engine failed a check of its own (${detail}). Please report this.`);
}

/** One WebAssembly instance, and the copying of arrays in and out of its arena. */
export class Engine {
  readonly kernels: Kernels;
  /** Called after each iteration of the optimiser. */
  onIteration?: (iteration: number, logLik: number) => void;
  private bytes = new Uint8Array(0);

  constructor() {
    const host = {
      fail(status: number, detail: number): never {
        throw statusError(status, detail);
      },
      progress: (iteration: number, logLik: number): void => this.onIteration?.(iteration, logLik),
    };
    const env = {
      abort(_message: number, _file: number, line: number): never {
        throw fault(`line ${line}`);
      },
    };
    this.kernels = new WebAssembly.Instance(engineModule(), { host, env }).exports as unknown as Kernels;
  }

  /** The engine's memory. Asking the runtime for it is slow, so it is kept until growth leaves it empty. */
  get buffer(): ArrayBuffer {
    if (this.bytes.length === 0) this.bytes = new Uint8Array(this.kernels.memory.buffer);
    return this.bytes.buffer;
  }

  /** Runs a job, then frees all that it allocated. Jobs may nest. */
  run<T>(job: (engine: Engine) => T): T {
    const position = this.kernels.mark();
    const listener = this.onIteration;
    this.onIteration = undefined;
    try {
      return job(this);
    } catch (error) {
      throw error instanceof WebAssembly.RuntimeError ? fault(error.message) : error;
    } finally {
      this.kernels.release(position);
      this.onIteration = listener;
    }
  }

  /** A view that is valid until the engine next allocates. */
  view(pointer: Pointer, length: number): Float64Array {
    return new Float64Array(this.buffer, pointer >>> 0, length);
  }

  read(pointer: Pointer, length: number): Float64Array {
    return this.view(pointer, length).slice();
  }

  readIndices(pointer: Pointer, length: number): Int32Array {
    return new Int32Array(this.buffer, pointer >>> 0, length).slice();
  }

  write(values: ArrayLike<number> | null | undefined): Pointer {
    if (!values) return 0;
    const pointer = this.kernels.createVector(values.length);
    this.view(pointer, values.length).set(values);
    return pointer;
  }

  writeIndices(values: ArrayLike<number> | undefined): Pointer {
    if (!values) return 0;
    const pointer = this.kernels.createIndices(values.length);
    new Int32Array(this.buffer, pointer >>> 0, values.length).set(values);
    return pointer;
  }
}

let shared: Engine | WeakRef<Engine> | undefined;
let running = 0;

const current = (): Engine | undefined => (shared instanceof WeakRef ? shared.deref() : shared);

/** An engine to keep, for about `bytes`. The thread's own is given up if a job as large has left it idle. */
export function takeEngine(bytes: number): Engine {
  const engine = current();
  if (!engine || running > 0 || bytes < RETAINED_BYTES || 4 * bytes < engine.buffer.byteLength) return new Engine();
  shared = undefined;
  return engine;
}

/** Runs a job on this thread's engine. */
export function withEngine<T>(job: (engine: Engine) => T): T {
  const engine = current() ?? new Engine();
  running++;
  shared = engine;
  try {
    return engine.run(job);
  } finally {
    running--;
    if (engine.buffer.byteLength > RETAINED_BYTES) shared = new WeakRef(engine);
  }
}
