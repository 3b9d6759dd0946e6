import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { inspectTable, readTable } from "../../src/workers/read.ts";

const file = (cells) => `y,x\n${cells.map((cell) => `1,"${cell}"\n`).join("")}`;
const column = async (cells, options?) => [...(await readTable(file(cells), options)).x];
// R: as.numeric(as.Date("2024-03-04"))
const MARCH_4 = 19786;

test.each([
  ["missing numbers", ["1", "", "NA", "N/A", "#N/A", ".", "NaN", "NULL"], [1, NaN, NaN, NaN, NaN, NaN, NaN, NaN]],
  ["missing labels", ["Na", "NA", "", "null", "."], ["Na", null, null, "null", null]],
  ["errors of a spreadsheet", ["a", "#REF!", "#DIV/0!"], ["a", null, null]],
  ["booleans", ["TRUE", "false", "True", "NA"], [true, false, true, null]],
  ["T and F, which may be sexes", ["F", "T"], ["F", "T"]],
  ["whole numbers with a point", ["3", "3.0", "4.00"], [3, 3, 4]],
  ["padded decimals", ["1.10", "2.5"], [1.1, 2.5]],
  ["padded labels", ["01", "1", "NaN"], ["01", "1", null]],
  ["sections", ["1.1", "1.10"], ["1.1", "1.10"]],
  ["wells", ["1E1", "10"], ["1E1", "10"]],
  ["long ids", ["1234567890123456789", "1234567890123456788"], ["1234567890123456789", "1234567890123456788"]],
  ["thousands that prove themselves", ["1,234", "1,234,567.5", "12"], [1234, 1234567.5, 12]],
  ["European thousands", ["1.234,5", "2\u00a0000", "1,234"], [1234.5, 2000, 1.234]],
  ["money", ["$1,200.50", "($3)", "4-", "-$2"], [1200.5, -3, -4, -2]],
  ["per cent, as a spreadsheet holds it", ["12%", "0.5 %"], [0.12, 0.005]],
  ["infinities and wide digits", ["-Inf", "１２"], [-Infinity, 12]],
  ["a stray word, left for the formula to name", ["1", "2", "3", "oops"], ["1", "2", "3", "oops"]],
  ["invisible differences", ["é x", "e\u0301\u00a0x "], ["é x", "é x"]],
  ["ISO dates", ["1970-01-01", "2024-03-04", "1969-12-31"], [0, MARCH_4, -1]],
  ["times", ["2024-03-04T06:00:00Z", "2024-03-04 18:00", "2024-03-04"], [MARCH_4 + 0.25, MARCH_4 + 0.75, MARCH_4]],
  ["zones", ["2024-03-04T05:30+05:30", "2024-03-04T02:30:00.000-0330"], [MARCH_4, MARCH_4 + 0.25]],
  ["day first", ["04/03/2024", "14.03.2024"], [MARCH_4, MARCH_4 + 10]],
  ["month first", ["3/4/2024 6:00 PM", "3/14/2024"], [MARCH_4 + 0.75, MARCH_4 + 10]],
  ["month names", ["4 Mar 2024", "March 5, 2024", "06-Mar-24"], [MARCH_4, MARCH_4 + 1, MARCH_4 + 2]],
  ["plot codes", ["1.2.10", "3-1-12"], ["1.2.10", "3-1-12"]],
])("%s", async (_, cells, values) => {
  expect(await column(cells)).toEqual(values);
});

test("numbers are read to the last bit", async () => {
  const finite = fc.double({ noNaN: true, min: -1e15, max: 1e15 });
  const cell = fc.oneof(
    finite.map(String),
    fc.tuple(finite, fc.nat(12)).map(([x, digits]) => x.toFixed(digits)),
  );
  const cells = fc.sample(cell, { seed: 1, numRuns: 5000 });
  expect(await column(cells)).toEqual(cells.map(Number));
});

describe("an ambiguous column names its cell and an option", () => {
  test.each([
    [["5", "1,234"], 3, /1.234 or 1234.*decimal: ",".*thousands: ","/, { thousands: "," }, [5, 1234]],
    [["5", "1,234"], 3, /"x" has "1,234" on line 3/, { decimal: "," }, [5, 1.234]],
    [
      ["03/04/2024"],
      2,
      /"dmy" } for 2024-04-03 or dateOrder: { "x": "mdy" } for 2024-03-04/,
      { dateOrder: "mdy" },
      [MARCH_4],
    ],
    [["24/03/04"], 2, /"ymd" } for 2024-03-04/, { dateOrder: "ymd" }, [MARCH_4]],
    [["Placebo", "placebo", "placebo"], 3, /"Placebo" on line 2/, { spellings: "merge" }, Array(3).fill("placebo")],
    [["Aa", "aa"], 3, /spellings: { "x": "keep" }/, { spellings: "keep" }, ["Aa", "aa"]],
    [["1.5", "2,5"], 3, /mixes decimal commas and points/, { types: { x: "text" } }, ["1.5", "2,5"]],
    [["1,5", "2,5", "3,5", "?"], 5, /not a number.*missing: \["\?"\]/, { missing: ["?"] }, [1.5, 2.5, 3.5, NaN]],
    [
      ["2024-03-04", "2024-03-05", "2024-02-30", "2024-03-06"],
      4,
      /not a date/,
      { missing: ["2024-02-30"] },
      [MARCH_4, MARCH_4 + 1, NaN, MARCH_4 + 2],
    ],
  ])("%j", async (cells, line, message, options, values) => {
    await expect(column(cells)).rejects.toMatchObject({
      message: expect.stringMatching(message),
      details: { column: "x", line },
    });
    expect(await column(cells, options)).toEqual(values);
  });
});

test("other columns settle the decimal mark, even when they are not read", async () => {
  const x = async (text) => (await readTable(text, { columns: ["x"] })).x[0];
  expect(await x("z;x\n0,5;1,234\n")).toBe(1.234);
  expect(await x("z;x\n0.5;1.234\n")).toBe(1.234);
  expect(await x("z\tx\n5\t1.234\n")).toBe(1.234);
  for (const text of ["z;x\n0,5;1.234\n", "z;x\n5;1.234\n", "z;x\n5;1,234\n"]) {
    await expect(x(text)).rejects.toThrow(/could be 1.234 or 1234/);
  }
});

test.each([",", "\t"])("a list in one column does not settle the comma in another, between %j", async (mark) => {
  await expect(readTable(`visits${mark}area\n"1,2"${mark}"12,000"\n`)).rejects.toThrow(/could be 12 or 12000/);
});

test("spellings and the order of dates can be settled for one column", async () => {
  const text = "arm,gene,born,seen\nPlacebo,AA,03/04/2024,04/03/2024\nplacebo,Aa,03/04/2024,04/03/2024\n";
  const dateOrder = { born: "mdy", seen: "dmy" };
  const table = await readTable(text, { spellings: { arm: "merge", gene: "keep" }, dateOrder });
  expect(table).toMatchObject({ arm: ["Placebo", "Placebo"], gene: ["AA", "Aa"] });
  expect([table.born[0], table.seen[0]]).toEqual([MARCH_4, MARCH_4]);
  await expect(readTable(text, { spellings: { arm: "merge" }, dateOrder })).rejects.toThrow(/"gene" has "Aa"/);
  await expect(readTable(text, { spellings: { amr: "merge" } })).rejects.toThrow(/no column "amr"/);
});

test("missing codes and stated types", async () => {
  expect(await column(["-99", "1", "-99.0", "NA"], { missing: ["-99"] })).toEqual([NaN, 1, NaN, NaN]);
  expect(await column(["NA", "ZA", ""], { defaultMissing: false })).toEqual(["NA", "ZA", null]);
  expect(await column(["01", "1"], { types: { x: "number" } })).toEqual([1, 1]);
  expect(await column(["2024-03-04", "2"], { types: { x: "text" } })).toEqual(["2024-03-04", "2"]);
  expect(await column(["yes", "0"], { types: { x: "boolean" } })).toEqual([true, false]);
  await expect(column(["1", "x"], { types: { x: "number" } })).rejects.toThrow(/"x" on line 3, which is not a number/);
  const times = column(["2024-03-04T06:00"], { types: { x: "number" } });
  await expect(times).rejects.toThrow(/not a number/);
});

test("inspectTable reports an ambiguous column beside the sound ones", async () => {
  const report = await inspectTable("Title\ny;day;when\n1;2024-03-04;03/04/2024\nNA;2024-03-04;\n");
  expect(report).toMatchObject({ format: "text", delimiter: ";", headerRow: 2, rows: 2 });
  expect(report.columns).toMatchObject([
    { name: "y", type: "number", missing: 1, distinct: 1, examples: ["1"] },
    { name: "day", type: "date", missing: 0, examples: ["2024-03-04"] },
    { name: "when", missing: 1, examples: ["03/04/2024"], problem: { details: { option: "dateOrder", line: 3 } } },
  ]);
  expect(Object.keys(report.data)).toEqual(["y", "day"]);
  expect(structuredClone(report)).toEqual(report);
});
