// Which columns of the data a model reads, and for what.
import type { DesignSpec, ModelDescription, VariableState } from "../core/design.ts";
import { partOf } from "../core/parts.ts";
import type { PartName } from "../core/parts.ts";
import { partsOf } from "../formula/expression.ts";
import type { Cut, Expression, ScaleCall, Variable } from "../formula/expression.ts";
import { formulasOf } from "./formulas.ts";
import type { Formulas } from "./formulas.ts";

/** What a design is to hold beside its predictors. Both default to true. */
export interface Wanted {
  /** The response, with the weights. */
  readonly response?: boolean;
  /** What places a row in the random terms: all of it, none, or that of the groups with these names. */
  readonly groups?: boolean | readonly string[];
}

/** The fixed part of a model, for code that builds its own grid of predictors. */
export interface FixedPart {
  readonly variables: readonly {
    readonly text: string;
    readonly columns: readonly string[];
    readonly state: VariableState;
  }[];
  /** `variables` are texts. The smooths are listed last, and the intercept not at all. */
  readonly terms: readonly { readonly label: string; readonly variables: readonly string[] }[];
  readonly offsetColumns: readonly string[];
}

export function wantsGroup({ groups = true }: Wanted, group: string): boolean {
  return typeof groups === "boolean" ? groups : groups.includes(group);
}

export function columnsOf(variables: readonly (Variable | undefined)[]): string[] {
  const names = new Set<string>();
  for (const variable of variables) if (variable) for (const name of variable.columns) names.add(name);
  return [...names];
}

export function usedVariables(formulas: Formulas, wanted: Wanted): (Variable | undefined)[] {
  const { response, weights, predictors, random } = formulas;
  const used = wanted.response === false ? [] : [response?.count, response?.failures, weights];
  for (const { variables, offsets } of predictors) used.push(...variables, ...offsets);
  for (const { group, factors, sited } of random) {
    if (wantsGroup(wanted, group)) used.push(...factors, ...(sited?.coordinates ?? []));
  }
  return used;
}

/** Every expression in a model, however deep. */
export function expressionsOf(formulas: Formulas): Expression[] {
  return usedVariables(formulas, {}).flatMap((variable) => (variable ? partsOf(variable.expression) : []));
}

/** The calls such as `cut(x, 4)`, whose breaks come from the data. */
export function learnedCuts(formulas: Formulas): Cut[] {
  return expressionsOf(formulas).filter((part): part is Cut => part.kind === "cut" && typeof part.breaks === "number");
}

/** Each `scale()` has a state of its own. */
export function scalesOf(formulas: Formulas): ScaleCall[] {
  return expressionsOf(formulas).filter((part) => part.kind === "scale");
}

/** The columns that a design with all that is wanted needs. */
export function usedColumns(description: ModelDescription, wanted: Wanted = {}): string[] {
  return columnsOf(usedVariables(formulasOf(description), wanted));
}

/** The variables that add up to a binomial model's trials; none when each row is one trial. */
export function trialVariables(spec: DesignSpec, { response, weights }: Formulas): Variable[] {
  if (response?.failures) return response.total ? [response.total] : [response.count, response.failures];
  return spec.weightsAreTrials && weights ? [weights] : [];
}

/** The columns from which a design without its response takes the trials, when its frame has them all. */
export function trialColumns(spec: DesignSpec): string[] {
  return columnsOf(trialVariables(spec, formulasOf(spec)));
}

/** The variables and terms of the fixed effects of one part. A logical is a factor of FALSE and TRUE. */
export function fixedPart(spec: DesignSpec, part: PartName = "count"): FixedPart {
  const { variables = [], terms = [], smooths = [], offsets = [] } = partOf(formulasOf(spec), part) ?? {};
  const states = new Map(spec.variables);
  const curves = smooths.map(({ label, variable, by }) => ({ label, variables: by ? [variable, by] : [variable] }));
  return {
    variables: variables.map(({ text, columns }) => ({ text, columns, state: states.get(text)! })),
    terms: [...terms, ...curves].map((term) => ({
      label: term.label,
      variables: term.variables.map(({ text }) => text),
    })),
    offsetColumns: columnsOf(offsets),
  };
}
