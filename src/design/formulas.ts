import type { ModelDescription } from "../core/design.ts";
import { hasDispersion, hasTrials } from "../core/family.ts";
import { checkLimit, MAX_RANDOM_TERMS } from "../core/limits.ts";
import { invalidOption } from "../core/options.ts";
import type { PartName, Parts } from "../core/parts.ts";
import { formulaError } from "../formula/error.ts";
import { variableOf } from "../formula/expression.ts";
import type { Variable } from "../formula/expression.ts";
import { parseFormula } from "../formula/formula.ts";
import type { Formula, Response } from "../formula/formula.ts";
import type { RandomFormula } from "../formula/random.ts";
import type { Predictor } from "../formula/terms.ts";

/** The fixed effects of one part. */
export interface PartFormula extends Predictor {
  readonly name: PartName;
}

/** A model's description, parsed. */
export interface Formulas {
  readonly response?: Response;
  readonly parts: Parts<PartFormula>;
  /** Those of the count part first. */
  readonly random: readonly (RandomFormula & { readonly part: PartName })[];
  readonly weights?: Variable;
  /** The fixed effects of each part, and the effects of each random term. */
  readonly predictors: readonly Predictor[];
}

function parseZeroPart(source: string): Formula {
  if (typeof source !== "string") throw invalidOption("zeroInflation", 'a one-sided formula, such as "~ 1"', source);
  const { response, fixed, random } = parseFormula(source);
  if (response) throw formulaError(source, 0, 'zeroInflation is one-sided: start it with "~".');
  if (!fixed.intercept && fixed.variables.length + fixed.offsets.length + random.length === 0) {
    throw formulaError(source, 0, "This zeroInflation has no terms. For a model without one, leave out the option.");
  }
  return { fixed, random };
}

/** A fixed dispersion has no terms: its log is the part's offset. */
function parseDispersionPart(source: string | number = "~ 1"): Formula {
  if (typeof source === "number") return parseFormula("~ 0");
  const { response, fixed, random } = parseFormula(source);
  if (response) throw formulaError(source, 0, 'The formula of the dispersion is one-sided: start it with "~".');
  if (random.length > 0)
    throw formulaError(
      source,
      0,
      "The formula of the dispersion cannot hold random terms. Use the group as a fixed effect.",
    );
  if (!fixed.intercept && fixed.variables.length + fixed.offsets.length === 0)
    throw formulaError(source, 0, "This formula has no terms. To fix the dispersion, give its value as a number.");
  return { fixed, random };
}

function weightsVariable(name: string): Variable {
  if (typeof name !== "string") throw invalidOption("weights", "the name of a column", name);
  return variableOf(name, { kind: "column", text: name, name });
}

export function formulasOf({ formula, family, zeroInflation, dispersion, weights }: ModelDescription): Formulas {
  const count = parseFormula(formula);
  const { response } = count;
  if (response?.failures && !hasTrials(family)) {
    throw formulaError(
      formula,
      formula.indexOf("cbind"),
      'cbind(successes, failures) needs family: "binomial" or "betaBinomial".',
    );
  }
  const parsed: [PartName, Formula][] = [["count", count]];
  if (zeroInflation !== undefined) parsed.push(["zero", parseZeroPart(zeroInflation)]);
  if (hasDispersion(family)) parsed.push(["dispersion", parseDispersionPart(dispersion)]);
  const parts: PartFormula[] = [];
  const random: Formulas["random"][number][] = [];
  for (const [name, own] of parsed) {
    parts.push({ name, ...own.fixed });
    for (const term of own.random) random.push({ part: name, ...term });
  }
  checkLimit(random.length, MAX_RANDOM_TERMS, "random terms", "Use fewer.");
  return {
    response,
    parts,
    random,
    weights: weights === undefined ? undefined : weightsVariable(weights),
    predictors: [...parts, ...random.map(({ effects }) => effects)],
  };
}

/** Each variable of the predictors, once. */
export function predictorVariables({ predictors }: Formulas): Variable[] {
  const byText = new Map<string, Variable>();
  for (const { variables } of predictors) for (const variable of variables) byText.set(variable.text, variable);
  return [...byText.values()];
}
