import { expect, test } from "vitest";
import { readTable } from "../../src/workers/read.ts";
import { writeCsv } from "../../src/report/write.ts";

test("what is written reads back the same", async () => {
  const table = {
    "a, b": Float64Array.of(-1.5, NaN, 1e-300, 0.1 + 0.2, -Infinity, Infinity),
    label: ["x", null, 'say "hi"', "two\nlines", "p;q", "甫"],
    flag: [true, false, null, true, true, true],
  };
  expect(await readTable(writeCsv(table))).toEqual(table);
});

test.each([
  ["=1+1", "'=1+1"],
  ["+A1", "'+A1"],
  ["-2+3", "'-2+3"],
  ["@SUM(A1)", "'@SUM(A1)"],
  [" =1", "' =1"],
  ["a;=1", `"a;'=1"`],
  ["-1.5", "-1.5"],
  ["a-b", "a-b"],
])("%j is not a formula, as a cell or as a name", (text, written) => {
  expect(writeCsv({ [text]: [text] })).toBe(`${written}\n${written}\n`);
});

test("rows may be objects", () => {
  expect(writeCsv([{ term: "x", estimate: -2 }, { term: "z" }])).toBe("term,estimate\nx,-2\nz,NA\n");
});

test("columns of different lengths are refused", () => {
  expect(() => writeCsv({ a: [1, 2], b: [1] })).toThrow(/"b" must be an array of 2 values/);
});
