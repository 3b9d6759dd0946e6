// From the records of the data and its replicates to p-values. The data is data set 0, and is treated as just one more
// of them, which is what makes its rank a p-value.
import { percentile } from "../simulate/bootstrap.ts";
import { Moments } from "../simulate/moments.ts";
import type { PlannedCheck, Span } from "./plan.ts";
import type { Check, Envelope } from "./types.ts";

/** A bin's score that varies less than this is held in place by the model's own terms. */
const FIXED_SCORE = 1e-3;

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

/**
 * Each refit expects its own number of zeros, so its standardised excess is carried over to what the data's fit expects.
 * Rounding restores the ties of a count: 0 zeros where 0.01 are expected must never be too few.
 */
function zeroCounts(records: readonly Float64Array[], at: number): Float64Array {
  const [, expected, variance] = records[0].subarray(at);
  return Float64Array.from(records, (record) => {
    const excess = (record[at] - record[at + 1]) * Math.sqrt((variance + 1) / (record[at + 2] + 1));
    return Math.max(Math.round(expected + excess), 0);
  });
}

/** The mean square of some components, each standardised over the data sets. */
function meanSquares(records: readonly Float64Array[], { at, size }: Span): Float64Array {
  const sums = new Float64Array(records.length);
  const counts = new Float64Array(records.length);
  for (let k = 0; k < size; k++) {
    const values = column(records, at + k);
    const { mean, sd } = moments(values);
    for (let r = 0; sd > FIXED_SCORE && r < values.length; r++) {
      if (!Number.isFinite(values[r])) continue;
      const z = (values[r] - mean) / sd;
      sums[r] += z * z;
      counts[r]++;
    }
  }
  return sums.map((sum, r) => sum / counts[r]);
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
export function calibrate(records: readonly Float64Array[], check: PlannedCheck): Calibrated | undefined {
  const { kind, at, size } = check;
  const values =
    kind === "zeros" ? zeroCounts(records, at) : size > 1 ? meanSquares(records, check) : column(records, at);
  // Effects with a variance of 0 are all 0, which is no departure from any shape.
  if (kind === "shape" && Number.isNaN(values[0])) values[0] = 0;
  const sorted = sortedNumbers(values);
  if (Number.isNaN(values[0]) || sorted.length < 2) return;
  const sides = kind === "dispersion" || kind === "zeros" || kind === "serial" ? 2 : 1;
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
