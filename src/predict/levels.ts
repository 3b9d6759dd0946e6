// Rows that stand for a factor's levels, to read their effects from the posterior.
import { take } from "../core/arrays.ts";
import type { Design } from "../core/design.ts";
import type { Scoping } from "./scope.ts";

/** The first `most` rows of each level, in the order of the rows. */
export function leadingRows(codes: Int32Array, levels: number, most: number): Int32Array {
  const seen = new Int32Array(levels);
  return codes.map((_, row) => row).filter((row) => seen[codes[row]]++ < most);
}

/** The random terms of some rows, with these predictors, by part, in place of their fixed effects. */
export function atRows(design: Design, rows: Int32Array, predictors: readonly Float64Array[]): Design {
  const pick = (values: Float64Array): Float64Array => take(values, rows);
  const none = { values: new Float64Array(0), rows: new Int32Array(0) };
  return {
    family: design.family,
    link: design.link,
    rows: rows.length,
    inputRows: rows.length,
    omitted: design.omitted,
    parts: design.parts.map(({ name, columns }, k) => ({
      name,
      columns: columns.map((column) => ({ ...column, ...none })),
      offset: predictors[k],
    })),
    random: design.random.map((term) => ({
      ...term,
      codes: rows.map((row) => term.codes[row]),
      columns: term.columns.map((column) => column && pick(column)),
    })),
  };
}

/** The scope "posterior" for some terms, with the others at zero. */
export function posteriorOnly(chosen: readonly boolean[]): Scoping {
  return { scope: "posterior", terms: chosen.map((own) => ({ scope: own ? "posterior" : "typical" })), labelled: [] };
}
