import { getEventListeners, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { CountmixError } from "../../src/core/errors.ts";
import { configure, runTask, script, sharedCounters, shutdown, started } from "./sample-pool.ts";

describe.each([0, 2])("with %i workers", (workers) => {
  test("the engine works", async () => {
    expect(await runTask("throughEngine", [1, 2.5], { workers })).toEqual(Float64Array.of(1, 2.5));
    expect(started).toHaveLength(Math.min(workers, 1));
  });

  test("errors keep their class, code and details", async () => {
    const error = await runTask("refuse", null, { workers }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(CountmixError);
    expect(error).toMatchObject({ code: "invalid-count", details: { row: 3, column: "y", value: -1 } });
    await expect(runTask("crash", null, { workers })).rejects.toEqual(new RangeError("out of range"));
  });

  test("progress is thinned, but the first and last reports arrive before the result", async () => {
    const steps = [];
    await runTask("count", 100_000, { workers, onProgress: ({ step }) => steps.push(step) });
    expect([steps[0], steps.at(-1)]).toEqual([1, 100_000]);
    expect(steps.length).toBeLessThan(1000);
  });

  test("an onProgress that throws rejects the call and stops the work", async () => {
    const mistake = new Error("mine");
    const onProgress = () => {
      throw mistake;
    };
    await expect(runTask("forever", sharedCounters(), { workers, onProgress })).rejects.toBe(mistake);
  });

  test("a task can be cancelled from its own progress", async () => {
    const controller = new AbortController();
    const options = { workers, signal: controller.signal, onProgress: () => controller.abort() };
    await expect(runTask("forever", sharedCounters(), options)).rejects.toMatchObject({ code: "cancelled" });
  });

  test("a signal that is already aborted starts nothing", async () => {
    const options = { workers, signal: AbortSignal.abort() };
    await expect(runTask("crash", null, options)).rejects.toMatchObject({ code: "cancelled" });
    expect(started).toHaveLength(0);
  });
});

test("results are moved and requests are copied", async () => {
  const values = new Float64Array(10_000).fill(1);
  const { nested } = await runTask("double", values);
  expect(nested.get("doubled")[1]).toEqual(new Float64Array(10_000).fill(2));
  expect(values).toHaveLength(10_000);
  expect(await runTask("lastLength", null)).toBe(0);
});

test("concurrent tasks share the pool, which a call may widen", async () => {
  await Promise.all(Array.from({ length: 200 }, () => runTask("thread", null)));
  expect(started).toHaveLength(2);
  const request = { counter: sharedCounters(), count: 3 };
  const threads = await Promise.all([1, 2, 3].map(() => runTask("meet", request, { workers: 3 })));
  expect(new Set(threads).size).toBe(3);
});

test("tasks run in the order of their calls", async () => {
  configure({ workers: 1 });
  const order = [];
  await Promise.all([1, 2, 3, 4].map((steps) => runTask("count", steps).then((result) => order.push(result))));
  expect(order).toEqual([1, 2, 3, 4]);
});

test("cancelling ends the worker, spares the calls behind it, and skips those cancelled in the queue", async () => {
  configure({ workers: 1 });
  const controller = new AbortController();
  const { signal } = controller;
  const results = await Promise.allSettled([
    runTask("forever", sharedCounters(), { signal, onProgress: () => controller.abort() }),
    runTask("forever", sharedCounters(), { signal }),
    runTask("count", 7),
  ]);
  expect(results.map(({ value, reason }) => value ?? reason.code)).toEqual(["cancelled", "cancelled", 7]);
  await expect.poll(() => started[0].threadId).toBe(-1);
});

test("a signal has one listener however many calls share it, and none afterwards", async () => {
  const { signal } = new AbortController();
  const calls = Array.from({ length: 30 }, () => runTask("thread", null, { signal }));
  expect(getEventListeners(signal, "abort")).toHaveLength(1);
  await Promise.all(calls);
  expect(getEventListeners(signal, "abort")).toHaveLength(0);
});

test("a task whose worker dies is run again, but not for ever", async () => {
  expect(await runTask("die", { counter: sharedCounters(), deaths: 2 })).toBe("survived");
  const counter = sharedCounters();
  await expect(runTask("die", { counter, deaths: 99 })).rejects.toMatchObject({ code: "worker" });
  expect(counter[0]).toBe(3);
  expect(await runTask("count", 1)).toBe(1);
});

test("a worker that dies while starting or idle is replaced", async () => {
  const first = runTask("count", 1);
  await (await once(process, "worker"))[0].terminate();
  expect(await first).toBe(1);
  void started.at(-1).terminate();
  expect(await runTask("count", 2)).toBe(2);
});

test("shutdown cancels what is pending, and the next call starts afresh", async () => {
  let onProgress;
  const running = new Promise((resolve) => (onProgress = resolve));
  const outcome = runTask("forever", sharedCounters(), { onProgress }).catch((error) => error.code);
  await running;
  await shutdown();
  expect([await outcome, started[0].threadId]).toEqual(["cancelled", -1]);
  expect(await runTask("count", 1)).toBe(1);
});

test("a request that cannot be copied rejects, and the worker lives on", async () => {
  await expect(runTask("count", () => 1)).rejects.toMatchObject({ code: "invalid-option" });
  expect(await runTask("count", 1)).toBe(1);
  expect(started).toHaveLength(1);
});

describe("workerUrl", () => {
  function useScript(text) {
    const folder = mkdtempSync(join(tmpdir(), "countmix-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "worker.mjs"), text);
    configure({ workerUrl: pathToFileURL(join(folder, "worker.mjs")).href });
  }

  test("runs the worker from a file", async () => {
    useScript(script);
    expect(await runTask("count", 5)).toBe(5);
  });

  test.each([
    ["a copy left from another version", () => script.replace(COUNTMIX_BUILD, "old"), /another version/],
    ["some other script", () => "export {};", /is the file countmix\/worker/],
  ])("refuses %s", async (_, text, message) => {
    useScript(text());
    const errors = await Promise.all([1, 2, 3].map((steps) => runTask("count", steps).catch((error) => error)));
    for (const error of errors)
      expect(error).toMatchObject({ code: "worker", message: expect.stringMatching(message) });
    configure({ workerUrl: undefined });
    expect(await runTask("count", 5)).toBe(5);
  });
});

test.each([
  { workers: -1 },
  { workers: 1.5 },
  { workers: "2" },
  { workers: 1e6 },
  { signal: new AbortController() },
  { signal: null },
  { onProgress: true },
])("the option %o is refused", async (options) => {
  const details = { option: Object.keys(options)[0] };
  await expect(runTask("count", 1, options)).rejects.toMatchObject({ code: "invalid-option", details });
});

test.each([{ workers: -1 }, { workerUrl: 3 }, { workerUrl: "" }, { workerURL: "a.js" }])(
  "the setting %o is refused",
  (options) => expect(() => configure(options)).toThrow(expect.objectContaining({ code: "invalid-option" })),
);
