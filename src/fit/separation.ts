// Coefficients whose maximum is at infinity, and the rows responsible.
import type { Design, DesignSpec, LinearPart } from "../core/design.ts";
import { rowMovement } from "../core/estimable.ts";
import { hasTrials, isTruncated } from "../core/family.ts";
import type { Frame } from "../core/frame.ts";
import type { Warning } from "../core/model.ts";
import { partOf } from "../core/parts.ts";
import { quoteList } from "../core/text.ts";
import type { Aliases, Separation } from "../wasm/fit.ts";
import { cleanAliases, columnNorms } from "./aliases.ts";
import { describeLooseRows } from "./loose-rows.ts";
import { limitAt } from "./dispersion.ts";

/** By column, where each diverging coefficient goes: an infinity, or NaN if it is a difference of two that diverge. */
export function divergingColumns(
  { aliases, heading }: Separation,
  known: Aliases,
  part: LinearPart,
): Map<number, number> {
  const norms = columnNorms(part);
  const speeds = norms.map((norm, j) => Math.abs(heading[j]) * norm);
  const fastest = Math.max(...speeds);
  const limits = new Map<number, number>();
  for (const [column, direction] of cleanAliases(aliases, part)) {
    if (known.has(column)) continue;
    direction.forEach((entry, j) => {
      if (entry !== 0) limits.set(j, speeds[j] > 1e-4 * fastest ? heading[j] * Infinity : NaN);
    });
  }
  return new Map([...limits].sort(([a], [b]) => a - b));
}

/** A part's share of `Parameters.diverging`. Each direction moves the row that it moves most by 1. */
export function divergingDirections(
  { aliases, heading }: Separation,
  known: Aliases,
  part: LinearPart,
  rows: number,
): Float64Array[] {
  const along = rowMovement(part, 0, rows);
  const free = [...cleanAliases(aliases, part)].flatMap(([column, direction]) =>
    known.has(column) ? [] : [direction],
  );
  return [heading, ...free].map((direction) => {
    const most = along(direction)[0].reduce((largest, change) => Math.max(largest, Math.abs(change)), 0);
    return direction.map((entry) => entry / (most || 1));
  });
}

function describeCause(design: Design, zero: boolean, loose: Int32Array): string {
  const { y, family } = design;
  const counts = y!.filter((_, row) => loose[row]);
  if (counts.every((count) => count === 0)) return "Every count is 0";
  const someZeros = counts.includes(0);
  if (zero && !someZeros) return "No count is 0";
  if (zero)
    return loose.includes(1)
      ? "The zeros are predicted perfectly"
      : "There are no more zeros than the count part explains";
  if (hasTrials(family)) return someZeros ? "The outcome is predicted perfectly" : "Every trial is a success";
  if (!isTruncated(family)) return "The counts are too few to hold the mean in place";
  if (counts.some((count) => count > 1))
    return "The positive counts follow a logarithmic series, the limit as the mean before truncation goes to 0,";
  return partOf(design, "zero") ? "Every positive count is 1" : "Every count is 1, the least possible,";
}

function describeRemedy(zero: boolean, loose: Int32Array): string {
  if (loose.includes(0)) {
    return "The other estimates are valid. Test such an effect with a likelihood ratio, or merge or drop those rows' level.";
  }
  if (!zero) return "No row is left to estimate anything else from. Use fewer predictors, or more data.";
  return `The other estimates are valid.${loose.includes(1) ? "" : " The model without a zero part fits as well."}`;
}

export function separationWarning(
  spec: DesignSpec,
  frame: Frame,
  design: Design,
  part: LinearPart,
  loose: Int32Array,
  columns: Iterable<number>,
): Warning {
  const zero = part.name === "zero";
  const names = [...columns].map((column) => part.columns[column].name);
  // A zero part that is a step leaves no row in between, and is told by the rows that it takes.
  const isStep = zero && loose.includes(1) && loose.includes(-1) && !loose.includes(0);
  const named = isStep ? loose.map((side) => Math.max(side, 0)) : loose;
  const elsewhere = isStep ? ", and the other rows need no zero part" : "";
  const where = describeLooseRows(spec, frame, design, part.name, named);
  const result = `${quoteList(names)} ${names.length > 1 ? "have" : "has"} no finite estimate`;
  if (part.name === "dispersion") {
    const limits = [-1, 1].flatMap((side) => (loose.includes(side) && limitAt(design.family, side)) || []);
    const limit =
      limits.length > 0 ? `its ${limits.map(({ name }) => name).join(" or ")} limit` : "an end of its range";
    const rest = limits.some(({ drifts }) => drifts)
      ? "There the mean before truncation goes to 0 with it, so read predicted counts and not the count part's coefficients."
      : "The other estimates are valid.";
    const message = `The dispersion is at ${limit} ${where}, so in its formula ${result}. ${rest}`;
    return { code: "boundary", message };
  }
  const cause = describeCause(design, zero, named);
  const message = `${cause} ${where}${elsewhere}, so ${zero ? "in the zero part " : ""}${result}. ${describeRemedy(zero, loose)}`;
  return { code: "separation", message };
}
