// The independent ways in which a group can differ from a typical one.
import type { Model } from "countmix";
import { parameterLayout, triangleIndex } from "../library.ts";

/**
 * For each effect of a term, what one standard deviation adds to all its effects: a column of T L. The engine fits
 * effects on centred columns, whose covariance is L L', and the user's are T times those. So the first direction moves a
 * group's level in the middle of the data, and each later one a slope, given those before it.
 */
export function directionsOf(model: Model, term: number): number[][] {
  const size = model.varianceComponents[term].terms.length;
  const { values, terms } = model.parameters.scaled!;
  const covariance = values.subarray(parameterLayout(model).components[term]);
  const columns: number[][] = [];
  for (let j = 0; j < size; j++) {
    const rest = (i: number): number =>
      columns.reduce((sum, column) => sum - column[i] * column[j], covariance[triangleIndex(i, j)]);
    // A singular term leaves only rounding error here.
    const pivot = rest(j) > 1e-12 * covariance[triangleIndex(j, j)] ? Math.sqrt(rest(j)) : Infinity;
    columns.push(Array.from({ length: size }, (_, i) => (i < j ? 0 : rest(i) / pivot)));
  }
  return columns.map((column) =>
    column.map((_, i) => column.reduce((sum, entry, k) => sum + terms[term][k * size + i] * entry, 0)),
  );
}
