// A series of counts with its fitted mean, and its forecast.
import { areaY, dot, line, ruleX } from "@observablehq/plot";
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { checkModel } from "../core/options.ts";
import { STRUCTURES } from "../core/structures.ts";
import { grouped } from "../core/text.ts";
import { frameData } from "../data/frame.ts";
import { formulasOf } from "../design/formulas.ts";
import { fittedDesign } from "../fit/rows.ts";
import { readLevel } from "../inference/wald.ts";
import { designOf } from "../predict/forecast.ts";
import { predict } from "../predict/predict.ts";
import { predictionIntervals } from "../predict/probabilities.ts";
import { takeRows } from "../simulate/rows.ts";
import type { Point as CurvePoint } from "./curve-panels.ts";
import { BLUE, drawFigure, GUIDE, ORANGE, readFlag, readWidth } from "./figure.ts";
import type { Key, LogPlotOptions, Panel } from "./figure.ts";
import { amountScale, columnScale, evenlySpaced, extent, onScale, ticksAcross, ZEROS } from "./scales.ts";
import { holdsDates, responseName, valueLabel } from "./setting.ts";
import { brief, percent } from "./text.ts";
import { namedLevels, spreadLevels } from "./trajectories.ts";
import { wordsOf } from "./words.ts";

export interface SeriesPlotOptions extends LogPlotOptions {
  /** The rows to forecast: later times, with their predictors. */
  future?: Data;
  /** The groups to show. By default up to 6, from the lowest mean count to the highest. */
  levels?: readonly (string | number)[];
  /** Of the bands; by default 0.95. */
  level?: number;
}

type Point = CurvePoint & { readonly count?: number };

const USUAL_SERIES = 6;
const MOST_ROWS = 600;

/** The place of the model's first term over time, or -1. */
export function seriesTerm({ varianceComponents }: Model): number {
  return varianceComponents.findIndex(({ structure }) => STRUCTURES[structure].reads === "times");
}

/** The design rows of each labelled series, in the order of time. */
function rowsOf(
  design: Design,
  term: number,
  labels: readonly string[],
): { row: number; input: number; x: number }[][] {
  const { groups, coordinates } = design.random[term].sites!;
  const members = new Map(labels.map((label) => [label, [] as number[]]));
  for (let row = 0; row < design.rows; row++) members.get(groups?.levels[groups.codes[row]] ?? "")?.push(row);
  return Array.from(members.values(), (rows) => {
    rows.sort((a, b) => coordinates[0][a] - coordinates[0][b]);
    const shown = evenlySpaced(rows.length, MOST_ROWS).map((k) => rows[k]);
    return shown.map((row) => ({ row, input: design.kept?.[row] ?? row, x: coordinates[0][row] }));
  });
}

/** Rows at one time are drawn as their average. An average of limits is no limit, so those have no band. */
function byTime(points: readonly Point[]): Point[] {
  const times = new Map<number, Point[]>();
  for (const point of points) times.set(point.x, [...(times.get(point.x) ?? []), point]);
  if (times.size === points.length) return [...points];
  return Array.from(times, ([x, rows]) => ({
    x,
    mean: rows.reduce((sum, { mean }) => sum + mean, 0) / rows.length,
    low: NaN,
    high: NaN,
  }));
}

function seriesPanel(
  past: readonly Point[],
  ahead: readonly Point[],
  { width, height, log, dates }: { width: number; height: number; log: boolean; dates: boolean },
): Panel {
  const [fitted, forecast] = [past, ahead].map(byTime);
  const xs = [...past, ...ahead].map(({ x }) => x);
  const amounts = [...past, ...fitted, ...forecast].flatMap(({ mean, high, count }) => [mean, high, count ?? NaN]);
  const curve = (points: Point[], colour: string): Panel["marks"] => [
    areaY(points, { x: "x", y1: "low", y2: "high", fill: colour, fillOpacity: 0.2 }),
    points.length === 1 ? ruleX(points, { x: "x", y1: "low", y2: "high", stroke: colour }) : null,
    line(points, { x: "x", y: "mean", stroke: colour, strokeWidth: 1.8, marker: points.length === 1 }),
  ];
  return {
    height,
    x: { ...columnScale(xs, ticksAcross(width), dates), inset: 5 },
    y: amountScale(amounts, extent([1], amounts)[1], height > 150 ? 5 : 3, log, true),
    marks: [
      ...curve(fitted, BLUE),
      ...curve(forecast, ORANGE),
      ruleX(forecast.length > 0 ? [past.at(-1)!.x] : [], GUIDE),
      dot(past, { x: "x", y: "count", fill: "currentColor", r: past.length > 60 ? 1.4 : 2.2 }),
    ],
  };
}

function forecasts(model: Model, term: number, labels: readonly string[], future: Data, level: number): Point[][] {
  const { mean } = predict(model, future, { scope: "posterior", level });
  const { low, high } = predictionIntervals(model, future, { scope: "posterior", level });
  return rowsOf(designOf(model, future, { response: false }), term, labels).map((rows) =>
    rows.map(({ input, x }) => ({ x, mean: mean[input], low: low[input], high: high[input] })),
  );
}

/** The counts of an `ar1` or `ou` term's series, one panel each, with the fitted mean and any forecast. */
export function plotSeries(model: Model, options: SeriesPlotOptions = {}): SVGSVGElement {
  checkModel(model, "plotSeries");
  const width = readWidth(options, ["future", "levels", "level", "log"]);
  const log = readFlag("log", options.log);
  const words = wordsOf(options);
  const level = readLevel(options.level);
  const term = seriesTerm(model);
  if (term < 0) {
    throw new CountmixError("unsupported", "plotSeries needs a model with an ar1 or ou term. Use plotTrajectories.");
  }
  const design = fittedDesign(model, "plotSeries");
  const { groups } = design.random[term].sites!;
  const grouping = groups && { ...design.random[term], ...groups };
  const places =
    grouping &&
    (options.levels ? namedLevels(grouping, options.levels) : spreadLevels(grouping, design.y!, USUAL_SERIES));
  const labels = places?.map((place) => groups!.levels[place]) ?? [""];
  const courses = rowsOf(design, term, labels);
  const rows = frameData(
    takeRows(
      model.frame!,
      Int32Array.from(courses.flat(), ({ input }) => input),
    ),
  );
  const { mean, confLow, confHigh } = predict(model, rows, { scope: "posterior", level });
  const ahead = options.future && forecasts(model, term, labels, options.future, level);
  const columns = Math.max(1, Math.min(labels.length, 3, Math.floor(width / 200)));
  const [clock] = formulasOf(model.spec).random[term].sited!.coordinates;
  const time = brief(clock.columns.map(words.name).join(", "));
  const style = {
    width: width / columns,
    height: labels.length > 1 ? 110 : 240,
    log,
    dates: holdsDates(model, clock.text),
  };
  let next = -1;
  const panels = courses.map((course, k) => {
    const past = course.map(({ row, x }) => ({
      x,
      count: design.y![row],
      mean: mean[++next],
      low: confLow[next],
      high: confHigh[next],
    }));
    const heading =
      groups && (options.labels !== false ? valueLabel(model, grouping!.group, labels[k], words) : `Panel ${k + 1}`);
    return { heading, ...seriesPanel(past, ahead?.[k] ?? [], style) };
  });
  const keys: Key[] = [
    { label: "Observed", shape: "dot", colour: "currentColor" },
    { label: `Fitted mean, with its ${percent(level)} interval`, shape: "line", colour: BLUE },
  ];
  if (ahead)
    keys.push({ label: `Forecast, with the ${percent(level)} range of the count`, shape: "line", colour: ORANGE });
  return drawFigure(
    {
      title: `${responseName(model, words)} over ${time}`,
      scope: "Posterior: given the fitted counts, allowing for what they leave uncertain.",
      xLabel: time,
      yLabel: onScale(responseName(model, words), log),
      columns,
      panels,
      keys,
      notes: [
        log && design.y!.includes(0) && ZEROS,
        groups &&
          labels.length < groups.levels.length &&
          `${labels.length} of the ${grouped(groups.levels.length)} series are shown.`,
        courses.some(({ length }) => length === MOST_ROWS) &&
          `Longer series are thinned to ${MOST_ROWS} evenly spaced rows.`,
        courses.some((course) => course.some(({ x }, k) => x === course[k - 1]?.x)) &&
          "Where rows share a time, the line is their average, and has no band.",
      ],
    },
    options,
    width,
  );
}
