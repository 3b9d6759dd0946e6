// The means that a bootstrap follows from refit to refit.
import { join } from "../core/arrays.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { designOf, forecast, readOptions } from "../predict/forecast.ts";
import { resolveEffects } from "../predict/scope.ts";
import type { ScopeOptions, Scopes } from "../predict/scope.ts";
import type { Predicted } from "../wasm/simulate.ts";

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
}

export function planPredicted(model: Model, options: PredictedOptions): [PredictedHead, Predicted] {
  const scoping = readOptions(model, options, ["data"]);
  const design = designOf(model, options.data, { response: false, groups: scoping.labelled }, false);
  const effects = resolveEffects(model, scoping, design);
  if (effects.some(({ scope, fitted }) => scope === "posterior" || fitted.some((place) => place >= 0))) {
    const message =
      "Each replicate has other groups, so a bootstrap says nothing about a fitted one. " +
      'Use the scope "marginal" or "typical", or give effects. For a fitted group, predict has the interval.';
    throw new CountmixError("unsupported", message, { option: "scope" });
  }
  const { scope, means } = forecast(model, scoping, design, {}, (rows) => ({ means: Array.from(rows.means(0)[0]) }));
  return [
    { scope, inputRows: design.inputRows, kept: means.map((_, i) => design.kept?.[i] ?? i), means },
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
