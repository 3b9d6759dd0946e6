// What the package's build shares with the tests that run the sources.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { mendLibraries } from "./mend-libraries.mjs";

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
    lineLimit: 1000,
    legalComments: "none",
    metafile: true,
    define: { COUNTMIX_BUILD: JSON.stringify(id) },
  };
}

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
    plugins: [withoutBinary, mendLibraries, ...plugins],
  });
  return outputFiles[0].text;
}
