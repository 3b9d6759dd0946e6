// Effects at times or places. Rows at the same point share a site.
import type { Arrangement, Sites } from "../../core/design.ts";
import { escapeLabel } from "../groups.ts";

/** The distinct pairs in ascending order, laid end to end, and the place of each row's pair among them. */
function distinctPairs(first: ArrayLike<number>, second: Float64Array): { codes: Int32Array; pairs: Float64Array } {
  const codes = new Int32Array(second.length);
  const compare = (i: number, j: number): number => first[i] - first[j] || second[i] - second[j];
  // An array's sort, unlike a typed array's, is quick on rows that are nearly in order already.
  const order = Array.from(codes.keys()).toSorted(compare);
  const pairs = new Float64Array(2 * order.length);
  let count = 0;
  order.forEach((row, k) => {
    if (k === 0 || compare(order[k - 1], row) !== 0) {
      pairs[2 * count] = first[row];
      pairs[2 * count++ + 1] = second[row];
    }
    codes[row] = count - 1;
  });
  return { codes, pairs: pairs.slice(0, 2 * count) };
}

function labelPairs(pairs: Float64Array, label: (first: number, second: number) => string): string[] {
  return Array.from({ length: pairs.length / 2 }, (_, k) => label(pairs[2 * k], pairs[2 * k + 1]));
}

/** Sites are labelled `group:time`, or by the time alone in a single series. */
export function arrangeTimes({ groups, coordinates: [times] }: Sites): Arrangement {
  const { codes, pairs } = distinctPairs(groups?.codes ?? new Int32Array(times.length), times);
  const prefixes = groups?.levels.map((level) => `${escapeLabel(level)}:`) ?? [""];
  const levels = labelPairs(pairs, (series, time) => prefixes[series] + time);
  return { codes, levels, dependence: { coordinates: pairs } };
}

export function arrangePlaces({ coordinates: [x, y], smoothness }: Sites): Arrangement {
  const { codes, pairs } = distinctPairs(x, y);
  const levels = labelPairs(pairs, (east, north) => `${east}:${north}`);
  return { codes, levels, dependence: { coordinates: pairs, setting: smoothness } };
}
