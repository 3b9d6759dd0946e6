// The table of smooths in a summary.
import type { Model, Smooth } from "../core/model.ts";
import { quoteList } from "../core/text.ts";
import { formatFixed, formatPValue } from "./format.ts";
import type { TextColumn } from "./table.ts";

/** A smooth that uses more than this share of its basis may be held back by it. */
const CRAMPED = 0.9;

export const smoothName = ({ term, part }: Smooth, name = term): string =>
  part === "count" ? name : `${name} (${part} part)`;

export function smoothTable({ smooths }: Model): TextColumn[] {
  return [
    { heading: "Term", align: "left", cells: smooths.map((smooth) => smoothName(smooth)) },
    { heading: "Effective df", cells: smooths.map(({ edf }) => formatFixed(edf, 2)) },
    { heading: "Most df", cells: smooths.map(({ basisSize }) => String(basisSize)) },
    { heading: "p", cells: smooths.map(({ pValue }) => formatPValue(pValue)) },
  ];
}

export function smoothNotes({ smooths }: Model): string[] {
  const cramped = smooths.filter(({ edf, basisSize }) => edf > CRAMPED * basisSize).map(({ term }) => term);
  return [
    "Each p tests that a curve is flat. The more effective df, the more it bends.",
    ...(cramped.length > 0 ? [`Nearly all the df of ${quoteList(cramped)} are used: try a larger k.`] : []),
  ];
}
