// Smooths: marking their columns, and reading what a fit found.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { Fit } from "../fit/fit";
import { Adjustment } from "../inference/adjustment";
import { SmoothTests } from "../inference/smooth-test";
import { Linear } from "../model/input";
import { Analysis } from "../simulate/analysis";

/** Puts the column just added into a smooth. */
export function markSmooth(linear: Linear, smooth: i32, penalty: f64): void {
  const column = linear.columns[linear.columns.length - 1];
  column.smooth = smooth;
  column.penalty = penalty;
}

/** Makes an analysis test a smooth. Its statistic is then the chi-squared on 1 df that has the test's p-value. */
export function testSmooth(analysis: Analysis, smooth: i32): void {
  analysis.smooth = smooth;
}

/** Writes each smooth's effective degrees of freedom and p-value. */
export function smoothResults(fit: Fit, adjustment: Adjustment | null, target: Vector): void {
  const penalty = fit.problem.penalty!;
  const tests = new SmoothTests(fit, adjustment);
  for (let k = 0; k < penalty.smooths; k++) {
    const position = mark();
    target[2 * k] = tests.edf(k);
    target[2 * k + 1] = tests.pValue(k);
    release(position);
  }
}
