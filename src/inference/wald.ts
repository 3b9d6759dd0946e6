// Intervals from a covariance matrix, each on a scale where its parameter has no edge.
import type { Model, VarianceComponent } from "../core/model.ts";
import { checkFraction } from "../core/options.ts";
import { triangleIndex } from "../core/arrays.ts";
import { estimatesDispersion, parameterLayout } from "../core/parameters.ts";
import { studentQuantile, twoSidedP } from "../wasm/distributions.ts";

export interface WaldInterval {
  readonly stdError: number;
  readonly confLow: number;
  readonly confHigh: number;
}

export interface WaldTest extends WaldInterval {
  readonly estimate: number;
  /** Of the t distribution behind the test and the limits. Infinity is the normal distribution. */
  readonly df: number;
  readonly statistic: number;
  readonly pValue: number;
}

/** The distribution that |estimate / stdError| is referred to. */
export interface NullDistribution {
  upperTail(statistic: number, df: number): number;
  criticalValue(level: number, df: number): number;
}

export function readLevel(level: unknown = 0.95): number {
  return checkFraction("level", level);
}

/** How many standard errors an interval of this confidence level reaches to each side. */
export function criticalValue(level?: unknown, df = Infinity): number {
  return -studentQuantile((1 - readLevel(level)) / 2, df);
}

/** The one place where an estimate gets its statistic, p-value and limits: by default from Student's t. */
export function waldInference(
  { estimate, stdError, df }: Pick<WaldTest, "estimate" | "stdError" | "df">,
  level: number,
  distribution: NullDistribution = { upperTail: twoSidedP, criticalValue },
): WaldTest {
  const statistic = estimate / stdError;
  const margin = distribution.criticalValue(level, df) * stdError;
  const pValue = distribution.upperTail(Math.abs(statistic), df);
  return { estimate, stdError, df, statistic, pValue, confLow: estimate - margin, confHigh: estimate + margin };
}

/** The delta method, for a function whose gradient has `slopes` at `places` and is 0 elsewhere. NaN if nothing varies. */
function standardError(covariance: Float64Array, places: readonly number[], slopes: readonly number[]): number {
  const size = Math.sqrt(covariance.length);
  let variance = 0;
  places.forEach((i, a) => places.forEach((j, b) => (variance += slopes[a] * slopes[b] * covariance[i * size + j])));
  return Math.sqrt(variance) || NaN;
}

function onLogScale(estimate: number, relativeError: number, z: number): WaldInterval {
  const margin = Math.exp(z * relativeError);
  return { stdError: estimate * relativeError, confLow: estimate / margin, confHigh: estimate * margin };
}

function onFisherScale(rho: number, error: number, z: number): WaldInterval {
  const stdError = Math.abs(rho) < 1 ? error : NaN;
  const limit = (side: number): number => Math.tanh(Math.atanh(rho) + (side * z * stdError) / (1 - rho ** 2));
  return { stdError, confLow: limit(-1), confHigh: limit(1) };
}

export function coefficientInterval(
  estimate: number,
  place: number,
  covariance: Float64Array,
  z: number,
): WaldInterval {
  const stdError = Number.isFinite(estimate) ? standardError(covariance, [place], [1]) : NaN;
  return { stdError, confLow: estimate - z * stdError, confHigh: estimate + z * stdError };
}

export function dispersionInterval(model: Model, covariance: Float64Array, z: number): WaldInterval {
  const places = estimatesDispersion(model) ? [parameterLayout(model).dispersion] : [];
  return onLogScale(model.dispersion!, standardError(covariance, places, [1]), z);
}

/** The SD of effect `a` (log scale) if `b` is the same, and otherwise their correlation (Fisher's scale). NaN on an edge. */
export function componentInterval(
  model: Model,
  [term, a, b]: readonly number[],
  covariance: Float64Array,
  z: number,
): WaldInterval {
  const { sd, correlation } = model.varianceComponents[term];
  const first = parameterLayout(model).components[term];
  const places = [triangleIndex(a, a), triangleIndex(b, b), triangleIndex(a, b)].map((place) => first + place);
  if (a === b) return onLogScale(sd[a], standardError(covariance, [places[0]], [0.5 / sd[a] ** 2]), z);
  const rho = correlation[a][b];
  const slopes = [-rho / (2 * sd[a] ** 2), -rho / (2 * sd[b] ** 2), 1 / (sd[a] * sd[b])];
  return onFisherScale(rho, standardError(covariance, places, slopes), z);
}

/** A term's rho (Fisher's scale) or range (log scale), at `place`. NaN on an edge, or where its effects do not vary. */
export function shapeInterval(
  { sd, rho, range }: VarianceComponent,
  place: number,
  covariance: Float64Array,
  z: number,
): WaldInterval {
  const error = sd[0] > 0 ? standardError(covariance, [place], [1]) : NaN;
  if (range === undefined) return onFisherScale(rho!, error, z);
  return onLogScale(range, range > 0 && range < Infinity ? error / range : NaN, z);
}
