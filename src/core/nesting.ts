import type { Labels, RandomTerm } from "./design.ts";
import { STRUCTURES } from "./structures.ts";

/** The term's grouping factor: the subjects of `ar1(visit | subject)`, whose levels are their visits. */
export function groupsOf(term: RandomTerm): Labels {
  return term.sites?.groups ?? term;
}

/** The sets of rows whose effects in a term are independent of each other's. A map or a single series is one set. */
export function unitsOf(term: RandomTerm): Labels {
  if (!term.sites) return term;
  const series = STRUCTURES[term.structure].reads === "times" && term.sites.groups;
  return series || { codes: new Int32Array(term.codes.length), levels: [""] };
}

/** Whether each level lies within one cluster. */
export function liesWithin({ codes, levels }: Labels, clusters: Int32Array): boolean {
  const home = new Int32Array(levels.length).fill(-1);
  for (let i = 0; i < codes.length; i++) {
    if (home[codes[i]] < 0) home[codes[i]] = clusters[i];
    else if (home[codes[i]] !== clusters[i]) return false;
  }
  return true;
}
