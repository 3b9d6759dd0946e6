// The one rule for what a fit cannot tell: a function of the parameters that moves along an alias has no estimate, and
// one that moves along a diverging direction has no finite one.
import type { Design, LinearPart } from "./design.ts";
import type { Parameters } from "./model.ts";
import { designLayout } from "./parameters.ts";

/** What rounding may leave of a product with an alias, beside the sum of its terms' sizes. */
const ROUNDING = 1e-6;
/** A step along a diverging direction moves some fitted row by 1. A function that it moves by less has reached its limit. */
export const STILL = 1e-4;

/** How far each of some functions moves along a direction, and the sum of the sizes of the terms of that. */
export type Movement = (direction: Float64Array) => readonly [change: Float64Array, size: Float64Array];

/** Of one function, from its gradient. */
export function gradientMovement(gradient: Float64Array): Movement {
  return (direction) => {
    let [change, size] = [0, 0];
    for (let j = 0; j < gradient.length; j++) {
      if (direction[j] === 0) continue;
      change += gradient[j] * direction[j];
      size += Math.abs(gradient[j] * direction[j]);
    }
    return [Float64Array.of(change), Float64Array.of(size)];
  };
}

/** How much a function moves along an alias; exactly 0 if that is only rounding. */
export function alongAlias(gradient: Float64Array, alias: Float64Array): number {
  const [[change], [size]] = gradientMovement(gradient)(alias);
  return Math.abs(change) > ROUNDING * size ? change : 0;
}

/** For each function: 0 if it has a finite estimate, the infinity that it heads for, or NaN if the data cannot tell. */
export function limitsOf({ aliases, diverging }: Parameters, count: number, along: Movement): Float64Array {
  const limits = new Float64Array(count);
  const [heading] = diverging.length > 0 ? along(diverging[0]) : [];
  for (const direction of diverging.slice(1)) {
    const [change] = along(direction);
    for (let i = 0; i < count; i++)
      if (Math.abs(change[i]) > STILL) limits[i] = Math.abs(heading![i]) > STILL ? heading![i] * Infinity : NaN;
  }
  for (const alias of aliases) {
    const [change, size] = along(alias);
    for (let i = 0; i < count; i++) if (Math.abs(change[i]) > ROUNDING * size[i]) limits[i] = NaN;
  }
  return limits;
}

/** Of the rows' predictors in one part, whose coefficients start at `first`. */
export function rowMovement({ columns }: LinearPart, first: number, count: number): Movement {
  return (direction) => {
    const [change, size] = [new Float64Array(count), new Float64Array(count)];
    columns.forEach(({ values, rows }, j) => {
      const step = direction[first + j];
      for (let k = 0; step !== 0 && k < values.length; k++) {
        change[rows ? rows[k] : k] += step * values[k];
        size[rows ? rows[k] : k] += Math.abs(step * values[k]);
      }
    });
    return [change, size];
  };
}

/** `limitsOf` the rows' predictors, part by part. Empty when the model has none. */
export function rowLimits(parameters: Parameters, design: Design): Float64Array[] {
  if (parameters.aliases.length + parameters.diverging.length === 0) return [];
  const layout = designLayout(design);
  return design.parts.map((part) =>
    limitsOf(parameters, design.rows, rowMovement(part, layout[part.name], design.rows)),
  );
}
