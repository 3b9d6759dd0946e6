// Whether one model is a special case of another. Columns are compared by what they span, never by their names.
import type { Design, DesignColumn, LinearPart } from "../core/design.ts";
import { isTruncated, linkOf, traitsOf } from "../core/family.ts";
import { partOf } from "../core/parts.ts";
import { smoothColumnsOf, smoothsOf } from "../core/smooths.ts";
import { addedEffects } from "./nested-effects.ts";
import { spans } from "./spans.ts";
import type { Entries } from "../wasm/inference.ts";

const unpenalised = ({ columns }: LinearPart): DesignColumn[] => columns.filter(({ penalty }) => !penalty);

/** The penalised columns of each smooth. They vanish at an edge, as a random term does, and can stand in for no others. */
function curvesOf(part: LinearPart): DesignColumn[][] {
  return Array.from(smoothColumnsOf(part).values(), (columns) => columns.filter(({ penalty }) => penalty));
}

/** An offset is a column whose coefficient is 1, so two offsets may differ by anything that the larger part can fit. */
function containsPart(large: LinearPart, small: LinearPart, rows: number): boolean {
  const shift = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    const [a, b] = [small.offset?.[i] ?? 0, large.offset?.[i] ?? 0];
    shift[i] = Math.abs(a - b) > 1e-12 ? a - b : 0;
  }
  const moved = shift.some(Boolean) ? [{ values: shift }] : [];
  const curves = curvesOf(large);
  const matched = (own: readonly DesignColumn[]): boolean =>
    curves.some((other) => other.length === own.length && spans(other, own, rows));
  return spans(unpenalised(large), [...unpenalised(small), ...moved], rows) && curvesOf(small).every(matched);
}

/** If `large` can have the distribution of `small`: whether that takes its dispersion to a limit. Otherwise, what differs. */
function nestDistribution(small: Design, large: Design, ones: Entries): boolean | string {
  const { rows } = large;
  const [own, other] = [small, large].map((design) => partOf(design, "dispersion"));
  const { tight, atOne } = traitsOf(large.family).dispersion ?? {};
  if (![large.family, tight?.family, atOne].includes(small.family)) return "family";
  if (linkOf(small) !== linkOf(large)) return "link";
  const edge = small.family === tight?.family;
  // A part with no columns and no offset is a dispersion of 1.
  const reached =
    !other ||
    (edge
      ? spans(other.columns, [ones], rows)
      : containsPart(other, own ?? { ...other, columns: [], offset: undefined }, rows));
  return reached ? edge : "dispersion";
}

/** If `small` is a special case of `large`, how many parameters it holds at an edge. Otherwise, what `large` cannot reproduce. */
export function nesting(small: Design, large: Design): number | string {
  const { rows } = large;
  const ones = { values: new Float64Array(rows).fill(1) };
  const atLimit = nestDistribution(small, large, ones);
  if (typeof atLimit === "string") return atLimit;
  // At a limit, every coefficient of the dispersion is out of the data's sight.
  let edges = atLimit ? partOf(large, "dispersion")!.columns.length : 0;
  if (!containsPart(large.parts[0], small.parts[0], rows)) return "fixed effects and offset";
  const [smallZero, largeZero] = [small, large].map((design) => partOf(design, "zero"));
  if (smallZero) {
    if (!largeZero || !containsPart(largeZero, smallZero, rows)) return "zero part";
  } else if (largeZero) {
    if (isTruncated(large.family) || !spans(largeZero.columns, [ones], rows)) return "lack of a zero part";
    edges++;
  }
  edges += smoothsOf(large).length - smoothsOf(small).length;
  const added = addedEffects(large, small, ones);
  return added === undefined ? "random effects" : edges + added;
}
