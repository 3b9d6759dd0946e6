// The job behind every bootstrap, power analysis and simulation study, and the count of how its refits ended.
import { pivotAt } from "../core/adjustment.ts";
import { join } from "../core/arrays.ts";
import { designLayout } from "../core/parameters.ts";
import { grouped } from "../core/text.ts";
import { errorOf, waldLimits } from "../inference/intervals.ts";
import type { Parameter } from "../inference/parameters.ts";
import { splitPivots } from "../wasm/adjustment.ts";
import { fUpper } from "../wasm/distributions.ts";
import { REFIT_FIELD, OUTCOME, recordWidth, refitRecords, replicateMeans } from "../wasm/refits.ts";
import type { Predicted, Refitting } from "../wasm/refits.ts";
import type { ReplicateProgress, Replicates } from "./options.ts";
import { valueOf } from "./quantities.ts";

export interface RefitJob extends Refitting {
  /** For a test: the least statistic that counts as a rejection. */
  readonly critical?: number;
  /** What stands in for it where the statistic is referred to F. */
  readonly test?: { readonly df: number; readonly alpha: number };
  /** For a one-sided test: the sign that this parameter must have. */
  readonly side?: { readonly place: number; readonly sign: number };
  /** What is kept of each replicate: these, each followed by its standard error and limits if the job has a `level`. */
  readonly quantities?: readonly Parameter[];
  readonly level?: number;
  /** The means of these rows come after them. */
  readonly predicted?: Predicted;
}

const TALLIES = ["done", "rejected", "singular", "separated", "notConverged", "diverged", "degenerate"] as const;

/** Counts of replicates. The last three are the failures. */
export type Tally = Record<(typeof TALLIES)[number], number>;

/** Some consecutive replicates. Cutting a range into other batches changes nothing that is computed from them. */
export interface Batch {
  readonly tally: Tally;
  /** A row for each replicate; NaN for one that failed. */
  readonly rows: Float64Array;
}

/** Takes every batch in order. */
export interface Collector<Result, Progress> {
  add?(rows: Float64Array): void;
  progress(tally: Tally): Progress;
  result(tally: Tally): Result;
}

/** A job, and the plain data that turns its batches into a result. */
export interface Plan<Head extends Replicates> {
  readonly head: Head;
  readonly job: RefitJob;
}

/** How the refits ended. */
export interface Refits extends Replicates {
  /** The replicates that gave no answer: the sum of `failures`. */
  readonly failed: number;
  readonly failures: {
    readonly notConverged: number;
    /** The coefficient of a Wald test had no finite estimate, and the likelihood ratio could not stand in. */
    readonly diverged: number;
    /** The counts left nothing to estimate: all were 0, say. */
    readonly degenerate: number;
  };
  /** Refits that were used, with a variance of 0 or a correlation of 1. */
  readonly singular: number;
  /** Refits that were used, with some coefficient at infinity. */
  readonly separated: number;
  readonly warnings: readonly { readonly code: "failed" | "singular" | "separation"; readonly message: string }[];
}

export function emptyTally(): Tally {
  return Object.fromEntries(TALLIES.map((name) => [name, 0])) as Tally;
}

export function addTally(total: Tally, part: Tally): void {
  for (const name of TALLIES) total[name] += part[name];
}

/** `fate` says what became of the failed replicates. */
export function describeRefits(seed: number, tally: Tally, fate: string): Refits {
  const { done, singular, separated, notConverged, diverged, degenerate } = tally;
  const failed = notConverged + diverged + degenerate;
  const share = (count: number): string => `${grouped(count)} of ${grouped(done)} refits`;
  const causes = Object.entries({
    "had counts that left nothing to estimate": degenerate,
    "had no finite estimate to test": diverged,
    "did not converge": notConverged,
  }).flatMap(([cause, count]) => (count > 0 ? `${grouped(count)} ${cause}` : []));
  const remarks = [
    ["failed", failed, `failed (${causes.join(", ")}), and ${fate}.`],
    ["singular", singular, "had a variance of 0 or a correlation of 1. They are included."],
    ["separation", separated, "had an infinite coefficient. They are included, except in its mean and spread."],
  ] as const;
  const warnings = remarks.flatMap(([code, count, text]) =>
    count > 0 ? { code, message: `${share(count)} ${text}` } : [],
  );
  return {
    seed,
    replicates: done,
    failed,
    failures: { notConverged, diverged, degenerate },
    singular,
    separated,
    warnings,
  };
}

/** For a result that needs only the tally, and so can be shown at any time. */
export function tallyCollector<Result>(
  head: Replicates,
  result: (tally: Tally) => Result,
): Collector<Result, Result & ReplicateProgress> {
  return { result, progress: (tally) => ({ completed: tally.done, total: head.replicates, ...result(tally) }) };
}

/** The numbers that are kept of each replicate. */
export function rowWidth({ quantities = [], level, predicted }: RefitJob): number {
  return quantities.length * (level ? 4 : 1) + (predicted?.design.rows ?? 0);
}

function isSignificant({ critical, test }: RefitJob, statistic: number, denominatorDf: number): boolean {
  if (!test || denominatorDf === Infinity) return statistic >= critical!;
  return fUpper(statistic / test.df, test.df, denominatorDf) <= test.alpha;
}

export function refitJob(job: RefitJob): (first: number, count: number) => Batch {
  const { critical, side, adjusted, level, quantities = [], predicted } = job;
  const { family } = job.refitted.design;
  const length = recordWidth(job);
  const { size } = designLayout(job.refitted.design);
  const width = rowWidth(job);
  return (first, count) => {
    const records = refitRecords(job, first, count);
    const tally = { ...emptyTally(), done: count };
    const rows = new Float64Array(count * width).fill(NaN);
    /** Each refit's parameters, by where its means go. */
    const fitted = new Map<number, Float64Array>();
    for (let r = 0, at = 0; r < count; r++, at += length) {
      const outcome = records[at + REFIT_FIELD.outcome];
      const statistic = records[at + REFIT_FIELD.statistic];
      const separated = outcome === OUTCOME.separated;
      if (outcome > OUTCOME.separated || (critical !== undefined && Number.isNaN(statistic))) {
        tally[separated ? "diverged" : outcome === OUTCOME.notConverged ? "notConverged" : "degenerate"]++;
        continue;
      }
      tally.singular += records[at + REFIT_FIELD.singular];
      tally.separated += Number(separated);
      const values = at + REFIT_FIELD.values;
      tally.rejected += Number(
        isSignificant(job, statistic, records[at + REFIT_FIELD.denominatorDf]) &&
          !(side && side.sign * records[values + side.place] <= 0),
      );
      let next = r * width;
      if (predicted) {
        // A huge value gives the right means where an infinite one would not. One that only this refit lacks gives none.
        const own = records.slice(values, values + size);
        for (const { place, estimate } of quantities) {
          if (Number.isNaN(records[values + size + place]) && !Number.isNaN(estimate)) own[place] = NaN;
        }
        fitted.set(next + width - predicted.design.rows, own);
      }
      for (let j = values; j < values + size; j++) records[j] += records[j + size];
      const pivots = adjusted && level ? splitPivots(records.subarray(values + 3 * size), size) : undefined;
      for (const quantity of quantities) {
        const value = valueOf(quantity, records, values);
        rows[next++] = value;
        if (!level) continue;
        const error = errorOf(quantity, value, records[values + 2 * size + quantity.place]);
        const limits = waldLimits(
          { ...quantity, estimate: value },
          error,
          pivotAt(pivots, quantity.place),
          family,
          level,
        );
        rows.set([error, ...limits], next);
        next += 3;
      }
    }
    if (predicted) {
      const means = replicateMeans(predicted, join(Float64Array, [...fitted.values()]));
      const each = predicted.design.rows;
      [...fitted.keys()].forEach((at, k) => rows.set(means.subarray(k * each, (k + 1) * each), at));
    }
    return { tally, rows };
  };
}
