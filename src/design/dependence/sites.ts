// Reads where each row lies, for a term whose effects are correlated across levels.
import type { DesignSpec, Labels, Relations, Sites } from "../../core/design.ts";
import { CountmixError } from "../../core/errors.ts";
import { STRUCTURES } from "../../core/structures.ts";
import type { TableName } from "../../core/structures.ts";
import { grouped, quote, suggest } from "../../core/text.ts";
import type { Variable } from "../../formula/expression.ts";
import type { RandomFormula } from "../../formula/random.ts";
import { nameOf } from "../evaluate.ts";
import type { Evaluator, States } from "../evaluate.ts";
import { groupLabels } from "../groups.ts";
import { asNumbers } from "../numbers.ts";
import type { Rows } from "../rows.ts";
import { encodeVariable, learnVariable } from "../variables.ts";
import { checkSemidefinite, meanVariance } from "./covariance.ts";
import { arrange, oneSite } from "./index.ts";
import type { Arranged } from "./index.ts";
import { placesIn } from "./table.ts";

const NOT_LISTED: Record<TableName, string> = {
  neighbours: "Add a row for each of its neighbours or, for an island, one row with the second label empty.",
  covariance: "Add its row and its column, or leave out its counts.",
};

function tableOf({ structure }: RandomFormula): TableName | undefined {
  const { reads } = STRUCTURES[structure];
  return reads === "neighbours" || reads === "covariance" ? reads : undefined;
}

function relationsOf(term: RandomFormula, structures: readonly Relations[] = []): Relations | undefined {
  const field = tableOf(term) === "neighbours" ? "edges" : "matrix";
  return structures.find((relations) => relations.group === term.group && relations[field]);
}

/** Checks that a term has its table, and records what a model must know of it when the labels are gone. */
export function learnRelations(term: RandomFormula, structures: DesignSpec["structures"], states: States): void {
  const table = tableOf(term);
  if (!table) return;
  const relations = relationsOf(term, structures);
  if (!relations) {
    const message = `${term.sited!.label} needs its ${table}: give the option structures: { ${quote(term.group)}: { ${table} } }.`;
    throw new CountmixError("invalid-option", message, { option: "structures", column: term.group });
  }
  if (!relations.matrix) return;
  checkSemidefinite(relations);
  states.set(term.sited!.label, { kind: "scale", center: 0, scale: meanVariance(relations) });
}

/** The variance of a level that has no label, as a multiple of SD squared. `label` names the term's effect. */
export function typicalVariance(states: States, label: string): number {
  const state = states.get(label);
  return state?.kind === "scale" ? state.scale : 1;
}

/** Times that glmmTMB's spelling gives as words, such as "pre" and "post", are steps in the order of their levels. */
export function learnSteps({ sited }: RandomFormula, evaluator: Evaluator, rows: Rows): void {
  if (!sited?.ordinal) return;
  const [time] = sited.coordinates;
  const column = evaluator.variable(time);
  if (column.kind === "numeric" || column.levels.every((level) => Number.isFinite(Number(level)))) return;
  evaluator.states.set(sited.label, learnVariable(time, column, rows));
}

function coordinate(term: RandomFormula, variable: Variable, evaluator: Evaluator, rows: Rows): Float64Array {
  const column = evaluator.variable(variable);
  const steps = evaluator.states.get(term.sited!.label);
  if (steps?.kind === "factor") return Float64Array.from(encodeVariable(variable, steps, column, rows) as Int32Array);
  // Numbers that differ only by rounding, such as 0.3 and 0.1 + 0.2, are one point.
  const values = rows
    .takeFinite(variable, asNumbers(column, nameOf(variable.expression)))
    .map((value) => (Number.isInteger(value) ? value + 0 : Number(value.toPrecision(15))));
  const fractional = STRUCTURES[term.structure].whole ? values.findIndex((value) => !Number.isInteger(value)) : -1;
  if (fractional < 0) return values;
  const advice = `${term.structure}() counts steps, so its times must be whole numbers. For other times, use ou().`;
  throw rows.error("invalid-data", variable, rows.inputRow(fractional), values[fractional], advice);
}

function listedRelations(term: RandomFormula, { structures }: DesignSpec, groups: Labels, rows: Rows): Relations {
  const table = tableOf(term)!;
  const relations = relationsOf(term, structures);
  if (!relations) {
    const message =
      `${term.sited!.label} needs its ${table} here, and this model was saved without labels. Save it with ` +
      'include: ["effects"], or give the table again: as the option structures of loadModel, or as --' +
      table +
      ' on the command line. The scopes "typical" and "marginal" predict without.';
    throw new CountmixError("needs-data", message, { option: "structures", column: term.group });
  }
  const places = placesIn(relations.labels, groups.levels);
  const index = groups.codes.findIndex((code) => places[code] < 0);
  if (index < 0) return relations;
  const label = groups.levels[groups.codes[index]];
  const others = places.filter((place) => place < 0).length - 1;
  const advice =
    `It is missing from the ${table}${others > 0 ? `, like ${grouped(others)} more` : ""}. ${NOT_LISTED[table]} ` +
    suggest(label, relations.labels);
  throw rows.error("unknown-level", term.factors[0], rows.inputRow(index), label, advice);
}

/** The sites of the kept rows, which are all one unless they are `wanted`. */
export function readSites(
  term: RandomFormula,
  spec: DesignSpec,
  evaluator: Evaluator,
  rows: Rows,
  wanted: boolean,
): Arranged {
  const { label, coordinates, smoothness } = term.sited!;
  if (!wanted) return oneSite(term.structure, rows.count, typicalVariance(evaluator.states, label), smoothness);
  const groups = term.factors.length > 0 ? groupLabels(term, evaluator, rows) : undefined;
  const sites: Sites = {
    groups,
    coordinates: coordinates.map((variable) => coordinate(term, variable, evaluator, rows)),
    relations: tableOf(term) && listedRelations(term, spec, groups!, rows),
    smoothness,
  };
  return arrange(term.structure, sites);
}
