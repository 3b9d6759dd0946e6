// Means with their intervals, along a number line or at some levels.
import { areaY, dot, gridX, gridY, line, ruleX, ruleY } from "@observablehq/plot";
import { COLOURS, DASHES, panelHeight } from "./figure.ts";
import type { Panel } from "./figure.ts";
import type { Observation } from "./observed.ts";
import { columnScale, rowScale, ticksAcross } from "./scales.ts";
import type { Scale } from "./scales.ts";
import { shorten } from "./text.ts";

export interface Point {
  readonly x: number;
  readonly mean: number;
  readonly low: number;
  readonly high: number;
}

export interface Drawing {
  readonly series: readonly Point[][];
  readonly observed: readonly Observation[];
  readonly width: number;
  /** The axis of the means, with about so many ticks. */
  scale(ticks: number): Scale;
}

/** A curve with no more points than this shows them. */
const FEW = 20;
/** The share of a level's room that its series take. */
const SPREAD = 0.7;
/** Steps of the golden ratio scatter dots evenly. */
const GOLDEN = 0.618034;
const DATA = { fill: ({ series }: Observation) => COLOURS[series], fillOpacity: 0.35, r: 1.8 };

export function curvePanel({ series, observed, width, scale }: Drawing, dates: boolean): Panel {
  const y = scale(6);
  const xs = series[0].map(({ x }) => x);
  return {
    height: panelHeight(width),
    x: { ...columnScale(xs, ticksAcross(width), dates), inset: 4 },
    y,
    marks: [
      gridY(y.ticks),
      ruleY([0]),
      observed.length > 0 ? dot(observed, { x: "x", y: "y", ...DATA }) : null,
      ...series.map((points, k) =>
        areaY(points, { x: "x", y1: "low", y2: "high", fill: COLOURS[k], fillOpacity: 0.18 }),
      ),
      ...series.map((points, k) =>
        line(points, { x: "x", y: "mean", stroke: COLOURS[k], strokeWidth: 2, strokeDasharray: DASHES[k] }),
      ),
      ...series.map((points, k) => (xs.length > FEW ? null : dot(points, { x: "x", y: "mean", fill: COLOURS[k] }))),
    ],
  };
}

/** The levels run `across`, or else down. */
export function levelPanel(
  { series, observed, width, scale }: Drawing,
  levels: readonly string[],
  across: boolean,
): Panel {
  const [along, up] = across ? ["x", "y"] : ["y", "x"];
  const means = scale(across ? 6 : ticksAcross(width * 0.75));
  const place = (level: number, k: number): number => level + SPREAD * ((k + 0.5) / series.length - 0.5);
  const scattered = ({ x, series: k }: Observation, i: number): number =>
    place(x, k + 0.6 * (((i * GOLDEN) % 1) - 0.5));
  const marks = [
    observed.length > 0 ? dot(observed, { [along]: scattered, [up]: "y", ...DATA }) : null,
    ...series.map((points, k) => {
      const at = { [along]: (_: Point, level: number): number => place(level, k) };
      const limits = { [`${up}1`]: "low", [`${up}2`]: "high" };
      return [
        (across ? ruleX : ruleY)(points, { ...at, ...limits, stroke: COLOURS[k], strokeWidth: 2 }),
        dot(points, { ...at, [up]: "mean", fill: COLOURS[k], r: 4 }),
      ];
    }),
  ];
  if (across) {
    const x: Scale = { ...rowScale(levels), domain: [-0.5, levels.length - 0.5] };
    return {
      height: panelHeight(width),
      x,
      y: means,
      marginRight: 8,
      marks: [gridY(means.ticks), ruleY([0]), ...marks],
    };
  }
  return {
    height: Math.max(panelHeight(width) * 0.6, levels.length * (12 + 12 * series.length)),
    x: means,
    y: { ...rowScale(levels.map((level) => shorten(level, width * 0.33))), tickPadding: 8 },
    marks: [gridX(means.ticks), ...marks],
  };
}
