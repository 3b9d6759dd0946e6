import { execFileSync } from "node:child_process";

/** Brings dist/ up to date, for the tests that run the package as a user does. */
export function setup() {
  execFileSync(process.execPath, ["scripts/build.mjs", "--no-types"], { stdio: "inherit" });
}
