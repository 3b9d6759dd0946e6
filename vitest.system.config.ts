// The tests that need more than Node: browsers, a package registry, or the reference data.
import { defineConfig } from "vitest/config";
import { freshWorker } from "./vitest.config.ts";

const limits = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/build-engine.ts",
    fileParallelism: false,
    projects: [
      {
        plugins: [freshWorker],
        test: { name: "reference", include: ["test/reference/**/*.test.ts"], ...limits },
      },
      {
        plugins: [freshWorker],
        test: {
          name: "installed",
          include: ["test/{browser,package}/**/*.test.ts"],
          globalSetup: "test/support/install.ts",
          ...limits,
        },
      },
    ],
  },
});
