// A diagnosis in two stages: the data first, which names the levels worth leaving out, and then all the refits.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import { describeInfluence, largestPlaces } from "../diagnostics/influence.ts";
import { planDiagnosis } from "../diagnostics/plan.ts";
import { assembleDiagnosis } from "../diagnostics/result.ts";
import type { DiagnoseOptions, Diagnosis } from "../diagnostics/types.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { CHECK_FIELD } from "../wasm/diagnose.ts";
import { OUTCOME } from "../wasm/refits.ts";
import { runBatches, runTask } from "./run.ts";

export async function runDiagnosis(
  model: Model,
  options: DiagnoseOptions & RunOptions<ReplicateProgress>,
): Promise<Diagnosis> {
  const plan = planDiagnosis(model, options);
  const { job, replicates } = plan;
  const { signal, workers } = options;
  const request = { ...job, covariance: model.parameters.covariance };
  const { record, influences } = await runTask("inspect", request, { signal, workers });
  if (record[CHECK_FIELD.outcome] > OUTCOME.separated) {
    const message = "diagnose needs a fit that has converged, and this one has not. Try a simpler model.";
    throw new CountmixError("not-estimable", message);
  }
  const most = Math.min(Math.max(Math.round(replicates / 10), 10), 100);
  const omissions = influences.flatMap((rough, factor) =>
    rough.length > 1 ? largestPlaces(rough, most).map((level) => ({ factor, level })) : [],
  );
  const records: Float64Array[] = [];
  const onBatch = (batch: Float64Array[]): void => {
    for (const each of batch) records.push(each);
    const completed = records.length - omissions.length;
    if (completed > 0) return options.onProgress?.({ completed, total: replicates });
  };
  const range = { first: -omissions.length, count: omissions.length + replicates };
  await runBatches("diagnose", { ...job, omissions }, range, onBatch, options);
  const influence = job.factors.map((own, f) => {
    const refits = omissions.flatMap(({ factor, level }, k) => (factor === f ? [[level, records[k]] as const] : []));
    return describeInfluence(model, job.design, own, refits);
  });
  return assembleDiagnosis(model, plan, record, records.slice(omissions.length), influence);
}
