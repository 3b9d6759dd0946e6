// Power against the size of a study, or of the effect.
import { dot, gridY, line, ruleX, ruleY } from "@observablehq/plot";
import { checkFraction, invalidOption } from "../core/options.ts";
import { grouped } from "../core/text.ts";
import type { Power } from "../simulate/power.ts";
import { COLOURS, DASHES, drawFigure, GUIDE, panelHeight, readWidth } from "./figure.ts";
import type { Key, PlotOptions } from "./figure.ts";
import { extent, linearScale, logScale, ticksAcross } from "./scales.ts";
import { brief, percent, plain } from "./text.ts";
import { wordsOf } from "./words.ts";

export interface PowerPlotOptions extends PlotOptions {
  /** The power to mark with a line. By default that of a `sampleSize` result, or else 0.8. */
  target?: number;
}

/** The result of `powerCurve` or `sampleSize`, or their progress so far. */
export interface PowerPoints {
  readonly points: readonly Power[];
  readonly target?: number;
}

/** Power against the number of groups, one curve for each true ratio; or against the ratio, if only that varies. */
export function plotPower(result: PowerPoints, options: PowerPlotOptions = {}): SVGSVGElement {
  const width = readWidth(options, ["target"]);
  const words = wordsOf(options);
  const points = result?.points;
  if (!Array.isArray(points) || points.length === 0) {
    throw invalidOption("The first argument", "the awaited result of powerCurve or sampleSize", result);
  }
  const target = checkFraction("target", options.target ?? result.target ?? 0.8);
  const { term, test, alpha, groups } = points[0] as Power;
  const size = Number.isNaN(groups) ? "rows" : "groups";
  const distinct = (key: "ratio" | typeof size): number[] => [...new Set(points.map((point) => point[key]))];
  const byRatio = distinct(size).length === 1 && distinct("ratio").length > 1;
  const [along, across] = byRatio ? (["ratio", size] as const) : ([size, "ratio"] as const);
  const levels = distinct(across);
  const style = (k: number) => ({
    colour: COLOURS[k % COLOURS.length],
    dash: DASHES[(k + Math.floor(k / COLOURS.length)) % DASHES.length],
  });
  const marks = levels.map((level, k) => {
    const own = points.filter((point) => Object.is(point[across], level)).sort((a, b) => a[along] - b[along]);
    const { colour, dash } = style(k);
    return [
      ruleX(own, { x: along, y1: "confLow", y2: "confHigh", stroke: colour, strokeWidth: 1.5 }),
      line(own, { x: along, y: "power", stroke: colour, strokeWidth: 2, strokeDasharray: dash }),
      dot(own, { x: along, y: "power", fill: colour, r: 3.5 }),
    ];
  });
  const keys = levels.map((level, k): Key => {
    const label = byRatio
      ? `${grouped(level)} ${size}`
      : Number.isNaN(level)
        ? "The model's effect"
        : `True ratio ${plain(level)}`;
    return { label, shape: "line", ...style(k) };
  });
  const range = extent(distinct(along));
  const x = byRatio ? logScale(range, ticksAcross(width)) : linearScale(range, ticksAcross(width), true);
  const y = { ...linearScale([0, 1], 5), tickFormat: percent };
  const failed = points.reduce((sum, point) => sum + point.failed, 0);
  return drawFigure(
    {
      title: `Power to detect ${brief(words.name(term))}`,
      scope: `Marginal: each simulated study has new groups. ${test === "wald" ? "Wald" : "Likelihood ratio"} test at the ${percent(alpha)} level.`,
      xLabel: byRatio ? "True ratio (log scale)" : `Number of ${size}`,
      yLabel: "Power",
      panels: [
        {
          height: panelHeight(width),
          x: { ...x, inset: 10 },
          y,
          marks: [gridY(y.ticks), ruleY([0]), ruleY([target], GUIDE), ...marks],
        },
      ],
      keys: [
        ...keys,
        { label: `Target ${percent(target)}`, shape: "line", colour: "currentColor", opacity: 0.55, dash: "4 3" },
      ],
      notes: [
        `Bars are 95% intervals for the simulation's own error, with ${grouped(points[0].replicates)} studies a point.`,
        failed > 0 && `Failed fits (${grouped(failed)} in all) count as finding nothing.`,
      ],
    },
    options,
    width,
  );
}
