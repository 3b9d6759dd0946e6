import { expect, test } from "vitest";
import { crossValidate, fitSync, groupRates, poisson } from "../../src/index.ts";
import * as plots from "../../src/plot/node.ts";
import { groupedRows, sum } from "../predict/support.ts";
import { refusal } from "../support/refusal.ts";
import { corners, marks, near, panelsOf, prose, ruler, texts, tickLabels } from "./reading.ts";

const rows = groupedRows({ groups: 12 }).map((row, i) => ({
  ...row,
  t: i % 8,
  arm: i < 48 ? "a" : "b",
  years: 1 + (i % 3),
}));
const model = fitSync("y ~ x + arm + offset(log(years)) + (1 | g)", rows);
const serial = fitSync("y ~ s(x, k = 5) + ar1(t)", rows);
const rates = await groupRates(model, { workers: 0 });
const validation = await crossValidate(model, { folds: 2, workers: 0 });
const scope = "marginal";
const labels = {
  y: "Falls",
  x: "Dose",
  arm: "Arm",
  b: "Drug",
  g: "Ward",
  g3: "Oak",
  "ar1(t)": "Week",
  t: "Week",
  "s(x)": "Dose",
};

test.each([
  ["Arm: Drug", (options) => plots.plotRateRatios(model, options)],
  ["Arm = Drug", (options) => plots.plotPredictions(model, { scope, x: "x", by: "arm", ...options })],
  ["Marginal", (options) => plots.plotDistributions(model, options)],
  ["Oak", (options) => plots.plotRandomEffects(model, options)],
  ["of Week", (options) => plots.plotRandomEffects(serial, options)],
  ["Falls over Week", (options) => plots.plotSeries(serial, options)],
  ["Dose", (options) => plots.plotSmooths(serial, { observed: true, ...options })],
  ["Oak", (options) => plots.plotTrajectories(model, { scope, levels: ["g3"], ...options })],
  ["Drug", (options) => plots.plotResiduals(model, { column: "arm", ...options })],
  ["Oak", (options) => plots.plotGroupRates(rates, options)],
  ["Ward", (options) => plots.plotGroupRates(rates, { type: "funnel", ...options })],
  ["Calibration", (options) => plots.plotCalibration(validation, options)],
])("a plot takes titles, colours and labels such as %s", (expected, draw) => {
  const svg = draw({ labels, xLabel: "<Across>", yLabel: "Up", colours: ["navy", "rgb(9, 9, 9)"], caption: false });
  expect(prose(svg)).toContain(expected);
  expect(texts(svg)).toEqual(expect.arrayContaining(["<Across>", "Up"]));
  expect(svg.outerHTML).toContain('="navy"');
  expect(svg.outerHTML).not.toMatch(/#2b83c9|#d9640a|NaN/);
  expect(svg.querySelector('text[fill-opacity="0.75"]')).toBeNull();
  expect(refusal(() => draw({ colours: ["url(#a)"] })).message).toContain("CSS colours");
});

test("the data behind a curve are at its exposure, and a log scale keeps the zeros", () => {
  const options = { scope, x: "x", at: { years: 6 }, observed: true, log: true };
  const [panel] = panelsOf(plots.plotPredictions(model, options));
  const drawn = marks(panel, "circle").map(({ cy }) => ruler(panel, "y", true)(cy));
  const floor = Math.min(...drawn);
  expect(floor).toBeLessThan(2);
  expect(tickLabels(panel, "y").map(({ textContent }) => textContent)).toEqual(
    expect.arrayContaining(["2", "5", "20"]),
  );
  expect(drawn).toEqual(near(rows.map(({ y, years }) => (6 * y) / years || floor)));
});

test("levels run across, and a centred column is held at 0", () => {
  const centre = sum(rows.map(({ x }) => x)) / rows.length;
  const centred = rows.map((row) => ({ ...row, x: row.x - centre }));
  const svg = plots.plotPredictions(fitSync("y ~ x + factor(t)", centred), { scope, x: "t" });
  expect(tickLabels(svg, "x").map(({ textContent }) => textContent)).toEqual([..."01234567"]);
  expect(prose(svg)).toContain("At x = 0.");
});

test("a funnel has the raw ratios, and limits that lie between Poisson counts", () => {
  const [panel] = panelsOf(plots.plotGroupRates(rates, { type: "funnel" }));
  const [across, up] = [ruler(panel, "x"), ruler(panel, "y")];
  const drawn = marks(panel, "circle").map(({ cx, cy }) => Math.round(across(cx) * up(cy)));
  expect(drawn.toSorted()).toEqual(rates.map(({ observed }) => observed).toSorted());
  const [x, y] = corners(marks(panel, 'g[aria-label="line"] path')[1]).at(-1);
  expect(Math.ceil(across(x) * up(y))).toBe(poisson.quantile(0.975, across(x)));
});

test("the bins of a calibration plot add up to the data", () => {
  const [panel] = panelsOf(plots.plotCalibration(validation));
  const points = marks(panel, "circle");
  expect(16 * sum(points.map(({ cy }) => ruler(panel, "y")(cy)))).toBeCloseTo(sum(validation.observed), 2);
  expect(16 * sum(points.map(({ cx }) => ruler(panel, "x")(cx)))).toBeCloseTo(sum(validation.predicted), 2);
});
