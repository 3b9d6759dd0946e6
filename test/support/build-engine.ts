import { execFileSync } from "node:child_process";

/** Brings the engine up to date before any test imports it. */
export function setup() {
  execFileSync(process.execPath, ["scripts/build-wasm.mjs", "--same"], { stdio: "inherit" });
}
