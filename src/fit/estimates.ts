import type { Estimate } from "../core/model.ts";
import { twoSidedP } from "../wasm/distributions.ts";

/** The standard normal's 97.5% point. */
const Z_95 = 1.959963984540054;

export function waldEstimate(term: string, estimate: number, stdError: number): Estimate {
  const statistic = estimate / stdError;
  const margin = Z_95 * stdError;
  return {
    term,
    estimate,
    stdError,
    statistic,
    pValue: twoSidedP(statistic),
    confLow: estimate - margin,
    confHigh: estimate + margin,
  };
}

/** A coefficient that is aliased (NaN) or diverges, for which a Wald test means nothing. */
export function unboundedEstimate(term: string, estimate: number): Estimate {
  const width = Math.abs(estimate);
  return { term, estimate, stdError: width, statistic: NaN, pValue: NaN, confLow: -width, confHigh: width };
}
