// The options that say how the counts are distributed.
import type { ModelDescription } from "../core/design.ts";
import { FAMILIES, hasDispersion, hasTrials } from "../core/family.ts";
import { LINKS, linkTraits, usualLink } from "../core/link.ts";
import { checkChoice, invalidOption } from "../core/options.ts";

export type Distribution = Pick<ModelDescription, "family" | "link" | "dispersion">;

/** A fixed dispersion beyond these is its family's limit to rounding, or would overflow. */
const DISPERSIONS = [1e-30, 1e30];

function checkDispersion(dispersion: unknown, family: Distribution["family"]): void {
  if (!hasDispersion(family)) throw invalidOption("dispersion", `left out for the family "${family}"`, dispersion);
  if (typeof dispersion === "string" && dispersion.includes("~")) return;
  if (typeof dispersion === "number" && dispersion >= DISPERSIONS[0] && dispersion <= DISPERSIONS[1]) return;
  const wanted = `a one-sided formula, such as "~ site", or a positive number from ${DISPERSIONS.join(" to ")}`;
  throw invalidOption("dispersion", wanted, dispersion);
}

/** Checks them, and leaves out what is the default, so that one model has one description. */
export function readDistribution(options: Partial<Distribution>): Distribution {
  const family = checkChoice("family", options.family ?? "poisson", FAMILIES);
  const { link = usualLink(hasTrials(family)), dispersion } = options;
  const links = LINKS.filter((each) => linkTraits(each).trials === hasTrials(family));
  if (!links.includes(link))
    throw invalidOption("link", `${links.map((each) => `"${each}"`).join(" or ")} for the family "${family}"`, link);
  const plain = dispersion === undefined || /^\s*~\s*1\s*$/.test(`${dispersion}`);
  if (!plain) checkDispersion(dispersion, family);
  return { family, ...(link !== links[0] && { link }), ...(!plain && { dispersion }) };
}
