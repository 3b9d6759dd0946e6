import { BetaBinomial } from "./betaBinomial";
import { Binomial } from "./binomial";
import { ComPoisson } from "./comPoisson";
import { Family } from "./family";
import { GenPoisson } from "./genPoisson";
import { Cloglog } from "./links/cloglog";
import { Linked } from "./links/linked";
import { Probit } from "./links/probit";
import { Nbinom1 } from "./nbinom1";
import { Nbinom2 } from "./nbinom2";
import { Poisson } from "./poisson";
import { Truncated } from "./truncated";
import { TruncatedNbinom2 } from "./truncatedNbinom2";
import { TruncatedPoisson } from "./truncatedPoisson";

/** The `engine` of a row in `src/core/family.ts`. */
export const enum FamilyKind {
  Poisson,
  Nbinom2,
  Nbinom1,
  Binomial,
  ComPoisson,
  GenPoisson,
  BetaBinomial,
}

/** The same for a link. A family's own is 0. */
export const enum LinkKind {
  Probit = 1 << 9,
  Cloglog = 2 << 9,
}

/** A family's code is its kind, plus that of its link, plus this if it has no zeros. */
export const TRUNCATED = 1 << 8;

/** A new family in the arena. */
export function createFamily(code: i32): Family {
  if (code == (FamilyKind.Poisson | TRUNCATED)) return new TruncatedPoisson();
  if (code == (FamilyKind.Nbinom2 | TRUNCATED)) return new TruncatedNbinom2();
  let family = createKind(code % TRUNCATED);
  const link = code & -(2 * TRUNCATED);
  if (link == LinkKind.Probit) family = new Linked(family, new Probit());
  if (link == LinkKind.Cloglog) family = new Linked(family, new Cloglog());
  return code & TRUNCATED ? new Truncated(family) : family;
}

function createKind(kind: FamilyKind): Family {
  if (kind == FamilyKind.Nbinom2) return new Nbinom2();
  if (kind == FamilyKind.Nbinom1) return new Nbinom1();
  if (kind == FamilyKind.Binomial) return new Binomial();
  if (kind == FamilyKind.ComPoisson) return new ComPoisson();
  if (kind == FamilyKind.GenPoisson) return new GenPoisson();
  if (kind == FamilyKind.BetaBinomial) return new BetaBinomial();
  return new Poisson();
}
