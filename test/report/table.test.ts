import { expect, test } from "vitest";
import { decimalsToSeparate, formatFixed, formatNumber, formatPValue } from "../../src/report/format.ts";
import { paragraph, textTable } from "../../src/report/table.ts";

test("numbers keep at least two digits", () => {
  const values = [1.83149, 0, -0.0123, 0.0012, 1234567.8, 2e12, NaN, -Infinity];
  const printed = ["1.831", "0.000", "-0.012", "1.20e-3", "1234567.800", "2.00e+12", "NA", "-Inf"];
  expect(values.map((value) => formatNumber(value))).toEqual(printed);
  expect(formatFixed(-0.001, 2)).toBe("0.00");
  expect([0.05, 1e-9].map(formatPValue)).toEqual(["0.0500", "<0.0001"]);
  expect([decimalsToSeparate(0.5, 2), decimalsToSeparate(1.00002, 1.00005)]).toEqual([3, 6]);
});

test("columns line up whatever the script, and control characters are spelled out", () => {
  const names = ["发作", "e\u0301", "👨‍🔧", "\x1b"];
  const table = textTable([
    { heading: "Name", align: "left", cells: names },
    { heading: "n", cells: ["1", "22", "3", ""] },
  ]);
  expect(table.split("\n")).toEqual(["Name     n", "发作     1", "e\u0301       22", "👨‍🔧       3", "\\u001b"]);
});

test("a paragraph wraps under its lead", () => {
  const word = "x".repeat(48);
  expect(paragraph(`${word} ${word} ${word}`, "- ")).toBe(`- ${word} ${word}\n  ${word}`);
});
