import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** An empty folder that lasts as long as the test file, and the built command line running in it. */
export function commandLine() {
  const folder = mkdtempSync(join(tmpdir(), "countmix-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const run = (args: string[], input?: string | Uint8Array) =>
    spawnSync(process.execPath, [CLI, ...args], { cwd: folder, input, encoding: "utf8" });
  return { folder, path: (name: string) => join(folder, name), run };
}
