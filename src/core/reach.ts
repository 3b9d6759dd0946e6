// Rows that lie far outside the fitted range: by more than about half its width, in some column of the design.
import type { Design } from "./design.ts";

/** Limits are rounded outward to between a half and the whole of this share of the width, so that a file shows no row's value. */
const GRAIN = 1 / 8;

/** `Parameters.reach`, from the least and the largest value of each column. */
export function reachOf(ranges: Float64Array): Float64Array {
  return ranges.map((end, k) => {
    const [side, width] = [k % 2 ? 1 : -1, ranges[k | 1] - ranges[k & ~1]];
    if (!(width > 0 && width < Infinity)) return side * Infinity;
    let grain = 1;
    while (grain < GRAIN * width) grain *= 2;
    while (grain > GRAIN * width) grain /= 2;
    return side * Math.ceil((side * end + width / 2) / grain) * grain;
  });
}

/** By design row. */
export function farRows(reach: Float64Array, design: Design): boolean[] {
  const marks = new Array<boolean>(design.rows).fill(false);
  design.parts
    .flatMap(({ columns }) => columns)
    .forEach(({ values, rows }, j) => {
      const [low, high] = [reach[2 * j], reach[2 * j + 1]];
      for (let k = 0; k < values.length; k++) if (values[k] < low || values[k] > high) marks[rows ? rows[k] : k] = true;
    });
  return marks;
}
