// The compiled engine, made on first use and shared by every instance.
import { BINARY } from "./generated/engine.ts";

let compiled: WebAssembly.Module | undefined;

function binary(): Uint8Array<ArrayBuffer> {
  const text = atob(BINARY);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function engineModule(): WebAssembly.Module {
  return (compiled ??= new WebAssembly.Module(binary()));
}
