import type { VarianceComponent } from "../core/model.ts";
import { triangleIndex } from "../core/parameters.ts";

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
