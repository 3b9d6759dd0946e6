import type { ModelDescription } from "../core/design.ts";
import { invalidOption } from "../core/options.ts";
import { formulaError } from "../formula/error.ts";
import { variableOf } from "../formula/expression.ts";
import type { Variable } from "../formula/expression.ts";
import { parseFormula } from "../formula/formula.ts";
import type { Formula } from "../formula/formula.ts";
import type { Predictor } from "../formula/terms.ts";

/** A model's description, parsed. */
export interface Structure extends Formula {
  readonly zero?: Predictor;
  readonly weights?: Variable;
  /** The fixed effects, the zero part, and the effects of each random term. */
  readonly predictors: readonly Predictor[];
}

function parseZeroPart(source: string): Predictor {
  if (typeof source !== "string") throw invalidOption("zeroInflation", 'a one-sided formula, such as "~ 1"', source);
  const { response, fixed, random } = parseFormula(source);
  if (response) throw formulaError(source, 0, 'zeroInflation is one-sided: start it with "~".');
  if (random.length > 0) {
    throw formulaError(
      source,
      random[0].position,
      "zeroInflation takes fixed effects only: leave out the random term.",
    );
  }
  if (!fixed.intercept && fixed.terms.length + fixed.offsets.length === 0) {
    throw formulaError(source, 0, "This zeroInflation has no terms. For a model without one, leave out the option.");
  }
  return fixed;
}

function weightsVariable(name: string): Variable {
  if (typeof name !== "string") throw invalidOption("weights", "the name of a column", name);
  return variableOf(name, { kind: "column", text: name, name });
}

export function structureOf({ formula, family, zeroInflation, weights }: ModelDescription): Structure {
  const { response, fixed, random } = parseFormula(formula);
  if (response?.failures && family !== "binomial") {
    throw formulaError(formula, formula.indexOf("cbind"), 'cbind(successes, failures) needs family: "binomial".');
  }
  const zero = zeroInflation === undefined ? undefined : parseZeroPart(zeroInflation);
  const predictors = zero ? [fixed, zero] : [fixed];
  for (const { effects } of random) predictors.push(effects);
  return {
    response,
    fixed,
    random,
    zero,
    weights: weights === undefined ? undefined : weightsVariable(weights),
    predictors,
  };
}

/** Each variable of the predictors, once. */
export function predictorVariables({ predictors }: Structure): Variable[] {
  const byText = new Map<string, Variable>();
  for (const { variables } of predictors) for (const variable of variables) byText.set(variable.text, variable);
  return [...byText.values()];
}
