import { Indices, Vector } from "../core/vector";

/**
 * Rearranges `values[first .. last]` so that each of the `count` ascending `ranks` holds what sorting would put there:
 * Hoare's quicksort, skipping the parts in which no rank is wanted.
 */
export function selectRanks(values: Vector, first: i32, last: i32, ranks: Indices, count: i32): void {
  while (count > 0 && first < last) {
    // A pivot from a scattered place, since fitted values are often sorted or periodic.
    const pivot = values[first + i32((u32(first + last) * 0x9e3779b1) % u32(last - first + 1))];
    let i = first;
    let j = last;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const held = values[i];
      values[i++] = values[j];
      values[j--] = held;
    }
    let below = 0;
    while (below < count && ranks[below] <= j) below++;
    selectRanks(values, first, j, ranks, below);
    while (below < count && ranks[below] < i) below++;
    ranks = ranks.from(below);
    count -= below;
    first = i;
  }
}

/** How many of the ascending `cuts` lie below the value. */
export function binOf(value: f64, cuts: Vector, count: i32): i32 {
  let low = 0;
  while (low < count) {
    const middle = (low + count) >> 1;
    if (cuts[middle] < value) low = middle + 1;
    else count = middle;
  }
  return low;
}
