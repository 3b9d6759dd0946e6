import type { VarianceComponent } from "../core/model.ts";
import { triangleIndex } from "../core/arrays.ts";
import type { RandomTerm } from "../core/design.ts";
import { groupsOf } from "../core/nesting.ts";
import { STRUCTURES } from "../core/structures.ts";
import type { StructureName } from "../core/structures.ts";

/** SDs and correlations from the lower triangle of a covariance matrix. An effect with no variance has no correlation. */
function describeCovariance(lower: ArrayLike<number>, size: number): Pick<VarianceComponent, "sd" | "correlation"> {
  const sd = Array.from({ length: size }, (_, i) => Math.sqrt(Math.max(0, lower[triangleIndex(i, i)])));
  const entry = (i: number, j: number): number => {
    const value = i === j ? 1 : sd[i] * sd[j] > 0 ? lower[triangleIndex(i, j)] / (sd[i] * sd[j]) : 0;
    return Math.abs(value) > 1 - 1e-14 ? Math.sign(value) : value;
  };
  return { sd, correlation: sd.map((_, i) => sd.map((_, j) => entry(i, j))) };
}

/** Among the parameters, which are all finite, a range at an edge is beyond these bounds. */
const [LEAST_RANGE, MOST_RANGE] = [1e-80, 1e80];

/** A rho or range as it is reported, from its parameter. */
export function shapeOf(shape: string, value: number): number {
  return shape !== "range" ? value : value < LEAST_RANGE ? 0 : value > MOST_RANGE ? Infinity : value;
}

/** What a component says of its own parameters: the lower triangle of its covariance matrix, then any shape. */
function describeComponent(
  structure: StructureName,
  size: number,
  values: ArrayLike<number>,
): Pick<VarianceComponent, "sd" | "correlation" | "correlated" | "rho" | "range"> {
  const { correlated, shape, shared } = STRUCTURES[structure];
  const { sd, correlation } = describeCovariance(values, size);
  // An effect with no variance has no correlation, so the shared one is read from any pair that has it.
  const rho = (): number => correlation.flatMap((row, a) => row.slice(0, a)).find(Boolean) ?? 0;
  return {
    sd,
    correlation,
    correlated,
    ...(shared && size > 1 && { rho: rho() }),
    ...(shape && { [shape]: shapeOf(shape, values[triangleIndex(size, 0)]) }),
  };
}

/** A random term as a model reports it. */
export function componentOf(term: RandomTerm, values: ArrayLike<number>): VarianceComponent {
  const { part, structure, group, levels, effects, sites } = term;
  return {
    part,
    structure,
    group,
    levels: groupsOf(term).levels.length,
    terms: effects,
    ...describeComponent(structure, effects.length, values),
    ...(sites && { sites: levels.length }),
  };
}
