import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import type { BootstrapTest } from "../simulate/bootstrap-test.ts";
import type { Bootstrap, BootstrapOptions, BootstrapProgress } from "../simulate/bootstrap.ts";
import type { ReplicateOptions, ReplicateProgress } from "../simulate/options.ts";
import { planPredicted } from "../simulate/predicted.ts";
import { loadFor } from "./on-demand.ts";

const code = () => import("./bootstrap-run.ts");

/** Standard errors and percentile intervals, from refits to simulated counts or to resampled groups. */
export async function bootstrap(
  model: Model,
  options: BootstrapOptions & RunOptions<BootstrapProgress> = {},
): Promise<Bootstrap> {
  // Planning the predictions copies their data.
  const predicted = options?.predict === undefined ? undefined : planPredicted(model, options.predict);
  const [{ runBootstrap }, own] = await loadFor(code, predicted ? { ...options, predict: undefined } : options);
  return runBootstrap(model, own, predicted);
}

/** The likelihood-ratio test of `compare`, with its p-value from counts simulated under the smaller model. */
export async function bootstrapTest(
  smaller: Model,
  larger: Model,
  options: ReplicateOptions & RunOptions<BootstrapTest & ReplicateProgress> = {},
): Promise<BootstrapTest> {
  const [{ runBootstrapTest }, own] = await loadFor(code, options);
  return runBootstrapTest(smaller, larger, own);
}
