// Variances that no counts could tell apart. The curvature at the maximum shows most, but not those on a boundary.
import type { RandomTerm } from "../core/design.ts";
import { PARTS } from "../core/parts.ts";
import { columnRank } from "../wasm/inference.ts";

/** The column's value in each level, if it is constant within levels. `null` is the intercept. */
function byLevel(column: ArrayLike<number> | null, { codes, levels }: RandomTerm): Float64Array | undefined {
  const values = new Float64Array(levels.length).fill(column ? NaN : 1);
  for (let i = 0; column && i < codes.length; i++) {
    if (Number.isNaN(values[codes[i]])) values[codes[i]] = column[i];
    else if (values[codes[i]] !== column[i]) return undefined;
  }
  return values;
}

function sameGroups(a: RandomTerm, b: RandomTerm): boolean {
  return a.codes === b.codes || (a.levels.length === b.levels.length && byLevel(a.codes, b) !== undefined);
}

/**
 * Effects on columns z that are constant within a group shift it as a whole, with variance z' G z. The entries of G can
 * be told apart only if the products of those columns are linearly independent over the groups.
 */
function isConfounded(terms: readonly RandomTerm[]): boolean {
  const [first] = terms;
  if (terms.length === 1 && first.columns.length === 1) return false;
  const products = terms.flatMap(({ columns, structure }) => {
    const constant = columns.map((column) => byLevel(column, first)).filter((values) => values !== undefined);
    return constant.flatMap((z, a) => constant.slice(structure === "us" ? 0 : a, a + 1).map((other) => [z, other]));
  });
  if (products.length < 2) return false;
  const columns = products.map(([z, other]) => ({ values: z.map((value, level) => value * other[level]) }));
  return columnRank(columns, first.levels.length) < columns.length;
}

export function hasConfoundedVariances(terms: readonly RandomTerm[]): boolean {
  // Correlation across levels sets a term apart from any other.
  return PARTS.some((name) => anyConfounded(terms.filter(({ part, sites }) => part === name && !sites)));
}

function anyConfounded(random: readonly RandomTerm[]): boolean {
  return random.some((term, t) =>
    isConfounded([term, ...random.slice(t + 1).filter((next) => sameGroups(term, next))]),
  );
}
