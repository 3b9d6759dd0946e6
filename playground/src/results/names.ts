// What the page calls a model's coefficients, its groups and its files.
import type { Model } from "countmix";
import { codeSpec, columnsOfTerm, compares, type FittedPart, type Piece } from "../library.ts";
import { columnCalled, type Dataset, type Fitted } from "../state.ts";
import { valueWords } from "../ui/words.ts";

/** A result's file is named after the data's. */
export function fileName({ file }: Dataset, ending: string): string {
  return `${file?.name.replace(/\.[^.]*$/, "") ?? "epilepsy"}-${ending}`;
}

export function groupNames({ varianceComponents }: Model): string[] {
  return [...new Set(varianceComponents.map(({ group }) => group))];
}

function pieceName(piece: Piece, dataset: Dataset): string {
  const { variable, levels, level, place, width } = piece;
  const { expression, text, columns } = variable;
  if (!levels)
    return width > 1
      ? `${text}, column ${place + 1}`
      : `${text}, per ${columnCalled(text, dataset)?.type === "date" ? "day" : "unit"}`;
  const isColumn = (expression.kind === "factor" ? expression.x : expression).kind === "column";
  const words = (each: string): string => (isColumn ? valueWords(each, columns[0], dataset) : each);
  return `${isColumn ? columns[0] : text}: ${words(level!)}${compares(piece) ? ` against ${words(levels[0])}` : ""}`;
}

export interface Coefficient {
  /** What it compares, such as "treatment: progabide against placebo". */
  readonly name: string;
  /** Whether it is one column of a curve, and means nothing alone. */
  readonly inCurve: boolean;
}

/** By term. The intercept is not among them. */
export function coefficientsOf({ model, dataset }: Fitted, part: FittedPart): Map<string, Coefficient> {
  const { terms, intercept } = codeSpec(model.spec).parts.find(({ name }) => name === part.name)!;
  const entries = terms.flatMap(columnsOfTerm).map(({ pieces }, j): [string, Coefficient] => [
    part.estimates[j + Number(intercept)].term,
    {
      name: pieces.map((piece) => pieceName(piece, dataset)).join(" × "),
      inCurve: pieces.some(({ variable }) => variable.basis),
    },
  ]);
  return new Map(entries);
}
