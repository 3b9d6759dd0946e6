// Coefficients as ratios.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkKeys, invalidOption } from "../core/options.ts";
import type { PartName } from "../core/parts.ts";
import { printable, quote, suggest } from "../core/text.ts";
import { codeSpec } from "../design/coding.ts";
import type { CodedVariable, Coding } from "../design/coding.ts";
import { nameOf } from "../design/evaluate.ts";
import { asRatio } from "./contrasts.ts";
import type { Ratio } from "./contrasts.ts";
import { linearParts } from "./parts.ts";
import type { FittedPart } from "./parts.ts";
import { columnsOfTerm, compares, ratioSentence } from "./ratio-sentences.ts";
import type { Piece, RatioColumn } from "./ratio-sentences.ts";
import { readLevel, waldInference } from "./wald.ts";

export interface RatioOptions {
  /** The change in some numeric variables, named as in the formula: `{ age: 10 }`. By default 1. */
  per?: Readonly<Record<string, number>>;
  /** By default 0.95. */
  level?: number;
  /** `"zero"` gives the odds ratios of a zero part, and `"dispersion"` those of its formula. By default `"count"`. */
  part?: PartName;
}

export interface RateRatio extends Ratio {
  readonly term: string;
  readonly scope: "conditional";
  readonly label: NonNullable<FittedPart["ratio"]>;
  /** What is compared, such as "mean count" or "odds of success". */
  readonly quantity: string;
  readonly sentence: string;
}

export function choosePart(model: Model, name: unknown = "count"): { part: FittedPart; coding: Coding } {
  const parts = linearParts(model);
  const names = parts.map((part) => part.name);
  const place = names.indexOf(checkChoice("part", name, names));
  return { part: parts[place], coding: codeSpec(model.spec).parts[place] };
}

/** Refuses a part whose exp(coefficient) is no ratio. */
export function ratioName({ ratio, link }: FittedPart): NonNullable<FittedPart["ratio"]> {
  if (ratio) return ratio;
  const message =
    `Under the ${link} link, exp(coefficient) is not a ratio of anything. ` +
    "Compare probabilities with contrasts(), averageRatios() or averageDifferences().";
  throw new CountmixError("unsupported", message);
}

/** The entries of the option `per`, each of which must be among the `known` names. */
export function readSteps(per: unknown = {}, known: readonly string[], advice = ""): Map<string, number> {
  if (typeof per !== "object" || per === null) throw invalidOption("per", "an object, such as { age: 10 }", per);
  const steps = new Map(Object.entries(per));
  for (const [name, step] of steps) {
    if (!known.includes(name)) {
      const message = `per names ${quote(name)}, which is not a numeric predictor of the model. ${suggest(name, known)}${advice}`;
      throw new CountmixError("unknown-term", message, { option: "per", value: name });
    }
    if (!Number.isFinite(step) || step === 0)
      throw invalidOption(`per of ${quote(name)}`, "a number other than 0", step);
  }
  return steps;
}

/** The change that `per` gives each piece of a column. It may name the numeric variables of any of the `codings`. */
export function stepsOf(per: unknown, codings: readonly Coding[]): (piece: Piece) => number {
  const variables = codings.flatMap(({ terms }) => terms.flatMap((term) => term.variables));
  const names = ({ variable: { text, expression } }: CodedVariable): string[] =>
    expression.kind === "column" ? [text, nameOf(expression)] : [text];
  const known = variables.filter(({ levels, variable }) => !levels && !variable.basis).flatMap(names);
  const advice = " For a change in a column that the formula transforms, use averageRatios().";
  const steps = readSteps(per, [...new Set(known)], advice);
  return (piece) => (piece.levels ? 1 : names(piece).reduce((step, name) => steps.get(name) ?? step, 1));
}

/** exp(coefficient) for every coefficient of a part, with the pieces of its column. A baseline compares no rows. */
export function coefficientRatios(
  model: Model,
  { part, coding }: ReturnType<typeof choosePart>,
  level: number,
  step: (piece: Piece) => number,
): { ratio: Ratio & { term: string }; column?: RatioColumn; baseline: boolean }[] {
  const columns = coding.terms.flatMap(columnsOfTerm);
  return part.estimates.map(({ term, estimate, stdError, df, confLow, confHigh }, j) => {
    const column: RatioColumn | undefined = columns[j - Number(coding.intercept)];
    const change = column?.pieces.reduce((product, piece) => product * step(piece), 1) ?? 1;
    const scaled = { estimate: change * estimate, stdError: Math.abs(change) * stdError, df };
    let test = waldInference(scaled, level);
    if (!Number.isFinite(estimate)) {
      // A diverging coefficient has only the 95% likelihood bound that the fit found.
      const bounds = [confLow, confHigh].map((limit) =>
        Number.isFinite(limit) && level !== readLevel() ? NaN : change * limit,
      );
      test = { ...test, confLow: bounds[Number(change < 0)], confHigh: bounds[Number(change > 0)] };
    }
    const baseline = !column || (!coding.intercept && !column.pieces.some(compares));
    return { ratio: { term, ...asRatio(test) }, column, baseline };
  });
}

/**
 * exp(coefficient) for each coefficient that compares rows, with the random effects held fixed. The intercept, and the
 * levels that stand in for it, are baselines and are left out. `averageRatios` gives ratios of population means.
 */
export function rateRatios(model: Model, options: RatioOptions = {}): RateRatio[] {
  checkKeys(options, ["per", "level", "part"]);
  const level = readLevel(options.level);
  const { part, coding } = choosePart(model, options.part);
  const label = ratioName(part);
  const step = stepsOf(options.per, [coding]);
  return coefficientRatios(model, { part, coding }, level, step).flatMap(({ ratio, column, baseline }, j) => {
    if (baseline) return [];
    const slopes = part.conditional ? model.varianceComponents.filter(({ terms }) => terms.includes(ratio.term)) : [];
    const varies = slopes.map(({ group }) => group);
    const confounded = model.parameters.aliases.some((direction) => direction[part.first + j] !== 0);
    const sentence = printable(ratioSentence(column!, ratio.ratio, { part, coding, step, varies, confounded }));
    return { ...ratio, scope: "conditional", label, quantity: part.quantity, sentence };
  });
}
