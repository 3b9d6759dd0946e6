// A model's linear predictors, and what exp(coefficient) means in each.
import { isTruncated, linkOf } from "../core/family.ts";
import { linkTraits } from "../core/link.ts";
import type { Link, RatioName } from "../core/link.ts";
import type { Estimate, Model } from "../core/model.ts";
import { parameterLayout } from "../core/parameters.ts";
import type { PartName } from "../core/parts.ts";

export interface FittedPart {
  readonly name: PartName;
  readonly estimates: readonly Estimate[];
  /** Where its coefficients start in `Parameters.values`. */
  readonly first: number;
  readonly link: Link;
  /** What exp(coefficient) is called. Absent under a link where it is no ratio. */
  readonly ratio?: RatioName | "Dispersion ratio";
  /** What that multiplies, or else what the coefficient adds to. */
  readonly quantity: string;
  /** Whether it has random effects, which its ratios hold fixed. */
  readonly conditional: boolean;
}

/** Which of the counts the count part describes, as words to follow a quantity. */
export function countedRows({ family, zeroCoefficients }: Model): string {
  return isTruncated(family) ? " before truncation" : zeroCoefficients ? " outside the extra zeros" : "";
}

/** The parts that have coefficients to show. A dispersion with no formula is not among them. */
export function linearParts(model: Model): FittedPart[] {
  const { family, coefficients, zeroCoefficients, dispersionCoefficients } = model;
  const link = linkOf(model);
  const { scale, ratio } = linkTraits(link);
  const counted = `${ratio?.quantity ?? `${scale} of the probability of success`}${countedRows(model)}`;
  const zeros = isTruncated(family) ? "odds of a zero" : "odds of an extra zero";
  const parts: FittedPart[] = [];
  const layout = parameterLayout(model);
  const add = (
    name: PartName,
    estimates: readonly Estimate[] | undefined,
    words: Pick<FittedPart, "link" | "ratio" | "quantity">,
  ): void => {
    if (!estimates) return;
    const conditional = model.varianceComponents.some(({ part }) => part === name);
    parts.push({ name, estimates, first: layout[name], conditional, ...words });
  };
  add("count", coefficients, { link, ratio: ratio?.name, quantity: counted });
  add("zero", zeroCoefficients, { link: "logit", ratio: "Odds ratio", quantity: zeros });
  add("dispersion", dispersionCoefficients, { link: "log", ratio: "Dispersion ratio", quantity: "dispersion" });
  return parts;
}
