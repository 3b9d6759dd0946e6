import type { VarianceComponent } from "../core/model.ts";
import { triangleIndex } from "../core/arrays.ts";
import type { RandomTerm } from "../core/design.ts";
import { STRUCTURES } from "../core/structures.ts";

/** SDs and correlations from the lower triangle of a covariance matrix. An effect with no variance has no correlation. */
export function describeCovariance(
  lower: ArrayLike<number>,
  size: number,
): Pick<VarianceComponent, "sd" | "correlation"> {
  const sd = Array.from({ length: size }, (_, i) => Math.sqrt(Math.max(0, lower[triangleIndex(i, i)])));
  const entry = (i: number, j: number): number => {
    const value = i === j ? 1 : sd[i] * sd[j] > 0 ? lower[triangleIndex(i, j)] / (sd[i] * sd[j]) : 0;
    return Math.abs(value) > 1 - 1e-14 ? Math.sign(value) : value;
  };
  return { sd, correlation: sd.map((_, i) => sd.map((_, j) => entry(i, j))) };
}

/** A random term as a model reports it, from its own parameters. */
export function componentOf(
  { part, structure, group, levels, effects }: RandomTerm,
  values: ArrayLike<number>,
): VarianceComponent {
  const { correlated } = STRUCTURES[structure];
  return {
    part,
    structure,
    group,
    levels: levels.length,
    terms: effects,
    ...describeCovariance(values, effects.length),
    correlated,
  };
}
