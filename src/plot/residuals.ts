// Residuals against the fitted mean, the order of the rows, or a column.
import { dot, gridX, gridY, line, rect, ruleX, ruleY } from "@observablehq/plot";
import type { Design, Labels } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data, FrameColumn } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkModel, invalidOption } from "../core/options.ts";
import { grouped, quote, suggest } from "../core/text.ts";
import { toFrame } from "../data/frame.ts";
import { sortLevels } from "../design/labels.ts";
import { residuals } from "../diagnostics/residuals.ts";
import type { ResidualOptions } from "../diagnostics/types.ts";
import { fittedDesign, fittedFrame } from "../fit/rows.ts";
import { byInputRow, forecast } from "../predict/forecast.ts";
import { readScope } from "../predict/scope.ts";
import { binnedMeans, Cells, SHADES, sortedByCode, tilesOf } from "./cloud.ts";
import { BLUE, drawFigure, GUIDE, ORANGE, panelHeight, readWidth } from "./figure.ts";
import type { Figure, Key, PlotOptions } from "./figure.ts";
import { columnScale, extent, linearScale, logScale, ranking, rowScale, ticksAcross } from "./scales.ts";
import { brief, scopeSentence, shorten } from "./text.ts";
import { wordsOf } from "./words.ts";

export interface ResidualPlotOptions extends PlotOptions, ResidualOptions {
  /** By default `"quantile"`, the only type that looks normal when counts are small. */
  type?: Required<ResidualOptions>["type"];
  /** `"fitted"` (the default) or `"order"`, the row's place in the data. */
  against?: "fitted" | "order";
  /** A column to plot against instead. */
  column?: string;
  /** The data that the model was fitted to, where `column` is one that the model does not use. */
  data?: Data;
}

type Drawing = Pick<Figure, "panels" | "keys" | "notes">;

const MOST_DOTS = 1500;
const CELL_PIXELS = 7;
const MOST_LEVELS = 24;
/** A log axis reaches down to this share of the largest fitted mean. Separation drives some means to 0. */
const LEAST_SHARE = 1e-7;

/** The pairs in which both numbers are finite. */
function pairsOf(xs: ArrayLike<number>, ys: Float64Array): [Float64Array, Float64Array] {
  const [left, right] = [new Float64Array(ys.length), new Float64Array(ys.length)];
  let count = 0;
  for (let i = 0; i < ys.length; i++) {
    if (!Number.isFinite(xs[i] + ys[i])) continue;
    left[count] = xs[i];
    right[count++] = ys[i];
  }
  return [left.subarray(0, count), right.subarray(0, count)];
}

/** With `logs`, the xs are the logs of what the axis shows. */
function scatter(xs: Float64Array, ys: Float64Array, width: number, logs: boolean, dates?: boolean): Drawing {
  const shown = logs ? Math.exp : (x: number): number => x;
  const [across, up] = [extent(xs), extent([-1, 1], ys)];
  const height = panelHeight(width);
  const y = linearScale(up, 6);
  const x = logs
    ? logScale([shown(across[0]), shown(across[1])], ticksAcross(width) + 1)
    : columnScale(xs, ticksAcross(width), dates);
  const many = xs.length > MOST_DOTS;
  const { tiles, most } = tilesOf(xs, ys, new Cells(across, width / CELL_PIXELS), new Cells(up, height / CELL_PIXELS));
  const opacity = (shade: number): number => 0.1 + (0.9 * shade) / SHADES;
  const points = many
    ? Array.from({ length: SHADES }, (_, k) =>
        rect(
          tiles.filter(({ shade }) => shade === k + 1),
          {
            x1: ({ x1 }) => shown(x1),
            x2: ({ x2 }) => shown(x2),
            y1: "y1",
            y2: "y2",
            fill: BLUE,
            fillOpacity: opacity(k + 1),
            shapeRendering: "crispEdges",
          },
        ),
      )
    : dot(ys, {
        x: xs.map((value) => shown(value)),
        y: ys,
        fill: BLUE,
        fillOpacity: xs.length > 400 ? 0.45 : 0.7,
        r: 2.2,
      });
  const means = binnedMeans(xs, ys, across, Math.max(2, Math.min(20, Math.round(Math.sqrt(xs.length) / 2))));
  const trend = { x: (mean: { x: number }) => shown(mean.x), y: "y" };
  const rows: Key[] = many
    ? [
        { label: "1 row", shape: "box", colour: BLUE, opacity: opacity(1) },
        { label: `${grouped(most)} rows`, shape: "box", colour: BLUE },
      ]
    : [{ label: "One row", shape: "dot", colour: BLUE, opacity: 0.6 }];
  return {
    panels: [
      {
        height,
        x: { ...x, inset: 8 },
        y: { ...y, inset: 5 },
        marks: [
          gridY(y.ticks),
          points,
          ruleY([0], GUIDE),
          line(means, { ...trend, stroke: ORANGE, strokeWidth: 2 }),
          dot(means, { ...trend, fill: ORANGE, r: 2.5 }),
        ],
      },
    ],
    keys: [...rows, { label: "Local mean", shape: "line", colour: ORANGE }],
    notes: [many && `The ${grouped(xs.length)} rows are counted in cells, shaded on a log scale.`],
  };
}

function boxes(
  codes: Float64Array,
  ys: Float64Array,
  levels: Labels["levels"],
  width: number,
  name: (level: string) => string,
): Drawing {
  const sizes = new Int32Array(levels.length);
  for (const code of codes) sizes[code]++;
  const common = ranking(sizes).filter((code) => sizes[code] > 0);
  const codeOf = new Map(Array.from(common.slice(-MOST_LEVELS), (code) => [levels[code], code]));
  const labels = sortLevels([...codeOf.keys()], false);
  const rows = sortedByCode(
    ys,
    new Int32Array(codes),
    sizes,
    labels.map((label) => codeOf.get(label)!),
  ).map((sorted, y) => {
    const [least, low, high, greatest] = [0, 0.25, 0.75, 1].map(
      (share) => sorted[Math.round(share * (sorted.length - 1))],
    );
    return { y, least, low, high, greatest, mean: sorted.reduce((a, b) => a + b) / sorted.length };
  });
  const x = linearScale(
    extent(
      [-1, 1],
      rows.flatMap(({ least, greatest }) => [least, greatest]),
    ),
    ticksAcross(width),
  );
  const height = Math.max(panelHeight(width), rows.length * 15);
  const half = Math.min(0.32, (12 * rows.length) / height);
  return {
    panels: [
      {
        height,
        x: { ...x, inset: 6 },
        y: rowScale(labels.map((label) => shorten(name(label), width * 0.33))),
        marks: [
          gridX(x.ticks),
          ruleY(rows, { y: "y", x1: "least", x2: "greatest", stroke: BLUE }),
          rect(rows, {
            x1: "low",
            x2: "high",
            y1: ({ y }) => y - half,
            y2: ({ y }) => y + half,
            fill: BLUE,
            fillOpacity: 0.45,
          }),
          ruleX([0], GUIDE),
          dot(rows, { x: "mean", y: "y", fill: ORANGE, r: 3.5 }),
        ],
      },
    ],
    keys: [
      { label: "Range", shape: "line", colour: BLUE },
      { label: "Middle half", shape: "box", colour: BLUE, opacity: 0.45 },
      { label: "Mean", shape: "dot", colour: ORANGE },
    ],
    notes: [
      common.length > rows.length && `The ${rows.length} most common of ${grouped(common.length)} levels are shown.`,
    ],
  };
}

function columnOf(model: Model, name: string, data?: Data): FrameColumn {
  if (typeof name !== "string") throw invalidOption("column", "the name of a column", name);
  const own = fittedFrame(model, "plotResiduals");
  const { rows, columns } = data === undefined ? own : toFrame(data, [name]);
  if (rows !== own.rows) {
    const message = `data has ${grouped(rows)} rows, and the model was given ${grouped(own.rows)}. Pass the same rows, in the same order.`;
    throw new CountmixError("invalid-data", message, { option: "data" });
  }
  if (columns.has(name)) return columns.get(name)!;
  const message = `The model does not use ${quote(name)}, and so has not kept it. ${suggest(name, [...columns.keys()])} For another column, set data.`;
  throw new CountmixError("unknown-column", message, { option: "column", column: name });
}

function logMeans(model: Model, design: Design): Float64Array {
  const scoping = readScope(model, { scope: "conditional" });
  const { means } = forecast(model, scoping, design, {}, (rows) => ({ means: byInputRow(design, rows.moments()[0]) }));
  const floor = extent(means)[1] * LEAST_SHARE;
  for (let i = 0; i < means.length; i++) means[i] = Math.log(Math.max(means[i], floor));
  return means;
}

/** `plotResiduals` of residuals that are at hand, for drawing several plots of them. */
export function drawResiduals(model: Model, values: Float64Array, options: ResidualPlotOptions): SVGSVGElement {
  const width = readWidth(options, ["type", "seed", "against", "column", "data"]);
  const words = wordsOf(options);
  const { type = "quantile", column: name, data } = options;
  if (name !== undefined && options.against !== undefined)
    throw invalidOption("against", "left out when column is set", options.against);
  if (name === undefined && data !== undefined) throw invalidOption("column", "set along with data", name);
  const column = name === undefined ? undefined : columnOf(model, name, data);
  const fitted = !column && checkChoice("against", options.against ?? "fitted", ["fitted", "order"]) === "fitted";
  let along: Float64Array;
  if (column)
    along =
      column.kind === "numeric" ? column.values : new Float64Array(column.codes).map((code) => (code < 0 ? NaN : code));
  else along = fitted ? logMeans(model, fittedDesign(model, "plotResiduals")) : values.map((_, row) => row + 1);
  const [xs, ys] = pairsOf(along, values);
  if (xs.length === 0)
    throw new CountmixError("not-estimable", "No row has both a residual and a value to plot it against.");
  const levels = column?.kind === "categorical" && column.levels;
  const drawing = levels
    ? boxes(xs, ys, levels, width, (level) => words.level(name!, level))
    : scatter(xs, ys, width, fitted, column?.kind === "numeric" && column.dates);
  const residual = `${type[0].toUpperCase()}${type.slice(1)} residual`;
  const axis = column ? words.name(name!) : fitted ? "Fitted mean (log scale)" : "Row of the data";
  const [lowest, highest] = extent(xs);
  const mixed = model.varianceComponents.length > 0;
  return drawFigure(
    {
      ...drawing,
      title: `Residuals against ${column ? brief(axis) : fitted ? "the fitted mean" : "row order"}`,
      scope: scopeSentence(model, "conditional"),
      xLabel: levels ? residual : axis,
      yLabel: levels ? axis : residual,
      notes: [
        ...drawing.notes!,
        xs.length < model.nObs &&
          `Left out for want of a finite value: ${grouped(model.nObs - xs.length)} of the fitted rows.`,
        fitted && highest - lowest > -Math.log(LEAST_SHARE) - 1e-9 && "Means next to 0 are drawn at the left edge.",
        fitted && mixed && "Fitted effects follow the counts, so even a true model shows some slope here.",
      ],
    },
    options,
    width,
  );
}

/** Residuals against the fitted mean, the order of the rows, or a column. Many rows are counted in cells. */
export function plotResiduals(model: Model, options: ResidualPlotOptions = {}): SVGSVGElement {
  checkModel(model, "plotResiduals");
  return drawResiduals(model, residuals(model, { type: options?.type ?? "quantile", seed: options?.seed }), options);
}
