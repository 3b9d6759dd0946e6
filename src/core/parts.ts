/** The predictors that a row's distribution depends on, in the order of `Part` in `assembly/families/cells.ts`. */
export const PARTS = ["count", "zero", "dispersion"] as const;

export type PartName = (typeof PARTS)[number];

/** One entry for each part that a model has, in that order. The count part is always there. */
export type Parts<T extends { readonly name: PartName }> = readonly T[];

export function partOf<T extends { readonly name: PartName }>(
  { parts }: { parts: Parts<T> },
  name: PartName,
): T | undefined {
  return parts.find((part) => part.name === name);
}
