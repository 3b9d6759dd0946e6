// A column's role in the whole specification: the formula, the other parts and the weights.
import { FAMILIES, hasTrials } from "../library.ts";
import type { Specification } from "../state.ts";
import { withVariant } from "./families.ts";
import { formulaOf, SIDE_PARTS } from "./parts.ts";
import { type Outline, outlineOf, type Role, roleIn, withRole } from "./roles.ts";

export const FAMILY_WITH_TRIALS = FAMILIES.find(hasTrials)!;

/** What a column does outside the main formula, such as "Zero part". */
export function otherUses({ options }: Specification, column: string): string[] {
  const parts = SIDE_PARTS.filter(({ option }) => {
    const outline = outlineOf(formulaOf(options, option));
    return outline && roleIn(outline, column) !== "none";
  });
  return [...parts.map(({ label }) => label), ...(options.weights === column ? ["Weights"] : [])];
}

function withoutOtherUses({ options }: Specification, column: string): Specification["options"] {
  const parts = SIDE_PARTS.flatMap(({ option }) => {
    const outline = outlineOf(formulaOf(options, option));
    return outline && roleIn(outline, column) !== "none" ? [[option, withRole(outline, column, "none") || "~ 1"]] : [];
  });
  return { ...options, ...Object.fromEntries(parts), ...(options.weights === column && { weights: undefined }) };
}

const isPair = (outline?: Outline): boolean => outline?.left?.kind === "call" && outline.left.name === "cbind";

/** The formula's syntax must be sound. */
export function assign(start: Specification, column: string, role: Role, distinct?: number): Specification {
  const outline = outlineOf(start.formula)!;
  const formula = roleIn(outline, column) === role ? start.formula : withRole(outline, column, role, distinct);
  const options = role === "none" ? withoutOtherUses(start, column) : start.options;
  // Only some families have trials, so the family comes and goes with them.
  const needsTrials = isPair(outlineOf(formula));
  if (needsTrials === isPair(outline) || needsTrials === hasTrials(options.family ?? "poisson"))
    return { formula, options };
  return { formula, options: withVariant(options, { family: needsTrials ? FAMILY_WITH_TRIALS : undefined }) };
}
