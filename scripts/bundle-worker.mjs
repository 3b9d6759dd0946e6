// Bundles src/workers/worker.ts into one script, which the package holds as a string and ships as a file.
import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Lines are kept short because Node prints the line of an uncaught error. */
export const BUNDLING = {
  absWorkingDir: ROOT,
  bundle: true,
  target: "es2022",
  minify: true,
  lineLimit: 400,
  legalComments: "none",
  metafile: true,
};

/** An esbuild plugin that gives a file other contents. */
export function replacing(filter, contents) {
  return { name: "replace", setup: ({ onLoad }) => onLoad({ filter }, () => ({ contents })) };
}

/** A worker is sent the compiled engine, so its script goes without the bytes. */
const withoutBinary = replacing(/src[\\/]wasm[\\/]binary\.ts$/, "export function binary() {}");

/** The file that `workerModule` stands in for. */
export const WORKER_MODULE = /src[\\/]workers[\\/]source\.ts$/;

export function workerModule(worker) {
  return `export function bundledWorker() { return ${JSON.stringify(worker)}; }`;
}

/** Gives the script, its hash and the files that it was made from. Tests pass a plugin to swap in their own tasks. */
export async function bundleWorker(plugins = []) {
  const { outputFiles, metafile } = await build({
    ...BUNDLING,
    entryPoints: ["src/workers/worker.ts"],
    format: "iife",
    write: false,
    plugins: [withoutBinary, ...plugins],
  });
  const hash = createHash("sha256").update(outputFiles[0].text).digest("hex").slice(0, 16);
  return {
    worker: { source: outputFiles[0].text.replace("WORKER_BUILD", `"${hash}"`), build: hash },
    inputs: Object.keys(metafile.inputs).map((path) => resolve(ROOT, path)),
  };
}
