import { afterEach, expect, test } from "vitest";
import { shutdown } from "../../src/workers/settings.ts";
import { readTable } from "../../src/workers/read.ts";

afterEach(shutdown);

const source = "y,x\n1,2\n3,4\n";
const read = async (options?: object) => [...(await readTable(source, options)).y];

test.each([0, 1])("a reader runs on %i workers", async (workers) => {
  expect(await read({ workers })).toEqual([1, 3]);
});

test("a reader is cancelled, and the next one works", async () => {
  await read();
  const long = `y,x\n${"1,2\n".repeat(5_000_000)}`;
  await expect(readTable(long, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
    code: "cancelled",
  });
  expect(await read()).toEqual([1, 3]);
});
