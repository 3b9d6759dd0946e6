// A study of another size, made by repeating or thinning the groups of a given one so that each kind keeps its share.
import type { Design, DesignColumn } from "../core/design.ts";
import { checkLimit, MAX_ROWS } from "../core/limits.ts";
import type { Groups } from "../wasm/simulate.ts";

/** A number for each group, such as its mean of one term. */
interface Trait {
  readonly values: Float64Array;
  readonly distinct: number;
  /** Whether it could have been assigned: it is the same in all a group's rows, or is the order of its treatments. */
  readonly assigned: boolean;
}

export interface Resizer {
  /** The fewest groups that hold every cell of the design in its share. */
  readonly round: number;
  pick(count: number): { picks: Int32Array; rows: number };
}

/** Cells that were planned differ in size by no more than this factor. Those that merely occurred mostly do. */
const MOST_UNEVEN = 4;

/** One number for each row that tells apart the levels of a term. */
function rowCodes(columns: readonly DesignColumn[], count: number): Float64Array {
  const codes = new Float64Array(count);
  columns.forEach(({ values, rows }, k) => {
    for (let e = 0; e < values.length; e++) codes[rows ? rows[e] : e] += (k + 1) * values[e];
  });
  return codes;
}

/** What else a row has: its exposure, its trials, and its levels of the grouping factors, in order of label. */
function* otherCodes({ parts, trials, random }: Design): Generator<Float64Array> {
  for (const values of [...parts.map(({ offset }) => offset), trials]) if (values) yield values;
  for (const { levels, codes } of random) {
    const ranks = new Map(levels.toSorted().map((level, rank) => [level, rank]));
    yield Float64Array.from(codes, (code) => ranks.get(levels[code])!);
  }
}

/** The traits that were or could be assigned come first, those with the fewest values before the others. */
function traitsOf(
  designs: readonly Design[],
  tested: readonly DesignColumn[],
  groups: Groups,
  sizes: Float64Array,
): Trait[] {
  const { codes, count } = groups;
  const traitOf = (values: Float64Array, assigned?: boolean): Trait & { constant: boolean } => {
    const [sums, first] = [new Float64Array(count), new Float64Array(count).fill(NaN)];
    let constant = true;
    codes.forEach((group, row) => {
      if (Number.isNaN(first[group])) first[group] = values[row];
      constant &&= values[row] === first[group];
      sums[group] += values[row];
    });
    // Single precision drops the last digits, which depend on the order of the rows.
    const means = sums.map((sum, group) => Math.fround(Math.round((1e9 * sum) / sizes[group])));
    return { values: means, distinct: new Set(means).size, constant, assigned: assigned ?? constant };
  };
  const treatment = rowCodes(tested, codes.length);
  const own = traitOf(treatment, true);
  const [terms, orders]: Trait[][] = [[], []];
  for (const { columns } of designs.flatMap(({ parts }) => parts)) {
    for (const name of new Set(columns.map(({ term }) => term))) {
      const values = rowCodes(
        columns.filter(({ term }) => term === name),
        codes.length,
      );
      const trait = traitOf(values);
      terms.push(trait);
      if (!own.constant && !trait.constant)
        orders.push(
          traitOf(
            values.map((value, row) => value * treatment[row]),
            true,
          ),
        );
    }
  }
  const fewest = (traits: Trait[]): Trait[] => traits.sort((a, b) => a.distinct - b.distinct);
  const between = [...(own.constant ? [own] : []), ...terms.filter(({ assigned }) => assigned)];
  const discrete = ({ distinct }: Trait): boolean => distinct <= Math.max(2, count / 2);
  const others = [...otherCodes(designs[0])].map((values) => traitOf(values, false));
  const all = [...fewest(between), own, ...fewest(orders)];
  const rest = [...all.filter((trait) => !discrete(trait)), ...terms, { ...own, values: sizes }, ...others];
  return [...all.filter(discrete), ...fewest(rest).map((trait) => ({ ...trait, assigned: false }))];
}

/** The sizes of the cells of the traits that look planned. */
function cellSizes(traits: readonly Trait[], count: number): number[] {
  let [keys, sizes] = [new Array<string>(count).fill(""), [count]];
  for (const { values, assigned } of traits) {
    if (!assigned) break;
    const finer = keys.map((key, group) => `${key} ${values[group]}`);
    const cells = new Map<string, number>();
    for (const key of finer) cells.set(key, (cells.get(key) ?? 0) + 1);
    const sorted = [...cells.values()].sort((a, b) => a - b);
    const even = sorted[0] === sorted.at(-1) || (sorted[0] > 1 && sorted.at(-1)! <= MOST_UNEVEN * sorted[0]);
    if (even) [keys, sizes] = [finer, sorted];
  }
  return sizes;
}

function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b);
}

/** Picks are evenly spaced among the groups sorted by their traits, so no cell is off its share by a whole group. */
export function resizer(designs: readonly Design[], tested: readonly DesignColumn[], groups: Groups): Resizer {
  const sizes = new Float64Array(groups.count);
  for (const group of groups.codes) sizes[group]++;
  const traits = traitsOf([...new Set(designs)], tested, groups, sizes).filter(({ values }) =>
    values.some((value) => value !== values[0]),
  );
  const order = new Int32Array(groups.count)
    .map((_, group) => group)
    .sort((a, b) => {
      const values = traits.find((trait) => trait.values[a] !== trait.values[b])?.values;
      return values ? values[a] - values[b] : 0;
    });
  const cells = cellSizes(traits, groups.count);
  const exact = groups.count / cells.reduce(commonDivisor);
  return {
    // Arms of 28 and 31 were meant to be equal.
    round: Math.max(2, exact <= 2 * cells.length + 1 ? exact : cells.length),
    pick(count) {
      checkLimit((count * groups.codes.length) / groups.count, MAX_ROWS, "rows", "Use fewer groups.", {
        option: "groups",
      });
      const picks = new Int32Array(count).map((_, k) => order[Math.floor(((k + 0.5) * groups.count) / count)]);
      return { picks, rows: picks.reduce((sum, group) => sum + sizes[group], 0) };
    },
  };
}
