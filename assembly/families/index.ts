import { Binomial } from "./binomial";
import { Family } from "./family";
import { Nbinom1 } from "./nbinom1";
import { Nbinom2 } from "./nbinom2";
import { Poisson } from "./poisson";
import { Truncated } from "./truncated";

/** The `engine` of a row in `src/core/family.ts`. */
export const enum FamilyKind {
  Poisson,
  Nbinom2,
  Nbinom1,
  Binomial,
}

/** A family's code is its kind, plus this if it has no zeros. */
export const TRUNCATED = 1 << 8;

/** A new family in the arena. */
export function createFamily(code: i32): Family {
  const family = createKind(code & (TRUNCATED - 1));
  return code & TRUNCATED ? new Truncated(family) : family;
}

function createKind(kind: FamilyKind): Family {
  if (kind == FamilyKind.Nbinom2) return new Nbinom2();
  if (kind == FamilyKind.Nbinom1) return new Nbinom1();
  if (kind == FamilyKind.Binomial) return new Binomial();
  return new Poisson();
}
