import { inflateSync, strToU8 } from "fflate/browser";
import { DEFLATED_BASE64 } from "./generated/engine.ts";

/** The engine's bytes. They are deflated because gzip finds few of their repetitions once they are in base64. */
export function binary(): Uint8Array<ArrayBuffer> {
  return inflateSync(strToU8(atob(DEFLATED_BASE64), true)) as Uint8Array<ArrayBuffer>;
}
