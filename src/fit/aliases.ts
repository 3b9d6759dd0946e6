import type { LinearPart } from "../core/design.ts";
import type { Aliases } from "../wasm/fit.ts";

/** A column that adds less than this share to a linear combination is there by rounding. */
const NEGLIGIBLE = 1e-7;

export function columnNorms({ columns }: LinearPart): number[] {
  return columns.map(({ values }) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)));
}

/** Sets to exactly 0 the entries of each direction that are only rounding, whatever the columns' units. */
export function cleanAliases(aliases: Aliases, part: LinearPart): Aliases {
  if (aliases.size === 0) return aliases;
  const norms = columnNorms(part);
  for (const [column, direction] of aliases) {
    for (let j = 0; j < direction.length; j++) {
      if (j !== column && !(Math.abs(direction[j]) * norms[j] > NEGLIGIBLE * norms[column])) direction[j] = 0;
    }
  }
  return aliases;
}
