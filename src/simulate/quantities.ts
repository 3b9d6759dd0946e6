// A model's parameters as people read them.
import type { Design } from "../core/design.ts";
import type { Model } from "../core/model.ts";
import { designLayout, triangleIndex } from "../core/parameters.ts";

export interface Quantity {
  readonly term: string;
  readonly kind: "coefficient" | "zero" | "dispersion" | "sd" | "correlation";
  /** Its parameter. A correlation has three: the covariance, then the two variances. */
  readonly at: readonly number[];
}

export function quantitiesOf(design: Design): Quantity[] {
  const layout = designLayout(design);
  const found: Quantity[] = design.fixed.columns.map(({ name }, j) => ({ term: name, kind: "coefficient", at: [j] }));
  design.zero?.columns.forEach(({ name }, j) => found.push({ term: name, kind: "zero", at: [layout.zero + j] }));
  if (layout.dispersion >= 0) found.push({ term: "dispersion", kind: "dispersion", at: [layout.dispersion] });
  design.random.forEach(({ group, effects, correlated }, term) => {
    const at = (a: number, b: number): number => layout.components[term] + triangleIndex(a, b);
    effects.forEach((effect, a) => {
      found.push({ term: `sd(${effect} | ${group})`, kind: "sd", at: [at(a, a)] });
      for (let b = 0; correlated && b < a; b++) {
        found.push({
          term: `cor(${effects[b]}, ${effect} | ${group})`,
          kind: "correlation",
          at: [at(a, b), at(a, a), at(b, b)],
        });
      }
    });
  });
  return found;
}

/** `values` holds the parameters from `first` on. A correlation with an effect that does not vary is NaN. */
export function valueOf({ kind, at }: Quantity, values: Float64Array, first = 0): number {
  const value = values[first + at[0]];
  if (kind === "correlation")
    return Math.max(-1, Math.min(1, value / Math.sqrt(values[first + at[1]] * values[first + at[2]])));
  return kind === "sd" ? Math.sqrt(value) : kind === "dispersion" ? Math.exp(value) : value;
}

/** The delta method, from the variance of the quantity's parameter. A correlation gets NaN. */
export function errorOf({ kind }: Quantity, value: number, variance: number): number {
  const slope = kind === "sd" ? 0.5 / value : kind === "dispersion" ? value : kind === "correlation" ? NaN : 1;
  return slope * Math.sqrt(variance);
}

/** What a model says each of its quantities is, infinite and aliased ones included. */
export function modelValues(model: Model, quantities: readonly Quantity[]): number[] {
  const estimates = [...model.coefficients, ...(model.zeroCoefficients ?? [])];
  return quantities.map((quantity, j) =>
    quantity.kind === "dispersion"
      ? model.dispersion!
      : (estimates[j]?.estimate ?? valueOf(quantity, model.parameters.values)),
  );
}
