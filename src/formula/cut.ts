// The arguments of cut(), with R's names and defaults.
import { MAX_COEFFICIENTS } from "../core/limits.ts";
import { constantOf, itemsOf, matchArguments, wholeNumber } from "./arguments.ts";
import { formulaError } from "./error.ts";
import type { CallSyntax, Syntax } from "./syntax.ts";

export interface CutSettings {
  /** Ascending; or the number of even intervals, which are learned from the data. */
  readonly breaks: readonly number[] | number;
  /** `false` gives the number of the interval. */
  readonly labels?: readonly string[] | false;
  readonly includeLowest: boolean;
  readonly right: boolean;
  readonly digits: number;
}

const PARAMETERS = ["x", "breaks", "labels", "include.lowest", "right", "dig.lab"];

export function readLogical(source: string, node: Syntax | undefined, name: string, otherwise: boolean): boolean {
  const value = node ? constantOf(node) : otherwise;
  if (typeof value === "boolean") return value;
  throw formulaError(source, node!.position, `${name} must be TRUE or FALSE.`);
}

function readBreaks(source: string, call: CallSyntax, node: Syntax | undefined): CutSettings["breaks"] {
  const breaks = (node ? itemsOf(node) : []).map((item) =>
    /^[+-]?Inf$/.test(item.text) ? Number(`${item.text}inity`) : constantOf(item),
  );
  if (breaks.every((value) => typeof value === "number") && new Set(breaks).size === breaks.length) {
    if (breaks.length > 1) return breaks.toSorted((a, b) => a - b);
    if (breaks[0] >= 2) return wholeNumber(source, itemsOf(node!)[0], "The number of intervals", MAX_COEFFICIENTS);
  }
  const message = "cut() needs a number of intervals from 2, or different breaks written out, as in c(0, 18, 65, Inf).";
  throw formulaError(source, (node ?? call).position, message);
}

function readLabels(source: string, node: Syntax, intervals: number): CutSettings["labels"] {
  if (constantOf(node) === false) return false;
  const labels = itemsOf(node).map(constantOf);
  if (labels.length === intervals && !labels.includes(undefined)) return labels.map(String);
  throw formulaError(source, node.position, `labels must be FALSE, or a label for each of the ${intervals} intervals.`);
}

/** What is cut, and how. */
export function readCut(source: string, call: CallSyntax): [Syntax, CutSettings] {
  const [x, breaksNode, labels, includeLowest, right, digits] = matchArguments(source, call, PARAMETERS);
  const breaks = readBreaks(source, call, breaksNode);
  const settings = {
    breaks,
    labels: labels && readLabels(source, labels, typeof breaks === "number" ? breaks : breaks.length - 1),
    includeLowest: readLogical(source, includeLowest, "include.lowest", false),
    right: readLogical(source, right, "right", true),
    digits: digits ? wholeNumber(source, digits, "dig.lab", 15) : 3,
  };
  return [x, settings];
}
