// The designs that replicates are drawn from and fitted to.
import type { Design, ModelDescription } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Frame } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { quote } from "../core/text.ts";
import { applyDesign, learnDesign } from "../design/build.ts";
import { fittedDesign } from "../fit/rows.ts";
import { checkGrid, checkIdentified } from "../fit/checks.ts";
import { checkInference } from "../fit/request.ts";
import { inestimableRows } from "../inference/estimable.ts";
import type { Refitted } from "../wasm/refits.ts";
import { studyDesign } from "./layout.ts";
import type { StudyLayout } from "./layout.ts";
import { readAnalysis } from "./planned.ts";
import type { PlannedOptions } from "./planned.ts";
import { NO_RESPONSE, simulationColumns, simulationFrame, takeRows } from "./rows.ts";

/** The fitted rows, for refitting to simulated counts. */
export function unweightedDesign(model: Model, purpose: string, remedy: string): Design {
  const design = fittedDesign(model, purpose);
  if (!design.weights?.some((weight) => weight !== 1)) return design;
  const message = `${purpose} cannot refit simulated counts with the weights ${quote(model.spec.weights)}, which say nothing of how counts arise. ${remedy}`;
  throw new CountmixError("unsupported", message, { column: model.spec.weights });
}

/** The frame without the rows that a design left out, or that have no exposure or trials and so would tell nothing. */
function informativeRows(frame: Frame, { rows, kept, parts: [fixed], trials }: Design): Frame {
  const used = new Int32Array(rows)
    .map((_, i) => (fixed.offset?.[i] === -Infinity || trials?.[i] === 0 ? -1 : (kept?.[i] ?? i)))
    .filter((row) => row >= 0);
  if (used.length > 0) return used.length === frame.rows ? frame : takeRows(frame, used);
  throw new CountmixError("invalid-data", "No row of the data has every predictor and some exposure.");
}

function estimableDesign(model: Model, frame: Frame): Design {
  const design = applyDesign(model.spec, frame, NO_RESPONSE);
  const [unknown] = inestimableRows(model, design);
  if (unknown === undefined) return design;
  const row = (design.kept?.[unknown] ?? unknown) + 1;
  const message = `The mean of row ${row} depends on an aliased coefficient, so no count can be drawn for it. Leave such rows out.`;
  throw new CountmixError("not-estimable", message, { row });
}

interface Designs {
  /** Of the model that the counts are drawn from. */
  readonly truth: Design;
  /** Of the model that is fitted to them: the same object, unless an analysis was described. */
  readonly fitted: Design;
}

/** Both designs on the same rows: those of `frame`, or else the fitted ones. */
function plannedDesigns(model: Model, purpose: string, frame?: Frame, analysis?: ModelDescription): Designs {
  const { spec } = model;
  if (!frame && model.nObs === 0) {
    throw new CountmixError(
      "needs-data",
      `${purpose} needs the rows of a study, and a defined model has none. Set data.`,
    );
  }
  const lacking = simulationColumns(spec, analysis).find((name) => !frame && model.frame?.columns.has(name) === false);
  if (lacking !== undefined) {
    const message = `The model keeps only the columns that it was fitted to, and ${quote(lacking)} is not one. Set data.`;
    throw new CountmixError("needs-data", message, { column: lacking });
  }
  frame = frame
    ? informativeRows(frame, estimableDesign(model, frame))
    : informativeRows(
        model.frame!,
        unweightedDesign(model, `Without data, ${purpose}`, "Set data, whose rows are unweighted."),
      );
  if (!analysis) {
    const truth = applyDesign(spec, frame, NO_RESPONSE);
    return { truth, fitted: truth };
  }
  const learned = learnDesign(analysis, frame, undefined, NO_RESPONSE);
  frame = informativeRows(frame, learned.design);
  // Reference levels and scalings stay the true model's, so that a coefficient means the same in both.
  const states = new Map(spec.variables);
  const variables = learned.spec.variables.map(([text, state]) => [text, states.get(text) ?? state] as const);
  const truth = applyDesign(spec, frame, NO_RESPONSE);
  return { truth, fitted: { ...applyDesign({ ...analysis, variables }, frame, NO_RESPONSE), trials: truth.trials } };
}

/** The true model's design, and what is fitted on the same rows. */
interface Planned {
  readonly truth: Design;
  readonly refitted: Refitted;
  /** Whether its errors and tests have variances to allow for. */
  readonly adjusted: boolean;
}

export function planStudyRows(model: Model, purpose: string, { data, design, analysis }: PlannedOptions): Planned {
  if (data !== undefined && design !== undefined) {
    throw new CountmixError("invalid-option", "Give the rows as data or as a design, not both.", { option: "design" });
  }
  const { description, quadrature } = readAnalysis(model, analysis);
  const rows = design === undefined ? data : studyDesign(design as StudyLayout);
  const frame = rows === undefined ? undefined : simulationFrame(model, rows, description);
  const { truth, fitted } = plannedDesigns(model, purpose, frame, description);
  checkGrid(fitted, quadrature);
  checkIdentified(fitted);
  const adjusted = checkInference(analysis?.inference ?? model.inference) === "adjusted" && fitted.random.length > 0;
  return {
    truth,
    adjusted,
    refitted: { design: fitted, quadrature, start: description ? undefined : model.parameters.values },
  };
}
