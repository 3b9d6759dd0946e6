// The work behind the functions of power.ts.
import type { Model } from "../core/model.ts";
import { checkFraction, checkInteger, invalidOption } from "../core/options.ts";
import type { RunOptions } from "../core/options.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { collectPower, planCurve, preparePower } from "../simulate/power.ts";
import type { Power, PowerHead, PowerOptions } from "../simulate/power.ts";
import type { Plan } from "../simulate/refits.ts";
import { searchGroups } from "../simulate/sample-size.ts";
import type { SampleSize } from "../simulate/sample-size.ts";
import { collectStudy, planStudy } from "../simulate/study.ts";
import type { Study, StudyOptions } from "../simulate/study.ts";
import type { CurveOptions, CurveProgress, PowerCurve, SampleSizeOptions } from "./power.ts";
import { runPlan } from "./refits.ts";

export async function runPower(
  model: Model,
  options: PowerOptions & RunOptions<Power & ReplicateProgress>,
): Promise<Power> {
  const planner = preparePower(model, options, ["groups", "ratio"]);
  return runPlan(planner.at(options.groups, options.ratio), collectPower, options);
}

/** Runs points one after another, and reports on all of them so far. */
function pointRunner(
  { signal, workers, onProgress }: RunOptions<CurveProgress>,
  planned = 0,
): (plan: Plan<PowerHead>) => Promise<Power> {
  const points: Power[] = [];
  const report = ({ completed, total, ...point }: Power & ReplicateProgress): void =>
    onProgress!({
      seed: point.seed,
      completed: points.length * total + completed,
      total: Math.max(planned, points.length + 1) * total,
      points: [...points, point],
    });
  return async (plan) => {
    points.push(await runPlan(plan, collectPower, { signal, workers, onProgress: onProgress && report }));
    return points[points.length - 1];
  };
}

export async function runCurve(model: Model, options: CurveOptions & RunOptions<CurveProgress>): Promise<PowerCurve> {
  const plans = planCurve(preparePower(model, options, ["groups", "ratios"]), options.groups, options.ratios);
  const run = pointRunner(options, plans.length);
  const points = [];
  for (const plan of plans) points.push(await run(plan));
  return { seed: points[0].seed, points };
}

export async function runSearch(
  model: Model,
  options: SampleSizeOptions & RunOptions<CurveProgress>,
): Promise<SampleSize> {
  const planner = preparePower(model, options, ["ratio", "target", "step", "maxGroups"]);
  const { ratio, margin, alpha = 0.05 } = options;
  const target = checkFraction("target", options.target ?? 0.8);
  const step = checkInteger("step", options.step ?? planner.round(), 1, 1e6);
  const most = checkInteger("maxGroups", options.maxGroups ?? Math.max(5000, step), Math.max(4, step), 1e7);
  if (target <= alpha) throw invalidOption("target", "above alpha", target);
  const run = pointRunner(options);
  return searchGroups(
    (groups) => {
      const plan = planner.at(groups, ratio);
      if (margin !== undefined && (plan.head.ratio - margin) * (1 - margin) <= 0)
        throw invalidOption("ratio", `${margin > 1 ? "below" : "above"} the margin of ${margin}`, plan.head.ratio);
      if (margin === undefined && plan.head.ratio === 1)
        throw invalidOption("ratio", "other than 1, since no study can find an effect of 0", 1);
      return run(plan);
    },
    target,
    step,
    most,
  );
}

export async function runStudy(
  model: Model,
  options: StudyOptions & RunOptions<Study & ReplicateProgress>,
): Promise<Study> {
  return runPlan(planStudy(model, options), collectStudy, options);
}
