import { expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { fitSync, predictionIntervals } from "../../src/index.ts";
import { plotSeries, report } from "../../src/plot/node.ts";
import { panelsOf, prose, ruler } from "./reading.ts";

const model = fitSync("seizures ~ ar1(period | subject)", epilepsy);

test("it shows a group's counts, and the range of its later ones", () => {
  const future = { subject: [25, 25], period: [5, 6] };
  const [panel] = panelsOf(plotSeries(model, { levels: [25], future }));
  const countAt = ruler(panel, "y");
  const counts = [...panel.querySelectorAll("circle")].map((dot) =>
    Math.round(countAt(Number(dot.getAttribute("cy")))),
  );
  expect(counts).toEqual([18, 24, 76, 25]);
  const band = [...panel.querySelectorAll('g[aria-label="area"] path')].at(-1).getAttribute("d");
  const corners = [...band.matchAll(/,([\d.]+)/g)].map(([, y]) => Math.round(countAt(Number(y))));
  const { low, high } = predictionIntervals(model, future, { scope: "posterior" });
  expect(corners.toSorted()).toEqual([...low, ...high].toSorted());
});

test("the report has the series and its correlation, and names no group", async () => {
  const page = await report(model, { diagnosis: false });
  expect(page).toMatch(/one step apart have a correlation of 0\.\d+ \(95% Wald interval/);
  expect(page).toContain("seizures over period");
  expect(prose(plotSeries(model, { labels: false }))).toContain("Panel 6");
});

test("a model with no series is refused", () => {
  expect(() => plotSeries(fitSync("seizures ~ (1 | subject)", epilepsy))).toThrow(/ar1 or ou/);
});
