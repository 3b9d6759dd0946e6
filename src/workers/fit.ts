import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import { type FitOptions, prepareFit } from "../fit/request.ts";
import { type FitProgress, withFrame } from "../fit/run.ts";
import { runTask } from "./run.ts";

/** Fits a model in a worker. The columns that it uses are copied before this returns, so `data` may then change. */
export async function fit(
  formula: string,
  data: Data,
  options: FitOptions & RunOptions<FitProgress> = {},
): Promise<Model> {
  const request = prepareFit(formula, data, options);
  return withFrame(await runTask("fit", request, options), request.frame);
}
