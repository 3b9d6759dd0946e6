// The test that several functions of the coefficients are all 0.
import type { Model } from "../core/model.ts";
import { referToF } from "../wasm/adjustment.ts";
import { fUpper } from "../wasm/distributions.ts";

export interface FTest {
  /** What is referred to the F distribution, on `df` and `denominatorDf` degrees of freedom. */
  readonly fValue: number;
  /** With Infinity, that is the chi-squared test of `statistic`. */
  readonly denominatorDf: number;
  readonly pValue: number;
}

export function chiSquaredTest(statistic: number, df: number): FTest {
  return { fValue: statistic / df, denominatorDf: Infinity, pValue: fUpper(statistic / df, df, Infinity) };
}

/** `gradients` are in the scaled parameters. The statistic is Wald's, or twice a gain in log-likelihood. */
export function fTest(model: Model, gradients: readonly Float64Array[], statistic: number, isDeviance = false): FTest {
  const { adjustment } = model.parameters;
  if (!adjustment || Number.isNaN(statistic)) return chiSquaredTest(statistic, gradients.length);
  const [fValue, denominatorDf] = referToF(adjustment, model.robust !== undefined, {
    gradients,
    statistic,
    isDeviance,
  });
  return { fValue, denominatorDf, pValue: fUpper(fValue, gradients.length, denominatorDf) };
}
