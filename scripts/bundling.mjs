// What the package's build shares with the worker that the tests bundle.
import { fileURLToPath } from "node:url";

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

/** The file that is replaced by one that holds the worker's script. */
export const WORKER_MODULE = /src[\\/]workers[\\/]source\.ts$/;

/** An esbuild plugin that gives a file other contents. */
export function replacing(filter, contents) {
  return { name: "replace", setup: ({ onLoad }) => onLoad({ filter }, () => ({ contents })) };
}
