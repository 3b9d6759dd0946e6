import type { Design, DesignSpec } from "../core/design.ts";
import type { Data, Frame } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { learnDesign } from "../design/build.ts";
import { EngineFit } from "../wasm/fit.ts";
import { withInput } from "../wasm/input.ts";
import type { WithInput } from "../wasm/input.ts";
import { assembleModel } from "./assemble.ts";
import { checkGrid, checkIdentified, checkVariation } from "./checks.ts";
import { prepareFit } from "./request.ts";
import type { FitOptions, FitRequest } from "./request.ts";

/** The state of the search for the maximum. */
export interface FitProgress {
  readonly iteration: number;
  readonly logLik: number;
}

function levelsIn(frame: Frame, { varianceComponents }: Model, term: number): readonly string[] | undefined {
  const column = frame.columns.get(varianceComponents[term].group);
  return column?.kind === "categorical" ? column.levels : undefined;
}

export interface FitSettings {
  readonly report?: (progress: FitProgress) => void;
  readonly run?: WithInput;
  /** Leaves out of the model all that only its readers need. */
  readonly brief?: boolean;
}

export function fitDesign(design: Design, spec: DesignSpec, request: FitRequest, settings: FitSettings = {}): Model {
  const { quadrature } = request;
  const { report, run = withInput, brief = false } = settings;
  checkGrid(design, quadrature);
  checkVariation(design);
  checkIdentified(design);
  return run(design, (engine, input) => {
    engine.onIteration = report && ((iteration, logLik) => report({ iteration, logLik }));
    return assembleModel(new EngineFit(engine, design, input, quadrature), spec, request, brief);
  });
}

function fitRequest(request: FitRequest, report?: (progress: FitProgress) => void): Model {
  const { spec, design } = learnDesign(request.description, request.frame, request.reference);
  return fitDesign(design, spec, request, { report });
}

/** The fitted model, without its frame or any list of labels that is in it: whoever asked has those already. */
export function runFit(request: FitRequest, report?: (progress: FitProgress) => void): Model {
  const model = fitRequest(request, report);
  const effects = model.effects!.map((own, term) =>
    own.labels === levelsIn(request.frame, model, term) ? { ...own, labels: [] } : own,
  );
  return { ...model, effects };
}

/** Completes what `runFit` returns. */
export function withFrame(model: Model, frame: Frame): Model {
  const effects = model.effects!.map((own, term) =>
    own.labels.length > 0 ? own : { ...own, labels: levelsIn(frame, model, term)! },
  );
  return { ...model, effects, frame };
}

/** Fits a model on the calling thread. `fit` does the same in a worker. */
export function fitSync(
  formula: string,
  data: Data,
  options: FitOptions & { onProgress?: (progress: FitProgress) => void } = {},
): Model {
  const request = prepareFit(formula, data, options);
  return Object.assign(fitRequest(request, options.onProgress), { frame: request.frame });
}
