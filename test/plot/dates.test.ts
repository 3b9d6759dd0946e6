import { expect, test } from "vitest";
import { fitSync, inspectTable, loadModel, saveModel, toRows } from "../../src/index.ts";
import {
  plotDistributions,
  plotPredictions,
  plotRateRatios,
  plotResiduals,
  plotSeries,
  plotSmooths,
} from "../../src/plot/node.ts";

const days = ["2020-01-15", "2021-01-15", "2022-01-15", "2023-01-15", "2024-01-15"];
const text = `A title\n\nday,y\n\n${days.map((day, k) => `${day},${3 + k}`).join("\n")}\n`;
const { data, lines } = await inspectTable(text, { workers: 0 });
const model = fitSync("y ~ day", data);
const texts = (svg) => [...svg.querySelectorAll("text")].map(({ textContent }) => textContent);

test("a row knows its line of the file", () => {
  expect([...lines!]).toEqual([5, 6, 7, 8, 9]);
});

test("a file's dates are shown as dates, also by a model that was saved with its data", () => {
  for (const each of [model, loadModel(saveModel(model, { include: ["data"] }))]) {
    expect(texts(plotDistributions(each)).join()).toContain("day\u00a0=\u00a02022-01-14");
    for (const svg of [plotPredictions(each, { scope: "typical", x: "day" }), plotResiduals(each, { column: "day" })]) {
      expect(texts(svg)).toEqual(expect.arrayContaining(["2021-01", "2022-01", "2023-07"]));
    }
  }
});

test("so are the axes of a smooth and of a series", () => {
  for (const svg of [plotSmooths(fitSync("y ~ s(day, k = 3)", data)), plotSeries(fitSync("y ~ ou(day)", data))]) {
    expect(texts(svg)).toContain("2022-01");
  }
});

test.each([
  ["Date objects", days.map((day, k) => ({ day: new Date(day), y: 3 + k }))],
  ["rows of a table", toRows(data).slice(1)],
  ["filtered columns", { day: data.day.filter((_, k) => k > 0), y: data.y.slice(1) }],
])("%s stay dates in a model that is saved without its data", (_, table) => {
  const saved = loadModel(saveModel(fitSync("y ~ day", table)));
  const at = { day: [new Date(days[0]), new Date(days[4])] };
  expect(texts(plotPredictions(saved, { scope: "typical", x: "day", at }))).toContain("2022-01");
});

test("a ratio takes the name that it is given", () => {
  expect(texts(plotRateRatios(model, { labels: { day: "A day later" } }))).toContain("A day later");
});

test("dates that are the levels of a factor are shown as dates", () => {
  expect(texts(plotRateRatios(fitSync("y ~ factor(day)", data)))).toContain("factor(day): 2021-01-15");
});
