// The interval of each kind of parameter from its standard error and its pivot, and the deviance that a profile must reach.
import { pivotAt } from "../core/adjustment.ts";
import type { Pivot } from "../core/adjustment.ts";
import { triangleIndex } from "../core/arrays.ts";
import { traitsOf } from "../core/family.ts";
import type { Family } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { chiSquaredQuantile } from "../wasm/distributions.ts";
import { portable } from "../wasm/elementary.ts";
import { isShape } from "./parameters.ts";
import type { Parameter } from "./parameters.ts";
import { criticalValue } from "./wald.ts";
import type { WaldInterval } from "./wald.ts";

export type Limits = [low: number, high: number];

/** With more degrees of freedom than this, a chi-squared variable is normal to six digits. */
const NORMAL_DF = 1e12;

/** An SD or a dispersion is a power of the variance that it adds. Other parameters give 0. */
export function variancePower({ kind }: Pick<Parameter, "kind">, family: Family): number {
  return kind === "sd" ? 2 : kind !== "dispersion" ? 0 : traitsOf(family).dispersion!.widens ? 1 : -1;
}

export function toVariance(value: number, power: number): number {
  return power === 2 ? value * value : power === 1 ? value : 1 / value;
}

/** From limits for the variance, which are kept above 0 and around the estimate. */
export function fromVariances(variances: readonly number[], estimate: number, power: number): Limits {
  const limits = variances.map((each) => Math.max(each, 0));
  const values = limits.map((each) => (power === 2 ? Math.sqrt(each) : toVariance(each, power)));
  return [Math.min(...values, estimate), Math.max(...values, estimate)];
}

function restrictedVariance({ restricted }: Pivot, power: number): number {
  return power === 2 ? restricted : portable("exp", power * restricted);
}

/** The quantiles of chi-squared that lead to a variance's lower limit and to its upper. */
export function chiSquaredLimits(level: number, df: number): number[] {
  return [(1 + level) / 2, (1 - level) / 2].map((p) => chiSquaredQuantile(p, df));
}

/** The delta method, from the variance of the entry behind a value. A correlation within a level needs more, and gets NaN. */
export function errorOf(parameter: Parameter, value: number, variance: number): number {
  const kind = isShape(parameter) ? undefined : parameter.kind;
  const slope = kind === "sd" ? 0.5 / value : kind === "dispersion" ? value : kind === "correlation" ? NaN : 1;
  return Number.isFinite(value + slope) ? slope * Math.sqrt(variance) || NaN : NaN;
}

/** NaN on an edge of the parameter's range, and for the correlations of effects that do not vary. */
function standardError(
  { parameters: { values, covariance }, varianceComponents }: Model,
  parameter: Parameter,
): number {
  const { kind, estimate, place, address } = parameter;
  const entry = (i: number, j: number): number => covariance[i * values.length + j];
  if (kind === "correlation" && !(Math.abs(estimate) < 1)) return NaN;
  if (isShape(parameter) && (values[place - 1] === 0 || (kind === "range" && estimate === 0))) return NaN;
  if (kind !== "correlation" || isShape(parameter)) return errorOf(parameter, estimate, entry(place, place));
  const [term, a, b] = address;
  const { sd } = varianceComponents[term];
  const places = [triangleIndex(a, a), triangleIndex(b, b), triangleIndex(a, b)].map(
    (own) => place - triangleIndex(a, b) + own,
  );
  const slopes = [-estimate / (2 * sd[a] ** 2), -estimate / (2 * sd[b] ** 2), 1 / (sd[a] * sd[b])];
  const terms = places.flatMap((i, k) => places.map((j, l) => slopes[k] * slopes[l] * entry(i, j)));
  return Math.sqrt(terms.reduce((sum, each) => sum + each)) || NaN;
}

/**
 * A variance plus its noise is a multiple of chi-squared. Without a pivot for that, and for all else, the limits are
 * symmetric on a scale with no edge: the log, or Fisher's for a correlation. A shape's are about its restricted value.
 */
export function waldLimits(
  parameter: Parameter,
  stdError: number,
  pivot: Pivot,
  family: Family,
  level: number,
): Limits {
  const { kind, estimate } = parameter;
  const { noise, df } = pivot;
  const power = variancePower(parameter, family);
  if (power !== 0 && df < NORMAL_DF) {
    const total = restrictedVariance(pivot, power) + noise;
    const variances = chiSquaredLimits(level, df).map((quantile) => (total * df) / quantile - noise);
    return fromVariances(variances, estimate, power);
  }
  const margin = criticalValue(level, df) * stdError;
  const centre = isShape(parameter) && df < Infinity ? pivot.restricted : estimate;
  const limit = (side: number): number => {
    if (kind !== "correlation") {
      const logged = power !== 0 || kind === "range";
      return logged ? centre * portable("exp", (side * margin) / estimate) : centre + side * margin;
    }
    const odds = ((1 + centre) / (1 - centre)) * portable("exp", (2 * side * margin) / (1 - estimate * estimate));
    return 1 - 2 / (1 + odds);
  };
  return [limit(-1), limit(1)];
}

export function parameterInterval(model: Model, parameter: Parameter, level = 0.95): WaldInterval & { df: number } {
  const stdError = standardError(model, parameter);
  const pivot = pivotAt(model.parameters.adjustment, parameter.place);
  const [confLow, confHigh] = waldLimits(parameter, stdError, pivot, model.family, level);
  return { stdError, df: pivot.df, confLow, confHigh };
}

/** A profile is followed at least this far, and no further: past that it is flat, or cannot be worked out. */
const ROOT_RANGE = [0.05, 30];

/**
 * The root of the deviance at each limit of a profile interval, the lower first, or for a dispersion that of less spread.
 * Among n normal units a mean has the deviance n log(1 + t^2 / df), and a variance n (x - 1 - log x), x = chi-squared / n.
 */
export function profileRoots(parameter: Parameter, { df, units }: Pivot, family: Family, level: number): number[] {
  const t = criticalValue(level, df);
  if (!(df < NORMAL_DF)) return [t, t];
  const ofMean = units * Math.log1p((t * t) / df);
  const ofVariance = (quantile: number, k: number): number => {
    const x = quantile / units;
    return x > 1 === (k === 0) ? units * (x - 1 - Math.log(x)) : 0;
  };
  const deviances = variancePower(parameter, family) ? chiSquaredLimits(level, df).map(ofVariance) : [ofMean, ofMean];
  return deviances.map((deviance) =>
    Math.min(Math.max(Math.sqrt(deviance) || ROOT_RANGE[0], ROOT_RANGE[0]), ROOT_RANGE[1]),
  );
}
