// Any number of points, summed up in a bounded number of marks.
import type { Extent } from "./scales.ts";

/** A vertical run of cells that have one shade. */
export interface Tile {
  readonly x1: number;
  readonly x2: number;
  readonly y1: number;
  readonly y2: number;
  /** From 1 to `SHADES`. */
  readonly shade: number;
}

export const SHADES = 5;
const TREND_CELLS = 400;
/** A column with no more values than this gets a mean at each. */
const FEW_VALUES = 8;

/** Equal cells along one axis. */
export class Cells {
  readonly count: number;
  private readonly low: number;
  private readonly size: number;

  constructor([low, high]: Extent, count: number) {
    this.count = Math.ceil(count);
    this.low = low;
    this.size = (high - low) / this.count || Math.max(Math.abs(low), 1) / 1e6;
  }

  of(value: number): number {
    return Math.max(0, Math.min(this.count - 1, Math.floor((value - this.low) / this.size)));
  }

  start(cell: number): number {
    return this.low + cell * this.size;
  }
}

/** The shade grows with the log of a cell's count, so that a lone point stays visible. `most` is the highest count. */
export function tilesOf(xs: Float64Array, ys: Float64Array, across: Cells, up: Cells): { tiles: Tile[]; most: number } {
  const counts = new Int32Array(across.count * up.count);
  for (let i = 0; i < xs.length; i++) counts[across.of(xs[i]) * up.count + up.of(ys[i])]++;
  const most = counts.reduce((a, b) => Math.max(a, b));
  const shades = counts.map((count) => count && 1 + Math.floor((SHADES * Math.log(count)) / Math.log(most + 1)));
  const tiles = [];
  for (let column = 0; column < across.count; column++) {
    const own = shades.subarray(column * up.count, (column + 1) * up.count);
    const [x1, x2] = [across.start(column), across.start(column + 1)];
    for (let first = 0, end = 1; end <= up.count; end++) {
      if (own[end] === own[first]) continue;
      if (own[first] > 0) tiles.push({ x1, x2, y1: up.start(first), y2: up.start(end), shade: own[first] });
      first = end;
    }
  }
  return { tiles, most };
}

/** The means of x and y in about `bins` runs of x with equally many points. Equal values of x stay together. */
export function binnedMeans(
  xs: Float64Array,
  ys: Float64Array,
  range: Extent,
  bins: number,
): { x: number; y: number }[] {
  const cells = new Cells(range, TREND_CELLS);
  const [sizes, xSums, ySums] = [0, 1, 2].map(() => new Float64Array(cells.count));
  for (let i = 0; i < xs.length; i++) {
    const cell = cells.of(xs[i]);
    sizes[cell]++;
    xSums[cell] += xs[i];
    ySums[cell] += ys[i];
  }
  const distinct = sizes.filter((size) => size > 0).length;
  const least = distinct <= FEW_VALUES && xs.length >= 4 * distinct ? 1 : Math.floor(xs.length / bins);
  const means = [];
  let [size, x, y, left] = [0, 0, 0, xs.length];
  for (let cell = 0; left > 0; cell++) {
    [size, x, y, left] = [size + sizes[cell], x + xSums[cell], y + ySums[cell], left - sizes[cell]];
    if (left > 0 && (size < least || left < least / 2)) continue;
    means.push({ x: x / size, y: y / size });
    size = x = y = 0;
  }
  return means;
}

/** For each of the `wanted` codes, the values that have it, in rising order. */
export function sortedByCode(
  values: Float64Array,
  codes: Int32Array,
  sizes: Int32Array,
  wanted: readonly number[],
): Float64Array[] {
  const lists = wanted.map((code) => new Float64Array(sizes[code]));
  const places = new Int32Array(sizes.length).fill(-1);
  wanted.forEach((code, place) => (places[code] = place));
  const filled = new Int32Array(wanted.length);
  for (let i = 0; i < values.length; i++) {
    const place = places[codes[i]];
    if (place >= 0) lists[place][filled[place]++] = values[i];
  }
  return lists.map((list) => list.sort());
}
