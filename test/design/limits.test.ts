import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as limits from "../../src/core/limits.ts";
import { grouped } from "../../src/core/text.ts";
import { toFrame } from "../../src/data/frame.ts";
import { parseFormula } from "../../src/formula/formula.ts";
import { refusal } from "../support/refusal.ts";
import { column, learn } from "./support.ts";

const sum = (count, operator = " + ") => column(count, (k) => `x${k}`).join(operator);

test.each([
  ["a power", `(${sum(40)})^20`],
  ["a product", sum(40, " * ")],
  ["a product of sums", `(${sum(2000)}):(${sum(2000)})`],
  ["work that cancels out", column(300, () => `(${sum(11)})^11`).join(" - ")],
  ["brackets", `${"(".repeat(20_000)}x${")".repeat(20_000)}`],
  ["calls", `${"log(".repeat(10_000)}x${")".repeat(10_000)}`],
  ["signs", `${"-".repeat(50_000)}x`],
  ["exponents", `I(${sum(5000, "^")})`],
  ["length", "x + ".repeat(1e6)],
  ["a degree", "poly(x, 1e9)"],
  ["a spline", "ns(x, df = 1e9)"],
  ["random terms", `(1 | ${sum(40)})`],
  ["an interaction", sum(21, ":")],
  ["repeated nesting", `(${sum(11)})^11${"/x0".repeat(30_000)}`],
])("a formula is refused for %s", (_, terms) => {
  expect(refusal(() => parseFormula(`y ~ ${terms}`)).code).toBe("too-large");
});

test("formulas within the limits are read", () => {
  expect(parseFormula(`y ~ ${sum(2400)}`).fixed.terms).toHaveLength(2400);
  expect(parseFormula(`y ~ (${sum(11)})^11`).fixed.terms).toHaveLength(2047);
  expect(parseFormula(`y ~ I(${sum(10_000)})`).fixed.variables[0].columns).toHaveLength(10_000);
});

const rows = 6000;
const labels = (count) => column(rows, (i) => `l${i % count}`);
const data = {
  y: column(rows, () => 1),
  id: labels(rows),
  a: labels(2000),
  b: labels(1999),
  c: labels(33),
  d: labels(32),
};

test.each([
  ["id", '"id"'],
  ["a * b", '"a:b"'],
  ["(c | id)", "effects in one random term"],
  ["(d | id) + (d | a)", "covariances"],
])("y ~ %s is too large", (terms, words) => {
  expect(refusal(() => learn(`y ~ ${terms}`, data))).toMatchObject({
    code: "too-large",
    message: expect.stringContaining(words),
  });
});

test("2,000 coefficients of a factor take one number a row", () => {
  const { columns } = learn("y ~ 0 + a", data).design.parts[0];
  expect(columns).toHaveLength(2000);
  expect(columns.reduce((total, { values }) => total + values.length, 0)).toBe(rows);
});

test("a design too large for the engine is refused before it is built", () => {
  const x = Float64Array.from({ length: 200_000 }, (_, i) => i % 97);
  const error = refusal(() => learn("x ~ poly(x, 20, raw = T):poly(-x, 20, raw = T):poly(x + 1, 5, raw = T)", { x }));
  expect(error).toMatchObject({ code: "too-large", message: expect.stringContaining("GB") });
  expect(() => limits.checkDesignSize(10_000_000, 12, 0)).not.toThrow();
});

test("too many rows are refused before they are copied", () => {
  expect(refusal(() => toFrame({ y: { length: 1e9 } }, ["y"])).code).toBe("too-large");
});

test("the manual gives every limit", () => {
  const page = readFileSync("docs/limits.md", "utf8");
  for (const limit of Object.values(limits).filter(Number.isFinite)) expect(page).toContain(` ${grouped(limit)} `);
});
