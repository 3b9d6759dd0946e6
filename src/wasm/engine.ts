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

/** One WebAssembly instance, and the copying of arrays in and out of its arena. */
export class Engine {
  readonly kernels: Kernels;
  /** Called after each iteration of the optimiser. */
  onIteration?: (iteration: number, logLik: number) => void;

  constructor() {
    const host = {
      fail(status: number, detail: number): never {
        throw statusError(status, detail);
      },
      progress: (iteration: number, logLik: number): void => this.onIteration?.(iteration, logLik),
    };
    const env = {
      abort(_message: number, _file: number, line: number): never {
        throw new CountmixError("internal", `The engine failed a check of its own (line ${line}). Please report this.`);
      },
    };
    this.kernels = new WebAssembly.Instance(engineModule(), { host, env }).exports as unknown as Kernels;
  }

  /** A view that is valid until the engine next allocates. */
  view(pointer: Pointer, length: number): Float64Array {
    return new Float64Array(this.kernels.memory.buffer, pointer >>> 0, length);
  }

  read(pointer: Pointer, length: number): Float64Array {
    return this.view(pointer, length).slice();
  }

  readIndices(pointer: Pointer, length: number): Int32Array {
    return new Int32Array(this.kernels.memory.buffer, pointer >>> 0, length).slice();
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
    new Int32Array(this.kernels.memory.buffer, pointer >>> 0, values.length).set(values);
    return pointer;
  }
}

let shared: Engine | WeakRef<Engine> | undefined;

/** Runs a job on this thread's engine, then frees all that the job allocated. Jobs may nest. */
export function withEngine<T>(job: (engine: Engine) => T): T {
  const engine = (shared instanceof WeakRef ? shared.deref() : shared) ?? new Engine();
  shared = engine;
  const position = engine.kernels.mark();
  const listener = engine.onIteration;
  engine.onIteration = undefined;
  try {
    return job(engine);
  } finally {
    engine.kernels.release(position);
    engine.onIteration = listener;
    if (engine.kernels.memory.buffer.byteLength > RETAINED_BYTES) shared = new WeakRef(engine);
  }
}
