// Which groups stand out: their ratios in rank order, and a funnel.
import { dot, gridX, line, ruleX, ruleY, text } from "@observablehq/plot";
import { checkChoice, invalidOption } from "../core/options.ts";
import { grouped } from "../core/text.ts";
import type { GroupRate } from "../predict/group-rates.ts";
import { poisson } from "../predict/poisson.ts";
import { BLUE, drawFigure, GUIDE, ORANGE, panelHeight, readFlag, readWidth } from "./figure.ts";
import type { Figure, Key, LogPlotOptions } from "./figure.ts";
import {
  amountScale,
  evenlySpaced,
  extent,
  linearScale,
  logScale,
  onScale,
  rowScale,
  ticksAcross,
  ZEROS,
} from "./scales.ts";
import { brief, LINE_HEIGHT, percent, shorten, textWidth } from "./text.ts";
import { wordsOf } from "./words.ts";

export interface RatePlotOptions extends LogPlotOptions {
  /** By default `"caterpillar"`. */
  type?: "caterpillar" | "funnel";
}

interface Style {
  readonly width: number;
  readonly log: boolean;
  readonly group: string;
  /** Absent where the levels are not to be named. */
  readonly name?: (rate: GroupRate) => string;
}

const MOST_NAMED = 100;
const MOST_DOTS = 1500;
const STEPS = 120;
/** The usual control limits, about two and three standard deviations out. */
const LIMITS = [
  { share: 0.95, dash: "4 3" },
  { share: 0.998, dash: undefined },
] as const;

const standsOut = ({ confLow, confHigh }: GroupRate): boolean => confLow > 1 || confHigh < 1;
const colourOf = (rate: GroupRate): string => (standsOut(rate) ? ORANGE : BLUE);

function keysOf([{ confidence }]: readonly GroupRate[]): Key[] {
  return [
    { label: `The ratio's ${percent(confidence)} interval excludes 1`, shape: "dot", colour: ORANGE },
    { label: "It includes 1", shape: "dot", colour: BLUE },
  ];
}

function caterpillar(rates: readonly GroupRate[], { width, log, group, name }: Style): Figure {
  const sorted = rates.toSorted((a, b) => b.ratio - a.ratio);
  const rows = sorted.filter((_, k) => k < MOST_NAMED / 2 || k >= sorted.length - MOST_NAMED / 2);
  const [low, high] = extent(
    [1],
    rows.flatMap(({ confLow, confHigh }) => [confLow || NaN, confHigh]),
  );
  const x = (log ? logScale : linearScale)([low, high], ticksAcross(width));
  const y = (_: GroupRate, row: number): number => row;
  const [{ confidence }] = rates;
  const cut = rows.length < rates.length;
  return {
    title: `Ratio of each ${brief(group)} to what is expected of it`,
    scope: "Posterior: each ratio is shrunken toward the others, the more so the less data it has.",
    xLabel: onScale(`Ratio, with ${percent(confidence)} interval`, log),
    yLabel: name ? group : "Rank",
    panels: [
      {
        height: Math.max(60, rows.length * 14 + 6),
        x: { ...x, inset: 6, clamp: true },
        y: rowScale(rows.map((rate) => shorten(name?.(rate) ?? `${rate.rank}`, width * 0.33))),
        marks: [
          gridX(x.ticks),
          ruleX([1], GUIDE),
          ruleY(cut ? [MOST_NAMED / 2 - 0.5] : []),
          ruleY(rows, { y, x1: "confLow", x2: "confHigh", stroke: colourOf, strokeWidth: 1.5 }),
          dot(rows, { y, x: "ratio", fill: colourOf, r: 3 }),
        ],
      },
    ],
    keys: keysOf(rates),
    notes: [cut && `The ${MOST_NAMED / 2} highest and lowest of ${grouped(rates.length)} are shown.`],
  };
}

/** A quantile of a Poisson count over its mean, interpolated between whole counts so that the funnel is smooth. */
function controlLimit(mean: number, p: number): number {
  const count = poisson.quantile(p, mean);
  return Math.max(0, count - (poisson.cdf(count, mean) - p) / poisson.pmf(count, mean)) / mean;
}

function funnel(rates: readonly GroupRate[], { width, log, group, name }: Style): Figure {
  // A total with mean E and variance V is taken as V / E times a Poisson count of mean E^2 / V.
  const all = rates
    .map((rate) => ({ ...rate, x: (rate.expected / rate.expectedSd) ** 2, y: rate.observed / rate.expected }))
    .filter(({ x, y }) => x > 0 && Number.isFinite(x + y))
    .sort((a, b) => Math.abs(b.y - 1) * Math.sqrt(b.x) - Math.abs(a.y - 1) * Math.sqrt(a.x));
  const points = evenlySpaced(all.length, MOST_DOTS).map((k) => all[k]);
  const isPoisson = all.every(({ x, expected }) => Math.abs(x / expected - 1) < 1e-6);
  const [least, most] = extent(all.map(({ x }) => x));
  const [right, top] = [1.05 * most, 1.08 * extent([1.5, ...points.map(({ y }) => y)])[1]];
  const up = amountScale([0.7, ...points.map(({ y }) => y)], top, 6, log);
  const [bottom] = up.domain;
  const rise = (y: number): number => (log ? Math.log(Math.max(y, bottom) / bottom) / Math.log(top / bottom) : y / top);
  const means = Array.from({ length: STEPS + 1 }, (_, k) => 0.5 * least * ((2 * right) / least) ** (k / STEPS));
  const curves = LIMITS.flatMap(({ share, dash }) =>
    [(1 - share) / 2, (1 + share) / 2].map((p) =>
      line(
        means.map((mean) => [mean, controlLimit(mean, p)]).map(([x, y]) => [x, y > bottom && y <= top ? y : NaN]),
        { strokeOpacity: 0.55, strokeWidth: 1, strokeDasharray: dash },
      ),
    ),
  );
  // Names go to the furthest out first, where they have room.
  const [height, across] = [1.2 * panelHeight(width), width - 70];
  const names: { x: number; y: number; label: string; left: number; size: number }[] = [];
  for (const point of name ? points.filter(standsOut) : []) {
    const label = shorten(name!(point), across / 3);
    const [at, size] = [(point.x / right) * across, textWidth(label) + 6];
    const left = at + size > across ? at - size : at;
    const covers = (x: number, y: number, length: number): boolean =>
      x < left + size &&
      left < x + length &&
      Math.abs(rise(y) - rise(point.y)) * height < LINE_HEIGHT * (length ? 0.8 : 0.4);
    const hides = points.some((other) => other !== point && covers((other.x / right) * across, other.y, 0));
    if (!hides && !names.some((other) => covers(other.left, other.y, other.size)))
      names.push({ ...point, label, left, size });
  }
  return {
    title: `Funnel plot of each ${brief(group)}`,
    scope: "The funnel is where the totals would fall if the groups did not differ.",
    xLabel: isPoisson ? "Expected count" : "Precision: the expected count squared, over its variance",
    yLabel: onScale("Observed / expected", log),
    panels: [
      {
        height,
        x: linearScale([0, right], ticksAcross(width)),
        y: up,
        marks: [
          ruleY([0]),
          ruleY([1], { strokeOpacity: 0.55 }),
          ...curves,
          dot(points, { x: "x", y: "y", fill: colourOf, r: points.length > 200 ? 1.8 : 3 }),
          text(names, { x: ({ left, size }) => ((left + size / 2) * right) / across, y: "y", text: "label", dx: 2 }),
        ],
      },
    ],
    keys: [
      ...keysOf(rates),
      ...LIMITS.map(({ share, dash }): Key => {
        return { label: `${percent(share)} limits`, shape: "line", colour: "currentColor", opacity: 0.55, dash };
      }),
    ],
    notes: [
      "Points are not shrunken.",
      log && points.some(({ y }) => y === 0) && ZEROS,
      !isPoisson && "The limits are approximate.",
      points.length < rates.length && `${grouped(points.length)} of the ${grouped(rates.length)} are drawn.`,
    ],
  };
}

/** The result of `groupRates`, or some of its rows, as a caterpillar plot or a funnel plot. */
export function plotGroupRates(rates: readonly GroupRate[], options: RatePlotOptions = {}): SVGSVGElement {
  const width = readWidth(options, ["type", "log"]);
  const words = wordsOf(options);
  if (!Array.isArray(rates) || rates[0]?.expectedSd === undefined)
    throw invalidOption("The first argument", "the awaited result of groupRates", rates);
  const type = checkChoice("type", options.type ?? "caterpillar", ["caterpillar", "funnel"]);
  const name =
    options.labels === false ? undefined : ({ group, level }: GroupRate): string => words.level(group, level);
  const log = readFlag("log", options.log, type === "caterpillar");
  return drawFigure(
    { caterpillar, funnel }[type](rates, { width, log, group: words.name(rates[0].group), name }),
    options,
    width,
  );
}
