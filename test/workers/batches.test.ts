import { describe, expect, test } from "vitest";
import { Schedule } from "../../src/workers/schedule.ts";
import { atRest, configure, runBatches, runTask, sharedCounters, started } from "./sample-pool.ts";

async function collect(setup, range, options) {
  const batches = [];
  await runBatches(
    "squares",
    setup,
    range,
    (result, first, count) => batches.push({ ...result, first, count }),
    options,
  );
  return { batches, values: batches.flatMap(({ values }) => [...values]) };
}

const squares = ({ first, count }) => Array.from({ length: count }, (_, k) => (first + k) ** 2);
const ENDLESS = { first: 0, count: 1e9 };

describe.each([0, 1, 3])("with %i workers", (workers) => {
  test("every replicate arrives once, in order, in multiples of the grain", async () => {
    const range = { first: 40, count: 3001, grain: 8 };
    const counters = sharedCounters();
    const { batches, values } = await collect({ counters, cost: 0.1 }, range, { workers });
    expect(values).toEqual(squares(range));
    expect(batches.slice(0, -1).filter(({ count }) => count % 8 !== 0)).toEqual([]);
    expect(batches.filter(({ first, count, values }) => values[0] !== first ** 2 || values.length !== count)).toEqual(
      [],
    );
    expect([...counters]).toEqual([new Set(batches.map(({ thread }) => thread)).size, 3001, 0]);
    expect(started.length).toBeLessThanOrEqual(workers);
  });

  test("an empty range starts nothing", async () => {
    expect((await collect({}, { first: 5, count: 0 }, { workers })).batches).toEqual([]);
    expect(started).toHaveLength(0);
  });

  test("cancelling from a timer stops the work, and the pool works afterwards", async () => {
    const counters = sharedCounters();
    const options = { workers, signal: AbortSignal.timeout(200) };
    await expect(collect({ counters, cost: 1 }, ENDLESS, options)).rejects.toMatchObject({ code: "cancelled" });
    await atRest(counters, 1);
    expect((await collect({}, { first: 2, count: 2 }, { workers })).values).toEqual([4, 9]);
  });

  test("a slow consumer holds the workers back, and can still be cancelled", async () => {
    const counters = sharedCounters();
    const controller = new AbortController();
    let stall;
    const stalled = new Promise((resolve) => (stall = resolve));
    const options = { workers, signal: controller.signal };
    const call = runBatches("squares", { counters, cost: 1 }, ENDLESS, () => new Promise(stall), options);
    await stalled;
    expect(await atRest(counters, 1)).toBeLessThan(500);
    controller.abort();
    await expect(call).rejects.toMatchObject({ code: "cancelled" });
  });

  test("a failure in the setup, a batch or the consumer rejects the call", async () => {
    const failure = { code: "invalid-count" };
    await expect(runBatches("refuse", {}, ENDLESS, () => {}, { workers })).rejects.toMatchObject(failure);
    await expect(collect({ failAt: 100 }, ENDLESS, { workers })).rejects.toMatchObject(failure);
    await expect(runBatches("squares", {}, ENDLESS, () => Promise.reject(failure), { workers })).rejects.toBe(failure);
  });
});

test("slow replicates run side by side from the start", async () => {
  const threads = new Set();
  const setup = { counter: sharedCounters(), count: 3 };
  await runBatches("meet", setup, { first: 0, count: 3 }, (thread) => threads.add(thread), { workers: 3 });
  expect(threads.size).toBe(3);
});

test("a job of one grain starts one worker", async () => {
  await collect({ cost: 2 }, { first: 0, count: 64, grain: 64 }, { workers: 8 });
  expect(started).toHaveLength(1);
});

test("cancelling ends a worker that is stuck in a batch", async () => {
  const counter = sharedCounters();
  const controller = new AbortController();
  const call = runBatches("forever", counter, ENDLESS, () => {}, { signal: controller.signal, workers: 1 });
  await expect.poll(() => Atomics.load(counter, 0), { timeout: 60_000 }).not.toBe(0);
  controller.abort();
  await expect(call).rejects.toMatchObject({ code: "cancelled" });
  await expect.poll(() => started[0].threadId, { timeout: 60_000 }).toBe(-1);
});

test("a batch whose worker dies is run again, but not for ever", async () => {
  const range = { first: 0, count: 1000 };
  const setup = { cost: 0.1, dieAt: 500 };
  expect((await collect({ ...setup, counters: sharedCounters(), deaths: 2 }, range)).values).toEqual(squares(range));
  const doomed = collect({ ...setup, counters: sharedCounters(), deaths: 99 }, range);
  await expect(doomed).rejects.toMatchObject({ code: "worker" });
});

test("a worker lets go of a job when it ends", async () => {
  configure({ workers: 1 });
  const held = [];
  const look = async () => void held.push(await runTask("holdsSetup", null));
  await runBatches("remember", { value: 1 }, { first: 0, count: 1 }, look);
  await look();
  expect(held).toEqual([true, false]);
});

test("a result may hold arrays of the setup", async () => {
  const table = new Float64Array(5000).fill(3);
  const { batches } = await collect({ table }, { first: 0, count: 100 });
  expect(batches.length).toBeGreaterThan(1);
  expect(batches.at(-1).table).toEqual(new Float64Array(5000).fill(3));
});

test("an endless job lets other calls through, even from its own consumer", async () => {
  configure({ workers: 1 });
  const controller = new AbortController();
  const endless = runBatches("squares", { cost: 1 }, ENDLESS, () => runTask("count", 1), { signal: controller.signal });
  const range = { first: 0, count: 50 };
  const others = await Promise.all(Array.from({ length: 10 }, () => collect({}, range)));
  for (const { values } of others) expect(values).toEqual(squares(range));
  controller.abort();
  await expect(endless).rejects.toMatchObject({ code: "cancelled" });
});

test.each([0, 0.001, 0.2, 7, 500])("batches settle near 30 ms when a replicate takes %d ms", (cost) => {
  const schedule = new Schedule({ first: 0, count: 1e12 });
  const counts = Array.from({ length: 8 }, () => {
    const { count } = schedule.take(4);
    schedule.record(count, count * cost);
    return count;
  });
  expect(counts[0]).toBe(1);
  expect(counts.at(-1)).toBe(cost === 0 ? 8 ** 7 : Math.max(1, Math.round(30 / cost)));
});
