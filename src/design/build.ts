// A model's description and a frame, to a design.
import type { Design, DesignSpec, Labels, ModelDescription, Omitted, RandomTerm } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { hasTrials } from "../core/family.ts";
import type { Frame } from "../core/frame.ts";
import { checkDesignSize } from "../core/limits.ts";
import { grouped, quote } from "../core/text.ts";
import type { Variable } from "../formula/expression.ts";
import type { RandomFormula } from "../formula/random.ts";
import { codeModel } from "./coding.ts";
import type { ModelCoding } from "./coding.ts";
import { columnsOf, trialVariables, usedVariables, wantsGroup } from "./columns.ts";
import type { Wanted } from "./columns.ts";
import { learnRelations, learnSteps, readSites } from "./dependence/sites.ts";
import { Evaluator } from "./evaluate.ts";
import { groupLabels } from "./groups.ts";
import { effectColumns, fixedColumns, numbersPerRow } from "./matrix.ts";
import type { Values } from "./matrix.ts";
import { applyReference } from "./reference.ts";
import type { Reference } from "./reference.ts";
import { dropEmptyRows, readResponse, readTrials, sumOffsets } from "./response.ts";
import type { Observed } from "./response.ts";
import { Rows } from "./rows.ts";
import { predictorVariables, formulasOf } from "./formulas.ts";
import type { Formulas } from "./formulas.ts";
import { encodeVariable, learnVariable } from "./variables.ts";
import { portable } from "../wasm/elementary.ts";

/** What is settled before the predictors are read: the rows, and what each observed. */
interface Selection {
  readonly formulas: Formulas;
  readonly variables: readonly Variable[];
  readonly evaluator: Evaluator;
  readonly rows: Rows;
  readonly observed: Observed;
  readonly offsets: readonly Float64Array[];
  readonly omitted: Omitted;
}

function selectRows(spec: DesignSpec, frame: Frame, wanted: Wanted): Selection {
  const formulas = formulasOf(spec);
  const variables = predictorVariables(formulas);
  checkDesignSize(frame.rows, formulas.parts[0].offsets.length, 0);
  const evaluator = new Evaluator(frame, new Map(spec.variables));
  const used = usedVariables(formulas, wanted);
  const trials = wanted.response === false && hasTrials(spec.family) ? trialVariables(spec, formulas) : undefined;
  const found = trials !== undefined && columnsOf(trials).every((name) => frame.columns.has(name));
  const rows = new Rows(evaluator, found ? [...used, ...trials] : used);
  let observed: Observed = {};
  if (wanted.response !== false) observed = readResponse(spec, formulas, evaluator, rows);
  else if (found) observed = { trials: readTrials(trials, evaluator, rows) };
  const offsets = formulas.parts[0].offsets.map(({ expression }) => evaluator.numbers(expression));
  dropEmptyRows(spec, formulas, observed, offsets, rows);
  return { formulas, variables, evaluator, rows, observed, offsets, omitted: rows.close() };
}

function checkSize({ parts, random }: ModelCoding, rows: number): void {
  const numbers = parts.map(numbersPerRow);
  const effects = random.reduce((sum, { names }) => sum + names.length, 0);
  checkDesignSize(
    rows,
    numbers.reduce((sum, [dense]) => sum + dense, effects),
    numbers.reduce((sum, [, sparse]) => sum + sparse, 0),
  );
}

function randomTerms(
  spec: DesignSpec,
  selection: Selection,
  coding: ModelCoding,
  values: Values,
  wanted: Wanted,
): RandomTerm[] {
  const { formulas, evaluator, rows } = selection;
  const groups = new Map<string, Labels>();
  const labelsOf = (term: RandomFormula): Labels => {
    const isWanted = wantsGroup(wanted, term.group);
    if (term.sited) return readSites(term, spec, evaluator, rows, isWanted);
    if (!groups.has(term.group)) {
      const labels = isWanted
        ? groupLabels(term, evaluator, rows)
        : { codes: new Int32Array(rows.count), levels: [""] };
      groups.set(term.group, labels);
    }
    return groups.get(term.group)!;
  };
  return formulas.random.map((term, k) => {
    const { part, structure, group } = term;
    const columns = effectColumns(coding.random[k], values, rows);
    return { part, structure, group, ...labelsOf(term), effects: coding.random[k].names, columns };
  });
}

function assemble(spec: DesignSpec, selection: Selection, wanted: Wanted): Design {
  const { formulas, variables, evaluator, rows, observed, offsets, omitted } = selection;
  const coding = codeModel(formulas, evaluator.states);
  checkSize(coding, rows.count);
  const values = new Map<string, Int32Array | Float64Array[]>();
  for (const variable of variables) {
    const state = evaluator.states.get(variable.text)!;
    values.set(variable.text, encodeVariable(variable, state, evaluator.variable(variable), rows));
  }
  return {
    family: spec.family,
    link: spec.link,
    rows: rows.count,
    inputRows: evaluator.frame.rows,
    kept: rows.kept,
    y: observed.y && rows.take(observed.y),
    trials: observed.trials && rows.take(observed.trials),
    weights: observed.weights && rows.take(observed.weights),
    parts: formulas.parts.map(({ name, offsets: terms }, k) => {
      const isCount = name === "count";
      const own = isCount ? offsets : terms.map(({ expression }) => evaluator.numbers(expression));
      return {
        name,
        columns: fixedColumns(coding.parts[k], values, rows),
        offset:
          name === "dispersion" && typeof spec.dispersion === "number"
            ? new Float64Array(rows.count).fill(portable("log", spec.dispersion))
            : sumOffsets(terms, own, rows, isCount),
      };
    }),
    random: randomTerms(spec, selection, coding, values, wanted),
    omitted,
  };
}

function noRows({ rows, missing, empty }: Omitted): CountmixError {
  if (rows === 0) return new CountmixError("invalid-data", "The data has no rows.");
  const causes = missing.slice(0, 8).map((each) => `${quote(each.column)} is missing in ${grouped(each.rows)}`);
  if (empty > 0) causes.push(`${grouped(empty)} have no weight, trials or exposure`);
  const message = `None of the ${grouped(rows)} rows can be used: ${causes.join(", ")}.`;
  return new CountmixError("invalid-data", message, { column: missing.find((each) => each.rows === rows)?.column });
}

/** The design of training data, and the levels and transforms that give the same columns on any other data. */
export function learnDesign(
  description: ModelDescription,
  frame: Frame,
  reference?: Reference,
  wanted: Wanted = {},
): { spec: DesignSpec; design: Design } {
  const { formula, family, link, zeroInflation, dispersion, weights, structures } = description;
  const blank: DesignSpec = { formula, family, link, zeroInflation, dispersion, weights, structures, variables: [] };
  const selection = selectRows(blank, frame, wanted);
  const { variables, evaluator, rows, observed, omitted } = selection;
  if (rows.count === 0) throw noRows(omitted);
  // Each variable gives at least one number a row, so this refuses a vast design without evaluating it first.
  checkDesignSize(rows.count, variables.length, 0);
  const { states } = evaluator;
  for (const variable of variables) {
    const state = learnVariable(variable, evaluator.variable(variable), rows);
    // A scale() has recorded its own state by now.
    if (!states.has(variable.text)) states.set(variable.text, state);
  }
  if (reference !== undefined) applyReference(reference, variables, states);
  for (const term of selection.formulas.random) {
    learnRelations(term, structures, states);
    if (wantsGroup(wanted, term.group)) learnSteps(term, evaluator, rows);
  }
  const design = assemble(blank, selection, wanted);
  const dates = [...frame.columns].flatMap(([name, column]) => (column.kind === "numeric" && column.dates ? name : []));
  const spec: DesignSpec = {
    formula,
    family,
    ...(link !== undefined && { link }),
    ...(zeroInflation !== undefined && { zeroInflation }),
    ...(dispersion !== undefined && { dispersion }),
    ...(weights !== undefined && { weights }),
    ...(structures !== undefined && { structures }),
    ...(dates.length > 0 && { dates }),
    ...(observed.weightsAreTrials !== undefined && { weightsAreTrials: observed.weightsAreTrials }),
    variables: [...states],
  };
  return { spec, design };
}

/**
 * The same columns on other data. Without the response no row is empty and an offset may be -Infinity; a binomial
 * design then has `trials` if the frame holds `trialColumns(spec)`. A group left out has every row in the level "".
 */
export function applyDesign(spec: DesignSpec, frame: Frame, wanted: Wanted = {}): Design {
  return assemble(spec, selectRows(spec, frame, wanted), wanted);
}
