// A simulation study: how well a model's estimates and intervals recover a known truth.
import { hasTrials, linkOf, traitsOf } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { checkKeys, invalidOption } from "../core/options.ts";
import { scaledSource } from "../core/scaled.ts";
import { listParameters } from "../inference/parameters.ts";
import type { Parameter } from "../inference/parameters.ts";
import { readLevel } from "../inference/wald.ts";
import { planStudyRows } from "./designs.ts";
import { Moments, shareError } from "./moments.ts";
import { readReplicates, REPLICATE_OPTIONS } from "./options.ts";
import type { ReplicateProgress, Replicates } from "./options.ts";
import { PLANNED_OPTIONS } from "./planned.ts";
import type { PlannedOptions } from "./planned.ts";
import { designParameters } from "./quantities.ts";
import { describeRefits, tallyCollector } from "./refits.ts";
import type { Collector, Plan, Refits } from "./refits.ts";

export interface StudyOptions extends PlannedOptions {
  /** Of the intervals whose coverage is counted; by default 0.95. */
  level?: number;
  /** True values by term, for terms that the true model lacks or that mean something else in the analysis. */
  truth?: Readonly<Record<string, number>>;
}

type Figure = "bias" | "empiricalError" | "modelError" | "rmse" | "coverage";

/**
 * `empiricalError` is the standard deviation of the estimates, `modelError` the mean of their standard errors, and
 * `coverage` the share of Wald intervals that hold the truth.
 */
export interface Performance extends Readonly<Record<Figure, number>> {
  /** A coefficient of the zero part is called `zero~NAME`. */
  readonly term: string;
  /** NaN if it is not known, as are then the bias, RMSE and coverage. */
  readonly truth: number;
  readonly mean: number;
  /** How much each figure would vary from seed to seed. */
  readonly mcError: Readonly<Record<Figure, number>>;
  /** How many replicates gave it a value, and how many of those values are infinite. */
  readonly used: number;
  readonly infinite: number;
}

export interface Study extends Refits {
  readonly level: number;
  readonly parameters: readonly Performance[];
}

export interface StudyHead extends Replicates {
  readonly level: number;
  readonly parameters: readonly { readonly term: string; readonly kind: Parameter["kind"]; readonly truth: number }[];
}

export function planStudy(model: Model, options: StudyOptions): Plan<StudyHead> {
  checkKeys(options, ["level", "truth", ...PLANNED_OPTIONS, ...REPLICATE_OPTIONS]);
  const { seed, replicates } = readReplicates(options);
  const { truth: given = {} } = options;
  const level = readLevel(options.level);
  const { truth, refitted, adjusted } = planStudyRows(model, "simulationStudy", options);
  const quantities = designParameters(model, refitted.design);
  const known = new Map(listParameters(model).map(({ term, estimate }) => [term, estimate]));
  // A parameter has a true value only where both models put it on one scale.
  const [own, other] = [truth, refitted.design].map(({ family }) => traitsOf(family).dispersion?.variance);
  const relinked = linkOf(truth) !== linkOf(refitted.design);
  for (const { term, kind } of quantities) {
    if (
      kind.startsWith("dispersion")
        ? own !== other
        : relinked && hasTrials(refitted.design.family) && !term.startsWith("zero~")
    )
      known.delete(term);
  }
  checkKeys(
    given,
    quantities.map(({ term }) => term),
  );
  for (const [term, value] of Object.entries(given)) {
    if (!Number.isFinite(value)) throw invalidOption("truth", "an object of finite numbers", value);
    known.set(term, value);
  }
  const parameters = quantities.map(({ term, kind }) => ({
    term,
    kind,
    truth: known.get(term) ?? NaN,
  }));
  return {
    head: { seed, replicates, level, parameters },
    job: {
      seed,
      source: scaledSource(model, truth),
      refitted,
      errors: true,
      adjusted,
      quantities,
      level,
    },
  };
}

export function collectStudy(head: StudyHead): Collector<Study, Study & ReplicateProgress> {
  const { seed, level, parameters } = head;
  const sums = parameters.map(({ truth }) => ({ estimates: new Moments(truth), errors: new Moments(), covered: 0 }));

  function performance({ term, kind, truth }: StudyHead["parameters"][number], j: number): Performance {
    const { estimates, errors, covered } = sums[j];
    const { mean, meanError, sd, sdError, rms, rmsError } = estimates.summary();
    const reported = errors.summary();
    const used = estimates.count + estimates.infinite;
    const unknown = Number.isFinite(truth) ? 0 : NaN;
    const coverage = kind === "correlation" && errors.count === 0 ? NaN : covered / used + unknown;
    return {
      term,
      truth,
      mean,
      bias: mean - truth,
      empiricalError: sd,
      modelError: reported.mean,
      rmse: rms + unknown,
      coverage,
      mcError: {
        bias: meanError,
        empiricalError: sdError,
        modelError: reported.meanError,
        rmse: rmsError + unknown,
        coverage: shareError(coverage, used),
      },
      used,
      infinite: estimates.infinite,
    };
  }

  return {
    ...tallyCollector(head, (tally) => ({
      ...describeRefits(seed, tally, "are left out of every figure"),
      level,
      parameters: parameters.map(performance),
    })),
    add(rows) {
      for (let at = 0; at < rows.length;) {
        for (let j = 0; j < sums.length; j++, at += 4) {
          const { truth } = parameters[j];
          const [estimate, error, low, high] = rows.subarray(at, at + 4);
          sums[j].estimates.add(estimate);
          if (Number.isFinite(estimate)) sums[j].errors.add(error);
          sums[j].covered += Number(estimate === truth || (low <= truth && truth <= high));
        }
      }
    },
  };
}
