// Measures one fit in a process of its own, because a process's peak memory never comes down.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** Gives `{ rows, seconds, megabytes, sound, method }`. With `repeat`, the time is a warm median, not the first fit's. */
export function fitIsolated(shape, settings) {
  const script = fileURLToPath(new URL("isolated-fit.mjs", import.meta.url));
  const args = ["--expose-gc", script, JSON.stringify({ shape, ...settings })];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }));
}
