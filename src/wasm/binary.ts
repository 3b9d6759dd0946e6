import { inflateSync } from "fflate/browser";
import { BINARY, BINARY_BYTES } from "./generated/engine.ts";

/** The engine's bytes. They are stored deflated because a server's gzip does badly on the base64 of plain bytes. */
export function binary(): Uint8Array<ArrayBuffer> {
  const text = atob(BINARY);
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const bytes = new Uint8Array(BINARY_BYTES);
  inflateSync(deflated, { out: bytes });
  return bytes;
}
