import type { Data, Frame } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { learnDesign } from "../design/build.ts";
import { withEngine } from "../wasm/engine.ts";
import { EngineFit } from "../wasm/fit.ts";
import { writeInput } from "../wasm/input.ts";
import { assembleModel } from "./assemble.ts";
import { checkGrid, checkIdentified, checkVariation } from "./checks.ts";
import { prepareFit } from "./request.ts";
import type { FitOptions, FitRequest } from "./request.ts";

/** The state of the search for the maximum. */
export interface FitProgress {
  readonly iteration: number;
  readonly logLik: number;
}

/** The fitted model, without its frame: whoever asked has that already. */
export function runFit(
  { description, quadrature, reference, frame }: FitRequest,
  report?: (progress: FitProgress) => void,
): Model {
  const { spec, design } = learnDesign(description, frame, reference);
  checkGrid(design, quadrature);
  checkVariation(design);
  checkIdentified(design);
  return withEngine((engine) => {
    engine.onIteration = report && ((iteration, logLik) => report({ iteration, logLik }));
    const fit = new EngineFit(engine, design, writeInput(engine, design), quadrature);
    return assembleModel(fit, spec, frame, quadrature);
  });
}

export function withFrame(model: Model, frame: Frame): Model {
  return { ...model, frame };
}

/** Fits a model on the calling thread. `fit` does the same in a worker. */
export function fitSync(
  formula: string,
  data: Data,
  options: FitOptions & { onProgress?: (progress: FitProgress) => void } = {},
): Model {
  const request = prepareFit(formula, data, options);
  return withFrame(runFit(request, options.onProgress), request.frame);
}
