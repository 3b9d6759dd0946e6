import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import type { DiagnoseOptions, Diagnosis } from "../diagnostics/types.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { loadFor } from "./on-demand.ts";

/** Checks a fit against counts that are simulated from it and refitted. */
export async function diagnose(
  model: Model,
  options: DiagnoseOptions & RunOptions<ReplicateProgress> = {},
): Promise<Diagnosis> {
  const [{ runDiagnosis }, own] = await loadFor(() => import("./diagnosis-run.ts"), options);
  return runDiagnosis(model, own);
}
