// From a bootstrap's draws to its limits. Percentiles take the variances as known, which with few groups is far too narrow.
import type { Pivot } from "../core/adjustment.ts";
import type { Family } from "../core/family.ts";
import { chiSquaredLimits, fromVariances, toVariance } from "../inference/intervals.ts";
import { variancePower, waldLimits } from "../inference/intervals.ts";
import type { Parameter } from "../inference/parameters.ts";
import { criticalValue } from "../inference/wald.ts";
import { twoSidedP } from "../wasm/distributions.ts";
import { portable } from "../wasm/elementary.ts";

export interface Rule {
  /** The share of the draws that lies beyond each of two percentiles. */
  readonly tail: number;
  limits(percentiles: readonly number[]): readonly number[];
}

export interface Setting {
  readonly family: Family;
  readonly level: number;
  /** Where groups are resampled: how many there are, and how many coefficients they are spent on at most. */
  readonly resampled?: { readonly groups: number; readonly coefficients: number };
}

export function plainRule(level: number): Rule {
  return { tail: (1 - level) / 2, limits: (percentiles) => percentiles };
}

/** How many SDs of the draws the limits must reach. Maximum likelihood and resampling both divide by n, and not by df. */
function reach({ df: own, units }: Pivot, { level, resampled }: Setting): number {
  if (!resampled) return criticalValue(level, own) * Math.sqrt(units / own || 1);
  const { groups, coefficients } = resampled;
  const df = Math.min(own, groups - 1);
  return criticalValue(level, df) * Math.sqrt(groups / Math.max(df, Math.min(groups - coefficients, groups - 1)));
}

/** Percentiles as far out as t is (Hesterberg's expanded interval), which holds on any scale. */
export function expandedRule(pivot: Pivot, setting: Setting): Rule {
  return { ...plainRule(setting.level), tail: twoSidedP(reach(pivot, setting)) / 2 };
}

/** The draws vary about the estimate as that does about the truth, once each has its noise added. */
function varianceRule(parameter: Parameter, pivot: Pivot, power: number, { family, level, resampled }: Setting): Rule {
  const { estimate } = parameter;
  const { noise, df, units } = pivot;
  const wald = waldLimits(parameter, NaN, pivot, family, level);
  const least = chiSquaredLimits(level, df)[1] / units;
  const total = toVariance(estimate, power) + noise;
  const inverted = (percentile: number): number => {
    const variance = toVariance(percentile, power);
    const ratio = (variance + noise) / total;
    // Draws that stop at 0 hide how much further they would go.
    return total / (variance > 0 ? ratio : Math.min(ratio, least)) - noise;
  };
  return {
    ...plainRule(level),
    // A few groups cannot be resampled into more spread than they have.
    limits: resampled
      ? ([low, high]) => [Math.min(low, wald[0]), Math.max(high, wald[1])]
      : (percentiles) => fromVariances(percentiles.map(inverted), estimate, power),
  };
}

export function adjustedRule(parameter: Parameter, pivot: Pivot, setting: Setting): Rule {
  const { kind, estimate } = parameter;
  const power = variancePower(parameter, setting.family);
  // A dispersion at its limit of most spread adds no finite variance.
  if (power !== 0 && pivot.df < Infinity && toVariance(estimate, power) < Infinity)
    return varianceRule(parameter, pivot, power, setting);
  if (power !== 0 || kind === "correlation" || kind === "range" || !Number.isFinite(estimate))
    return expandedRule(pivot, setting);
  // Stretching the usual percentiles needs no more replicates than they do.
  const stretch = reach(pivot, setting) / criticalValue(setting.level);
  return {
    ...plainRule(setting.level),
    limits: (percentiles) => percentiles.map((each) => estimate + stretch * (each - estimate)),
  };
}

/** A coefficient's rule, for its exponential. */
export function onRatios({ tail, limits }: Rule): Rule {
  return {
    tail,
    limits: (ratios) => limits(ratios.map((each) => portable("log", each))).map((each) => portable("exp", each)),
  };
}
