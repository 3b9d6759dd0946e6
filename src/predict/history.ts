// The rows from which the scope "posterior" learns about groups.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { toFrame } from "../data/frame.ts";
import { applyDesign } from "../design/build.ts";
import { usedColumns } from "../design/columns.ts";
import { fittedFrame } from "../fit/rows.ts";
import { matchLevels } from "./scope.ts";
import type { Scoping } from "./scope.ts";
import { stackDesigns } from "./stack.ts";

function historyDesign({ spec }: Model, history: Data): Design {
  try {
    return applyDesign(spec, toFrame(history, usedColumns(spec)));
  } catch (error) {
    if (!(error instanceof CountmixError)) throw error;
    throw new CountmixError(error.code, `In history: ${error.message}`, { ...error.details, option: "history" });
  }
}

/**
 * The fitted rows, with `history` in place of those of the subjects that it names. A subject is a level of the factor
 * with most levels. Undefined when there are no such rows, or no posterior scope to use them.
 */
export function pastRows(model: Model, { terms }: Scoping, design: Design, history?: Data): Design | undefined {
  if (!terms.some(({ scope }) => scope === "posterior")) {
    if (history === undefined || terms.length === 0) return undefined;
    throw new CountmixError("invalid-option", 'history is used only by the scope "posterior".', { option: "history" });
  }
  const fitted = model.frame && applyDesign(model.spec, model.frame);
  if (history === undefined || (Array.isArray(history) && history.length === 0)) return fitted;
  const own = historyDesign(model, history);
  const sizes = model.varianceComponents.map(({ levels }) => levels);
  const subject = sizes.indexOf(Math.max(...sizes));
  const { group, levels: named } = own.random[subject];
  if (!fitted) {
    model.effects?.forEach(({ labels }, t) => {
      const { levels, group: its } = design.random[t];
      const replaced = matchLevels(levels, its === group ? named : []);
      const lost = matchLevels(levels, labels).some((place, k) => place >= 0 && replaced[k] < 0);
      if (lost && terms[t].scope === "posterior") fittedFrame(model, "Joining history to the fitted groups");
    });
    return own;
  }
  const { codes, levels } = fitted.random[subject];
  const replaced = matchLevels(levels, named);
  const weights = fitted.weights?.slice() ?? new Float64Array(fitted.rows).fill(1);
  for (let i = 0; i < weights.length; i++) if (replaced[codes[i]] >= 0) weights[i] = 0;
  return stackDesigns({ ...fitted, weights }, own);
}
