// The tests that need only Node. Those that need browsers, a registry or reference data are in vitest.system.config.ts.
import { defineConfig, type Plugin } from "vitest/config";
import { AS_SCRIPT, bundleScript, bundling } from "./scripts/bundling.mjs";

const BUILD = "from the sources";

/** Bundles the workers' scripts from the sources under test. */
export const freshWorker: Plugin = {
  name: "fresh-worker",
  config: () => ({ define: bundling(BUILD).define }),
  async load(id) {
    if (!AS_SCRIPT.test(id)) return;
    const script = await bundleScript(id.replace(AS_SCRIPT, ""), BUILD);
    return `export default ${JSON.stringify(script)};`;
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
