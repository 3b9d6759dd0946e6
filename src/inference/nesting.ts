// Whether one model is a special case of another. Columns are compared by what they span, never by their names.
import type { Design, LinearPart, RandomTerm } from "../core/design.ts";
import { isTruncated } from "../core/family.ts";
import type { Family } from "../core/family.ts";
import { liesWithin } from "../core/nesting.ts";
import { partOf } from "../core/parts.ts";
import { columnRank } from "../wasm/inference.ts";
import type { Entries } from "../wasm/inference.ts";

/** The families that reach each one at an extreme of their dispersion. */
const LIMITS: Partial<Record<Family, readonly Family[]>> = {
  poisson: ["nbinom1", "nbinom2"],
  truncatedPoisson: ["truncatedNbinom2"],
};

/** Effects of one grouping whose covariance matrix is unrestricted. */
interface Block {
  readonly term: RandomTerm;
  readonly columns: readonly Entries[];
}

function sameNumbers(a?: ArrayLike<number>, b?: ArrayLike<number>): boolean {
  if (!a || !b || a.length !== b.length) return a === b;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function spans(large: readonly Entries[], small: readonly Entries[], rows: number): boolean {
  const novel = small.filter((a) => !large.some((b) => sameNumbers(a.values, b.values) && sameNumbers(a.rows, b.rows)));
  return novel.length === 0 || columnRank([...large, ...novel], rows) === columnRank(large, rows);
}

/** An offset is a column whose coefficient is 1, so two offsets may differ by anything that the larger part can fit. */
function containsPart(large: LinearPart, small: LinearPart, rows: number): boolean {
  const shift = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    const [a, b] = [small.offset?.[i] ?? 0, large.offset?.[i] ?? 0];
    shift[i] = Math.abs(a - b) > 1e-12 ? a - b : 0;
  }
  return spans(large.columns, [...small.columns, ...(shift.some(Boolean) ? [{ values: shift }] : [])], rows);
}

/** Whether two terms divide the rows alike, whatever they call their levels. */
function sameGroups(a: RandomTerm, b: RandomTerm): boolean {
  return a.levels.length === b.levels.length && liesWithin(a, b.codes);
}

function blocksOf({ random }: Design, ones: Entries): Block[] {
  return random.flatMap((term) => {
    const columns = term.columns.map((values) => (values ? { values } : ones));
    return term.structure === "us" ? [{ term, columns }] : columns.map((column) => ({ term, columns: [column] }));
  });
}

/** How many of the larger model's effects the smaller gives no variance; undefined if it has some that the larger lacks. */
function addedEffects(large: Design, small: Design, ones: Entries): number | undefined {
  const blocks = blocksOf(large, ones);
  const taken = blocks.map((): Entries[] => []);
  for (const { term, columns } of blocksOf(small, ones)) {
    const home = blocks.findIndex((block) => sameGroups(block.term, term) && spans(block.columns, columns, large.rows));
    if (home < 0) return undefined;
    taken[home].push(...columns);
  }
  return blocks.reduce((sum, { columns }, k) => sum + Math.max(0, columns.length - taken[k].length), 0);
}

/**
 * If `small` is a special case of `large`: how many of the larger's parameters it holds at an edge of their range.
 * Otherwise: what `large` cannot reproduce.
 */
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
