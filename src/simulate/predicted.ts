// The means that a bootstrap follows from refit to refit.
import { join } from "../core/arrays.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { designOf, forecast, readOptions } from "../predict/forecast.ts";
import { resolveEffects } from "../predict/scope.ts";
import type { ScopeOptions, Scopes } from "../predict/scope.ts";
import type { Predicted } from "../wasm/refits.ts";

export interface PredictedOptions extends ScopeOptions {
  data: Data;
}

export interface PredictedHead {
  readonly scope: Scopes;
  /** As in `Design`. */
  readonly inputRows: number;
  readonly kept: readonly number[];
  /** The model's own, for each kept row. */
  readonly means: readonly number[];
  /** Whether the mean rests on an aliased or an infinite coefficient, which no replicate can move. */
  readonly stuck: readonly boolean[];
}

export type PredictedPlan = [PredictedHead, Predicted];

export function planPredicted(model: Model, options: PredictedOptions): PredictedPlan {
  const scoping = readOptions(model, options, ["data"]);
  const design = designOf(model, options.data, { response: false, groups: scoping.labelled }, false);
  // Replicates report the user's parameters, so the effects stay the user's too.
  const effects = resolveEffects({ ...model, parameters: { ...model.parameters, scaled: undefined } }, scoping, design);
  if (effects.some(({ scope, fitted }) => scope === "posterior" || fitted.some((place) => place >= 0))) {
    const message =
      "Each replicate has other groups, so a bootstrap says nothing about a fitted one. " +
      'Use the scope "marginal" or "typical", or give effects. For a fitted group, predict has the interval.';
    throw new CountmixError("unsupported", message, { option: "scope" });
  }
  const head = forecast(model, scoping, design, {}, (rows) => {
    const [mean, , error] = rows.intervals(0.025);
    const kept = Array.from(mean, (_, i) => design.kept?.[i] ?? i);
    return { inputRows: design.inputRows, kept, means: Array.from(mean), stuck: Array.from(error, Number.isNaN) };
  });
  return [
    head,
    {
      design,
      effects: join(
        Float64Array,
        effects.map(({ means }) => means),
      ),
      marginal: effects.map(({ scope }) => Number(scope === "marginal")),
    },
  ];
}
