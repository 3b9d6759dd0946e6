// Population-averaged ratios and differences: one column is changed in every row, and the means are averaged over the rows.
import { take } from "../core/arrays.ts";
import type { Data, Frame, FrameColumn } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { invalidOption } from "../core/options.ts";
import { printable, quote } from "../core/text.ts";
import { applyDesign } from "../design/build.ts";
import { fixedPart, usedColumns } from "../design/columns.ts";
import { levelLabel } from "../design/reference.ts";
import type { Scopes } from "../predict/scope.ts";
import { asDifference, asRatio } from "./contrasts.ts";
import type { Difference, Ratio } from "./contrasts.ts";
import {
  axesOf,
  cellFrequencies,
  cellOf,
  fittedSample,
  gridDesign,
  gridFrame,
  levelsOf,
  PREDICTORS,
  sampleColumn,
} from "./grid.ts";
import type { GridPoint, Sample, Value } from "./grid.ts";
import { combine, headingOf, stack, waldTest } from "./linear.ts";
import type { Linear } from "./linear.ts";
import { nestedFactors } from "./nested-factors.ts";
import type { NestedFactor } from "./nested-factors.ts";
import { populationOf } from "./population.ts";
import { describeDifference, describeRatio, levelChange, numericChange, UNKNOWN_RATIO } from "./ratio-sentences.ts";
import { readSteps } from "./ratios.ts";
import { averageMean, fromLink, readTarget, toLink } from "./target.ts";
import type { Target, TargetOptions } from "./target.ts";
import { readLevel } from "./wald.ts";
import type { WaldTest } from "./wald.ts";

export interface AverageRatioOptions extends TargetOptions {
  /** The change in some numeric columns, in their own units: `{ age: 10 }`. By default 1. */
  per?: Readonly<Record<string, number>>;
  /** The rows to average over. By default the fitted rows. */
  data?: Data;
  /** One value for some columns, in every row: `{ years: 1 }` gives rates per year. */
  at?: GridPoint;
}

interface AverageChange {
  /** The column that changes. */
  readonly term: string;
  /** Such as "drug / placebo", "drug - placebo" or "+10". */
  readonly contrast: string;
  readonly scope: Scopes;
  readonly quantity: string;
  readonly sentence: string;
}

export interface AverageRatio extends Ratio, AverageChange {
  readonly label: "Rate ratio" | "Odds ratio";
}

export interface AverageDifference extends Difference, AverageChange {}

const OPTIONS = ["per", "data", "at"];

function constant(name: string, value: Value, rows: number): FrameColumn {
  const column = gridFrame([{ name, values: [value] }]).columns.get(name)!;
  if (column.kind === "numeric") return { ...column, values: new Float64Array(rows).fill(column.values[0]) };
  return { ...column, codes: new Int32Array(rows).fill(column.codes[0]) };
}

/** What setting a factor to each level means. One that is nested, or holds others, takes those along as they occur. */
function settingsOf(
  model: Model,
  sample: Sample,
  nested: readonly NestedFactor[],
  term: string,
  levels: readonly Value[],
): { cells: GridPoint[]; shares: number[] }[] {
  const tied = nested.flatMap(({ name, parents, unique }) =>
    name === term ? (unique ? parents : []) : parents.includes(term) ? name : [],
  );
  const axes = axesOf(model, sample, tied);
  const frequencies = tied.length > 0 ? cellFrequencies(sample, [...axes, { name: term, values: levels }]) : [];
  const size = frequencies.length / levels.length;
  return levels.map((level, k) => {
    const own = Array.from(frequencies.slice(k * size, (k + 1) * size));
    const total = own.reduce((sum, share) => sum + share, 0);
    if (total === 0) return { cells: [{ [term]: level }], shares: [1] };
    const cells = own.flatMap((share, cell): GridPoint[] =>
      share > 0 ? [{ ...cellOf(axes, cell), [term]: level }] : [],
    );
    return { cells, shares: own.filter((share) => share > 0).map((share) => share / total) };
  });
}

/** A step can take rows past the breaks of cut(). The means before (`frame`) and after (`design`) are over the others. */
function meansWithin(target: Target, sample: Sample): Linear[] {
  const { frame, design } = sample;
  const kept = take(sample.shares, design.kept!);
  const total = kept.reduce((sum, share) => sum + share);
  const shares = kept.map((share) => share / total);
  const columns = new Map([...frame.columns.keys()].map((name) => [name, sampleColumn(sample, name)]));
  return [gridDesign(target.model.spec, { rows: design.rows, columns }), design].map((each) =>
    averageMean(target, each, shares),
  );
}

/** Each change of each predictor column: on the scale of the log or logit of the average mean, or if `raw` of itself. */
function averageChanges(
  target: Target,
  options: AverageRatioOptions,
  raw: boolean,
): { term: string; contrast: string; test: WaldTest; sentence: string }[] {
  const { model, scoping } = target;
  const confidence = readLevel(options.level);
  const sample = populationOf(model, options.data, raw ? "averageDifferences" : "averageRatios");
  const { rows } = sample.design;
  const columns = new Map(usedColumns(model.spec, PREDICTORS).map((name) => [name, sampleColumn(sample, name)]));
  const held = axesOf(model, sample, Object.keys(options.at ?? {}), options.at);
  for (const { name, values } of held)
    if (values.length > 1) throw invalidOption(`at for ${quote(name)}`, "one value", values);
  const constants = (cell: GridPoint): [string, FrameColumn][] =>
    Object.entries(cell).map(([name, value]) => [name, constant(name, value, rows)]);
  const base = new Map([...columns, ...constants(cellOf(held, 0))]);
  const parts = { overall: ["count", "zero"], count: ["count"], zero: ["zero"] } as const;
  const names = new Set(
    parts[target.part].flatMap((part) => fixedPart(model.spec, part).variables.flatMap((each) => each.columns)),
  );
  const steps = readSteps(
    options.per,
    [...names].filter((name) => !levelsOf(model, name, columns.get(name), 0)),
  );
  const nested = nestedFactors(model, options.data === undefined ? sample : (fittedSample(model) ?? sample));
  const frameWith = (changed: [string, FrameColumn][]): Frame => ({ rows, columns: new Map([...base, ...changed]) });
  const averageWith = (changed: [string, FrameColumn][]): Linear =>
    averageMean(target, gridDesign(model.spec, frameWith(changed)), sample.shares);
  const over = scoping.terms.some(({ scope }) => scope === "marginal") ? " and the population of groups" : "";
  const fixed = scoping.terms.some(({ scope }) => scope !== "marginal") ? ", with random effects held fixed" : "";
  const at = held.map(({ name, values }) => `, with ${name} at ${levelLabel(values[0])}`).join("");
  const opening = `Averaged over these rows${over}${at}${fixed}, the ${raw ? target.mean : target.quantity} is`;
  let unchanged: Linear | undefined;

  return [...names].flatMap((term) => {
    const column = base.get(term)!;
    const levels = steps.has(term) ? undefined : levelsOf(model, term, columns.get(term), 2);
    let means: Linear[];
    let changes: string[][];
    if (column.kind === "numeric" && !(levels && levels.length > 1)) {
      const step = steps.get(term) ?? 1;
      const frame = frameWith([[term, { ...column, values: column.values.map((value) => value + step) }]]);
      const moved = applyDesign(model.spec, frame, PREDICTORS);
      if (moved.rows === 0) throw invalidOption(`per for ${quote(term)}`, "a step that stays within its breaks", step);
      means = moved.kept
        ? meansWithin(target, { ...sample, frame: frameWith([]), design: moved })
        : [(unchanged ??= averageWith([])), averageMean(target, moved, sample.shares)];
      const within = moved.kept ? " and still within its breaks" : "";
      changes = [[`${step > 0 ? "+" : ""}${step}`, numericChange(term, step) + within]];
    } else {
      if (!levels) throw invalidOption(`at for ${quote(term)}`, "a number", options.at?.[term]);
      const [reference, ...others] = levels.map(levelLabel);
      means = settingsOf(model, sample, nested, term, levels).map(({ cells, shares }) =>
        combine(stack(cells.map((cell) => averageWith(constants(cell)))), [...cells.keys()], shares),
      );
      changes = others.map((level) => [
        `${level} ${raw ? "-" : "/"} ${reference}`,
        levelChange(term, level, reference),
      ]);
    }
    const links = toLink(target.scale, stack(means));
    const compared = raw ? fromLink(model, target.scale, links) : links;
    return changes.map(([contrast, change], k) => {
      const pair = [k + 1, 0];
      const heading = (): number => headingOf(model, links, pair, [1, -1]);
      const test = waldTest(model, combine(compared, pair, [1, -1]), confidence, heading);
      const size = raw ? describeDifference(test.estimate) : describeRatio(Math.exp(test.estimate));
      const unknown = raw ? UNKNOWN_RATIO.replace("ratio", "difference") : UNKNOWN_RATIO;
      const sentence = Number.isNaN(test.estimate) ? unknown : `${opening} ${size} ${change}.`;
      return { term, contrast, test, sentence: printable(sentence) };
    });
  });
}

/**
 * For each predictor column: the average mean with that column changed in every row, over the average without. With the
 * scope "marginal" this is the population-averaged ratio. Interactions, curves and both parts of a model all count.
 */
export function averageRatios(model: Model, options: AverageRatioOptions): AverageRatio[] {
  const target = readTarget(model, options, OPTIONS);
  const { scoping, label, quantity } = target;
  return averageChanges(target, options, false).map(({ test, sentence, ...names }) => ({
    ...names,
    ...asRatio(test),
    scope: scoping.scope,
    label,
    quantity,
    sentence,
  }));
}

/** The differences of the averages that `averageRatios` divides: in events per row, or in the probability of success. */
export function averageDifferences(model: Model, options: AverageRatioOptions): AverageDifference[] {
  const target = readTarget(model, options, OPTIONS);
  return averageChanges(target, options, true).map(({ test, sentence, ...names }) => ({
    ...names,
    ...asDifference(test),
    scope: target.scoping.scope,
    quantity: target.mean,
    sentence,
  }));
}
