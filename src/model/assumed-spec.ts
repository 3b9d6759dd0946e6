// The states of a formula's variables when there is no data to learn them from.
import type { DesignSpec, ModelDescription, VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { invalidOption } from "../core/options.ts";
import { quote, suggest } from "../core/text.ts";
import { learnedCuts, scalesOf } from "../design/columns.ts";
import { intervalLabels } from "../design/cut.ts";
import { learnRelations } from "../design/dependence/sites.ts";
import { nameOf } from "../design/evaluate.ts";
import type { States } from "../design/evaluate.ts";
import { applyReference, levelLabel, variablesCalled } from "../design/reference.ts";
import type { Reference } from "../design/reference.ts";
import { learnScale } from "../design/scale.ts";
import { predictorVariables, formulasOf } from "../design/formulas.ts";
import { LOGICAL, NUMERIC, learnBasis } from "../design/variables.ts";
import { isCondition } from "../formula/expression.ts";
import type { Variable } from "../formula/expression.ts";

/** The levels of each factor, by its column. The first is the reference. */
export type Levels = Readonly<Record<string, readonly (string | number | boolean)[]>>;

function needsData(text: string, instead: string): CountmixError {
  return new CountmixError(
    "needs-data",
    `${quote(text)} is learned from data, and a defined model has none. Write ${instead}.`,
  );
}

function setLevels(levels: Levels, variables: readonly Variable[], states: States): void {
  if (typeof levels !== "object" || levels === null || Array.isArray(levels)) {
    throw invalidOption("levels", 'an object, such as { treatment: ["placebo", "drug"] }', levels);
  }
  for (const [column, given] of Object.entries(levels)) {
    const labels = Array.isArray(given) ? Array.from(given, levelLabel) : [];
    if (labels.length < 2 || new Set(labels).size < labels.length) {
      throw invalidOption(`levels of ${quote(column)}`, "an array of at least two different labels", given);
    }
    const called = variablesCalled(column, variables);
    if (called.length === 0) {
      const hint = suggest(
        column,
        variables.map(({ expression }) => nameOf(expression)),
      );
      const message = `levels names ${quote(column)}, which is not among the predictors. ${hint}`;
      throw new CountmixError("invalid-option", message, { option: "levels", column });
    }
    // In `x + factor(x)`, the levels are those of the second only.
    const wrapped = called.filter(({ expression }) => expression.kind === "factor");
    for (const { text } of wrapped.length > 0 ? wrapped : called) states.set(text, { kind: "factor", levels: labels });
  }
}

function assumeState(variable: Variable, names: readonly string[]): VariableState {
  const { text, expression, basis } = variable;
  if (basis?.kind === "poly" && !basis.raw) throw needsData(text, "poly(x, 2, raw = TRUE)");
  if (basis?.kind === "smooth" || (basis?.kind === "ns" && !(basis.boundary && (basis.knots || basis.df === 1)))) {
    throw needsData(text, "ns(x, knots = c(3, 6), Boundary.knots = c(0, 10))");
  }
  if (basis) return learnBasis(variable, new Float64Array(0));
  if (expression.kind === "cut" && expression.labels !== false) {
    return { kind: "factor", levels: [...new Set(intervalLabels(expression, expression.breaks as number[]))] };
  }
  if (expression.kind === "factor") {
    const column = nameOf(expression);
    const message = `${quote(text)} needs its levels: add levels: { ${quote(column)}: [...] }, the reference first.`;
    throw new CountmixError("invalid-option", message, { option: "levels", column });
  }
  return isCondition(expression) || names.some((name) => `:${name}:`.includes(`:${text}TRUE:`)) ? LOGICAL : NUMERIC;
}

/** A variable without `levels` is logical if one of the coefficients' `names` says so, and otherwise numeric. */
export function assumeSpec(
  description: ModelDescription,
  names: readonly string[],
  levels: Levels = {},
  reference: Reference = {},
): DesignSpec {
  const formulas = formulasOf(description);
  const variables = predictorVariables(formulas);
  const states: States = new Map();
  setLevels(levels, variables, states);
  for (const { text } of learnedCuts(formulas)) throw needsData(text, "cut(x, c(0, 18, 65, Inf))");
  for (const scale of scalesOf(formulas)) {
    if (scale.center === true || scale.scale === true) throw needsData(scale.text, "scale(x, center = 50, scale = 10)");
    states.set(scale.text, learnScale(scale, new Float64Array(0)));
  }
  for (const variable of variables)
    if (!states.has(variable.text)) states.set(variable.text, assumeState(variable, names));
  for (const term of formulas.random) learnRelations(term, description.structures, states);
  applyReference(reference, variables, states);
  return { ...description, variables: [...states] };
}
