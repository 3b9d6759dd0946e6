import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import type { ConfintOptions, ConfintProgress, Interval } from "../inference/confint.ts";
import { loadFor } from "./on-demand.ts";
import { runTask } from "./run.ts";

/** Profile-likelihood, Wald or cluster-robust intervals for the coefficients, dispersion, SDs and correlations. */
export async function confint(
  model: Model,
  options: ConfintOptions & RunOptions<ConfintProgress> = {},
): Promise<Interval[]> {
  const [{ immediateIntervals, prepareConfint }, own] = await loadFor(() => import("../inference/confint.ts"), options);
  const request = prepareConfint(model, own);
  return immediateIntervals(request) ?? runTask("confint", request, own);
}
