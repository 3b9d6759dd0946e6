// Tests and intervals from an estimate, its standard error and its degrees of freedom.
import { checkFraction } from "../core/options.ts";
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
