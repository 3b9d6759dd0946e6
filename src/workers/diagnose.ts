import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import type { DiagnoseOptions, Diagnosis } from "../diagnostics/types.ts";
import type { ReplicateProgress } from "../simulate/options.ts";

/** Checks a fit against counts that are simulated from it and refitted. Its code loads on first use. */
export async function diagnose(
  model: Model,
  options: DiagnoseOptions & RunOptions<ReplicateProgress> = {},
): Promise<Diagnosis> {
  return (await import("./diagnosis-run.ts")).runDiagnosis(model, options);
}
