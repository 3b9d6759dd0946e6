import { BINARY, BINARY_BYTES, BYTES_BY_RANK } from "./generated/engine.ts";

/** The engine's bytes, from the text that `spell` in scripts/build-wasm.mjs has written. */
export function binary(): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(BINARY_BYTES);
  for (let at = 0, read = 0; at < BINARY_BYTES; at++) {
    let rank = BINARY.charCodeAt(read++) - 35;
    if (rank >= 90) rank = 90 * (rank - 89) + BINARY.charCodeAt(read++) - 35;
    bytes[at] = BYTES_BY_RANK[rank];
  }
  return bytes;
}
