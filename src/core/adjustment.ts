// What a model keeps so that its tests and intervals can allow for its variances being estimated.
import type { Adjustment, Parameters } from "./model.ts";

export const INFERENCES = ["adjusted", "asymptotic"] as const;

/** In the order of `Pivot` in `assembly/inference/pivots.ts`. */
export const PIVOTS = ["restricted", "noise", "df", "units"] as const;

/** As for `boundedDf` in `assembly/inference/uncertainty.ts`. */
const MOST_DF = 1e6;
const UNESTIMATED = 1e-3;

/** One parameter's entry in each of those. */
export type Pivot = Readonly<Record<(typeof PIVOTS)[number], number>>;

/** The pivot at a place. Without an adjustment, everything is normal. */
export function pivotAt(pivots: Pick<Adjustment, keyof Pivot> | undefined, place: number): Pivot {
  if (!pivots) return { restricted: NaN, noise: 0, df: Infinity, units: Infinity };
  const { restricted, noise, df, units } = pivots;
  return { restricted: restricted[place], noise: noise[place], df: df[place], units: units[place] };
}

/** Satterthwaite's degrees of freedom for a function of the parameters, from its gradient in the scaled ones. */
export function degreesOfFreedom({ adjustment }: Parameters, gradient: ArrayLike<number>): number {
  if (!adjustment) return Infinity;
  const size = Math.sqrt(adjustment.reference.length);
  const form = (matrix: Float64Array): number => {
    let total = 0;
    for (let j = 0; j < size; j++) {
      if (gradient[j] !== 0) for (let i = 0; i < size; i++) total += gradient[i] * gradient[j] * matrix[j * size + i];
    }
    return total;
  };
  const squares = adjustment.spreads.reduce((sum, spread) => sum + form(spread) ** 2, 0);
  const df = (2 * form(adjustment.reference) ** 2) / squares || MOST_DF;
  return Math.min(Math.max(df, Math.min(df / UNESTIMATED, 1)), MOST_DF);
}
