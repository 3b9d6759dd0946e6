import type { Family, FitOptions } from "countmix";
import type { Choice } from "../ui/fields.ts";

export const FAMILIES: Choice<Family>[] = [
  ["poisson", "Poisson"],
  ["nbinom2", "Negative binomial (nbinom2)"],
  ["nbinom1", "Negative binomial (nbinom1)"],
  ["binomial", "Binomial"],
  ["truncatedPoisson", "Zero-truncated Poisson"],
  ["truncatedNbinom2", "Zero-truncated negative binomial"],
];

/** A family with or without a zero part. */
export type Variant = Pick<FitOptions, "family" | "zeroInflation">;

export function variantName({ family = "poisson", zeroInflation }: Variant): string {
  const name = new Map(FAMILIES).get(family)!;
  if (!zeroInflation) return name;
  if (family.startsWith("truncated")) return name.replace("Zero-truncated", "Hurdle");
  return `Zero-inflated ${name.replace(/^[NB]/, (letter) => letter.toLowerCase())}`;
}

/** The variants that describe the same kind of response as this one, itself among them. */
export function alternatives({ family = "poisson", zeroInflation }: Variant): Variant[] {
  const plain = (...families: Family[]): Variant[] => families.map((family) => ({ family, zeroInflation: undefined }));
  const withZeros = (...families: Family[]): Variant[] =>
    families.map((family) => ({ family, zeroInflation: zeroInflation ?? "~ 1" }));
  if (family === "binomial") return [...plain("binomial"), ...withZeros("binomial")];
  if (family.startsWith("truncated") && !zeroInflation) return plain("truncatedPoisson", "truncatedNbinom2");
  const inflated = withZeros("poisson", family === "nbinom1" && zeroInflation ? "nbinom1" : "nbinom2");
  return [...plain("poisson", "nbinom2", "nbinom1"), ...inflated, ...withZeros("truncatedPoisson", "truncatedNbinom2")];
}
