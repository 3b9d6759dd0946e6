// From the records of a plan to a diagnosis.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { grouped } from "../core/text.ts";
import { describeRefits, emptyTally } from "../simulate/refits.ts";
import { CHECK_FIELD } from "../wasm/diagnose.ts";
import { normalQuantile } from "../wasm/distributions.ts";
import { OUTCOME } from "../wasm/refits.ts";
import { adjustedPValues, calibrate, envelope, steadier } from "./calibrate.ts";
import { LEAST_REPLICATES } from "./plan.ts";
import type { DiagnosisPlan } from "./plan.ts";
import type { Check, Diagnosis, Influence } from "./types.ts";
import { adviceOf, wordingOf } from "./wording.ts";

const ALPHA = 0.05;

export function assembleDiagnosis(
  model: Model,
  plan: DiagnosisPlan,
  data: Float64Array,
  replicates: readonly Float64Array[],
  influence: Influence[],
): Diagnosis {
  const tally = { ...emptyTally(), done: replicates.length };
  const records = [data];
  for (const record of replicates) {
    const outcome = record[CHECK_FIELD.outcome];
    if (outcome > OUTCOME.separated) tally[outcome === OUTCOME.degenerate ? "degenerate" : "notConverged"]++;
    else records.push(record);
    tally.singular += record[CHECK_FIELD.singular];
    tally.separated += Number(outcome === OUTCOME.separated);
  }
  if (records.length <= LEAST_REPLICATES) {
    const message = `Only ${records.length - 1} of ${grouped(tally.done)} replicates could be refitted, and the checks need ${LEAST_REPLICATES}. Use more replicates, or a simpler model.`;
    throw new CountmixError("not-estimable", message, { option: "replicates" });
  }

  const steady = steadier(records);
  const skipped: Diagnosis["skipped"][number][] = [];
  const made = plan.checks.flatMap((check) => {
    const wording = wordingOf(check, model);
    const calibrated = check.obstacle ? undefined : calibrate(records, check, steady);
    if (calibrated) return { ...calibrated, wording, subject: check.subject };
    const reason = check.obstacle ?? "The model's own terms leave no room for it.";
    skipped.push({ name: wording.name, label: wording.label, reason });
    return [];
  });
  const checks = adjustedPValues(made).map((adjustedPValue, k): Check => {
    const { wording, subject, observed, expected, low, high, pValue } = made[k];
    const { name, label, statistic } = wording;
    const figures = { observed, expected, low, high, pValue, adjustedPValue, flagged: adjustedPValue <= ALPHA };
    return {
      name,
      ...(subject !== undefined && { subject }),
      label,
      statistic,
      ...figures,
      ...adviceOf(wording, figures),
    };
  });

  const { starts } = plan.frequencies;
  const { rows } = plan.job.design;
  const refits = describeRefits(plan.job.seed, tally, "are left out of every check");
  return {
    logLik: model.logLik,
    checks,
    flagged: checks.some(({ flagged }) => flagged),
    skipped,
    ...refits,
    // A singular or separated refit has residuals like any other.
    warnings: refits.warnings.filter(({ code }) => code === "failed"),
    influence,
    frequencies: {
      scope: "marginal",
      from: Float64Array.from(starts),
      to: Float64Array.from(starts, (_, k) => (starts[k + 1] ?? Infinity) - 1),
      ...envelope(records, plan.frequencies),
    },
    quantiles: {
      scope: "conditional",
      theoretical: Float64Array.from(plan.quantiles.ranks, (rank) => normalQuantile((rank + 0.5) / rows)),
      ...envelope(records, plan.quantiles),
    },
  };
}
