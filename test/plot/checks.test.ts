import { describe, expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { defineModel, diagnose, fitSync, simulate } from "../../src/index.ts";
import { binnedMeans, Cells, tilesOf } from "../../src/plot/cloud.ts";
import {
  plotInfluence,
  plotQQ,
  plotRandomEffects,
  plotResiduals,
  plotRootogram,
  plotTrajectories,
} from "../../src/plot/node.ts";
import { FORMULA } from "../support/epilepsy.ts";
import { refusal } from "../support/refusal.ts";
import { marks, near, panelsOf, prose, ruler, spanOf, tickLabels } from "./reading.ts";

const model = fitSync(FORMULA, epilepsy);
const diagnosis = await diagnose(model, { replicates: 60, seed: 1, workers: 0 });

test("a rootogram's bar is as long as the root of how often its count occurs", () => {
  const [panel] = panelsOf(plotRootogram(diagnosis));
  const bars = marks(panel, 'g[fill^="#"] rect').sort((a, b) => a.x - b.x);
  const spans = bars.slice(0, 10).map((bar) => spanOf(bar, ruler(panel, "y")));
  const occurrences = spans.map((_, count) => epilepsy.seizures.filter((y) => y === count).length);
  expect(spans.map(([low, high]) => (high - low) ** 2)).toEqual(near(occurrences));
  expect(spans.map(([, high]) => high ** 2)).toEqual(near(diagnosis.frequencies.expected.subarray(0, 10)));
});

test("the QQ plot sets apart the points outside the envelope", () => {
  const [panel] = panelsOf(plotQQ(diagnosis));
  const { observed, low, high } = diagnosis.quantiles;
  const outside = marks([...panel.querySelectorAll('g[aria-label="dot"]')].at(-1), "circle");
  expect(outside.length).toBeGreaterThan(10);
  expect(outside.map(({ cy }) => ruler(panel, "y")(cy))).toEqual(
    near(observed.filter((y, k) => y < low[k] || y > high[k])),
  );
});

test("the influence plot starts with the most influential group", () => {
  const svg = plotInfluence(diagnosis);
  const [{ level, distance }] = diagnosis.influence[0].levels;
  expect(tickLabels(svg, "y")[0].textContent).toBe(level);
  expect(ruler(svg, "x")(marks(svg, "circle")[0].cx)).toBeCloseTo(distance, 5);
});

describe("plotResiduals", () => {
  // The fitted means are 2 and 6.
  const data = { y: [1, null, 3, 4, 8], arm: ["a", "a", "a", "b", "b"], dose: [10, 20, 30, NaN, 50] };
  const small = fitSync("y ~ arm", data);
  const PEARSON = [-1, 1].map((sign) => sign / Math.sqrt(2)).concat([-2, 2].map((gap) => gap / Math.sqrt(6)));

  test.each([
    [{}, [2, 2, 6, 6], PEARSON],
    [{ against: "order" }, [1, 3, 4, 5], PEARSON],
    [{ column: "dose", data }, [10, 30, 50], PEARSON.toSpliced(2, 1)],
  ])("puts each row where it belongs, %#", (options, xs, ys) => {
    const svg = plotResiduals(small, { type: "pearson", ...options });
    const dots = marks(svg.querySelector('g[aria-label="dot"]'), "circle");
    expect(dots.map(({ cx }) => ruler(svg, "x", xs[0] === 2)(cx))).toEqual(near(xs));
    expect(dots.map(({ cy }) => ruler(svg, "y")(cy))).toEqual(near(ys));
    expect(prose(svg).includes("Left out")).toBe(xs.length < 4);
  });

  test("gives each level of a factor its range", () => {
    const svg = plotResiduals(small, { type: "response", column: "arm" });
    const ends = marks(svg, 'g[stroke^="#"] line').flatMap(({ x1, x2 }) => [x1, x2]);
    expect(ends.map(ruler(svg, "x"))).toEqual(near([-1, 1, -2, 2]));
  });

  test.each([
    [{ column: "dose" }, /set data/],
    [{ column: "dose", data: { dose: [1, 2] } }, /same rows/],
    [{ column: "arm", against: "order" }, /against must be left out/],
    [{ against: "arm" }, /"fitted", "order"/],
  ])("refuses %j", (options, message) => expect(refusal(() => plotResiduals(small, options)).message).toMatch(message));
});

test("a model is not taken for a diagnosis", () => {
  for (const plot of [plotRootogram, plotQQ, plotInfluence])
    expect(refusal(() => plot(model)).message).toContain("diagnose(model)");
});

describe("many rows", () => {
  test("a lone point keeps its cell, however full the others are", () => {
    const [xs, ys] = [new Float64Array(100_001), new Float64Array(100_001)];
    xs[0] = ys[0] = 10;
    expect(tilesOf(xs, ys, new Cells([0, 10], 10), new Cells([0, 10], 5))).toEqual({
      most: 100_000,
      tiles: [
        { x1: 0, x2: 1, y1: 0, y2: 2, shade: 5 },
        { x1: 9, x2: 10, y1: 8, y2: 10, shade: 1 },
      ],
    });
  });

  test("local means keep equal values together", () => {
    const means = binnedMeans(Float64Array.of(1, 1, 1, 5, 9, 9), Float64Array.of(0, 3, 6, 1, 2, 3), [1, 9], 2);
    expect(means).toEqual([
      { x: 1, y: 3 },
      { x: 23 / 3, y: 2 },
    ]);
  });

  test("are binned or thinned to a small picture that says so", async () => {
    const rows = new Float64Array(60_000);
    const data = { g: rows.map((_, i) => (i < 500 ? 0 : i % 20_000)), x: rows.map((_, i) => Math.sin(i)) };
    const truth = defineModel("y ~ x + (1 | g)", {
      coefficients: { "(Intercept)": 1, x: 0.3 },
      varianceComponents: [{ group: "g", sd: [0.5] }],
    });
    const { counts } = await simulate(truth, { scope: "marginal", data, seed: 1, workers: 0 });
    const large = fitSync("y ~ x + (1 | g)", { ...data, y: counts[0] });
    for (const [svg, note] of [
      [plotResiduals(large), /60,000 rows are counted in cells/],
      [plotRandomEffects(large), /20,000 levels of g, 80 are drawn/],
      [plotTrajectories(large, { scope: "posterior", levels: [0, 7] }), /2 of the 20,000 groups.*thinned to 40/],
    ]) {
      expect(prose(svg)).toMatch(note);
      expect(svg.querySelectorAll("*").length).toBeLessThan(1500);
    }
  });
});
