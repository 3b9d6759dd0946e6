// The tests that need only Node. Those that need browsers, a registry or reference data are in vitest.system.config.ts.
import { defineConfig, type Plugin } from "vitest/config";
import { WORKER_MODULE } from "./scripts/bundling.mjs";
import { bundleWorker } from "./test/support/bundle-worker.mjs";

/** Gives src/workers/source.ts a worker bundled from the sources under test. */
export const freshWorker: Plugin = {
  name: "fresh-worker",
  async load(id) {
    if (!WORKER_MODULE.test(id)) return;
    const { worker, inputs } = await bundleWorker();
    for (const path of inputs) this.addWatchFile(path);
    return `export function bundledWorker() { return ${JSON.stringify(worker)}; }`;
  },
};

const SYSTEM = ["test/browser/**", "test/package/**", "test/reference/**"];
const BUILT = ["test/docs.test.ts", "test/dist.test.ts", "test/cli/**/*.test.ts", "test/**/*.built.test.ts"];
const testTimeout = 120_000;

export default defineConfig({
  test: {
    globalSetup: "test/support/build-engine.ts",
    projects: [
      {
        plugins: [freshWorker],
        test: { name: "source", include: ["test/**/*.test.ts"], exclude: [...SYSTEM, ...BUILT], testTimeout },
      },
      {
        plugins: [freshWorker],
        test: { name: "built", include: BUILT, globalSetup: "test/support/build-dist.ts", testTimeout },
      },
    ],
  },
});
