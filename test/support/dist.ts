import { readFileSync } from "node:fs";

/** esbuild's account of dist/, by path. */
export const builtFiles = JSON.parse(readFileSync("build/metafile.json", "utf8")).outputs;

/** All that loads when "countmix" is imported. */
export function mainEntry() {
  const files = new Set(["dist/index.js"]);
  for (const file of files) {
    for (const { path, kind } of builtFiles[file]?.imports ?? []) if (kind === "import-statement") files.add(path);
  }
  return [...files];
}
