// The engine's part in adjusted and robust inference.
import { PIVOTS } from "../core/adjustment.ts";
import { join } from "../core/arrays.ts";
import type { Design } from "../core/design.ts";
import type { Adjustment } from "../core/model.ts";
import { designLayout } from "../core/parameters.ts";
import { withEngine } from "./engine.ts";
import type { Pointer } from "./engine.ts";
import type { EngineFit } from "./fit.ts";
import { writeInput } from "./input.ts";

/** The arrays of pivots in some numbers that hold each in turn. */
export function splitPivots(all: Float64Array, size: number): Pick<Adjustment, (typeof PIVOTS)[number]> {
  const [restricted, noise, df, units] = PIVOTS.map((_, k) => all.slice(k * size, (k + 1) * size));
  return { restricted, noise, df, units };
}

export function readAdjustment({ engine, design }: EngineFit, adjustment: Pointer): Adjustment {
  const { kernels } = engine;
  const { size, coefficients } = designLayout(design);
  const pivots = kernels.createVector(PIVOTS.length * size);
  const matrix = kernels.createVector(coefficients ** 2);
  const scaled = kernels.createVector(size);
  kernels.writePivots(adjustment, pivots, scaled);
  const [increase, reference, ...spreads] = Array.from({ length: kernels.spreadCount(adjustment) + 2 }, (_, m) => {
    kernels.writeSpread(adjustment, m - 2, matrix);
    return engine.read(matrix, coefficients ** 2);
  });
  return {
    increase,
    reference,
    spreads,
    ...splitPivots(engine.view(pivots, PIVOTS.length * size), size),
    scaledRestricted: engine.read(scaled, size),
  };
}

/** The gradients, in the scaled coefficients of the larger design, of the functions that the smaller holds at 0. */
export function constraintsOf(larger: Design, smaller: Design): Float64Array[] {
  const { coefficients } = designLayout(larger);
  return withEngine((engine) => {
    const target = engine.kernels.createVector(coefficients ** 2);
    const count = engine.kernels.writeConstraints(writeInput(engine, larger), writeInput(engine, smaller), target);
    const all = engine.read(target, count * coefficients);
    return Array.from({ length: count }, (_, k) => all.subarray(k * coefficients, (k + 1) * coefficients));
  });
}

export interface Referral {
  /** Of the functions under test, in the scaled parameters. */
  readonly gradients: readonly Float64Array[];
  /** Wald's, or a deviance. */
  readonly statistic: number;
  readonly isDeviance: boolean;
}

/** F, and the degrees of freedom of its denominator. */
export function referToF({ increase, reference, spreads }: Adjustment, robust: boolean, test: Referral): number[] {
  const size = Math.sqrt(reference.length);
  const gradients = test.gradients.map((gradient) => gradient.subarray(0, size));
  return withEngine((engine) => {
    const { kernels } = engine;
    const matrices = engine.write(join(Float64Array, [increase, reference, ...spreads]));
    const uncertainty = kernels.createUncertainty(matrices, size, spreads.length, robust);
    const target = kernels.createVector(2);
    const columns = engine.write(join(Float64Array, gradients));
    kernels.referToF(uncertainty, columns, gradients.length, test.statistic, test.isDeviance, target);
    return [...engine.view(target, 2)];
  });
}
