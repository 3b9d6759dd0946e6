import { Indices, Vector } from "../core/vector";
import { Car } from "./car";
import { Compound } from "./compound";
import { Diagonal } from "./diagonal";
import { Matern } from "./matern";
import { Related } from "./related";
import { Series } from "./series";
import { Structure } from "./structure";
import { Unstructured } from "./unstructured";

/** In the order of `STRUCTURES` in `src/core/structures.ts`. */
export const enum StructureKind {
  Unstructured,
  Diagonal,
  Compound,
  Ar1,
  Ou,
  Car,
  Matern,
  Related,
}

/** `size` counts the effects of a level. */
export function createStructure(kind: StructureKind, size: i32): Structure {
  if (kind == StructureKind.Diagonal) return new Diagonal(size);
  if (kind == StructureKind.Compound && size > 1) return new Compound(size);
  return new Unstructured(size);
}

/** A structure whose levels are correlated. Each kind reads only the arguments that its class takes. */
export function createDependence(
  kind: StructureKind,
  levels: i32,
  coordinates: Vector,
  edges: Indices,
  edgeCount: i32,
  matrix: Vector,
  setting: f64,
): Structure {
  if (kind == StructureKind.Car) return new Car(levels, edges, edgeCount);
  if (kind == StructureKind.Matern) return new Matern(levels, coordinates, setting);
  if (kind == StructureKind.Related) return new Related(levels, matrix);
  return new Series(levels, coordinates, kind == StructureKind.Ar1);
}
