// Each group's fitted effects, in rank order.
import { areaY, dot, gridX, gridY, line, ruleX, ruleY } from "@observablehq/plot";
import { CountmixError } from "../core/errors.ts";
import { linkOf } from "../core/family.ts";
import { linkTraits } from "../core/link.ts";
import type { GroupEffects, Model } from "../core/model.ts";
import { checkChoice, checkModel } from "../core/options.ts";
import { STRUCTURES } from "../core/structures.ts";
import { grouped } from "../core/text.ts";
import { formulasOf } from "../design/formulas.ts";
import { fittedEffects } from "../inference/effects.ts";
import { criticalValue } from "../inference/wald.ts";
import { BLUE, drawFigure, GUIDE, panelHeight, readWidth } from "./figure.ts";
import type { GroupPlotOptions, Panel } from "./figure.ts";
import { columnScale, evenlySpaced, extent, linearScale, ranking, rowScale, ticksAcross } from "./scales.ts";
import { holdsDates, valueLabel } from "./setting.ts";
import { brief, percent, shorten } from "./text.ts";
import { wordsOf } from "./words.ts";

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
const MOST_TIMES = 600;
const SCOPE = "Posterior: each group's most likely effect given its data, with the parameters taken as known.";

function effectPanel(
  { labels, modes, covariances }: GroupEffects,
  effect: number,
  z: number,
  width: number,
  name?: (level: string) => string,
): Panel {
  const named = name !== undefined;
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
      ? rowScale(Array.from(order, (level) => shorten(name(labels[level]), width * 0.33)))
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

/** The effects of an `ar1` or `ou` term, whose labels end in their times. One series has a band, and several a line each. */
function timePanel({ labels, modes, covariances }: GroupEffects, z: number, width: number, dates: boolean): Panel {
  const series = new Map<string, { x: number; y: number; low: number; high: number }[]>();
  labels.forEach((label, k) => {
    const cut = label.lastIndexOf(":") + 1;
    const [own, margin] = [label.slice(0, cut), z * Math.sqrt(covariances[k])];
    if (!series.has(own)) series.set(own, []);
    series
      .get(own)!
      .push({ x: Number(label.slice(cut)), y: modes[k], low: modes[k] - margin, high: modes[k] + margin });
  });
  const courses = [...series.values()].slice(0, MOST_LABELLED).map((points) => {
    points.sort((a, b) => a.x - b.x);
    return evenlySpaced(points.length, MOST_TIMES).map((k) => points[k]);
  });
  const band = series.size === 1 ? courses[0] : [];
  const [all, limits] = [courses.flat(), band.flatMap(({ low, high }) => [low, high])];
  const y = linearScale(
    extent(
      [-0.01, 0.01],
      limits,
      all.map((point) => point.y),
    ),
    6,
  );
  return {
    height: panelHeight(width),
    x: {
      ...columnScale(
        all.map(({ x }) => x),
        ticksAcross(width),
        dates,
      ),
      inset: 4,
    },
    y,
    marks: [
      gridY(y.ticks),
      ruleY([0], GUIDE),
      areaY(band, { x: "x", y1: "low", y2: "high", fill: BLUE, fillOpacity: 0.18 }),
      ...courses.map((points) => line(points, { x: "x", y: "y", stroke: BLUE, strokeOpacity: band.length ? 1 : 0.5 })),
    ],
  };
}

/** A caterpillar plot of `randomEffects(model)`, one panel for each effect of each grouping factor. */
export function plotRandomEffects(model: Model, options: EffectsPlotOptions = {}): SVGSVGElement {
  checkModel(model, "plotRandomEffects");
  const width = readWidth(options, ["group", "term", "level"]);
  const words = wordsOf(options);
  const z = criticalValue(options.level);
  const effects = fittedEffects(model, "plotRandomEffects");
  let wanted = model.varianceComponents.flatMap(({ part, group, terms }, component) =>
    terms.map((term, effect) => ({ part, group, term, effect, component, fitted: effects[component] })),
  );
  if (wanted.length === 0) throw new CountmixError("unsupported", "The model has no random effects to plot.");
  for (const key of ["group", "term"] as const) {
    if (options[key] === undefined) continue;
    checkChoice(key, options[key], [...new Set(wanted.map((each) => each[key]))]);
    wanted = wanted.filter((each) => each[key] === options[key]);
  }
  const { scale } = linkTraits(linkOf(model));
  const overTime = wanted.filter(
    ({ component }) => STRUCTURES[model.varianceComponents[component].structure].reads === "times",
  );
  wanted = wanted.filter((each) => !overTime.includes(each));
  if (wanted.length === 0) {
    const [{ group, term, component, fitted }] = overTime;
    const [clock] = formulasOf(model.spec).random[component].sited!.coordinates;
    const count = fitted.labels[0].includes(":") ? model.varianceComponents[component].levels : 1;
    const figure = {
      title: `Random effects of ${brief(words.name(term))}`,
      scope: SCOPE,
      xLabel: words.name(clock.text),
      yLabel: `Effect on the ${scale} scale`,
      panels: [timePanel(fitted, z, width, holdsDates(model, clock.text))],
      notes: [
        count > 1
          ? `Each line is one ${brief(words.name(group))}.`
          : `The band is a ${percent(options.level ?? 0.95)} interval.`,
        count > MOST_LABELLED && `The first ${MOST_LABELLED} of ${grouped(count)} are shown.`,
        overTime.length > 1 && "For the other terms, set term.",
      ],
    };
    return drawFigure(figure, options, width);
  }
  const shown = wanted.slice(0, MOST_PANELS);
  const columns = Math.min(shown.length === 4 ? 2 : shown.length, 3, Math.floor(width / 235));
  const sizes = new Map(shown.map(({ group, fitted }) => [group, fitted.labels.length]));
  const mostNamed = options.labels !== false ? MOST_LABELLED : 0;
  const named = shown.map(({ fitted }) => fitted.labels.length <= mostNamed);
  const thinned = [...sizes].flatMap(([group, size]) =>
    size > MOST_DRAWN ? `the ${grouped(size)} levels of ${brief(group)}` : [],
  );
  return drawFigure(
    {
      title: "Random effects",
      scope: SCOPE,
      xLabel: `Effect on the ${scale} scale, with ${percent(options.level ?? 0.95)} interval`,
      yLabel: named.every(Boolean) ? "Level" : named.some(Boolean) ? "Level, or its rank" : "Rank of the level",
      columns,
      panels: shown.map(({ part, group, term, effect, fitted }, k) => ({
        heading: `${brief(words.name(group))}: ${words.name(term)}${part === "count" ? "" : `, ${part} part`}`,
        ...effectPanel(
          fitted,
          effect,
          z,
          width / columns,
          named[k] ? (level) => valueLabel(model, group, level, words) : undefined,
        ),
      })),
      notes: [
        thinned.length > 0 &&
          `Of ${thinned.join(" and of ")}, ${MOST_DRAWN} are drawn: the highest, the lowest and even steps of rank between.`,
        overTime.length > 0 && `Effects over time are drawn apart: set term to ${brief(overTime[0].term)}.`,
        shown.length < wanted.length && `The first ${shown.length} of ${wanted.length} effects are shown.`,
      ],
    },
    options,
    width,
  );
}
