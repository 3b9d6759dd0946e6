// What the package's build shares with the tests that run the sources.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** The ending of an import that asks for a file as the text of a worker's script. */
export const AS_SCRIPT = /\?script$/;

/** `id` tells this build from others. Lines are kept short because Node prints the line of an uncaught error. */
export function bundling(id) {
  return {
    absWorkingDir: ROOT,
    bundle: true,
    target: "es2022",
    minify: true,
    lineLimit: 400,
    legalComments: "none",
    metafile: true,
    define: { COUNTMIX_BUILD: JSON.stringify(id) },
  };
}

/**
 * The xlsx reader hands large sheets to fflate's own workers, which one bundle cannot start both in Node and under a
 * Content-Security-Policy. It gets an `unzip` that stays on the thread.
 */
export const unzipInPlace = {
  name: "unzip-in-place",
  setup({ onResolve, onLoad }) {
    const contents = `export * from "fflate/browser";
      import { unzipSync } from "fflate/browser";
      export function unzip(bytes, done) { try { done(null, unzipSync(bytes)); } catch (error) { done(error); } }`;
    onResolve({ filter: /^fflate$/ }, () => ({ path: "fflate", namespace: "in-place" }));
    onLoad({ filter: /./, namespace: "in-place" }, () => ({ contents, resolveDir: ROOT }));
  },
};

/** A worker is sent the compiled engine, so its script goes without the bytes. */
const withoutBinary = {
  name: "without-binary",
  setup: ({ onLoad }) =>
    onLoad({ filter: /src[\\/]wasm[\\/]binary\.ts$/ }, () => ({ contents: "export function binary() {}" })),
};

/** The text of a worker's script. */
export async function bundleScript(entry, id, plugins = []) {
  const { outputFiles } = await build({
    ...bundling(id),
    entryPoints: [entry],
    format: "iife",
    write: false,
    plugins: [withoutBinary, unzipInPlace, ...plugins],
  });
  return outputFiles[0].text;
}
