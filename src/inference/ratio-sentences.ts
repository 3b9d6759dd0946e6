// A ratio in words. The wording compares rows and names the quantity, so that it claims no cause and no probability.
import { quote, quoteList } from "../core/text.ts";
import type { CodedTerm, CodedVariable, Coding } from "../design/coding.ts";
import type { FittedPart } from "./parts.ts";

export const UNKNOWN_RATIO = "These data cannot estimate this ratio.";

/** One variable's share in a column: a level of a factor, a column of a basis, or the variable itself. */
export interface Piece extends CodedVariable {
  readonly level?: string;
  /** Which of the variable's columns it is. */
  readonly place: number;
}

export interface RatioColumn {
  readonly term: CodedTerm;
  readonly pieces: readonly Piece[];
}

/** The pieces of each of a term's columns, in order. */
export function columnsOfTerm(term: CodedTerm): RatioColumn[] {
  return Array.from({ length: term.width }, (_, column) => {
    let rest = column;
    const pieces = term.variables.map((coded) => {
      const place = rest % coded.width;
      rest = (rest - place) / coded.width;
      return { ...coded, place, level: coded.levels?.[place + coded.skipped] };
    });
    return { term, pieces };
  });
}

/** A factor that keeps all its levels picks out rows; any other piece compares them. */
export function compares({ levels, skipped }: Piece): boolean {
  return !levels || skipped > 0;
}

/** Three digits of the ratio's distance from 1, so that 1.0002 does not read as 1.00. */
function times(ratio: number): string {
  const digits = Math.min(8, Math.max(3, 2 - Math.floor(Math.log10(Math.abs(ratio - 1) || 1))));
  const percent = Number((100 * (ratio - 1)).toPrecision(3));
  return `${Number(ratio.toPrecision(digits))} times as high (${percent < 0 ? "" : "+"}${percent}%)`;
}

/** How the quantity compares, as a predicate. */
export function describeRatio(ratio: number): string {
  if (ratio > 0 && ratio < Infinity) return times(ratio);
  return `estimated as ${ratio === 0 ? "0" : "infinitely many"} times as high (a limit, so read its interval)`;
}

export function describeDifference(difference: number): string {
  return `${difference < 0 ? "lower" : "higher"} by ${Number(Math.abs(difference).toPrecision(3))}`;
}

export function levelChange(name: string, level: string, reference: string): string {
  return `where ${name} is ${quote(level)} compared with ${quote(reference)}`;
}

export function numericChange(name: string, step: number): string {
  return `where ${name} is ${Number(Math.abs(step).toPrecision(6))} ${step < 0 ? "lower" : "higher"}`;
}

function variablesOf({ terms }: Coding): CodedVariable[] {
  return terms.flatMap(({ variables }) => variables);
}

/** The other variables of the interactions that contain this term: the ratio holds only where they add nothing. */
function conditions({ term, pieces }: RatioColumn, { terms }: Coding): string[] {
  const own = new Set(term.variables.map(({ variable }) => variable.text));
  const found = new Set(
    pieces.filter((piece) => !compares(piece)).map((p) => `${p.variable.text} is ${quote(p.level)}`),
  );
  for (const { variables } of terms) {
    const others = variables.filter(({ variable }) => !own.has(variable.text));
    if (variables.length - others.length < own.size) continue;
    for (const { variable, levels } of others) found.add(`${variable.text} is ${levels ? quote(levels[0]) : 0}`);
  }
  return [...found];
}

export interface RatioContext {
  readonly part: FittedPart;
  readonly coding: Coding;
  /** The change in a numeric variable. */
  step(piece: Piece): number;
  /** The groups in which this coefficient has a random slope. */
  readonly varies: readonly string[];
  /** Whether an aliased column was dropped in its favour. */
  readonly confounded: boolean;
}

export function ratioSentence(column: RatioColumn, ratio: number, context: RatioContext): string {
  const { part, coding, step, varies, confounded } = context;
  if (Number.isNaN(ratio)) return UNKNOWN_RATIO;
  const curve = column.pieces.find(({ variable }) => variable.basis);
  if (curve) {
    return `This is one column of the curve ${curve.variable.text} and means nothing alone. Compare chosen values with contrasts().`;
  }
  const changed = column.pieces.filter(compares);
  if (changed.length === 0) return "This compares one cell with the baseline. Compare chosen cells with contrasts().";
  const changes = changed.map((piece) =>
    piece.levels
      ? levelChange(piece.variable.text, piece.level!, piece.levels[0])
      : numericChange(piece.variable.text, step(piece)),
  );
  const held = `With the other terms${part.conditional ? " and the random effects" : ""} held fixed`;
  const sentences = [
    changes.length === 1
      ? `${held}, the ${part.quantity} is ${describeRatio(ratio)} ${changes[0]}.`
      : `This is a ratio of ratios: the ratio of the ${part.quantity} ${changes[0]} is ${describeRatio(ratio)} ${changes.slice(1).join(", in turn ")}.`,
  ];
  const only = conditions(column, coding);
  if (only.length > 0) sentences.push(`That holds only where ${only.join(" and ")}.`);
  const own = column.pieces.map(({ variable }) => variable.text);
  const read = new Set(changed.flatMap(({ variable }) => variable.columns));
  const tied = variablesOf(coding).find(
    ({ variable }) => !own.includes(variable.text) && variable.columns.some((name) => read.has(name)),
  );
  if (tied) sentences.push(`It is not the whole difference: ${tied.variable.text} is computed from the same column.`);
  if (varies.length > 0) sentences.push(`The ratio varies with ${quoteList(varies)}; this is its median.`);
  if (confounded) sentences.push("It also stands for an aliased term, from which the data cannot separate it.");
  return sentences.join(" ");
}
