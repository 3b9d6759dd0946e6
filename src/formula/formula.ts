// A whole formula: its response, its fixed effects and its random terms.
import { MAX_FORMULA_LENGTH, MAX_RANDOM_TERMS, checkLimit } from "../core/limits.ts";
import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { formulaError } from "./error.ts";
import { readVariable } from "./expression.ts";
import type { Variable } from "./expression.ts";
import { RandomReader } from "./random.ts";
import type { RandomFormula } from "./random.ts";
import { parseSides } from "./syntax.ts";
import type { Syntax } from "./syntax.ts";
import { Expander } from "./terms.ts";
import type { Predictor } from "./terms.ts";

export interface Response {
  /** The count, or the successes of `cbind(successes, failures)`. */
  readonly count: Variable;
  readonly failures?: Variable;
  /** The `n` of `cbind(y, n - y)`, which new data can give without `y`. */
  readonly total?: Variable;
}

export interface Formula {
  readonly response?: Response;
  readonly fixed: Predictor;
  readonly random: readonly RandomFormula[];
}

const CACHED_FORMULAS = 32;
const cache = new Map<string, Formula>();

function readResponse(source: string, node: Syntax): Response {
  if (node.kind !== "call" || node.name !== "cbind") return { count: readVariable(source, node) };
  if (node.arguments.length !== 2) {
    throw formulaError(source, node.position, "cbind() takes two columns: cbind(successes, failures).");
  }
  const [successes, failures] = node.arguments.map(({ value }) => value);
  const difference = failures.kind === "chain" && failures.operators.length === 1 && failures.operators[0].text === "-";
  const hasTotal = difference && failures.operands[1].text === successes.text;
  return {
    count: readVariable(source, successes),
    failures: readVariable(source, failures),
    total: hasTotal ? readVariable(source, failures.operands[0]) : undefined,
  };
}

function readFormula(source: string): Formula {
  const { left, right } = parseSides(source);
  const response = left && readResponse(source, left);
  const expander = new Expander(source);
  const { predictor: fixed, bars } = expander.expand(right);
  if (left && fixed.variables.some(({ text }) => text === left.text)) {
    throw formulaError(source, left.position, `${quote(left.text)} is the response, so it cannot also be a predictor.`);
  }
  // As with fixed effects, a term that is written twice counts once.
  const random = new Map<string, RandomFormula>();
  const reader = new RandomReader(source, expander);
  for (const bar of bars) {
    for (const term of reader.read(bar)) {
      const { intercept, terms } = term.effects;
      const factors = term.factors.map(({ text }) => text).toSorted();
      const { structure, sited } = term;
      const key = JSON.stringify([
        factors,
        intercept,
        terms.map(({ label }) => label),
        structure,
        sited?.label,
        sited?.smoothness,
      ]);
      if (!random.has(key)) random.set(key, term);
      if (random.size > MAX_RANDOM_TERMS) {
        throw formulaError(source, bar.position, `A model has at most ${MAX_RANDOM_TERMS} random terms.`, "too-large");
      }
    }
  }
  return { response, fixed, random: [...random.values()] };
}

/** Parses a formula, which may be one-sided. The result is shared between calls: never change it. */
export function parseFormula(source: string): Formula {
  const known = cache.get(source);
  if (known) return known;
  if (typeof source !== "string") {
    throw new CountmixError("formula", 'The formula must be a string, such as "count ~ treatment + (1 | subject)".');
  }
  checkLimit(source.length, MAX_FORMULA_LENGTH, "characters in the formula", "Use shorter names or fewer terms.");
  const formula = readFormula(source);
  if (cache.size === CACHED_FORMULAS) cache.delete(cache.keys().next().value!);
  cache.set(source, formula);
  return formula;
}
