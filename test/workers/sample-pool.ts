// The real pool, running sample-tasks.ts.
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, vi } from "vitest";
import { bundleScript } from "../../scripts/bundling.mjs";

const sampleTasks = {
  name: "sample-tasks",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\.\/tasks\.ts$/ }, () => ({ path: resolve("test/workers/sample-tasks.ts") })),
};
export const script = await bundleScript("src/workers/scripts/engine.ts", COUNTMIX_BUILD, [sampleTasks]);
vi.doMock("../../src/workers/tasks.ts", () => import("./sample-tasks.ts"));
vi.doMock("../../src/workers/source.ts", () => ({ loadScript: async () => script }));

export const { runBatches, runTask } = await import("../../src/workers/run.ts");
export const { configure, shutdown } = await import("../../src/workers/settings.ts");

/** The workers started in the current test. */
export const started = [];
process.on("worker", (thread) => started.push(thread));

beforeEach(() => {
  started.length = 0;
  configure({ workers: 2, workerUrl: undefined });
});
afterEach(shutdown);

export const sharedCounters = () => new Int32Array(new SharedArrayBuffer(12));

/** The value at which a counter comes to rest. If it never does, the test times out. */
export async function atRest(counters, index) {
  for (let last = -1; last !== Atomics.load(counters, index); await sleep(300)) last = Atomics.load(counters, index);
  return Atomics.load(counters, index);
}
