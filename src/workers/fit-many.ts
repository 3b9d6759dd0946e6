import type { Data } from "../core/frame.ts";
import type { RunOptions } from "../core/options.ts";
import { prepareMany } from "../fit/many/request.ts";
import type { FitManyOptions } from "../fit/many/request.ts";
import type { ManyFits } from "../fit/many/result.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { loadFor } from "./on-demand.ts";

/** Fits one model to each of many responses, on all cores. The data are copied before this returns. */
export async function fitMany(
  formula: string,
  data: Data,
  options: FitManyOptions & RunOptions<ReplicateProgress>,
): Promise<ManyFits> {
  const request = prepareMany(formula, data, options);
  const load = () => Promise.all([import("./many-run.ts"), import("../fit/many/result.ts")]);
  const [[{ fitEach }, { gatherFits }], own] = await loadFor(load, {
    ...options,
    responses: [],
    structures: undefined,
  });
  return gatherFits(await fitEach(request, own));
}
