import type { RandomTerm } from "./design.ts";

/** Whether each level of the term lies within one cluster. */
export function liesWithin({ codes, levels }: RandomTerm, clusters: Int32Array): boolean {
  const home = new Int32Array(levels.length).fill(-1);
  for (let i = 0; i < codes.length; i++) {
    if (home[codes[i]] < 0) home[codes[i]] = clusters[i];
    else if (home[codes[i]] !== clusters[i]) return false;
  }
  return true;
}
