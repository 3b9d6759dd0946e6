// The compiled engine, made on first use and shared by every instance on every thread.
import { CountmixError } from "../core/errors.ts";
import { binary } from "./binary.ts";

let compiled: WebAssembly.Module | undefined;
let compiling: Promise<WebAssembly.Module> | undefined;

/**
 * A policy refuses even the empty module; a runtime that only lacks SIMD accepts it. The versions are the first with
 * both SIMD and the ES2023 library, which is all that tsconfig.json lets the sources use.
 */
function compileError(): CountmixError {
  let message = "This runtime lacks WebAssembly SIMD. Use Node 20, Chrome 110, Firefox 115, Safari 16.4 or later.";
  if (typeof WebAssembly === "object") {
    try {
      new WebAssembly.Module(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0));
    } catch {
      message =
        "WebAssembly may not be compiled here. Add 'wasm-unsafe-eval' to script-src in the page's " +
        "Content-Security-Policy, and allow workers with worker-src blob: or with configure({ workerUrl }).";
    }
  }
  return new CountmixError("unsupported", message);
}

export function engineModule(): WebAssembly.Module {
  try {
    return (compiled ??= new WebAssembly.Module(binary()));
  } catch {
    throw compileError();
  }
}

async function compile(): Promise<WebAssembly.Module> {
  try {
    const module = compiled ?? (await WebAssembly.compile(binary()));
    return (compiled ??= module);
  } catch {
    throw compileError();
  }
}

/** The same module as `engineModule`, compiled without blocking this thread. */
export function loadModule(): Promise<WebAssembly.Module> {
  return (compiling ??= compile());
}

/** A worker's script has no binary: it is given the module that its parent compiled. */
export function adoptModule(module: WebAssembly.Module): void {
  compiled = module;
}
