// From the records of the data and its replicates to p-values. The data is data set 0, and is treated as just one more
// of them, which is what makes its rank a p-value.
import { percentile } from "../simulate/bootstrap.ts";
import { Moments } from "../simulate/moments.ts";
import { CHECK_FIELD } from "../wasm/diagnose.ts";
import type { PlannedCheck, Span } from "./plan.ts";
import type { Check, Envelope } from "./types.ts";

/** A score or an estimate that varies less than this is held in place by the model's own terms. */
const LEAST_VARIATION = 1e-3;

export interface Calibrated extends Pick<Check, "observed" | "expected" | "low" | "high" | "pValue"> {
  /** By data set: lower is more extreme, on a scale that all checks share. */
  readonly surprise: Float64Array;
}

function column(records: readonly Float64Array[], at: number): Float64Array {
  const values = new Float64Array(records.length);
  for (let r = 0; r < values.length; r++) values[r] = records[r][at];
  return values;
}

function moments(values: Float64Array): { mean: number; sd: number } {
  const running = new Moments();
  for (const value of values) running.add(value);
  return running.summary();
}

/** NaN sorts last. */
function sortedNumbers(values: Float64Array): Float64Array {
  const sorted = values.slice().sort();
  return sorted.subarray(0, sorted.findLastIndex((value) => !Number.isNaN(value)) + 1);
}

function describe(values: Float64Array): Pick<Check, "observed" | "expected" | "low" | "high"> {
  const sorted = sortedNumbers(values.subarray(1));
  const expected = sorted.reduce((sum, value) => sum + value, 0) / sorted.length;
  return { observed: values[0], expected, low: percentile(sorted, 0.025), high: percentile(sorted, 0.975) };
}

export function envelope(records: readonly Float64Array[], { at, size }: Span): Envelope {
  const points = Array.from({ length: size }, (_, k) => describe(column(records, at + k)));
  const line = (name: keyof Envelope): Float64Array => Float64Array.from(points, (point) => point[name]);
  return { observed: line("observed"), expected: line("expected"), low: line("low"), high: line("high") };
}

/** Takes out of each data set's value what its estimates, by differing from the data's, have put in. */
type Steadier = (values: Float64Array) => Float64Array;

/**
 * In sparse counts a statistic's mean depends on the parameters. The replicates' estimates vary about the data's, which
 * would widen its distribution and leave the test too timid. A regression on the estimates removes that.
 */
export function steadier(records: readonly Float64Array[]): Steadier {
  const axes: Float64Array[] = [];
  function steady(values: Float64Array): Float64Array {
    const { mean } = moments(values.subarray(1));
    for (const axis of axes) {
      let slope = 0;
      for (let r = 1; r < values.length; r++) slope += axis[r] * (values[r] - mean) || 0;
      for (let r = 1; r < values.length; r++) values[r] -= slope * (axis[r] - axis[0]);
    }
    // The replicates were fitted by the regression and the data were not, so they get back the spread that this cost.
    const centre = moments(values.subarray(1)).mean;
    const gain = Math.sqrt((values.length - 2) / (values.length - 2 - axes.length));
    for (let r = 1; r < values.length; r++) values[r] = centre + gain * (values[r] - centre);
    return values;
  }
  for (let at: number = CHECK_FIELD.estimates; at < CHECK_FIELD.probes; at++) {
    const axis = steady(column(records, at));
    const { mean, sd } = moments(axis.subarray(1));
    // Each axis has unit length over the replicates, and is orthogonal to those before.
    if (sd > LEAST_VARIATION) axes.push(axis.map((value) => (value - mean) / sd / Math.sqrt(axis.length - 2)));
  }
  return steady;
}

/**
 * Each refit expects its own number of zeros, so its standardised excess is carried over to what the data's fit expects.
 * Rounding restores the ties of a count: 0 zeros where 0.01 are expected must never be too few.
 */
function zeroCounts(records: readonly Float64Array[], at: number, steady: Steadier): Float64Array {
  const [, expected, variance] = records[0].subarray(at);
  const excess = Float64Array.from(
    records,
    (record) => (record[at] - record[at + 1]) * Math.sqrt((variance + 1) / (record[at + 2] + 1)),
  );
  return steady(excess).map((value) => Math.max(Math.round(expected + value), 0));
}

/** The mean square of some components, each standardised over the data sets. */
function meanSquares(records: readonly Float64Array[], { at, size }: Span, steady: Steadier): Float64Array {
  const sums = new Float64Array(records.length);
  const counts = new Float64Array(records.length);
  for (let k = 0; k < size; k++) {
    const values = steady(column(records, at + k));
    const { mean, sd } = moments(values);
    for (let r = 0; sd > LEAST_VARIATION && r < values.length; r++) {
      if (!Number.isFinite(values[r])) continue;
      const z = (values[r] - mean) / sd;
      sums[r] += z * z;
      counts[r]++;
    }
  }
  return sums.map((sum, r) => sum / counts[r]);
}

function statisticOf(records: readonly Float64Array[], check: PlannedCheck, steady: Steadier): Float64Array {
  const { kind, at, size } = check;
  if (kind === "zeros") return zeroCounts(records, at, steady);
  if (size > 1) return meanSquares(records, check, steady);
  // The upper tail is often exactly 0, and too skewed for a regression.
  return kind === "upperTail" ? column(records, at) : steady(column(records, at));
}

/** How many of the sorted values pass a test that only the first ones pass. */
function countLeading(sorted: Float64Array, passes: (value: number) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(sorted[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Undefined if the data have no such statistic. Replicates without one are left out; ties count as extreme. */
export function calibrate(
  records: readonly Float64Array[],
  check: PlannedCheck,
  steady: Steadier,
): Calibrated | undefined {
  const { kind } = check;
  const values = statisticOf(records, check, steady);
  // Effects with a variance of 0 are all 0, which is no departure from any shape.
  if (kind === "shape" && Number.isNaN(values[0])) values[0] = 0;
  const sorted = sortedNumbers(values);
  if (Number.isNaN(values[0]) || sorted.length < 2) return;
  const sides = ["dispersion", "zeros", "serial", "time", "space"].includes(kind) ? 2 : 1;
  const asExtreme = (value: number): number =>
    Math.min(
      sorted.length - countLeading(sorted, (other) => other < value),
      sides === 2 ? countLeading(sorted, (other) => other <= value) : Infinity,
    );
  const { mean, sd } = moments(sorted);
  // Every check has a most extreme data set. Distance settles those ties, so a gross misfit needs no more replicates.
  const surprise = values.map((value) =>
    Number.isNaN(value) ? Infinity : sides * (asExtreme(value) - 1) + (sd / (sd + Math.abs(value - mean)) || 1),
  );
  return { ...describe(values), pValue: Math.min((sides * asExtreme(values[0])) / sorted.length, 1), surprise };
}

/** For each check, the share of data sets in which some check is as extreme (Westfall and Young, 1993). */
export function adjustedPValues(checks: readonly Calibrated[]): number[] {
  const least = checks[0]?.surprise.map((_, r) =>
    checks.reduce((most, { surprise }) => Math.min(most, surprise[r]), Infinity),
  );
  return checks.map(({ surprise, pValue }) =>
    Math.max(least.filter((each) => each <= surprise[0]).length / least.length, pValue),
  );
}
