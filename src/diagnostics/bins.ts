// Ways to divide the rows: into bins of a covariate or of the counts.
import type { Design } from "../core/design.ts";
import type { Groups } from "../wasm/simulate.ts";

export const MOST_BINS = 12;
const MOST_COUNT_BINS = 60;

export function fittedValues(values: ArrayLike<number>, { rows, kept }: Design): Float64Array {
  const taken = new Float64Array(rows);
  for (let i = 0; i < rows; i++) taken[i] = values[kept ? kept[i] : i];
  return taken;
}

/** The ranks, from 0, that end all but the last of `count` equal parts. */
export function cutRanks(rows: number, count: number): number[] {
  return Array.from({ length: count - 1 }, (_, k) => Math.ceil(((k + 1) * rows) / count) - 1);
}

/** Up to `count` bins of about equal size, which never part equal values. */
export function rangeBins(column: Float64Array, design: Design, count: number): Groups {
  const values = fittedValues(column, design);
  const sorted = values.slice().sort();
  const belowLargest = sorted.indexOf(sorted[design.rows - 1]) - 1;
  const ranks = belowLargest < 0 ? [] : cutRanks(design.rows, count);
  const cuts = [...new Set(ranks.map((rank) => sorted[Math.min(rank, belowLargest)]))];
  const codes = new Int32Array(design.rows);
  for (const cut of cuts) for (let i = 0; i < codes.length; i++) codes[i] += Number(values[i] > cut);
  return { codes, count: cuts.length + 1 };
}

/** A bin for each level, except that the rarest of many share one. */
export function levelBins(column: Int32Array, design: Design): Groups {
  const levels = fittedValues(column, design);
  const sizes: number[] = [];
  for (const level of levels) sizes[level] = (sizes[level] ?? 0) + 1;
  const common = sizes.flatMap((_, level) => level).sort((a, b) => sizes[b] - sizes[a]);
  const bins = new Int32Array(sizes.length);
  common.forEach((level, place) => (bins[level] = Math.min(place, MOST_BINS - 1)));
  return { codes: new Int32Array(levels).map((level) => bins[level]), count: Math.min(common.length, MOST_BINS) };
}

/** The first count of each bin. Bins widen in proportion to the count, by no more than their limited number demands. */
export function countBins(counts: Float64Array): number[] {
  let [least, most] = [Infinity, 0];
  for (const count of counts) [least, most] = [Math.min(least, count), Math.max(most, count)];
  for (let growth = 1e-12; ; growth *= 1.1) {
    const starts = least > 10 ? [0, least] : [0];
    for (let last = starts.at(-1)!; last <= most && starts.length < MOST_COUNT_BINS;) {
      starts.push((last += Math.max(1, Math.floor(last * growth))));
    }
    if (starts.at(-1)! > most) return starts;
  }
}
