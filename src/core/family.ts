/** In the order of `FamilyKind` in `assembly/families/family.ts`. */
export const FAMILIES = ["poisson", "nbinom2", "nbinom1", "binomial", "truncatedPoisson", "truncatedNbinom2"] as const;

export type Family = (typeof FAMILIES)[number];

export function hasDispersion(family: Family): boolean {
  return family === "nbinom2" || family === "nbinom1" || family === "truncatedNbinom2";
}

export function isTruncated(family: Family): boolean {
  return family === "truncatedPoisson" || family === "truncatedNbinom2";
}
