// Held-out counts against what was predicted for them.
import { dot, gridY, line, ruleX } from "@observablehq/plot";
import { invalidOption } from "../core/options.ts";
import { grouped } from "../core/text.ts";
import { totalOver } from "../validate/score.ts";
import type { CrossValidation } from "../validate/score.ts";
import { studentQuantile } from "../wasm/distributions.ts";
import { COLOURS, drawFigure, GUIDE, panelHeight, readFlag, readWidth } from "./figure.ts";
import type { Key, LogPlotOptions } from "./figure.ts";
import { amountScale, extent, onScale, ticksAcross } from "./scales.ts";
import { brief } from "./text.ts";
import { wordsOf } from "./words.ts";

const MOST_BINS = 10;
const LEAST_ROWS = 15;

/** Runs of about equally many rows, by their prediction. Equal predictions stay together. */
function binsOf(result: CrossValidation): { x: number; y: number; low: number; high: number }[] {
  const { predicted, observed, score } = result;
  const rows = Int32Array.from(score.keys())
    .filter((row) => !Number.isNaN(score[row]) && predicted[row] < Infinity)
    .sort((a, b) => predicted[a] - predicted[b]);
  const count = Math.max(1, Math.min(MOST_BINS, Math.floor(rows.length / LEAST_ROWS)));
  const bins = [];
  for (let [k, first] = [1, 0]; first < rows.length; k++) {
    let end = Math.round((k * rows.length) / count);
    if (end <= first) continue;
    while (end < rows.length && predicted[rows[end]] === predicted[rows[end - 1]]) end++;
    const own = rows.subarray(first, (first = end));
    const { total, stdError, size, units } = totalOver(result, own, (row) => observed[row] - predicted[row]);
    const x = totalOver(result, own, (row) => predicted[row]).total / size;
    const y = Math.max(0, x + total / size);
    // On the log scale, since a mean of few counts is skewed.
    const factor = units > 1 ? Math.exp((studentQuantile(0.975, units - 1) * stdError) / size / y) : NaN;
    bins.push({ x, y, low: y / factor, high: y * factor });
  }
  return bins;
}

/** The mean held-out count against its prediction, in bins, for the model or models of a `crossValidate`. */
export function plotCalibration(
  result: CrossValidation | readonly CrossValidation[],
  options: LogPlotOptions = {},
): SVGSVGElement {
  const width = readWidth(options, ["log"]);
  const log = readFlag("log", options.log);
  const words = wordsOf(options);
  const all: (CrossValidation & { name?: string })[] = [result].flat();
  if (!all[0]?.predicted) throw invalidOption("The first argument", "the awaited result of crossValidate", result);
  const shown = all.slice(0, COLOURS.length);
  const series = shown.map(binsOf);
  const means = series.flat().flatMap(({ x, y }) => [x, y]);
  const highs = series.flat().map(({ high }) => Math.min(high, 2 * extent(means)[1]));
  const x = amountScale(means, 1.05 * extent(means)[1], ticksAcross(width), log);
  const y = amountScale([...means, ...series.flat().map(({ low }) => low)], 1.05 * extent(means, highs)[1], 6, log);
  const { by, folds } = all[0];
  const diagonal = x.domain.map((end) => [end, end]);
  return drawFigure(
    {
      title: "Calibration on held-out data",
      scope: `Each row is predicted from the other folds, of ${grouped(folds)} made by ${brief(words.name(by))}.`,
      xLabel: onScale("Mean predicted count", log),
      yLabel: onScale("Mean observed count", log),
      panels: [
        {
          height: 1.2 * panelHeight(width),
          x,
          y: { ...y, clamp: true },
          marks: [
            gridY(y.ticks),
            line(diagonal, { ...GUIDE, strokeWidth: 1 }),
            ...series.map((bins, k) => [
              ruleX(bins, { x: "x", y1: "low", y2: "high", stroke: COLOURS[k], strokeWidth: 1.5 }),
              dot(bins, { x: "x", y: "y", fill: COLOURS[k], r: 3.5 }),
            ]),
          ],
        },
      ],
      keys: [
        ...shown.flatMap(({ name }, k): Key[] =>
          name ? [{ label: words.name(name), shape: "dot", colour: COLOURS[k] }] : [],
        ),
        { label: "Observed = predicted", shape: "line", colour: "currentColor", opacity: 0.55, dash: "4 3" },
      ],
      notes: [
        "Each point is a bin of rows with like predictions, with a 95% interval.",
        shown.length < all.length && `The best ${shown.length} of ${all.length} models are shown.`,
      ],
    },
    options,
    width,
  );
}
