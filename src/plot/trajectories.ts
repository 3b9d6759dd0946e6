// Some groups' counts in order, over counts simulated for the same rows.
import { areaY, dot, line, ruleY } from "@observablehq/plot";
import type { Design, RandomTerm } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Frame } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { groupsOf } from "../core/nesting.ts";
import { checkChoice, checkModel, invalidOption } from "../core/options.ts";
import { grouped, quote } from "../core/text.ts";
import { frameData } from "../data/frame.ts";
import { fittedDesign } from "../fit/rows.ts";
import { sampleColumn } from "../inference/grid.ts";
import { matchLevels } from "../predict/scope.ts";
import type { ScopeOptions } from "../predict/scope.ts";
import { planSimulation, simulationJob } from "../simulate/counts.ts";
import { findGroups } from "../simulate/groups.ts";
import { takeRows } from "../simulate/rows.ts";
import { BLUE, drawFigure, readFlag, readWidth } from "./figure.ts";
import type { GroupPlotOptions, LogPlotOptions, Panel } from "./figure.ts";
import { amountScale, columnScale, evenlySpaced, extent, linearScale, onScale, ranking, ZEROS } from "./scales.ts";
import { holdsDates, responseName, valueLabel } from "./setting.ts";
import { brief, scopeSentence } from "./text.ts";
import { wordsOf } from "./words.ts";

export interface TrajectoryPlotOptions extends GroupPlotOptions, LogPlotOptions, ScopeOptions {
  /** By default the factor with the most levels, of those that have several rows to a level. */
  group?: string;
  /** The groups to show, at most 48. By default up to 12, from the lowest mean count to the highest. */
  levels?: readonly (string | number)[];
  /** A numeric column of the model that orders a group's rows. By default they keep the order of the data. */
  x?: string;
  /** By default 1. */
  seed?: number;
}

const USUAL_GROUPS = 12;
const MOST_GROUPS = 48;
const MOST_ROWS = 40;
/** With 199 draws, the 5th least and the 5th greatest bound a 95% range. */
const DRAWS = 199;
const TAIL = 5;
const LINES = 4;

/** The terms with the levels of their grouping factors, in place of any sites. */
function groupTerms({ random }: Design): RandomTerm[] {
  return random.map((term) => ({ ...term, ...groupsOf(term) }));
}

/** The grouping factor that best stands for subjects followed over time. */
export function followedTerm(design: Design): RandomTerm | undefined {
  const repeated = groupTerms(design).filter(({ levels }) => design.rows >= 1.5 * levels.length);
  return repeated.sort((a, b) => b.levels.length - a.levels.length)[0];
}

function termOf(design: Design, group?: string): RandomTerm {
  if (design.random.length === 0) throw new CountmixError("unsupported", "The model has no groups to follow.");
  if (group === undefined) return followedTerm(design) ?? groupTerms(design)[0];
  checkChoice("group", group, [...new Set(design.random.map((term) => term.group))]);
  return groupTerms(design).find((term) => term.group === group)!;
}

export function namedLevels({ group, levels }: RandomTerm, names: readonly (string | number)[]): number[] {
  if (!Array.isArray(names) || names.length === 0 || names.length > MOST_GROUPS) {
    throw invalidOption("levels", `an array of 1 to ${MOST_GROUPS} labels`, names);
  }
  const labels = [...new Set(names.map(String))];
  return Array.from(matchLevels(labels, levels), (place, k) => {
    if (place >= 0) return place;
    const message = `${quote(group)} has no level ${quote(labels[k])} in the fitted rows.`;
    throw new CountmixError("unknown-level", message, { option: "levels", column: group, value: labels[k] });
  });
}

/** Levels at even steps of their mean count. One with a single row has no course to show, and is taken only for want of others. */
export function spreadLevels({ levels, codes }: RandomTerm, y: Float64Array, most: number): number[] {
  const [sums, sizes] = [new Float64Array(levels.length), new Float64Array(levels.length)];
  for (let i = 0; i < codes.length; i++) {
    sums[codes[i]] += y[i];
    sizes[codes[i]]++;
  }
  const every = ranking(sums.map((sum, level) => sum / sizes[level]));
  const repeated = every.filter((level) => sizes[level] > 1);
  const order = repeated.length > 0 ? repeated : every;
  return evenlySpaced(order.length, most).map((rank) => order[rank]);
}

/** The model with only the fitted rows that share effects with some others, which is all that their posterior needs. */
function relatedPart(model: Model, design: Design, others: readonly { row: number }[]): Model {
  const codes = findGroups(design)?.codes;
  if (!codes) return model;
  const wanted = new Set(others.map(({ row }) => codes[row]));
  const rows = [];
  for (let i = 0; i < design.rows; i++) if (wanted.has(codes[i])) rows.push(design.kept?.[i] ?? i);
  return { ...model, frame: takeRows(model.frame!, Int32Array.from(rows)) };
}

function timesOf(frame: Frame, design: Design, name?: string): Float64Array | undefined {
  if (name === undefined) return undefined;
  const numeric = [...frame.columns].flatMap(([column, { kind }]) => (kind === "numeric" ? column : []));
  return (sampleColumn({ frame, design }, checkChoice("x", name, numeric)) as { values: Float64Array }).values;
}

interface Step {
  readonly x: number;
  readonly count: number;
  readonly draws: Float64Array;
}

function groupPanel(steps: readonly Step[], dates: boolean, log: boolean): Panel {
  const rows = steps.map((step) => {
    const sorted = step.draws.toSorted();
    return { ...step, low: sorted[TAIL - 1], high: sorted[DRAWS - TAIL] };
  });
  const amounts = rows.flatMap(({ count, low, high, draws }) => [count, low, high, ...draws.subarray(0, LINES)]);
  const [least, most] = extent(amounts);
  const bottom = least > most / 2 ? least : 0;
  const xs = rows.map(({ x }) => x);
  return {
    height: 84,
    x: { ...columnScale(xs, 3, dates), inset: 5 },
    y: log ? amountScale(amounts, Math.max(1, most), 3, log) : linearScale([bottom, Math.max(1, most)], 3, true),
    marks: [
      areaY(rows, { x: "x", y1: "low", y2: "high", fill: BLUE, fillOpacity: 0.18 }),
      ...Array.from({ length: rows.length > 16 ? 1 : LINES }, (_, r) =>
        line(rows, { x: "x", y: ({ draws }) => draws[r], stroke: BLUE, strokeOpacity: 0.65, strokeWidth: 1 }),
      ),
      ruleY(bottom === 0 ? [0] : [], { strokeOpacity: 0.4 }),
      line(rows, { x: "x", y: "count", strokeWidth: rows.length > 16 ? 1.1 : 1.7 }),
      dot(rows, { x: "x", y: "count", fill: "currentColor", r: rows.length > 16 ? 1.4 : 2.4 }),
    ],
  };
}

/** The observed counts of some groups, one panel each, over trajectories simulated from the fit. */
export function plotTrajectories(model: Model, options: TrajectoryPlotOptions): SVGSVGElement {
  checkModel(model, "plotTrajectories");
  const width = readWidth(options ?? {}, ["scope", "effects", "group", "levels", "x", "seed", "log"]);
  const words = wordsOf(options ?? {});
  const log = readFlag("log", options?.log);
  const { scope, effects, group, levels, x, seed = 1 } = options ?? {};
  const named = options?.labels !== false;
  const design = fittedDesign(model, "plotTrajectories");
  const term = termOf(design, group);
  const times = timesOf(model.frame!, design, x);
  const columns = Math.max(2, Math.min(4, Math.floor(width / 155)));
  const shown = levels
    ? namedLevels(term, levels)
    : spreadLevels(term, design.y!, columns > 2 ? USUAL_GROUPS : USUAL_GROUPS / 2);
  const members = new Map(shown.map((level) => [level, [] as number[]]));
  for (let i = 0; i < design.rows; i++) members.get(term.codes[i])?.push(i);
  const courses = [...members.values()].map((rows) => {
    if (times) rows.sort((a, b) => times[a] - times[b]);
    return evenlySpaced(rows.length, MOST_ROWS).map((k) => ({ row: rows[k], x: times?.[rows[k]] ?? k + 1 }));
  });
  const rows = courses.flat().map(({ row }) => design.kept?.[row] ?? row);
  const data = frameData(takeRows(model.frame!, Int32Array.from(rows)));
  const counts = simulationJob(
    planSimulation(relatedPart(model, design, courses.flat()), { scope, effects, seed, data, replicates: DRAWS }),
  )(0, DRAWS);
  let next = 0;
  const panels = courses.map((course, k) => {
    const steps = course.map(({ row, x: at }) => {
      const place = next++;
      return {
        x: at,
        count: design.y![row],
        draws: new Float64Array(DRAWS).map((_, r) => counts[r * rows.length + place]),
      };
    });
    return {
      heading: named ? valueLabel(model, term.group, term.levels[shown[k]], words) : `Panel ${k + 1}`,
      ...groupPanel(steps, holdsDates(model, x), log),
    };
  });
  const name = brief(words.name(term.group));
  const choice = levels ? "" : ", at even steps from the lowest mean count to the highest";
  return drawFigure(
    {
      title: `Observed and simulated counts by ${name}`,
      scope: scopeSentence(model, scope, effects !== undefined),
      xLabel: x === undefined ? `Order of the row within its ${name}` : words.name(x),
      yLabel: onScale(responseName(model, words), log),
      columns: Math.min(columns, panels.length),
      panels,
      keys: [
        { label: "Observed", shape: "line", colour: "currentColor" },
        { label: "Simulated", shape: "line", colour: BLUE, opacity: 0.65 },
        { label: `Middle 95% of ${DRAWS} simulations`, shape: "box", colour: BLUE, opacity: 0.18 },
      ],
      notes: [
        shown.length < term.levels.length &&
          `${shown.length} of the ${grouped(term.levels.length)} groups are shown${choice}.`,
        [...members.values()].some(({ length }) => length > MOST_ROWS) &&
          `Longer groups are thinned to ${MOST_ROWS} evenly spaced rows.`,
        !levels &&
          (scope === "marginal" || scope === "typical") &&
          "The first and the last are the extremes, and so may well lie outside their bands.",
        log && ZEROS,
        "Each panel has its own scale.",
      ],
    },
    options,
    width,
  );
}
