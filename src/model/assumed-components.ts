// The standard deviations and correlations of a defined model.
import { CountmixError } from "../core/errors.ts";
import type { VarianceComponent } from "../core/model.ts";
import { checkKeys, invalidOption } from "../core/options.ts";
import { STRUCTURES } from "../core/structures.ts";
import { quote, quoteList, suggest } from "../core/text.ts";
import type { Coding } from "../design/coding.ts";
import type { Formulas } from "../design/formulas.ts";

/** One random term of a defined model. */
export interface ComponentDefinition {
  readonly group: string;
  /** One per effect, the intercept first. */
  readonly sd: readonly number[];
  /** A matrix, or one number for two effects. By default the effects are uncorrelated. */
  readonly correlation?: number | readonly (readonly number[])[];
  /** The names of the effects, which are checked against the formula. */
  readonly terms?: readonly string[];
}

type Matrix = readonly (readonly number[])[];

type RandomFormulas = Formulas["random"];

/** With the last four, a fitted model's components can be passed as they are. */
const KEYS = ["group", "sd", "correlation", "terms", "levels", "correlated", "part", "structure"];
const ROUNDING = 1e-10;

function refuse(message: string): CountmixError {
  return new CountmixError("invalid-option", message, { option: "varianceComponents" });
}

/** Whether the matrix plus `shift` times the identity has a Cholesky factor. */
function isDefinite(matrix: Matrix, shift: number): boolean {
  const rest = matrix.map((row, i) => row.map((value, j) => (i === j ? value + shift : value)));
  return rest.every((pivot, k) => {
    for (let i = k + 1; i < rest.length; i++) {
      for (let j = k + 1; j < rest.length; j++) rest[i][j] -= (pivot[i] * pivot[j]) / pivot[k];
    }
    return pivot[k] > 0;
  });
}

function readCorrelation({ group, correlation }: ComponentDefinition, size: number, correlated: boolean): Matrix {
  const square = (entry: (i: number, j: number) => number): Matrix =>
    Array.from({ length: size }, (_, i) => Array.from({ length: size }, (_, j) => (i === j ? 1 : entry(i, j))));
  if (correlation === undefined) return square(() => 0);
  const given = typeof correlation === "number" && size === 2 ? square(() => correlation) : (correlation as Matrix);
  const hasSize = (list: unknown): boolean => Array.isArray(list) && list.length === size;
  const what = `The correlation of ${quote(group)}`;
  if (!hasSize(given) || !Array.from(given).every((row) => hasSize(row) && Array.from(row).every(Number.isFinite))) {
    throw refuse(`${what} must be a ${size} by ${size} matrix of numbers${size === 2 ? ", or one number" : ""}.`);
  }
  const matrix = square((i, j) => given[Math.max(i, j)][Math.min(i, j)]);
  if (matrix.some((row, i) => row.some((value, j) => Math.abs(value - given[i][j]) > ROUNDING))) {
    throw refuse(`${what} must be symmetric, with ones on its diagonal.`);
  }
  if (!correlated && matrix.some((row, i) => row.some((value, j) => i !== j && value !== 0))) {
    throw refuse(`${what} must be 0, because its term is written with ||. Write | to allow one.`);
  }
  if (isDefinite(matrix, ROUNDING)) return matrix;
  throw refuse(`${what} is impossible: it must be positive semidefinite, with every entry between -1 and 1.`);
}

function readComponent(
  given: ComponentDefinition,
  terms: readonly string[],
  { part, structure }: RandomFormulas[number],
): VarianceComponent {
  const { correlated } = STRUCTURES[structure];
  const { group, sd } = given;
  if (given.terms !== undefined && JSON.stringify(given.terms) !== JSON.stringify(terms)) {
    throw refuse(`The terms of ${quote(group)} are ${quoteList(terms)} in the formula, in that order.`);
  }
  if (!Array.isArray(sd) || sd.length !== terms.length) {
    throw refuse(`The sd of ${quote(group)} must be an array with one number for each of ${quoteList(terms)}.`);
  }
  for (const value of sd) {
    if (typeof value === "number" && value >= 0 && value * value < Infinity) continue;
    throw refuse(`An sd of ${quote(group)} is ${quote(value)}. It must be a finite number that is not negative.`);
  }
  const correlation = readCorrelation(given, terms.length, correlated);
  return { part, structure, group, levels: 0, terms, sd: [...sd], correlation, correlated };
}

/** In the formula's order. Several entries for one group go to its terms in turn. */
export function assumeComponents(
  random: RandomFormulas,
  codings: readonly Coding[],
  definitions: readonly ComponentDefinition[] = [],
): VarianceComponent[] {
  if (!Array.isArray(definitions)) {
    throw invalidOption("varianceComponents", 'an array, such as [{ group: "subject", sd: [0.5] }]', definitions);
  }
  const groups = random.map(({ group }) => group);
  const unused: ComponentDefinition[] = [...definitions];
  for (const definition of unused) {
    checkKeys(definition, KEYS);
    if (groups.includes(definition.group)) continue;
    const group = String(definition.group);
    throw refuse(`The formula has no random term for the group ${quote(group)}. ${suggest(group, groups)}`);
  }
  const components = random.map((term, k) => {
    const { group } = term;
    const index = unused.findIndex((definition) => definition.group === group);
    if (index >= 0) return readComponent(unused.splice(index, 1)[0], codings[k].names, term);
    throw refuse(
      `varianceComponents needs an entry for ${quote(group)}, with an sd for ${quoteList(codings[k].names)}.`,
    );
  });
  if (unused.length > 0)
    throw refuse(`varianceComponents has more entries for ${quote(unused[0].group)} than the formula has terms.`);
  return components;
}

/** The lower triangle of the effects' covariance matrix, row by row. */
export function covarianceTriangle({ sd, correlation }: VarianceComponent): number[] {
  return correlation.flatMap((row, i) => row.slice(0, i + 1).map((value, j) => value * sd[i] * sd[j]));
}

export function isSingular({ sd, correlation }: VarianceComponent): boolean {
  return sd.includes(0) || !isDefinite(correlation, -ROUNDING);
}
