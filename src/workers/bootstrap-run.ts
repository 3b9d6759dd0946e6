// The work behind the functions of bootstrap.ts.
import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import { collectBootstrapTest, planBootstrapTest } from "../simulate/bootstrap-test.ts";
import type { BootstrapTest } from "../simulate/bootstrap-test.ts";
import { collectBootstrap, planBootstrap } from "../simulate/bootstrap.ts";
import type { Bootstrap, BootstrapOptions, BootstrapProgress } from "../simulate/bootstrap.ts";
import type { ReplicateOptions, ReplicateProgress } from "../simulate/options.ts";
import type { PredictedPlan } from "../simulate/predicted.ts";
import { runPlan } from "./refits.ts";

export function runBootstrap(
  model: Model,
  options: BootstrapOptions & RunOptions<BootstrapProgress>,
  predicted?: PredictedPlan,
): Promise<Bootstrap> {
  return runPlan(planBootstrap(model, options, predicted), collectBootstrap, options);
}

export function runBootstrapTest(
  smaller: Model,
  larger: Model,
  options: ReplicateOptions & RunOptions<BootstrapTest & ReplicateProgress>,
): Promise<BootstrapTest> {
  return runPlan(planBootstrapTest(smaller, larger, options), collectBootstrapTest, options);
}
