// A map, as a list of neighbouring areas.
import type { Arrangement, Relations, Sites } from "../../core/design.ts";
import type { Frame } from "../../core/frame.ts";
import { quoteList } from "../../core/text.ts";
import { asLabels, recode } from "../labels.ts";
import { invalidTable, placesIn } from "./table.ts";

/** An edge may be listed once or both ways. An area that is paired with nothing, or with itself, is on the map too. */
export function readNeighbours(group: string, { rows, columns }: Frame): Relations {
  if (columns.size !== 2) {
    const found = `It has ${columns.size}${columns.size > 0 ? `: ${quoteList([...columns.keys()])}` : ""}.`;
    throw invalidTable(group, "neighbours", `must have two columns of labels, with a row for each pair. ${found}`);
  }
  const places = new Map<string, number>();
  const placeOf = (label: string): number => places.get(label) ?? places.set(label, places.size).size - 1;
  const [from, to] = Array.from(columns, ([name, column]) => {
    const { codes, levels } = asLabels(column, name);
    return codes.map((code) => (code < 0 || levels[code] === "" ? -1 : placeOf(levels[code])));
  });
  const keys = new Float64Array(rows).map((_, i) => {
    const [low, high] = [Math.min(from[i], to[i]), Math.max(from[i], to[i])];
    return low < 0 || low === high ? -1 : low * places.size + high;
  });
  const distinct = keys.toSorted().filter((key, k, all) => key >= 0 && key !== all[k - 1]);
  const edges = new Int32Array(2 * distinct.length);
  distinct.forEach((key, k) => edges.set([Math.floor(key / places.size), key % places.size], 2 * k));
  return { group, labels: [...places.keys()], edges };
}

/** Every area of the map is a site, with rows or without: leaving one out would change how the others are related. */
export function arrangeAreas({ groups, relations }: Sites): Arrangement {
  const { labels, edges } = relations!;
  return { codes: recode(groups!.codes, placesIn(labels, groups!.levels)), levels: labels, dependence: { edges } };
}
