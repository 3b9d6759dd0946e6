// The fits of many responses as one table.
import type { Estimate } from "../../core/model.ts";
import type { Fitted, ResponseFit } from "./job.ts";

export interface ResponseEstimate extends Estimate {
  readonly response: string;
  /** Benjamini and Hochberg's, among the responses that have a p-value for this term. */
  readonly adjustedPValue: number;
}

export interface ManyFits {
  /** By response, and within each by term. */
  readonly rows: readonly ResponseEstimate[];
  readonly fits: readonly ResponseFit[];
}

export function gatherFits(all: readonly Fitted[]): ManyFits {
  const rows = all.flatMap(({ fit: { response }, estimates }) =>
    estimates.map((estimate) => ({ response, ...estimate, adjustedPValue: NaN })),
  );
  const byTerm = new Map<string, typeof rows>(rows.map(({ term }) => [term, []]));
  for (const row of rows) if (row.pValue >= 0) byTerm.get(row.term)!.push(row);
  for (const tests of byTerm.values()) {
    tests.sort((a, b) => a.pValue - b.pValue);
    // The least of m p(j) / j over the ranks j from a test's own upwards.
    for (let rank = tests.length, least = 1; rank > 0; rank--) {
      least = Math.min(least, (tests.length * tests[rank - 1].pValue) / rank);
      tests[rank - 1].adjustedPValue = least;
    }
  }
  return { rows, fits: all.map(({ fit }) => fit) };
}
