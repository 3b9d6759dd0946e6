// Each group's fitted effects, in rank order.
import { dot, gridX, ruleX, ruleY } from "@observablehq/plot";
import { CountmixError } from "../core/errors.ts";
import { linkOf } from "../core/family.ts";
import { linkTraits } from "../core/link.ts";
import type { GroupEffects, Model } from "../core/model.ts";
import { checkChoice, checkModel } from "../core/options.ts";
import { grouped } from "../core/text.ts";
import { fittedEffects } from "../inference/effects.ts";
import { criticalValue } from "../inference/wald.ts";
import { BLUE, drawFigure, GUIDE, readLabels, readWidth } from "./figure.ts";
import type { GroupPlotOptions, Panel } from "./figure.ts";
import { evenlySpaced, extent, linearScale, ranking, rowScale, ticksAcross } from "./scales.ts";
import { brief, percent, shorten } from "./text.ts";

export interface EffectsPlotOptions extends GroupPlotOptions {
  /** By default every grouping factor. */
  group?: string;
  /** By default every effect, such as `"(Intercept)"`. */
  term?: string;
  /** Of the intervals; 0.95 by default. */
  level?: number;
}

const MOST_LABELLED = 30;
const MOST_DRAWN = 80;
const MOST_PANELS = 8;

function effectPanel(
  { labels, modes, covariances }: GroupEffects,
  effect: number,
  z: number,
  width: number,
  named: boolean,
): Panel {
  const q = modes.length / labels.length;
  const estimates = new Float64Array(labels.length).map((_, level) => -modes[level * q + effect]);
  const order = ranking(estimates);

  const rows = evenlySpaced(labels.length, MOST_DRAWN).map((rank) => {
    const place = order[rank] * q + effect;
    const [x, margin] = [modes[place], z * Math.sqrt(covariances[place * q + effect])];
    return { y: named ? rank : rank + 1, x, x1: x - margin, x2: x + margin };
  });
  const [low, high] = extent(
    [0],
    rows.flatMap(({ x, x1, x2 }) => [x, x1, x2]),
  );
  const x = linearScale(high - low > 1e-9 ? [low, high] : [-1, 1], ticksAcross(width) + 1);
  const few = labels.length <= MOST_LABELLED;
  const ranks = linearScale([1, labels.length], 5, true);
  return {
    height: named ? labels.length * 15 + 6 : Math.min(250, 40 + labels.length * 10),
    x: { ...x, inset: 6 },
    y: named
      ? rowScale(Array.from(order, (level) => shorten(labels[level], width * 0.33)))
      : { ...ranks, ticks: [1, ...ranks.ticks.filter((tick) => tick > 1)], reverse: true, inset: 6 },
    marks: [
      gridX(x.ticks),
      ruleX([0], GUIDE),
      ruleY(rows, {
        y: "y",
        x1: "x1",
        x2: "x2",
        stroke: BLUE,
        strokeOpacity: few ? 1 : 0.6,
        strokeWidth: few ? 1.5 : 1.2,
      }),
      dot(rows, { x: "x", y: "y", fill: BLUE, r: few ? 3 : 1.9 }),
    ],
  };
}

/** A caterpillar plot of `randomEffects(model)`, one panel for each effect of each grouping factor. */
export function plotRandomEffects(model: Model, options: EffectsPlotOptions = {}): SVGSVGElement {
  checkModel(model, "plotRandomEffects");
  const width = readWidth(options, ["group", "labels", "term", "level"]);
  const z = criticalValue(options.level);
  const effects = fittedEffects(model, "plotRandomEffects");
  let wanted = model.varianceComponents.flatMap(({ part, group, terms }, component) =>
    terms.map((term, effect) => ({ part, group, term, effect, fitted: effects[component] })),
  );
  if (wanted.length === 0) throw new CountmixError("unsupported", "The model has no random effects to plot.");
  for (const key of ["group", "term"] as const) {
    if (options[key] === undefined) continue;
    checkChoice(key, options[key], [...new Set(wanted.map((each) => each[key]))]);
    wanted = wanted.filter((each) => each[key] === options[key]);
  }
  const shown = wanted.slice(0, MOST_PANELS);
  const columns = Math.min(shown.length === 4 ? 2 : shown.length, 3, Math.floor(width / 235));
  const sizes = new Map(shown.map(({ group, fitted }) => [group, fitted.labels.length]));
  const mostNamed = readLabels(options) ? MOST_LABELLED : 0;
  const named = shown.map(({ fitted }) => fitted.labels.length <= mostNamed);
  const thinned = [...sizes].flatMap(([group, size]) =>
    size > MOST_DRAWN ? `the ${grouped(size)} levels of ${brief(group)}` : [],
  );
  const { scale } = linkTraits(linkOf(model));
  return drawFigure(
    {
      title: "Random effects",
      scope: "Posterior: each group's most likely effect given its data, with the parameters taken as known.",
      xLabel: `Effect on the ${scale} scale, with ${percent(options.level ?? 0.95)} interval`,
      yLabel: named.every(Boolean) ? "Level" : named.some(Boolean) ? "Level, or its rank" : "Rank of the level",
      columns,
      panels: shown.map(({ part, group, term, effect, fitted }, k) => ({
        heading: `${brief(group)}: ${term}${part === "count" ? "" : `, ${part} part`}`,
        ...effectPanel(fitted, effect, z, width / columns, named[k]),
      })),
      notes: [
        thinned.length > 0 &&
          `Of ${thinned.join(" and of ")}, ${MOST_DRAWN} are drawn: the highest, the lowest and even steps of rank between.`,
        shown.length < wanted.length && `The first ${shown.length} of ${wanted.length} effects are shown.`,
      ],
    },
    options,
    width,
  );
}
