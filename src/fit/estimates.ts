import type { LinearPart } from "../core/design.ts";
import type { Estimate } from "../core/model.ts";
import { studentQuantile, twoSidedP } from "../wasm/distributions.ts";
import type { EngineFit } from "../wasm/fit.ts";
import { EngineProfile } from "../wasm/inference.ts";

/** The standard normal's 97.5% point. */
const Z_95 = 1.959963984540054;

const FEWEST_BOUNDS = 20;
/** In rows, summed over the bounds. */
const BOUND_WORK = 2e6;

export function waldEstimate(term: string, estimate: number, stdError: number, df: number): Estimate {
  const statistic = estimate / stdError;
  const margin = -studentQuantile(0.025, df) * stdError;
  return {
    term,
    estimate,
    stdError,
    df,
    statistic,
    pValue: twoSidedP(statistic, df),
    confLow: estimate - margin,
    confHigh: estimate + margin,
  };
}

/** A coefficient that is aliased (NaN) or diverges, for which a Wald test means nothing. */
export function unboundedEstimate(term: string, estimate: number, [low, high]: readonly number[] = []): Estimate {
  const width = Math.abs(estimate);
  const [confLow, confHigh] = [Number.isFinite(low) ? low : -width, Number.isFinite(high) ? high : width];
  return { term, estimate, stdError: width, df: Infinity, statistic: NaN, pValue: NaN, confLow, confHigh };
}

/**
 * Gives the 95% profile-likelihood limits of a fit's diverging coefficients. Each costs about a fit, so a large model with
 * very many of them leaves the later ones to `confint`.
 */
export function likelihoodBounds(fit: EngineFit): (part: LinearPart, column: number, estimate: number) => number[] {
  const { design, outcome } = fit;
  let allowed = Math.max(FEWEST_BOUNDS, BOUND_WORK / (design.rows + outcome.df ** 3 / 100));
  let profile: EngineProfile | undefined;
  return (part, column, estimate) => {
    if (Number.isNaN(estimate) || --allowed < 0) return [];
    profile ??= new EngineProfile(fit, true);
    return profile.coefficient(part.name, column, estimate, [Z_95, Z_95]);
  };
}
