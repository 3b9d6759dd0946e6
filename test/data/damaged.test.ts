// Damaged and oversized files are read or refused, and the next call works. A reader that hangs fails by the timeout.
import { tableFromArrays, tableToIPC } from "@uwdata/flechette";
import fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { CountmixError } from "../../src/core/errors.ts";
import { readTable } from "../../src/workers/read.ts";
import { fixture } from "./support.ts";

async function readOrRefused(source) {
  const result = await readTable(source).catch((error) => error);
  if (result instanceof Error) expect(result instanceof CountmixError && result.code).toMatch(/file|unsupp|large|data/);
  else expect(new Set(Object.values(result).map((cells) => cells.length)).size).toBeLessThan(2);
}

test.each(["damaged.parquet", "damaged.arrow"])("%s is refused, and the next file is read", async (name) => {
  await expect(readTable(fixture(name))).rejects.toMatchObject({ code: "invalid-file" });
  expect((await readTable(fixture("snappy.parquet"))).count[0]).toBe(3);
});

test("big-endian Arrow is refused", async () => {
  const table = tableFromArrays({ y: [1, 2] });
  const bytes = Buffer.from(tableToIPC(table, {}));
  const follow = (at) => at + bytes.readInt32LE(at);
  const slot = (start, index) => start - bytes.readInt32LE(start) + 4 + 2 * index;
  const message = follow(8);
  const schema = follow(message + bytes.readInt16LE(slot(message, 2)));
  // The schema's first slot, endianness, is pointed at the count of its fields, which is 1: big.
  const fields = follow(schema + bytes.readInt16LE(slot(schema, 1)));
  bytes.writeInt16LE(fields - schema, slot(schema, 0));
  await expect(readTable(bytes)).rejects.toThrow(/big-endian/);
});

test.each([
  ["a long line", () => ",".repeat(6e6), /characters on one line/],
  ["a wide line", () => `${",".repeat(3e5)}\n`, /cells on one line/],
  ["many lines", () => "1\n".repeat(20_000_002), /lines in the file/],
  ["many bytes", () => ({ size: 3e9, arrayBuffer: expect.unreachable }), /bytes in the file/],
])("%s: too large", async (_, source, message) => {
  await expect(readTable(source())).rejects.toMatchObject({
    code: "too-large",
    message: expect.stringMatching(message),
  });
});

const FILES = ["declared.parquet", "zstd.parquet", "declared.arrow", "lz4.arrow", "stream.arrows", "one-table.xlsx"];

test.each(FILES)("%s with any byte changed", async (name) => {
  const sound = fixture(name);
  const change = fc.tuple(fc.noBias(fc.nat(sound.length - 1)), fc.nat(255));
  for (const [at, byte] of fc.sample(change, { seed: 1, numRuns: 150 })) {
    await readOrRefused(Uint8Array.from(sound).with(at, byte));
  }
});

test.each(["pandas_multiindex.xlsx", "iso.xlsx"])("%s with its XML garbled", async (name) => {
  const parts = unzipSync(fixture(name), { filter: (part) => /^xl\/(?!theme)/.test(part.name) });
  const insert = fc.constantFrom("", "<", ">", '"', "9999999999", "-", "ZZZZZZ", "</row>", "<c>", "&#x110000;");
  const change = fc.tuple(fc.constantFrom(...Object.keys(parts)), fc.noBias(fc.nat(1e6)), fc.nat(5), insert);
  for (const [part, place, cut, text] of fc.sample(change, { seed: 1, numRuns: 250 })) {
    const xml = strFromU8(parts[part]);
    const at = place % xml.length;
    await readOrRefused(
      zipSync({ ...parts, [part]: strToU8(xml.slice(0, at) + text + xml.slice(at + cut)) }, { level: 0 }),
    );
  }
});
