import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readTable } from "../../src/workers/read.ts";
import { fixture } from "./support.ts";

const FILES = ["snappy.parquet", "zstd.parquet", "lz4.arrow", "zstd.arrow", "stream.arrows", "one-table.xlsx"];

test.each(FILES)("%s gives the columns that were written", async (name) => {
  expect(await readTable(fixture(name))).toEqual({
    count: Float64Array.of(3, 0, NaN, 12),
    dose: Float64Array.of(0.5, -1.234, 2, NaN),
    arm: ["placebo", "Zürich", null, "placebo"],
    plot: ["01", "1", "01", "2"],
    id: ["9007199254740993001", "9007199254740993002", "1", null],
    alive: [true, false, null, true],
    day: Float64Array.of(1, 19782, NaN, -1),
    time: Float64Array.of(19783.25, NaN, 19783.75, 19784),
  });
});

test.each(FILES)("%s obeys the column options", async (name) => {
  const options = { columns: ["count", "dose"], types: { count: "text" }, missing: ["2"], decimal: "," };
  expect(await readTable(fixture(name), options)).toEqual({
    count: ["3", "0", null, "12"],
    dose: Float64Array.of(0.5, -1.234, NaN, NaN),
  });
});

test.each(FILES)("%s, cut short, is refused", async (name) => {
  await expect(readTable(fixture(name).subarray(0, 700))).rejects.toMatchObject({ code: "invalid-file" });
});

test("a workbook with two tables needs a sheet", async () => {
  const bytes = fixture("two-tables.xlsx");
  await expect(readTable(bytes)).rejects.toThrow(/"Counts", "Pilot".*sheet: "Counts"/);
  await expect(readTable(bytes, { sheet: "Pilto" })).rejects.toThrow(/Did you mean "Pilot"/);
  for (const sheet of ["Pilot", 3]) expect([...(await readTable(bytes, { sheet, columns: ["x"] })).x]).toEqual([2.125]);
});

test("numbers typed as text in a sheet are judged as in a text file", async () => {
  const bytes = fixture("two-tables.xlsx");
  await expect(readTable(bytes, { sheet: "Pilot" })).rejects.toThrow(/"15.955" in row 2, which could be/);
  const { x, typed, income } = await readTable(bytes, { sheet: "Pilot", thousands: "." });
  expect([...x, ...typed, ...income]).toEqual([2.125, 0.5, 15955]);
});

test("a list column stops the reading only if it is wanted, and declared text stays text", async () => {
  await expect(readTable(fixture("nested.parquet"))).rejects.toThrow(/"tags" holds lists/);
  expect(await readTable(fixture("nested.parquet"), { columns: ["grade"] })).toEqual({ grade: ["1", "2"] });
});

test("a format that is not read is named", async () => {
  await expect(readTable(gzipSync("y\n1\n"))).rejects.toThrow(/gzip/);
});
