import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Frame } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { applyDesign } from "../design/build.ts";

/** The columns that a model was fitted to. `purpose` names the caller, for the message when there are none. */
export function fittedFrame(model: Model, purpose: string): Frame {
  if (model.frame) return model.frame;
  const remedy =
    model.nObs === 0
      ? "A defined model has none."
      : 'This one was saved without them: save it with include: ["data", "effects"].';
  throw new CountmixError("needs-data", `${purpose} needs the rows that the model was fitted to. ${remedy}`);
}

export function fittedDesign(model: Model, purpose: string): Design {
  return applyDesign(model.spec, fittedFrame(model, purpose));
}
