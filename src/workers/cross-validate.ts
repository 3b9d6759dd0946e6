import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { checkKeys, checkModel, invalidOption, RUN_OPTIONS } from "../core/options.ts";
import type { RunOptions } from "../core/options.ts";
import { toFrame } from "../data/frame.ts";
import { comparableModels } from "../inference/compare.ts";
import { readSeed } from "../simulate/options.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import type { CrossValidation, RankedValidation } from "../validate/score.ts";

export interface CrossValidationOptions extends RunOptions<ReplicateProgress> {
  /** The grouping factor or column whose levels are left out whole, or `"rows"`, the default. */
  by?: string;
  /** By default 10, or as many as there are levels if that is fewer. */
  folds?: number;
  /** Of the folds; 1 by default. */
  seed?: number;
  /** The fitted table, where `by` is a column that no model uses. */
  data?: Data;
}

/** How well a model predicts rows that it was not fitted to. Its code loads on first use. */
export function crossValidate(model: Model, options?: CrossValidationOptions): Promise<CrossValidation>;
/** Models of the same rows on the same folds, the best first. */
export function crossValidate(
  models: Readonly<Record<string, Model>>,
  options?: CrossValidationOptions,
): Promise<RankedValidation[]>;
export async function crossValidate(
  given: Model | Readonly<Record<string, Model>>,
  options: CrossValidationOptions = {},
): Promise<CrossValidation | RankedValidation[]> {
  const isOne = !given || given instanceof Promise || Array.isArray(given.coefficients);
  if (isOne) checkModel(given as Model, "crossValidate");
  const named = isOne ? undefined : comparableModels(given, "crossValidate");
  checkKeys(options, ["by", "folds", "seed", "data", ...RUN_OPTIONS]);
  const { by = "rows", seed = 1, data, ...rest } = options;
  if (typeof by !== "string") throw invalidOption("by", 'the name of a grouping factor, or "rows"', by);
  const request = { ...rest, by, seed: readSeed(seed), extra: data && by !== "rows" ? toFrame(data, [by]) : undefined };
  const { validate, rankValidations } = await import("./validation-run.ts");
  const results = await validate(named?.map(([, model]) => model) ?? [given as Model], request);
  const names = named?.map(([name]) => name);
  return names ? rankValidations(names, results) : results[0];
}
