import { Family, FamilyKind } from "./family";
import { Poisson } from "./poisson";

/** A new family in the arena. Set its `phi` before use, if it has a dispersion. */
export function createFamily(kind: FamilyKind): Family {
  assert(kind == FamilyKind.Poisson);
  return new Poisson();
}
