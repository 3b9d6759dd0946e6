// A model's linear predictors, and what exp(coefficient) means in each.
import { isTruncated } from "../core/family.ts";
import type { Estimate, Model } from "../core/model.ts";

export interface Part {
  readonly name: "count" | "zero";
  readonly estimates: readonly Estimate[];
  /** Where its coefficients start in `Parameters.values`. */
  readonly first: number;
  readonly ratio: "Rate ratio" | "Odds ratio";
  /** What exp(coefficient) multiplies. */
  readonly quantity: string;
  /** Whether it has random effects, which its ratios hold fixed. */
  readonly conditional: boolean;
}

function countQuantity({ family, zeroCoefficients }: Model): string {
  if (isTruncated(family)) return "mean count before truncation";
  return `${family === "binomial" ? "odds of success" : "mean count"}${zeroCoefficients ? " outside the extra zeros" : ""}`;
}

export function linearParts(model: Model): Part[] {
  const { family, coefficients, zeroCoefficients } = model;
  const count: Part = {
    name: "count",
    estimates: coefficients,
    first: 0,
    ratio: family === "binomial" ? "Odds ratio" : "Rate ratio",
    quantity: countQuantity(model),
    conditional: model.varianceComponents.length > 0,
  };
  if (!zeroCoefficients) return [count];
  const zero: Part = {
    name: "zero",
    estimates: zeroCoefficients,
    first: coefficients.length,
    ratio: "Odds ratio",
    quantity: isTruncated(family) ? "odds of a zero" : "odds of an extra zero",
    conditional: false,
  };
  return [count, zero];
}
