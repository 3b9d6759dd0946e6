// Rate ratios with their intervals.
import { dot, ruleX, ruleY, text } from "@observablehq/plot";
import type { Markish } from "@observablehq/plot";
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { checkModel, invalidOption } from "../core/options.ts";
import { grouped, quote, suggest } from "../core/text.ts";
import { columnsOfTerm } from "../inference/ratio-sentences.ts";
import type { Piece } from "../inference/ratio-sentences.ts";
import { choosePart, rateRatios } from "../inference/ratios.ts";
import type { RateRatio, RatioOptions } from "../inference/ratios.ts";
import { pieceLabel } from "../report/model-table.ts";
import { BLUE, drawFigure, GUIDE, readFlag, readWidth } from "./figure.ts";
import type { LogPlotOptions, Panel } from "./figure.ts";
import { extent, linearScale, logScale, onScale, rowScale, ticksAcross } from "./scales.ts";
import type { Extent } from "./scales.ts";
import { valueText } from "./setting.ts";
import { brief, percent, plain, shorten, textWidth } from "./text.ts";
import { wordsOf } from "./words.ts";
import type { Words } from "./words.ts";

export interface RatioPlotOptions extends LogPlotOptions, RatioOptions {
  /** The coefficients to show, in this order. By default the first 40. */
  terms?: readonly string[];
}

const MOST_ROWS = 40;
/** An interval may stretch the axis to this many times beyond the estimates. */
const REACH = 100;

/** The ratios that mean something alone: not the columns of a polynomial or spline. */
export function readableRatios(model: Model, options: RatioOptions = {}): RateRatio[] {
  const { part, coding } = choosePart(model, options.part);
  const curved = coding.terms.flatMap(columnsOfTerm).map(({ pieces }) => pieces.some(({ variable }) => variable.basis));
  const curves = new Set(part.estimates.filter((_, j) => curved[j - Number(coding.intercept)]).map(({ term }) => term));
  return rateRatios(model, options).filter(({ term }) => !curves.has(term));
}

/** The coefficients that have a date for a level, or a label for some variable or level, in the words of `modelTable`. */
function labelledTerms(model: Model, name: RatioOptions["part"], { label }: Words): Map<string, string> {
  const { part, coding } = choosePart(model, name);
  const worded = (pieces: readonly Piece[], own: Words["label"]): string =>
    pieces.map((piece) => pieceLabel(piece, { label: own, step: () => 1 })).join(" × ");
  const entries = coding.terms.flatMap(columnsOfTerm).flatMap(({ pieces }, j) => {
    const term = part.estimates[j + Number(coding.intercept)]?.term;
    const dated = pieces.map((piece) => {
      const [column] = piece.variable.columns;
      const isPlain = piece.level !== undefined && piece.variable.text === `factor(${column})`;
      return isPlain ? { ...piece, level: valueText(model, column, piece.level!) } : piece;
    });
    const [own, bare] = [worded(dated, label), worded(pieces, () => undefined)];
    return own === bare || label(term) ? [] : [[term, own] as const];
  });
  return new Map(entries);
}

function chosen(ratios: readonly RateRatio[], terms: readonly string[]): RateRatio[] {
  if (!Array.isArray(terms) || terms.length === 0) throw invalidOption("terms", "an array of coefficients", terms);
  const byTerm = new Map(ratios.map((ratio) => [ratio.term, ratio]));
  return terms.map((term) => {
    if (byTerm.has(term)) return byTerm.get(term)!;
    const message = `The model has no ratio for ${quote(term)}. ${suggest(String(term), [...byTerm.keys()])}`;
    throw new CountmixError("unknown-term", message, { option: "terms", value: term });
  });
}

/** A ratio and its interval, with enough digits to tell the limits apart. */
export function ratioFigures({ ratio, confLow, confHigh }: RateRatio): string {
  if (Number.isNaN(ratio)) return "not estimable";
  const digits = Math.max(3, Math.min(9, 1 - Math.floor(Math.log10(confHigh / confLow - 1)) || 3));
  const show = (value: number): string => (value >= 0.01 && value < 100 ? value.toPrecision(digits) : plain(value));
  const known = !(Number.isNaN(confLow) && Number.isNaN(confHigh)) && confLow !== confHigh;
  return known ? `${show(ratio)} (${show(confLow)} to ${show(confHigh)})` : show(ratio);
}

function axisRange(ratios: readonly RateRatio[]): Extent {
  const logs = (values: number[]): number[] => values.map(Math.log).map((log) => (Math.abs(log) < 300 ? log : NaN));
  const centres = ratios.flatMap(({ ratio, confLow, confHigh }) =>
    ratio === 0 ? confHigh : ratio < Infinity ? ratio : confLow,
  );
  const [least, most] = extent([0], logs(centres));
  const [low, high] = extent([least, most], logs(ratios.flatMap(({ confLow, confHigh }) => [confLow, confHigh])));
  const [from, to] = [Math.max(low, least - Math.log(REACH)), Math.min(high, most + Math.log(REACH))];
  const endless = ratios.some(({ ratio }) => ratio === 0 || ratio === Infinity);
  const spare = (to - from || 2) * (endless ? 0.15 : 0.04);
  return [Math.exp(from - spare), Math.exp(to + spare)];
}

function forestPanel(ratios: readonly RateRatio[], labels: readonly string[], width: number, log: boolean): Panel {
  const figures = ratios.map(ratioFigures);
  const [left, right] = [labels, figures].map((texts) => Math.max(...texts.map(textWidth)) + 12);
  // Where the three columns would leave the intervals too little room, the text goes above each of them.
  const stacked = width - left - right < Math.max(200, width * 0.35);
  // And where a label has no room beside its figures, it gets a line of its own.
  const crowded = stacked && labels.some((label, row) => textWidth(label + figures[row]) > width - 36);
  const [from, to] = axisRange(ratios);
  const clamp = (value: number): number => Math.max(from, Math.min(to, value));
  const rows = ratios.map(({ ratio, confLow, confHigh }, row) => {
    const unknown = ratio === 0 || ratio === Infinity;
    const [low, high] = [
      unknown && Number.isNaN(confLow) ? 0 : confLow,
      unknown && Number.isNaN(confHigh) ? Infinity : confHigh,
    ];
    return { y: row + (crowded ? 0.2 : stacked ? 0.22 : 0), row, ratio, low, high };
  });
  const arrows = (x: number, rotate: number, own: typeof rows): Markish =>
    dot(own, { x, y: "y", symbol: "triangle", rotate, fill: BLUE, r: 3.5 });
  const above = (shift: number) => ({ y: (_: unknown, row: number) => (stacked ? row - shift : row) });
  const guide = crowded ? 0.13 : 0.22;
  return {
    height: ratios.length * (crowded ? 62 : stacked ? 38 : 24) + 4,
    x: (log ? logScale : linearScale)([from, to], ticksAcross(stacked ? width : width - left - right) + 1),
    y: { ...rowScale(stacked ? [] : labels), domain: [ratios.length - 0.5, -0.5] },
    marginRight: stacked ? 12 : right,
    marks: [
      stacked ? ruleX(rows, { ...GUIDE, x: 1, y1: ({ y }) => y - guide, y2: ({ y }) => y + guide }) : ruleX([1], GUIDE),
      ruleY(rows, { y: "y", stroke: BLUE, strokeWidth: 2, x1: ({ low }) => clamp(low), x2: ({ high }) => clamp(high) }),
      dot(
        rows.filter(({ ratio }) => ratio >= from && ratio <= to),
        { x: "ratio", y: "y", fill: BLUE, r: 4 },
      ),
      arrows(
        from,
        -90,
        rows.filter(({ low }) => low < from),
      ),
      arrows(
        to,
        90,
        rows.filter(({ high }) => high > to),
      ),
      text(figures, {
        ...above(crowded ? 0.04 : 0.2),
        frameAnchor: crowded ? "left" : "right",
        dx: stacked ? 0 : right - 1,
        fontVariant: "tabular-nums",
      }),
      stacked
        ? text(
            labels.map((label) => shorten(label, width - 24)),
            { ...above(crowded ? 0.28 : 0.2), frameAnchor: "left" },
          )
        : null,
    ],
  };
}

/** A forest plot of `rateRatios(model)`. */
export function plotRateRatios(model: Model, options: RatioPlotOptions = {}): SVGSVGElement {
  checkModel(model, "plotRateRatios");
  const width = readWidth(options, ["per", "level", "part", "terms", "log"]);
  const words = wordsOf(options);
  const { per, level, part, terms } = options;
  const log = readFlag("log", options.log, true);
  const every = rateRatios(model, { per, level, part });
  const wanted = terms === undefined ? readableRatios(model, { per, level, part }) : chosen(every, terms);
  if (wanted.length === 0) {
    throw new CountmixError("not-estimable", "The model has no ratio to plot. For a curve, use plotPredictions.");
  }
  const ratios = terms ? wanted : wanted.slice(0, MOST_ROWS);
  const { label, quantity } = ratios[0];
  const labelled = labelledTerms(model, part, words);
  const panel = forestPanel(
    ratios,
    ratios.map(({ term }) => shorten(labelled.get(term) ?? words.name(term), width)),
    width,
    log,
  );
  const [from, to] = panel.x.domain;
  const steps = Object.entries(per ?? {}).map(([name, step]) => `${plain(step, 6)} of ${words.name(name)}`);
  const interval = model.nObs > 0 ? `, with ${percent(level ?? 0.95)} interval` : "";
  const groups = new Set(
    model.varianceComponents.flatMap((each) => (each.part === (part ?? "count") ? brief(words.name(each.group)) : [])),
  );
  return drawFigure(
    {
      title: `Ratios of the ${quantity}`,
      scope:
        groups.size > 0
          ? `For the same ${[...groups].join(" and ")}, with the other terms held fixed (conditional).`
          : "The other terms are held fixed. No random effect enters.",
      xLabel: onScale(`${label}${interval}`, log),
      panels: [panel],
      notes: [
        steps.length > 0 && `Ratios are per ${steps.join(" and per ")}.`,
        ratios.some(({ term }) => term.includes(":")) && "An interaction is a ratio of ratios.",
        ratios.some(({ confLow, confHigh }) => confLow < from || confHigh > to) &&
          "An arrow marks an interval that runs off the axis.",
        ratios.some(({ ratio }) => ratio === 0 || ratio === Infinity) &&
          "An estimate of 0 or ∞ is a limit: read its interval.",
        !terms && wanted.length < every.length && "The columns of a curve are left out, since they mean nothing alone.",
        ratios.length < wanted.length && `The first ${ratios.length} of ${grouped(wanted.length)} ratios are shown.`,
      ],
    },
    options,
    width,
  );
}
