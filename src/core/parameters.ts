import type { Design } from "./design.ts";
import { hasDispersion } from "./family.ts";
import type { Family } from "./family.ts";
import type { Model } from "./model.ts";

/** Where each kind of parameter starts in `Parameters.values`. The coefficients start at 0. */
export interface Layout {
  readonly zero: number;
  /** -1 when the family has no dispersion. */
  readonly dispersion: number;
  /** One per random term. */
  readonly components: readonly number[];
  readonly size: number;
}

export function layoutOf(family: Family, fixed: number, zero: number, effectsPerTerm: readonly number[]): Layout {
  let size = fixed + zero;
  const dispersion = hasDispersion(family) ? size++ : -1;
  const components = effectsPerTerm.map((q) => {
    const start = size;
    size += triangleIndex(q, 0);
    return start;
  });
  return { zero: fixed, dispersion, components, size };
}

export function parameterLayout(model: Model): Layout {
  const effectsPerTerm = model.varianceComponents.map(({ terms }) => terms.length);
  return layoutOf(model.family, model.coefficients.length, model.zeroCoefficients?.length ?? 0, effectsPerTerm);
}

export function designLayout({ family, fixed, zero, random }: Design): Layout {
  const effectsPerTerm = random.map(({ columns }) => columns.length);
  return layoutOf(family, fixed.columns.length, zero?.columns.length ?? 0, effectsPerTerm);
}

/** The place of entry (i, j) of a symmetric matrix whose lower triangle is stored row by row. */
export function triangleIndex(i: number, j: number): number {
  return i >= j ? (i * (i + 1)) / 2 + j : triangleIndex(j, i);
}
