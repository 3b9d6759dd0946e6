import { checkLimit } from "../core/limits.ts";
import { checkInteger, RUN_OPTIONS } from "../core/options.ts";

const MAX_REPLICATES = 1_000_000_000;
/** Numbers that one result may hold: replicates times the counts or estimates of each. */
export const MAX_KEPT = 100_000_000;

export interface ReplicateOptions {
  /** By default 1,000; for `simulate`, 1. */
  replicates?: number;
  /** A whole number. If it is left out, one is drawn, and the result reports it. */
  seed?: number;
}

export interface Replicates {
  readonly seed: number;
  readonly replicates: number;
}

/** How many replicates have finished, and how many there will be. */
export interface ReplicateProgress {
  readonly completed: number;
  readonly total: number;
}

export const REPLICATE_OPTIONS = ["replicates", "seed", ...RUN_OPTIONS];

export function readSeed(seed: unknown = crypto.getRandomValues(new Uint32Array(1))[0]): number {
  return checkInteger("seed", seed, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
}

export function readReplicates(options: ReplicateOptions, usual = 1000): Replicates {
  const { seed, replicates = usual } = options;
  if (Number.isInteger(replicates))
    checkLimit(replicates, MAX_REPLICATES, "replicates", "Use fewer.", { option: "replicates" });
  return { seed: readSeed(seed), replicates: checkInteger("replicates", replicates, 1, MAX_REPLICATES) };
}
