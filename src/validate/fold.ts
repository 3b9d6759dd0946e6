// One fold: a fit to the other rows, and what it says of these.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { applyDesign } from "../design/build.ts";
import { fitDesign } from "../fit/run.ts";
import { byInputRow, forecast } from "../predict/forecast.ts";
import { readScope } from "../predict/scope.ts";
import { takeRows } from "../simulate/rows.ts";

export interface FoldRequest extends Required<Pick<Model, "spec" | "frame" | "quadrature">> {
  /** Rows of the frame. */
  readonly kept: Int32Array;
  readonly heldOut: Int32Array;
}

/** By held-out row. NaN where the other rows cannot tell its mean. */
export interface FoldResult {
  readonly predicted: Float64Array;
  readonly scores: Float64Array;
  readonly converged: boolean;
}

/** The columns stay the model's own, so a level that only the fold has is aliased, and costs its own rows alone. */
function fitOthers({ spec, frame: all, quadrature, kept }: FoldRequest): Model {
  const frame = takeRows(all, kept);
  const design = applyDesign(spec, frame);
  try {
    return { ...fitDesign(design, spec, { description: spec, quadrature, inference: "asymptotic", frame }), frame };
  } catch (error) {
    if (!(error instanceof CountmixError)) throw error;
    const message = `With a fold left out, the model cannot be fitted: try more folds, or smaller groups. ${error.message}`;
    throw new CountmixError(error.code, message, error.details);
  }
}

export function runFold(request: FoldRequest): FoldResult {
  const model = fitOthers(request);
  const design = applyDesign(model.spec, takeRows(request.frame, request.heldOut));
  return forecast(model, readScope(model, { scope: "posterior" }), design, {}, (rows) => ({
    predicted: byInputRow(design, rows.moments()[0]),
    scores: byInputRow(design, rows.logProbabilities()),
    converged: model.converged,
  }));
}
