// One row's count given the random effects, beside the same count in the population.
import { gridY, rectY, ruleY } from "@observablehq/plot";
import { CountmixError } from "../core/errors.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { checkModel } from "../core/options.ts";
import { quote } from "../core/text.ts";
import { trialColumns } from "../design/columns.ts";
import { fittedSample, gridData, sampleColumn } from "../inference/grid.ts";
import type { At, Axis, Sample } from "../inference/grid.ts";
import { predict } from "../predict/predict.ts";
import { predictionIntervals, probabilities } from "../predict/probabilities.ts";
import type { Effects, ScopeOptions } from "../predict/scope.ts";
import { COLOURS, drawFigure, panelHeight, readWidth } from "./figure.ts";
import type { PlotOptions } from "./figure.ts";
import { extent, linearScale, roundStep, ticksAcross } from "./scales.ts";
import { groupColumns, heldAxes, heldSentence, responseName } from "./setting.ts";
import { percent, plain, scopeSentence } from "./text.ts";
import { wordsOf } from "./words.ts";

export interface DistributionPlotOptions extends PlotOptions {
  /** One value for some columns. Other factors take their reference level, and other numbers their mean. */
  at?: At;
  /** Where the conditional distribution holds the effects. By default at 0, or at those of a group named in `at`. */
  effects?: Effects;
}

/** A long marginal tail may stretch the axis to this many times the conditional range, which must stay visible. */
const STRETCH = 5;

/** The trials of the fitted row that has the median number of them. */
function usualTrials(model: Model, sample: Sample | undefined, held: readonly Axis[]): Axis[] {
  const names = trialColumns(model.spec).filter((name) => !held.some((axis) => axis.name === name));
  if (names.length === 0) return [];
  if (!sample) {
    const message = `The model has no rows to take the trials from. Give them: at: { ${quote(names[0])}: 10 }.`;
    throw new CountmixError("needs-data", message, { option: "at", column: names[0] });
  }
  const trials = sample.design.trials!;
  const row = trials.indexOf(trials.toSorted()[trials.length >> 1]);
  return names.flatMap((name) => {
    const column = sampleColumn(sample, name);
    return column.kind === "numeric" ? { name, values: [column.values[row]] } : [];
  });
}

/** The edges of the bars: bar k holds the counts from `edges[k]` to `edges[k + 1] - 1`. */
function barEdges(model: Model, row: Data, scopes: readonly ScopeOptions[], most: number): number[] {
  const ranges = scopes.map((scope) => predictionIntervals(model, row, { ...scope, level: 0.99 }));
  const [low, high] = [ranges[0].low[0], ranges[0].high[0]];
  const [least, greatest] = extent(...ranges.flatMap((range) => [range.low, range.high]));
  const reach = STRETCH * (high - low + 2);
  const bulk = predictionIntervals(model, row, { ...scopes.at(-1)!, level: 0.8 });
  const from = Math.min(bulk.low[0], Math.max(least, low - reach));
  const to = Math.max(1, bulk.high[0], Math.min(greatest, high + reach));
  const size = Math.max(1, roundStep((to - from + 1) / most));
  const first = from < (to - from) / 4 ? 0 : Math.floor(from / size);
  return Array.from({ length: Math.floor(to / size) - first + 2 }, (_, k) => (first + k) * size);
}

function barHeights(model: Model, row: Data, scope: ScopeOptions, edges: readonly number[]): number[] {
  const above = probabilities(model, row, { ...scope, counts: edges, event: "atLeast" }).values[0];
  return above.slice(1).map((rest, k) => Math.max(0, above[k] - rest));
}

/** The conditional and the marginal distribution of one count. */
export function plotDistributions(model: Model, options: DistributionPlotOptions = {}): SVGSVGElement {
  checkModel(model, "plotDistributions");
  const width = readWidth(options, ["at", "effects"]);
  const words = wordsOf(options);
  const sample = fittedSample(model);
  const held = heldAxes(model, sample, options.at);
  held.push(...usualTrials(model, sample, held));
  const row = gridData(held);
  const named = held.some(({ name }) => groupColumns(model).includes(name));
  const own: ScopeOptions =
    options.effects || named ? { scope: "conditional", effects: options.effects } : { scope: "typical" };
  const mixed = model.varianceComponents.length > 0;
  const scopes: ScopeOptions[] = mixed ? [own, { scope: "marginal" }] : [own];
  const moments = scopes.map((scope) => predict(model, row, scope));
  if (!Number.isFinite(moments[0].mean[0])) {
    const message = `The fit cannot tell the mean. ${heldSentence(model, held, words)} Choose other values with at.`;
    throw new CountmixError("not-estimable", message, { option: "at" });
  }
  const edges = barEdges(model, row, scopes, Math.min(50, width / 10));
  const size = edges[1] - edges[0];
  const heights = scopes.map((scope) => barHeights(model, row, scope, edges));
  const outside = 1 - heights.at(-1)!.reduce((sum, share) => sum + share);
  const y = linearScale([0, 1.04 * extent(...heights)[1]], 6);
  const share = 0.84 / scopes.length;
  const start = (k: number, series: number): number => edges[k] - 0.5 + size * (0.08 + series * share);
  const where = options.effects ? "the given effects" : named ? "its fitted effects" : "effects of 0";
  const names = mixed ? ["Conditional", "Marginal"] : ["Model"];
  return drawFigure(
    {
      title: mixed ? "One group's count and the population's" : "Distribution of a count",
      scope: mixed
        ? `Conditional: one group, with ${where}. Marginal: a group drawn from the population.`
        : scopeSentence(model, "typical"),
      xLabel: `${responseName(model, words)}${size > 1 ? `, in bins of ${plain(size)}` : ""}`,
      yLabel: "Probability",
      panels: [
        {
          height: panelHeight(width),
          x: linearScale([edges[0] - 0.5, edges.at(-1)! - 0.5], ticksAcross(width) + 2, true),
          y,
          marks: [
            gridY(y.ticks),
            ...heights.map((bars, series) =>
              rectY(bars, {
                x1: (_, k) => start(k, series),
                x2: (_, k) => start(k, series + 1),
                y: (height) => height,
                fill: COLOURS[series],
              }),
            ),
            ruleY([0]),
          ],
        },
      ],
      keys: moments.map(({ mean, variance }, series) => ({
        label: `${names[series]}: mean ${plain(mean[0])}, variance ${plain(variance[0])}`,
        shape: "box",
        colour: COLOURS[series],
      })),
      notes: [
        heldSentence(model, held, words),
        outside > 0.01 && `${percent(outside)} of the ${mixed ? "marginal " : ""}distribution lies beyond the axis.`,
      ],
    },
    options,
    width,
  );
}
