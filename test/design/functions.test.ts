import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sortLevels } from "../../src/design/labels.ts";
import { averageRatios, defineModel, fitSync, loadModel, marginalMeans, predict, saveModel } from "../../src/index.ts";
import { matchLevels } from "../../src/predict/scope.ts";
import { refusal } from "../support/refusal.ts";
import { apply, denseColumns, learn, namesOf } from "./support.ts";

const { data, cases } = JSON.parse(readFileSync(new URL("../fixtures/functions.json", import.meta.url), "utf8"));
const TYPICAL = { scope: "typical" } as const;

test.each(cases)("$term has R's rows, names and columns", ({ term, names, rows, columns }) => {
  const { design, spec } = learn(`y ~ ${term}`, data);
  expect([...design.y]).toEqual(rows);
  expect(namesOf(design)).toEqual(names);
  expect(denseColumns(design)).toEqual(columns.map((values) => values.map((value) => expect.closeTo(value, 12))));
  expect(denseColumns(apply(spec, data))).toEqual(denseColumns(design));
});

test("only the rows that are left out are reported", () => {
  expect(learn("y ~ I(m > 3 | x > 2)", data).design.omitted.missing).toEqual([{ column: "m", rows: 1 }]);
  expect(learn("y ~ cut(x, c(1, 3, 8))", data).design.omitted.missing).toEqual([
    { column: "x", rows: 1 },
    { column: "cut(x, c(1, 3, 8))", rows: 3 },
  ]);
});

test("a saved model keeps the breaks that it learned", () => {
  const model = loadModel(saveModel(fitSync("y ~ cut(m, 3)", data)));
  // The counts are 4, 6 and 8 up to m = 3, and 9 and 10 above 6.
  const { mean } = predict(model, { m: [8, 1, 100] }, TYPICAL);
  expect([...mean]).toEqual([expect.closeTo(9.5, 6), expect.closeTo(6, 6), NaN]);
});

test("a step past the breaks leaves its row out of both averages, and a mean out there is refused", () => {
  const model = fitSync("y ~ cut(x, c(0, 1, 3))", { x: [3, 1, 2], y: [6, 2, 6] });
  expect(averageRatios(model, TYPICAL)[0].ratio).toBeCloseTo((6 + 6) / (2 + 6), 6);
  expect(refusal(() => marginalMeans(model, { ...TYPICAL, at: { x: [9, 1] } })).message).toContain("within its breaks");
});

test("a defined model can cut at stated breaks only", () => {
  const formula = 'y ~ cut(x, c(0, 5, 9), c("b", "a"))';
  const model = defineModel(formula, { coefficients: { "(Intercept)": 0, [`${formula.slice(4)}a`]: Math.log(2) } });
  expect([...predict(model, { x: [1, 6] }, TYPICAL).mean]).toEqual([1, expect.closeTo(2, 12)]);
  expect(refusal(() => defineModel("y ~ cut(x, 2)", { coefficients: {} })).code).toBe("needs-data");
});

test("means hold a column at the mean of the values that it has", () => {
  const model = fitSync("y ~ ifelse(is.na(m), 0, m)", data);
  const [{ mean }] = marginalMeans(model, TYPICAL).rows;
  expect(mean).toBeCloseTo(predict(model, { m: [4] }, TYPICAL).mean[0], 10);
});

test("a column called pi comes before the constant", () => {
  const own = { y: [2, 4, 12], x: [1, 1, 2], pi: [1, 2, 3] };
  expect(learn("y ~ log(pi) + (1 | pi)", own).design.random[0].levels).toHaveLength(3);
  const model = loadModel(saveModel(fitSync("y ~ offset(log(pi * x))", own)));
  expect(predict(model, { x: [5], pi: [10] }, TYPICAL).mean[0]).toBeCloseTo(100, 6);
});

test("long whole numbers stay apart, and levels saved to 17 digits still match", () => {
  const id = [1e15 + 1, 1e15 + 2];
  expect(learn("y ~ (1 | id)", { y: [1, 2], id }).design.random[0].levels).toHaveLength(2);
  const { spec } = learn("y ~ factor(near)", data);
  const levels = ["0.3", "0.30000000000000004", "0.5"];
  const old = { ...spec, variables: [["factor(near)", { kind: "factor", levels }]] };
  expect(denseColumns(apply(old, { near: [0.3, 0.1 + 0.2] }))[1]).toEqual([0, 1]);
  expect([...matchLevels(["0.333333333333333", "a:0.3"], ["a:0.30000000000000004", String(1 / 3)])]).toEqual([1, 0]);
});

test("letters that do not decompose sort as in the Unicode Collation Algorithm", () => {
  const levels =
    "Zürich Øst Łódź berlin Ægir Afar Oslo Otta Lyon Straße Strata Đakovo Dubai Œuf Þing ırmak izmir".split(" ");
  expect(sortLevels(levels, false)).toEqual(levels.toSorted(new Intl.Collator("en").compare));
});

test.each([
  ["bs(x, 4)", "ns(x, df = 4)"],
  ['relevel(a, "q")', "option reference"],
  ["round(x)", "as a column"],
  ["max(x, 0)", "pmax(x, 0)"],
  ["sqr(x)", 'Did you mean "sqrt"'],
  ["cut(x, quantile(x))", "breaks written out"],
  ["cut(x, c(1, 1))", "different breaks"],
  ['cut(x, 3, c("a", "b"))', "each of the 3 intervals"],
  ["ifelse(x > 1, 2)", "ifelse(condition, yes, no)"],
  ["pmin()", "something to work on"],
])("%s is refused with a hint", (term, hint) => {
  expect(refusal(() => learn(`y ~ ${term}`, data)).message).toContain(hint);
});
