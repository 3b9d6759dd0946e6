import { CountmixError } from "../core/errors.ts";
import { linkOf } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkKeys, checkModel, invalidOption, RUN_OPTIONS } from "../core/options.ts";
import type { RunOptions } from "../core/options.ts";
import { fittedFrame } from "../fit/rows.ts";
import { readLevel } from "../inference/wald.ts";
import type { GroupRate } from "../predict/group-rates.ts";
import { readSeed } from "../simulate/options.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { runTask } from "./run.ts";

export interface GroupRateOptions {
  /** The grouping factor. It may be left out where there is only one. */
  group?: string;
  /** The ratio that `exceedance` is about; 1 by default. */
  threshold?: number;
  /** Of the intervals; 0.95 by default. */
  level?: number;
  /** Of the draws behind the ranks' intervals; 1 by default. */
  seed?: number;
}

/** Each level's shrunken ratio to what is expected of it, and its rank, both with intervals. */
export async function groupRates(
  model: Model,
  options: GroupRateOptions & RunOptions<ReplicateProgress> = {},
): Promise<GroupRate[]> {
  checkModel(model, "groupRates");
  checkKeys(options, ["group", "threshold", "level", "seed", ...RUN_OPTIONS]);
  fittedFrame(model, "groupRates");
  const groups = [...new Set(model.varianceComponents.map(({ group }) => group))];
  if (groups.length === 0)
    throw new CountmixError("unsupported", "groupRates needs a random intercept, such as (1 | hospital).");
  if (linkOf(model) === "probit")
    throw new CountmixError("unsupported", "Under the probit link an effect is no ratio. Use randomEffects.");
  const { group = groups.length === 1 ? groups[0] : undefined, threshold = 1, seed = 1 } = options;
  if (!(Number.isFinite(threshold) && threshold > 0)) throw invalidOption("threshold", "a positive ratio", threshold);
  const request = { model, threshold, level: readLevel(options.level), seed: readSeed(seed) };
  return runTask("groupRates", { ...request, group: checkChoice("group", group, groups) }, options);
}
