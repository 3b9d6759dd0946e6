import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The TypeScript files under a folder, without its tests. */
export function sourcesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".ts") && !name.includes("__tests__"))
    .map((name) => join(folder, name))
    .sort();
}

/** A hash of the names and contents of files, by which a build step knows that it has nothing to do. */
export function fingerprint(paths) {
  const hash = createHash("sha256");
  for (const path of paths) hash.update(path).update(readFileSync(path));
  return hash.digest("hex");
}
