// Population-averaged ratios: one column is changed in every row, and the means are averaged over the rows.
import type { Data, FrameColumn } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { printable } from "../core/text.ts";
import { applyDesign } from "../design/build.ts";
import { fixedPart, usedColumns } from "../design/columns.ts";
import { levelLabel } from "../design/reference.ts";
import type { Scopes } from "../predict/scope.ts";
import { asRatio } from "./contrasts.ts";
import type { Ratio } from "./contrasts.ts";
import { gridFrame, levelsOf, PREDICTORS, sampleColumn } from "./grid.ts";
import type { Value } from "./grid.ts";
import { combine, headingOf, stack, waldTest } from "./linear.ts";
import type { Linear } from "./linear.ts";
import { populationOf } from "./population.ts";
import { describeRatio, levelChange, numericChange, UNKNOWN_RATIO } from "./ratio-sentences.ts";
import { readSteps } from "./ratios.ts";
import { averageMean, readTarget, toLink } from "./target.ts";
import type { TargetOptions } from "./target.ts";
import { readLevel } from "./wald.ts";

export interface AverageRatioOptions extends TargetOptions {
  /** The change in some numeric columns, in their own units: `{ age: 10 }`. By default 1. */
  per?: Readonly<Record<string, number>>;
  /** The rows to average over. By default the fitted rows. */
  data?: Data;
}

export interface AverageRatio extends Ratio {
  /** The column that changes. */
  readonly term: string;
  /** Such as "drug / placebo" or "+10". */
  readonly contrast: string;
  readonly scope: Scopes;
  readonly label: "Rate ratio" | "Odds ratio";
  readonly quantity: string;
  readonly sentence: string;
}

function constant(name: string, value: Value, rows: number): FrameColumn {
  const column = gridFrame([{ name, values: [value] }]).columns.get(name)!;
  if (column.kind === "numeric") return { ...column, values: new Float64Array(rows).fill(column.values[0]) };
  return { ...column, codes: new Int32Array(rows).fill(column.codes[0]) };
}

/**
 * For each predictor column: the average mean with that column changed in every row, over the average without. With the
 * scope "marginal" this is the population-averaged ratio. Interactions, curves and both parts of a model all count.
 */
export function averageRatios(model: Model, options: AverageRatioOptions): AverageRatio[] {
  const target = readTarget(model, options, ["per", "data"]);
  const { scoping, label, quantity } = target;
  const confidence = readLevel(options.level);
  const sample = populationOf(model, options.data, "averageRatios");
  const { rows } = sample.design;
  const columns = new Map(usedColumns(model.spec, PREDICTORS).map((name) => [name, sampleColumn(sample, name)]));
  const parts = { overall: ["fixed", "zero"], count: ["fixed"], zero: ["zero"] } as const;
  const names = new Set(
    parts[target.part].flatMap((part) => fixedPart(model.spec, part).variables.flatMap((each) => each.columns)),
  );
  const steps = readSteps(
    options.per,
    [...names].filter((name) => !levelsOf(model, name, columns.get(name), 0)),
  );
  const averageOf = (changed: typeof columns): Linear =>
    averageMean(target, applyDesign(model.spec, { rows, columns: changed }, PREDICTORS));
  const withColumn = (name: string, column: FrameColumn): Linear => averageOf(new Map(columns).set(name, column));
  const over = scoping.terms.some(({ scope }) => scope === "marginal")
    ? "these rows and the population of groups"
    : "these rows";
  const held = scoping.terms.some(({ scope }) => scope !== "marginal") ? ", with random effects held fixed" : "";
  let unchanged: Linear | undefined;

  return [...names].flatMap((term) => {
    const column = columns.get(term)!;
    const levels = steps.has(term) ? undefined : levelsOf(model, term, column, 2);
    let means: Linear[];
    let changes: string[][];
    if (column.kind === "numeric" && !(levels && levels.length > 1)) {
      const step = steps.get(term) ?? 1;
      unchanged ??= averageOf(columns);
      means = [unchanged, withColumn(term, { ...column, values: column.values.map((value) => value + step) })];
      changes = [[`${step > 0 ? "+" : ""}${step}`, numericChange(term, step)]];
    } else {
      const [reference, ...others] = levels!.map(levelLabel);
      means = levels!.map((level) => withColumn(term, constant(term, level, rows)));
      changes = others.map((level) => [`${level} / ${reference}`, levelChange(term, level, reference)]);
    }
    const links = toLink(target, stack(means));
    return changes.map(([contrast, change], k) => {
      const [pair, signs] = [
        [k + 1, 0],
        [1, -1],
      ];
      const ratio = asRatio(
        waldTest(model, combine(links, pair, signs), confidence, () => headingOf(model, links, pair, signs)),
      );
      const sentence = Number.isNaN(ratio.ratio)
        ? UNKNOWN_RATIO
        : `Averaged over ${over}${held}, the ${quantity} is ${describeRatio(ratio.ratio)} ${change}.`;
      return { term, contrast, ...ratio, scope: scoping.scope, label, quantity, sentence: printable(sentence) };
    });
  });
}
