// Coefficients as ratios.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkKeys, invalidOption } from "../core/options.ts";
import { printable, quote, suggest } from "../core/text.ts";
import { codeSpec } from "../design/coding.ts";
import type { Coding } from "../design/coding.ts";
import { nameOf } from "../design/evaluate.ts";
import type { Ratio } from "./contrasts.ts";
import { linearParts } from "./parts.ts";
import type { Part } from "./parts.ts";
import { columnsOfTerm, compares, ratioSentence } from "./ratio-sentences.ts";
import type { Piece } from "./ratio-sentences.ts";
import { readLevel, waldInference } from "./wald.ts";

export interface RatioOptions {
  /** The change in some numeric variables, named as in the formula: `{ age: 10 }`. By default 1. */
  per?: Readonly<Record<string, number>>;
  /** By default 0.95. */
  level?: number;
  /** `"zero"` gives the odds ratios of a two-part model's zero component. By default `"count"`. */
  part?: "count" | "zero";
}

export interface RateRatio extends Ratio {
  readonly term: string;
  readonly scope: "conditional";
  readonly label: "Rate ratio" | "Odds ratio";
  /** What is compared, such as "mean count" or "odds of success". */
  readonly quantity: string;
  readonly sentence: string;
}

export function choosePart(model: Model, name: unknown = "count"): { part: Part; coding: Coding } {
  const parts = linearParts(model);
  const names = parts.map((part) => part.name);
  const place = names.indexOf(checkChoice("part", name, names));
  return { part: parts[place], coding: codeSpec(model.spec).parts[place] };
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

function stepsOf(per: unknown, { terms }: Coding): (piece: Piece) => number {
  const numeric = terms.flatMap(({ variables }) => variables).filter((v) => !v.levels && !v.variable.basis);
  const names = ({ variable: { text, expression } }: Piece): string[] =>
    expression.kind === "column" ? [text, nameOf(expression)] : [text];
  const advice = " For a change in a column that the formula transforms, use averageRatios().";
  const steps = readSteps(per, [...new Set(numeric.flatMap(names))], advice);
  return (piece) => names(piece).reduce((step, name) => steps.get(name) ?? step, 1);
}

/**
 * exp(coefficient) for each coefficient that compares rows, with the random effects held fixed. The intercept, and the
 * levels that stand in for it, are baselines and are left out. `averageRatios` gives ratios of population means.
 */
export function rateRatios(model: Model, options: RatioOptions = {}): RateRatio[] {
  checkKeys(options, ["per", "level", "part"]);
  const level = readLevel(options.level);
  const { part, coding } = choosePart(model, options.part);
  const step = stepsOf(options.per, coding);
  const { aliases } = model.parameters;
  return coding.terms.flatMap(columnsOfTerm).flatMap((column, k): RateRatio[] => {
    if (!coding.intercept && !column.pieces.some(compares)) return [];
    const j = k + Number(coding.intercept);
    const { term, estimate, stdError, confLow, confHigh } = part.estimates[j];
    const test = waldInference({ estimate, stdError, df: Infinity }, level);
    const change = column.pieces.reduce((product, piece) => product * step(piece), 1);
    // A diverging coefficient has only the 95% likelihood bound that the fit found.
    const bound = (limit: number): number => (Number.isFinite(limit) && level !== readLevel() ? NaN : limit);
    const limits = Number.isFinite(estimate) ? [test.confLow, test.confHigh] : [bound(confLow), bound(confHigh)];
    const [low, high] = (change < 0 ? limits.toReversed() : limits).map((limit) => Math.exp(change * limit));
    const ratio = Math.exp(change * estimate);
    const slopes = part.conditional ? model.varianceComponents.filter(({ terms }) => terms.includes(term)) : [];
    const varies = slopes.map(({ group }) => group);
    const confounded = aliases.some((direction) => direction[part.first + j] !== 0);
    return [
      {
        term,
        ratio,
        percentChange: 100 * Math.expm1(change * estimate),
        confLow: low,
        confHigh: high,
        estimate: change * estimate,
        stdError: Math.abs(change) * stdError,
        df: test.df,
        statistic: Math.sign(change) * test.statistic,
        pValue: test.pValue,
        scope: "conditional",
        label: part.ratio,
        quantity: part.quantity,
        sentence: printable(ratioSentence(column, ratio, { part, coding, step, varies, confounded })),
      },
    ];
  });
}
