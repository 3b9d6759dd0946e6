import { execFileSync } from "node:child_process";
import { setup as buildEngine } from "./build-engine.ts";

/** Brings dist/ up to date, for the tests that run the package as a user does. Vitest calls this before `buildEngine`. */
export function setup() {
  buildEngine();
  execFileSync(process.execPath, ["scripts/build.mjs", "--no-types"], { stdio: "inherit" });
}
