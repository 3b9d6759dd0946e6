import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import { collectBootstrapTest, planBootstrapTest } from "../simulate/bootstrap-test.ts";
import type { BootstrapTest } from "../simulate/bootstrap-test.ts";
import { collectBootstrap, planBootstrap } from "../simulate/bootstrap.ts";
import type { Bootstrap, BootstrapOptions, BootstrapProgress } from "../simulate/bootstrap.ts";
import type { ReplicateOptions, ReplicateProgress } from "../simulate/options.ts";
import { runPlan } from "./refits.ts";

/** Standard errors and percentile intervals, from refits to simulated counts or to resampled groups. */
export async function bootstrap(
  model: Model,
  options: BootstrapOptions & RunOptions<BootstrapProgress> = {},
): Promise<Bootstrap> {
  return runPlan(planBootstrap(model, options), collectBootstrap, options);
}

/** The likelihood-ratio test of `compare`, with its p-value from counts simulated under the smaller model. */
export async function bootstrapTest(
  smaller: Model,
  larger: Model,
  options: ReplicateOptions & RunOptions<BootstrapTest & ReplicateProgress> = {},
): Promise<BootstrapTest> {
  return runPlan(planBootstrapTest(smaller, larger, options), collectBootstrapTest, options);
}
