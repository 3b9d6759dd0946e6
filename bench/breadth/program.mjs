// Timing the command line, from start to exit.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const PROGRAM = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** A temporary folder. `time` runs Node in it once, and gives the seconds; a failure throws. */
export function createFolder() {
  const cwd = mkdtempSync(join(tmpdir(), "countmix-"));
  return {
    write: (name, text) => writeFileSync(join(cwd, name), text),
    time(...words) {
      const start = performance.now();
      execFileSync(process.execPath, words, { cwd, stdio: ["ignore", "ignore", "pipe"] });
      return (performance.now() - start) / 1000;
    },
    remove: () => rmSync(cwd, { recursive: true }),
  };
}
