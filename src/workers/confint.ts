import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import { immediateIntervals, prepareConfint } from "../inference/confint.ts";
import type { ConfintOptions, ConfintProgress, Interval } from "../inference/confint.ts";
import { runTask } from "./run.ts";

/** Profile-likelihood, Wald or cluster-robust intervals for the coefficients, dispersion, SDs and correlations. */
export async function confint(
  model: Model,
  options: ConfintOptions & RunOptions<ConfintProgress> = {},
): Promise<Interval[]> {
  const request = prepareConfint(model, options);
  return immediateIntervals(request) ?? runTask("confint", request, options);
}
