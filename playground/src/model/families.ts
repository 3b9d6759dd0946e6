// The library's families: their names on the page, and which of them can describe a response.
import type { Family, FitOptions } from "countmix";
import { FAMILIES, hasDispersion, hasTrials, isTruncated, linkOf, LINKS, linkTraits, traitsOf } from "../library.ts";
import { capitalised } from "../ui/format.ts";

export const BINOMIAL_LINKS = LINKS.filter((link) => linkTraits(link).trials);

/** A family, with its link and with or without a zero part. */
export type Variant = Pick<FitOptions, "family" | "link" | "zeroInflation">;

export function variantName({ family = "poisson", link, zeroInflation }: Variant): string {
  const { title, untruncated } = traitsOf(family);
  const code = untruncated ?? family;
  const isShared = FAMILIES.some((other) => other !== code && !isTruncated(other) && traitsOf(other).title === title);
  const details = [isShared && code, linkOf({ family, link }) !== linkOf({ family }) && link].filter(Boolean);
  const kind = untruncated ? (zeroInflation ? "hurdle " : "zero-truncated ") : zeroInflation ? "zero-inflated " : "";
  return capitalised(kind + title + (details.length > 0 ? ` (${details.join(", ")})` : ""));
}

/** Some changes to the options, less what the family that results has no use for. */
export function withVariant(options: FitOptions, changes: FitOptions): FitOptions {
  const merged = { ...options, ...changes };
  const { family = "poisson", link, dispersion } = merged;
  return {
    ...merged,
    link: hasTrials(family) ? link : undefined,
    dispersion: hasDispersion(family) ? dispersion : undefined,
  };
}

export interface ResponseKind {
  /** "one": every count is 0 or 1. "many": successes among known trials. */
  readonly trials?: "one" | "many";
  readonly hasZeros: boolean;
}

/** Every variant that applies, the simplest first. One with a zero part takes that of `current`, if it has one. */
export function variantsFor({ trials, hasZeros }: ResponseKind, current: Variant): Variant[] {
  const applies = (family: Family): boolean => hasTrials(family) === (trials !== undefined);
  const variant = (family: Family, link?: Variant["link"], zeroInflation?: string): Variant => ({
    family,
    link,
    zeroInflation,
  });
  // A single trial leaves room for neither a dispersion nor extra zeros.
  const families = FAMILIES.filter((family) => applies(family) && !(trials === "one" && hasDispersion(family)));
  const links = trials ? BINOMIAL_LINKS : [undefined];
  const plain = families.filter((family) => !(hasZeros && isTruncated(family)));
  const twoPart = hasZeros && trials !== "one" ? families : [];
  return [
    ...plain.flatMap((family) => links.map((link) => variant(family, link))),
    ...twoPart.map((family) => variant(family, current.link, current.zeroInflation ?? "~ 1")),
  ];
}
