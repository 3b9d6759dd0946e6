// The option `reference`, which chooses the first level of factors.
import { CountmixError } from "../core/errors.ts";
import { invalidOption } from "../core/options.ts";
import { quote, suggest } from "../core/text.ts";
import type { Variable } from "../formula/expression.ts";
import { nameOf } from "./evaluate.ts";
import type { States } from "./evaluate.ts";
import { numberLabel } from "./labels.ts";

/** The first level of some factors, by column. */
export type Reference = Readonly<Record<string, string | number | boolean>>;

/** The factors that a key of `reference` or `levels` stands for: a column's name, or a variable's text. */
export function variablesCalled(key: string, variables: readonly Variable[]): Variable[] {
  return variables.filter(({ text, expression, basis }) => !basis && (text === key || nameOf(expression) === key));
}

/** The label of a value that a caller gives as a level. */
export function levelLabel(value: unknown): string {
  if (typeof value === "number") return numberLabel(value);
  return typeof value === "boolean" ? String(value).toUpperCase() : String(value);
}

/** Moves each chosen level to the front of its factor's state. */
export function applyReference(reference: Reference, variables: readonly Variable[], states: States): void {
  if (typeof reference !== "object" || reference === null || Array.isArray(reference)) {
    throw invalidOption("reference", 'an object, such as { treatment: "placebo" }', reference);
  }
  const factors = variables.filter(({ text }) => states.get(text)?.kind === "factor");
  for (const [column, value] of Object.entries(reference)) {
    const chosen = variablesCalled(column, factors);
    if (chosen.length === 0) {
      const hint =
        variablesCalled(column, variables).length > 0
          ? "It is numeric: wrap it in factor()."
          : suggest(
              column,
              factors.map(({ expression }) => nameOf(expression)),
            );
      const message = `reference names ${quote(column)}, which is not a factor among the predictors. ${hint}`;
      throw new CountmixError("invalid-option", message, { option: "reference", column });
    }
    for (const { text } of chosen) {
      const { levels } = states.get(text) as { levels: readonly string[] };
      const label = levelLabel(value);
      const first = levels.find((level) => level === label || (level === "TRUE" && label === "true"));
      if (first === undefined) {
        const message = `The reference ${quote(label)} is not a level of ${quote(column)} in the rows used. ${suggest(label, levels)}`;
        throw new CountmixError("unknown-level", message, { option: "reference", column, value: label });
      }
      states.set(text, { kind: "factor", levels: [first, ...levels.filter((level) => level !== first)] });
    }
  }
}
