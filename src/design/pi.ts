// As in R, a column called pi comes before the constant.
import type { ModelDescription } from "../core/design.ts";
import { isPi } from "../formula/expression.ts";
import { tokenize } from "../formula/tokens.ts";
import { expressionsOf } from "./columns.ts";
import { formulasOf } from "./formulas.ts";

function backquoted(formula: string): string {
  return tokenize(formula)
    .filter(({ kind, text }) => kind === "name" && text === "pi")
    .reduceRight((text, { position }) => `${text.slice(0, position)}\`pi\`${text.slice(position + 2)}`, formula);
}

/** The description with pi in backquotes if it would be the constant, so that it is a column in any later data too. */
export function withPiAsColumn<T extends ModelDescription>(description: T): T {
  const { formula, zeroInflation, dispersion } = description;
  const mentioned = [formula, zeroInflation, dispersion].some(
    (text) => typeof text === "string" && /\bpi\b/.test(text),
  );
  if (!mentioned || !expressionsOf(formulasOf(description)).some(isPi)) return description;
  const formulas = Object.entries(description).filter(([key, value]) => key !== "weights" && /~/.test(`${value}`));
  return { ...description, ...Object.fromEntries(formulas.map(([key, text]) => [key, backquoted(text)])) };
}
