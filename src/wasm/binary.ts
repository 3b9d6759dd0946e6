import { decompress } from "fzstd";
import { ZSTD_BASE64 } from "./generated/engine.ts";

/** The engine's bytes. They are compressed because gzip finds few of their repetitions once they are in base64. */
export function binary(): Uint8Array<ArrayBuffer> {
  const text = atob(ZSTD_BASE64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  return decompress(packed) as Uint8Array<ArrayBuffer>;
}
