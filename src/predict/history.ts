// The rows from which the scope "posterior" learns about groups.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { groupsOf, unitsOf } from "../core/nesting.ts";
import { scaleTerms } from "../core/scaled.ts";
import { toFrame } from "../data/frame.ts";
import { applyDesign } from "../design/build.ts";
import { usedColumns } from "../design/columns.ts";
import { fittedFrame } from "../fit/rows.ts";
import { matchLevels } from "./scope.ts";
import type { Scoping } from "./scope.ts";
import { stackDesigns } from "./stack.ts";

const fitted = new WeakMap<object, Design>();

/** The design of a model's own rows, on its scaled terms. It is built once. */
export function fittedRows(model: Model): Design {
  if (!fitted.has(model)) fitted.set(model, scaleTerms(model, applyDesign(model.spec, model.frame!)));
  return fitted.get(model)!;
}

function historyDesign(model: Model, history: Data): Design {
  try {
    return scaleTerms(model, applyDesign(model.spec, toFrame(history, usedColumns(model.spec))));
  } catch (error) {
    if (!(error instanceof CountmixError)) throw error;
    throw new CountmixError(error.code, `In history: ${error.message}`, { ...error.details, option: "history" });
  }
}

/**
 * The fitted rows, with `history` in place of those of the subjects that it names. A subject is a level of the factor
 * with most levels. Undefined when there are no such rows, or no posterior scope to use them. Fitted rows that could tell nothing
 * are left out.
 */
export function pastRows(model: Model, { terms }: Scoping, design: Design, history?: Data): Design | undefined {
  if (!terms.some(({ scope }) => scope === "posterior")) {
    if (history === undefined || terms.length === 0) return undefined;
    throw new CountmixError("invalid-option", 'history is used only by the scope "posterior".', { option: "history" });
  }
  const past = model.frame && fittedRows(model);
  if (history === undefined || (Array.isArray(history) && history.length === 0)) return past;
  const own = historyDesign(model, history);
  const sizes = model.varianceComponents.map(({ levels }) => levels);
  const subject = sizes.indexOf(Math.max(...sizes));
  const { group } = own.random[subject];
  const named = groupsOf(own.random[subject]).levels;
  /** Whether some of these rows are of a fitted level that `history` does not replace. */
  const leans = ({ random }: Design, t: number, labels: readonly string[]): boolean => {
    const { levels } = groupsOf(random[t]);
    const replaced = matchLevels(levels, random[t].group === group ? named : []);
    return matchLevels(levels, labels).some((place, k) => place >= 0 && replaced[k] < 0);
  };
  const tied = (t: number): boolean =>
    own.random[t].sites !== undefined && unitsOf(own.random[t]) !== groupsOf(own.random[t]);
  if (!past) {
    const lost = model.effects?.some(
      ({ labels }, t) => terms[t].scope === "posterior" && (tied(t) || leans(design, t, labels)),
    );
    if (lost) fittedFrame(model, "Joining history to the fitted groups");
    return own;
  }
  const needed = past.random.some(
    (term, t) => tied(t) || [design, own].some((rows) => leans(rows, t, groupsOf(term).levels)),
  );
  if (!needed) return own;
  const { codes, levels } = groupsOf(past.random[subject]);
  const replaced = matchLevels(levels, named);
  const weights = past.weights?.slice() ?? new Float64Array(past.rows).fill(1);
  for (let i = 0; i < weights.length; i++) if (replaced[codes[i]] >= 0) weights[i] = 0;
  return stackDesigns({ ...past, weights }, own);
}
