// Each smooth with its confidence band.
import { areaY, dot, gridY, line, ruleY } from "@observablehq/plot";
import { CountmixError } from "../core/errors.ts";
import { hasTrials } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { checkModel, invalidOption } from "../core/options.ts";
import { grouped, quote, suggest } from "../core/text.ts";
import { smoothCurves } from "../inference/smooths.ts";
import type { SmoothCurve } from "../inference/smooths.ts";
import { readLevel } from "../inference/wald.ts";
import { smoothName } from "../report/summary-smooths.ts";
import { BLUE, drawFigure, GUIDE, panelHeight, readFlag, readWidth } from "./figure.ts";
import type { Panel, PlotOptions } from "./figure.ts";
import { binnedResiduals } from "./observed.ts";
import { columnScale, extent, linearScale, ticksAcross } from "./scales.ts";
import { holdsDates } from "./setting.ts";
import { brief, percent } from "./text.ts";
import { wordsOf } from "./words.ts";

export interface SmoothPlotOptions extends PlotOptions {
  /** Only the smooths with these terms. */
  terms?: readonly string[];
  /** Of the bands; 0.95 by default. */
  level?: number;
  /** Whether to draw partial residuals, in bins, behind the curves of the count part. */
  observed?: boolean;
}

const STEPS = 150;
const MOST_PANELS = 12;
const LEAST_WIDTH = 280;
/** A band may reach this many times the span of all the curves beyond them. The rest is cut off. */
const REACH = 1.5;
/** The least span that counts, so that flat curves keep their bands. */
const LEAST_SPAN = 1;

function chooseCurves(model: Model, terms: readonly string[] | undefined): SmoothCurve[] {
  const all = smoothCurves(model);
  if (all.length === 0)
    throw new CountmixError("unknown-term", "The model has no smooth to plot. Add one to its formula, such as s(x).");
  if (terms === undefined) return all;
  if (!Array.isArray(terms) || terms.length === 0) throw invalidOption("terms", "an array of names", terms);
  const names = all.map(({ term }) => term);
  return terms.flatMap((name) => {
    if (names.includes(name)) return all.filter(({ term }) => term === name);
    const message = `The model has no smooth ${quote(name)}. ${suggest(String(name), names)}`;
    throw new CountmixError("unknown-term", message, { option: "terms", value: name });
  });
}

/** What each smooth adds to its linear predictor, in panels with one vertical scale. */
export function plotSmooths(model: Model, options: SmoothPlotOptions = {}): SVGSVGElement {
  checkModel(model, "plotSmooths");
  const width = readWidth(options, ["terms", "level", "observed"]);
  const words = wordsOf(options);
  const level = readLevel(options.level);
  const all = chooseCurves(model, options.terms);
  const curves = all.slice(0, MOST_PANELS);
  const columns = Math.max(1, Math.min(curves.length, Math.floor(width / LEAST_WIDTH)));
  const series = curves.map(({ points }) => points(STEPS, level));
  const residuals = readFlag("observed", options.observed) ? binnedResiduals(model, curves) : [];
  const dots = residuals.map((bins, k) =>
    bins.map(({ x, y }) => {
      const nearest = series[k].reduce((a, b) => (Math.abs(b.x - x) < Math.abs(a.x - x) ? b : a));
      return { x, y: nearest.estimate + y };
    }),
  );
  const heights = dots.flat().map(({ y }) => y);
  const [least, most] = extent(
    heights,
    series.flat().map(({ estimate }) => estimate),
  );
  const [lowest, highest] = extent(
    heights,
    series.flat().flatMap(({ confLow, confHigh }) => [confLow, confHigh]),
  );
  const room = REACH * Math.max(most - least, LEAST_SPAN);
  const [bottom, top] = [Math.max(lowest, least - room), Math.min(highest, most + room)];
  const y = linearScale([Math.min(bottom, -0.01), Math.max(top, 0.01)], 6);
  const panels = series.map((points, k): Panel => {
    const xs = [...curves[k].range, ...points.map(({ x }) => x)];
    const band = points.map(({ x, confLow, confHigh }) => [x, Math.max(confLow, bottom), Math.min(confHigh, top)]);
    return {
      heading: `${smoothName(curves[k], words.label(curves[k].term))}, ${curves[k].edf.toFixed(1)} df`,
      height: panelHeight(width / columns),
      x: { ...columnScale(xs, ticksAcross(width / columns), holdsDates(model, curves[k].variable)), inset: 4 },
      y,
      marks: [
        gridY(y.ticks),
        ruleY([0], GUIDE),
        areaY(band, { x: "0", y1: "1", y2: "2", fill: BLUE, fillOpacity: 0.18 }),
        dot(dots[k] ?? [], { x: "x", y: "y", fill: "currentColor", fillOpacity: 0.6, r: 2.2 }),
        line(points, { x: "x", y: "estimate", stroke: BLUE, strokeWidth: 2 }),
      ],
    };
  });
  const variables = new Set(curves.map(({ variable }) => variable));
  const onLogMean = !hasTrials(model.family) && curves.every(({ part }) => part === "count");
  const multiplied = new Set(curves.flatMap(({ times }) => (times ? brief(times) : [])));
  return drawFigure(
    {
      title: curves.length > 1 ? "Smooth terms" : `The smooth in ${brief(words.name(curves[0].variable))}`,
      scope: "With all else held fixed. A curve averages 0 over all the fitted rows.",
      xLabel: variables.size === 1 ? words.name(curves[0].variable) : "The variable in each smooth",
      yLabel: `Effect on the ${onLogMean ? "log mean" : "linear predictor"}`,
      panels,
      columns,
      notes: [
        `Bands are ${percent(level)} intervals at each point.`,
        (bottom > lowest || top < highest) && "Some are cut off.",
        heights.length > 0 && "Dots are partial residuals, each of a bin of rows.",
        multiplied.size > 0 && `A curve by a number is the effect of one unit of it (${[...multiplied].join(", ")}).`,
        curves.length < all.length &&
          `The first ${curves.length} of ${grouped(all.length)} are shown: choose with terms.`,
      ],
    },
    options,
    width,
  );
}
