import type { Data } from "../core/frame.ts";
import type { RunOptions } from "../core/options.ts";
import { prepareMany } from "../fit/many/request.ts";
import type { FitManyOptions } from "../fit/many/request.ts";
import type { ManyFits } from "../fit/many/result.ts";
import type { ReplicateProgress } from "../simulate/options.ts";

/** Fits one model to each of many responses, on all cores. The data are copied before this returns. */
export async function fitMany(
  formula: string,
  data: Data,
  options: FitManyOptions & RunOptions<ReplicateProgress>,
): Promise<ManyFits> {
  const [request, own] = [prepareMany(formula, data, options), { ...options }];
  const [{ fitEach }, { gatherFits }] = await Promise.all([import("./many-run.ts"), import("../fit/many/result.ts")]);
  return gatherFits(await fitEach(request, own));
}
