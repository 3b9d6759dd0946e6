// A worker's script for the tests that run the sources. The package's own is made by scripts/embed-worker.mjs.
import { resolve } from "node:path";
import { build } from "esbuild";
import { BUNDLING, replacing, ROOT } from "../../scripts/bundling.mjs";

const BUILD = "from the sources";

/** A worker is sent the compiled engine, so its script goes without the bytes. */
const withoutBinary = replacing(/src[\\/]wasm[\\/]binary\.ts$/, "export function binary() {}");

/** Gives the script and the files that it was made from. A plugin can swap in other tasks. */
export async function bundleWorker(plugins = []) {
  const { outputFiles, metafile } = await build({
    ...BUNDLING,
    stdin: { contents: `import { serve } from "./src/workers/worker.ts"; serve("${BUILD}");`, resolveDir: ROOT },
    format: "iife",
    write: false,
    plugins: [withoutBinary, ...plugins],
  });
  return {
    worker: { source: outputFiles[0].text, build: BUILD },
    inputs: Object.keys(metafile.inputs)
      .filter((path) => path !== "<stdin>")
      .map((path) => resolve(ROOT, path)),
  };
}
