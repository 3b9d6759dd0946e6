// The changes to a model that a failed check suggests, in a form that a program can apply.
import { FAMILIES, hasDispersion, traitsOf } from "../core/family.ts";
import type { Family } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { writeBackquoted } from "../formula/deparse.ts";
import type { Remedy } from "./types.ts";

export function otherFamilies(model: Model, direction: "wider" | "narrower"): Remedy[] {
  const families = traitsOf(model.family)[direction] as Family[];
  return families.map((family) => ({ label: `Try the family ${family}`, options: { family } }));
}

export function withTerm({ formula }: Model, term: string | undefined): Remedy[] {
  return term === undefined ? [] : [{ label: `Add ${term}`, formula: `${formula} + ${term}` }];
}

/** A square, unless the column has a curve already. */
export function withCurve(model: Model, column: string): Remedy[] {
  const name = writeBackquoted(column);
  const square = `I(${name}^2)`;
  const states = new Map(model.spec.variables);
  return withTerm(model, states.get(name)?.kind === "numeric" && !states.has(square) ? square : undefined);
}

/** In the model's own family if that has a dispersion, and otherwise in the first wider one. */
export function withDispersionOn({ family: own, spec }: Model, column: string): Remedy[] {
  const family = hasDispersion(own) ? own : (traitsOf(own).wider[0] as Family);
  const name = writeBackquoted(column);
  const dispersion = typeof spec.dispersion === "string" ? `${spec.dispersion} + ${name}` : `~ ${name}`;
  return [{ label: `Let the dispersion of ${family} depend on ${column}`, options: { family, dispersion } }];
}

export function withZeroPart({ zeroInflation }: Model): Remedy[] {
  return zeroInflation === undefined ? [{ label: "Add a zero part", options: { zeroInflation: "~ 1" } }] : [];
}

/** A hurdle fits the zeros apart, so it allows for fewer than the counts' own distribution gives. */
export function asHurdle({ family, zeroInflation = "~ 1" }: Model): Remedy[] {
  const truncated = FAMILIES.find((each) => traitsOf(each).untruncated === family);
  return truncated ? [{ label: "Try a hurdle model", options: { family: truncated, zeroInflation } }] : [];
}
