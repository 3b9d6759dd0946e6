// The rows that replicates are drawn on, and their groups.
import type { Design, DesignSpec, ModelDescription } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data, Frame, FrameColumn } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, invalidOption } from "../core/options.ts";
import { quote, quoteList } from "../core/text.ts";
import { toFrame } from "../data/frame.ts";
import { applyDesign, learnDesign } from "../design/build.ts";
import { trialColumns, usedColumns } from "../design/columns.ts";
import { liesWithin, unitsOf } from "../core/nesting.ts";
import { fittedDesign } from "../fit/rows.ts";
import { inestimableRows } from "../inference/estimable.ts";
import type { Groups } from "../wasm/simulate.ts";

const NO_RESPONSE = { response: false };

/** The columns that simulating needs: predictors, groups, exposure and trials. */
export function simulationColumns(spec: DesignSpec, analysis?: ModelDescription, groups?: readonly string[]): string[] {
  const others = analysis ? usedColumns(analysis, NO_RESPONSE) : [];
  return [...new Set([...usedColumns(spec, { response: false, groups }), ...trialColumns(spec), ...others])];
}

export function simulationFrame(model: Model, data: Data, analysis?: ModelDescription): Frame {
  return toFrame(data, simulationColumns(model.spec, analysis));
}

/** The fitted rows, for refitting to simulated counts. */
export function unweightedDesign(model: Model, purpose: string, remedy: string): Design {
  const design = fittedDesign(model, purpose);
  if (!design.weights?.some((weight) => weight !== 1)) return design;
  const message = `${purpose} cannot refit simulated counts with the weights ${quote(model.spec.weights)}, which say nothing of how counts arise. ${remedy}`;
  throw new CountmixError("unsupported", message, { column: model.spec.weights });
}

export function takeRows({ columns }: Frame, rows: Int32Array): Frame {
  const take = (column: FrameColumn): FrameColumn =>
    column.kind === "numeric"
      ? { ...column, values: Float64Array.from(rows, (row) => column.values[row]) }
      : { ...column, codes: rows.map((row) => column.codes[row]) };
  return { rows: rows.length, columns: new Map([...columns].map(([name, column]) => [name, take(column)])) };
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

export interface Designs {
  /** Of the model that the counts are drawn from. */
  readonly truth: Design;
  /** Of the model that is fitted to them: the same object, unless an analysis was described. */
  readonly fitted: Design;
}

/** Both designs on the same rows: those of `frame`, or else the fitted ones. */
export function plannedDesigns(model: Model, purpose: string, frame?: Frame, analysis?: ModelDescription): Designs {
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

/** The levels of the named factor, or of the one that holds all others. With no random term, each row is a group. */
export function findGroups({ rows, random }: Design, name?: string): Groups | undefined {
  if (random.length === 0) {
    if (name !== undefined) throw invalidOption("group", "left out, since the model has no grouping factor", name);
    return { codes: new Int32Array(rows).map((_, i) => i), count: rows };
  }
  if (name !== undefined) checkChoice("group", name, [...new Set(random.map(({ group }) => group))]);
  return random
    .filter(({ group }) => group === (name ?? group))
    .filter((term) => !term.sites || unitsOf(term).levels.length > 1)
    .map(unitsOf)
    .map(({ codes, levels }) => ({ codes, count: levels.length }))
    .find((groups) => name !== undefined || random.every((term) => liesWithin(unitsOf(term), groups.codes)));
}

export function wholeGroups(design: Design, name?: string): Groups {
  const found = findGroups(design, name);
  const connected = design.random.find(
    (term) => term.sites && unitsOf(term).levels.length === 1 && term.group === (name ?? term.group),
  );
  if (connected) {
    const message = `${quote(connected.effects[0])} correlates all the levels of ${quote(connected.group)}, so they cannot be taken as whole groups. Use the parametric bootstrap, or give a study's rows as data.`;
    throw new CountmixError("unsupported", message, { option: "group" });
  }
  if (found) return found;
  const names = quoteList([...new Set(design.random.map(({ group }) => group))]);
  const message = `${names} are crossed, so no whole groups are independent. Set group to the one to take whole; the levels of the others then stay as they are.`;
  throw new CountmixError("invalid-option", message, { option: "group" });
}
