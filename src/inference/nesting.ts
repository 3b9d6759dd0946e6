// Whether one model is a special case of another. Columns are compared by what they span, never by their names.
import type { Design, LinearPart } from "../core/design.ts";
import { isTruncated } from "../core/family.ts";
import type { Family } from "../core/family.ts";
import { partOf } from "../core/parts.ts";
import { addedEffects } from "./nested-effects.ts";
import { spans } from "./spans.ts";

/** The families that reach each one at an extreme of their dispersion. */
const LIMITS: Partial<Record<Family, readonly Family[]>> = {
  poisson: ["nbinom1", "nbinom2"],
  truncatedPoisson: ["truncatedNbinom2"],
};

/** An offset is a column whose coefficient is 1, so two offsets may differ by anything that the larger part can fit. */
function containsPart(large: LinearPart, small: LinearPart, rows: number): boolean {
  const shift = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    const [a, b] = [small.offset?.[i] ?? 0, large.offset?.[i] ?? 0];
    shift[i] = Math.abs(a - b) > 1e-12 ? a - b : 0;
  }
  return spans(large.columns, [...small.columns, ...(shift.some(Boolean) ? [{ values: shift }] : [])], rows);
}

/** If `small` is a special case of `large`, how many parameters it holds at an edge. Otherwise, what `large` cannot reproduce. */
export function nesting(small: Design, large: Design): number | string {
  const { rows } = large;
  const ones = { values: new Float64Array(rows).fill(1) };
  let edges = Number(small.family !== large.family);
  if (edges > 0 && !LIMITS[small.family]?.includes(large.family)) return "family";
  if (!containsPart(large.parts[0], small.parts[0], rows)) return "fixed effects and offset";
  const [smallZero, largeZero] = [small, large].map((design) => partOf(design, "zero"));
  if (smallZero) {
    if (!largeZero || !containsPart(largeZero, smallZero, rows)) return "zero part";
  } else if (largeZero) {
    if (isTruncated(large.family) || !spans(largeZero.columns, [ones], rows)) return "lack of a zero part";
    edges++;
  }
  const added = addedEffects(large, small, ones);
  return added === undefined ? "random effects" : edges + added;
}
