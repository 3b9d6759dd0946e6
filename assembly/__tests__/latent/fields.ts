// Eight correlated levels of each kind.
import { Indices, Vector } from "../../core/vector";
import { Dependence } from "../../covariance/dependence";
import { createDependence, StructureKind } from "../../covariance/index";

export const LEVELS = 8;

export function vectorOf(values: f64[]): Vector {
  const vector = Vector.create(values.length);
  for (let k = 0; k < values.length; k++) vector[k] = values[k];
  return vector;
}

/** Two series with gaps, which also serve as places. */
export function coordinates(): Vector {
  return vectorOf([0, 1, 0, 2, 0, 5, 0, 6, 0, 8, 1, 3, 1, 4, 1, 7]);
}

/** The map has an island, a triangle with a tail, and a path. The given matrix has rank 3. */
export function field(kind: StructureKind, nu: f64 = 1.5): Dependence {
  const pairs = [1, 2, 2, 4, 1, 4, 4, 6, 3, 5, 7, 5];
  const edges = Indices.create(pairs.length);
  for (let k = 0; k < pairs.length; k++) edges[k] = pairs[k];
  const matrix = Vector.create(LEVELS * LEVELS);
  for (let k = 0; k < LEVELS * LEVELS; k++) matrix[k] = 2 + 3 * Math.cos(k / LEVELS - (k % LEVELS));
  return createDependence(kind, LEVELS, coordinates(), edges, pairs.length / 2, matrix, nu) as Dependence;
}

export function kinds(): StructureKind[] {
  return [StructureKind.Ar1, StructureKind.Ou, StructureKind.Car, StructureKind.Matern, StructureKind.Related];
}
