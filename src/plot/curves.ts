// The predicted mean along one predictor, with its confidence band.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { checkModel, invalidOption } from "../core/options.ts";
import { grouped, quote } from "../core/text.ts";
import { fixedPart } from "../design/columns.ts";
import { fittedFrame } from "../fit/rows.ts";
import { axesOf, fittedSample, gridData, levelsOf, sampleColumn } from "../inference/grid.ts";
import type { At, Sample, Value } from "../inference/grid.ts";
import { readColumns } from "../inference/means.ts";
import { predict } from "../predict/predict.ts";
import type { ScopeOptions } from "../predict/scope.ts";
import { curvePanel, levelPanel } from "./curve-panels.ts";
import type { Drawing, Point } from "./curve-panels.ts";
import { COLOURS, DASHES, drawFigure, readFlag, readWidth } from "./figure.ts";
import type { LogPlotOptions } from "./figure.ts";
import { MOST_OBSERVED, observations } from "./observed.ts";
import { amountScale, extent, onScale, ZEROS } from "./scales.ts";
import { heldAxes, heldSentence, holdsDates, responseName, valueLabel } from "./setting.ts";
import { brief, percent, scopeSentence, shorten, textWidth } from "./text.ts";
import { wordsOf } from "./words.ts";

export interface PredictionPlotOptions extends LogPlotOptions, ScopeOptions {
  /** The column to vary. */
  x: string;
  /** A column whose levels, or quartiles, each get a curve. */
  by?: string;
  /** For `x` its range or levels, for `by` its values, and for any other column the one value to hold it at. */
  at?: At;
  /** Of the bands; 0.95 by default. */
  level?: number;
  /** Whether to draw the fitted rows behind the means. */
  observed?: boolean;
}

interface Course {
  readonly values: readonly Value[];
  /** Whether the values are points along a number line. */
  readonly numeric: boolean;
}

const STEPS = 80;
const FEW = 20;
const MOST_LEVELS = 30;
/** About what the vertical axis and its title take. */
const AXIS_PIXELS = 70;
/** A band may stretch the axis to this many times the highest mean. */
const REACH = 4;

/** Whether the model is defined only at the column's own values, or jumps at them, as with `I(period == 4)`. */
function isStepped({ spec }: Model, name: string): boolean {
  const variables = [...fixedPart(spec).variables, ...fixedPart(spec, "zero").variables];
  return variables.some(({ columns, state }) => state.kind === "factor" && columns.includes(name));
}

function givenValues(model: Model, name: string, at: At = {}): readonly Value[] | undefined {
  return at && Object.hasOwn(at, name) ? axesOf(model, undefined, [name], { [name]: at[name] })[0].values : undefined;
}

function courseOf(model: Model, sample: Sample | undefined, name: string, at?: At): Course {
  const given = givenValues(model, name, at);
  const column = sample && sampleColumn(sample, name);
  const stepped = isStepped(model, name);
  const levels = levelsOf(model, name, column, 2);
  if (levels && (stepped || !given)) return { values: given ?? levels, numeric: false };
  if (given?.some((value) => typeof value !== "number")) return { values: given, numeric: false };
  const own = stepped ? (given ?? levelsOf(model, name, column, FEW)) : undefined;
  if (own) return { values: (own as number[]).toSorted((a, b) => a - b), numeric: true };
  if (!given && column?.kind !== "numeric") {
    const message = `The model has no rows to take the range of ${quote(name)} from. Give it: at: { ${quote(name)}: [0, 10] }.`;
    throw new CountmixError("needs-data", message, { option: "at", column: name });
  }
  const [low, high] = extent((given as number[] | undefined) ?? (column as { values: Float64Array }).values);
  if (low === high) return { values: [low], numeric: false };
  return { values: Array.from({ length: STEPS + 1 }, (_, k) => low + ((high - low) * k) / STEPS), numeric: true };
}

function seriesOf(model: Model, sample: Sample | undefined, name: string, at?: At): readonly Value[] {
  const column = sample && sampleColumn(sample, name);
  const values = givenValues(model, name, at) ?? levelsOf(model, name, column, COLOURS.length);
  if (values) return values;
  if (column?.kind !== "numeric") return axesOf(model, sample, [name])[0].values;
  const sorted = column.values.toSorted();
  return [...new Set([1, 2, 3].map((quarter) => sorted[Math.floor((quarter * sorted.length) / 4)]))];
}

function oneColumn(model: Model, option: string, name: unknown): string {
  if (typeof name !== "string") throw invalidOption(option, "the name of a column among the predictors", name);
  return readColumns(model, option, name)[0];
}

/** The predicted mean along one column: a curve with a band, or for a factor a point and an interval at each level. */
export function plotPredictions(model: Model, options: PredictionPlotOptions): SVGSVGElement {
  checkModel(model, "plotPredictions");
  const width = readWidth(options, ["scope", "effects", "x", "by", "at", "level", "log", "observed"]);
  const { scope, effects, at, level } = options;
  const x = oneColumn(model, "x", options.x);
  const by = options.by === undefined ? undefined : oneColumn(model, "by", options.by);
  if (by === x) throw invalidOption("by", "another column than x", by);
  const sample = fittedSample(model);
  const held = heldAxes(model, sample, at, by === undefined ? [x] : [x, by]);
  const course = courseOf(model, sample, x, at);
  const values = course.numeric ? course.values : course.values.slice(0, MOST_LEVELS);
  const every = by === undefined ? [] : seriesOf(model, sample, by, at);
  const groups = every.slice(0, COLOURS.length);
  const axes = [{ name: x, values }, ...(by === undefined ? [] : [{ name: by, values: groups }]), ...held];
  const { mean, confLow, confHigh, perTrial, approximation } = predict(model, gridData(axes), {
    scope,
    effects,
    level,
  });
  const words = wordsOf(options);
  const log = readFlag("log", options.log);
  if (readFlag("observed", options.observed)) fittedFrame(model, "The option observed");
  const kind = by === undefined ? undefined : isStepped(model, by) ? "levels" : "numbers";
  const observed = options.observed ? observations(model, sample!, axes, { along: course.numeric, by: kind }) : [];
  const counts = observed.map(({ y }) => y);
  const top = 1.04 * Math.max(Math.min(extent(mean, confHigh)[1], REACH * extent(mean)[1] || Infinity), ...counts);
  const series = Array.from({ length: groups.length || 1 }, (_, k) =>
    values.map((value, step): Point => {
      const row = k * values.length + step;
      // A band without end would cover all the others.
      const high = course.numeric && confHigh[row] === Infinity ? NaN : Math.min(confHigh[row], top);
      return { x: Number(value), mean: mean[row], low: confLow[row], high };
    }),
  );
  const lows = confLow.map((low, row) => Math.max(low, mean[row] / REACH));
  const drawing: Drawing = {
    series,
    observed,
    width,
    scale: (ticks) => amountScale([...lows, ...counts], top, ticks, log),
  };
  const levels = values.map((value) => valueLabel(model, x, value, words));
  // Levels may be times, so they run across if they are numbers, or wherever their labels have room.
  const across =
    values.every(Number.isFinite) ||
    levels.every((label) => textWidth(label) + 6 < (width - AXIS_PIXELS) / levels.length);
  const quantity = onScale(perTrial ? "Probability of success" : `Mean ${responseName(model, words)}`, log);
  const interval = `${percent(level ?? 0.95)} intervals for the mean, not for a single count`;
  const rescaled = !perTrial && (sample?.design.trials ?? sample?.design.parts[0].offset) !== undefined;
  return drawFigure(
    {
      title: `Predicted ${perTrial ? "probability" : responseName(model, words)} by ${brief(words.name(x))}`,
      scope: scopeSentence(model, scope, effects !== undefined),
      xLabel: across ? words.name(x) : quantity,
      yLabel: across ? quantity : words.name(x),
      panels: [course.numeric ? curvePanel(drawing, holdsDates(model, x)) : levelPanel(drawing, levels, across)],
      keys: groups.map((value, k) => ({
        label: `${shorten(words.name(by!), 120)} = ${brief(valueLabel(model, by!, value, words))}`,
        shape: course.numeric ? "line" : "dot",
        colour: COLOURS[k],
        dash: DASHES[k],
      })),
      notes: [
        model.nObs > 0 && `${course.numeric ? "Bands" : "Lines"} are ${interval}.`,
        series.flat().some(({ high }) => high === top) && "Some run past the end of the axis.",
        course.numeric && confHigh.includes(Infinity) && "One that has no upper limit is not drawn.",
        heldSentence(model, held, words),
        observed.length > 0 &&
          `Small dots are the data, whatever their other predictors${rescaled ? ", rescaled to the same exposure" : ""}.`,
        observed.length === MOST_OBSERVED && `They are thinned to ${grouped(MOST_OBSERVED)}.`,
        log && counts.includes(0) && ZEROS,
        !mean.every(Number.isFinite) && "Means that the fit cannot tell are left out.",
        values.length < course.values.length &&
          `The first ${values.length} of ${grouped(course.values.length)} levels are shown.`,
        groups.length < every.length &&
          `The first ${groups.length} of ${grouped(every.length)} values of ${brief(by)} are shown.`,
        approximation,
      ],
    },
    options,
    width,
  );
}
