import { Compound } from "./compound";
import { Diagonal } from "./diagonal";
import { Structure } from "./structure";
import { Unstructured } from "./unstructured";

/** In the order of `STRUCTURES` in `src/core/structures.ts`. */
export const enum StructureKind {
  Unstructured,
  Diagonal,
  Compound,
}

/** `size` counts the effects of a level. */
export function createStructure(kind: StructureKind, size: i32): Structure {
  if (kind == StructureKind.Diagonal) return new Diagonal(size);
  if (kind == StructureKind.Compound && size > 1) return new Compound(size);
  return new Unstructured(size);
}
