import { Binomial } from "./binomial";
import { Family, FamilyKind } from "./family";
import { Nbinom1 } from "./nbinom1";
import { Nbinom2 } from "./nbinom2";
import { Poisson } from "./poisson";
import { TruncatedNbinom2 } from "./truncatedNbinom2";
import { TruncatedPoisson } from "./truncatedPoisson";

/** A new family in the arena. Set its `phi` before use, if it has a dispersion. */
export function createFamily(kind: FamilyKind): Family {
  if (kind == FamilyKind.Poisson) return new Poisson();
  if (kind == FamilyKind.Nbinom2) return new Nbinom2();
  if (kind == FamilyKind.Nbinom1) return new Nbinom1();
  if (kind == FamilyKind.Binomial) return new Binomial();
  if (kind == FamilyKind.TruncatedPoisson) return new TruncatedPoisson();
  return new TruncatedNbinom2();
}
