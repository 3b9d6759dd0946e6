// The standard deviations and correlations of a defined model.
import { CountmixError } from "../core/errors.ts";
import type { VarianceComponent } from "../core/model.ts";
import { checkKeys, invalidOption } from "../core/options.ts";
import type { PartName } from "../core/parts.ts";
import { STRUCTURES } from "../core/structures.ts";
import type { StructureName } from "../core/structures.ts";
import { quote, quoteList, suggest } from "../core/text.ts";
import type { Coding } from "../design/coding.ts";
import type { Formulas } from "../design/formulas.ts";

/** One random term of a defined model. */
export interface ComponentDefinition {
  /** Without it, the entry goes to the next term of the formula. */
  readonly group?: string;
  /** One per effect, the intercept first. */
  readonly sd: readonly number[];
  /** A matrix, or one number for two effects. By default the effects are uncorrelated. */
  readonly correlation?: number | readonly (readonly number[])[];
  /** For `ar1`, the correlation one step apart; for `cs`, that of any two effects. */
  readonly rho?: number;
  /** For `ou` and `matern`. */
  readonly range?: number;
  /** These two choose among terms on the same group. */
  readonly part?: PartName;
  readonly structure?: StructureName;
  /** The names of the effects, which are checked against the formula. */
  readonly terms?: readonly string[];
}

type Matrix = readonly (readonly number[])[];

type RandomFormulas = Formulas["random"];

/** With the last three, a fitted model's components can be passed as they are. */
const KEYS = [
  "group",
  "sd",
  "correlation",
  "rho",
  "range",
  "part",
  "structure",
  "terms",
  "levels",
  "sites",
  "correlated",
];
const CHOOSERS = ["group", "part", "structure"] as const;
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

function readCorrelation(
  definition: ComponentDefinition,
  size: number,
  { structure, group }: RandomFormulas[number],
): Matrix {
  const { correlated, shared } = STRUCTURES[structure];
  const correlation = (shared ? definition.rho : undefined) ?? definition.correlation;
  const square = (entry: (i: number, j: number) => number): Matrix =>
    Array.from({ length: size }, (_, i) => Array.from({ length: size }, (_, j) => (i === j ? 1 : entry(i, j))));
  if (correlation === undefined) return square(() => 0);
  const given =
    typeof correlation === "number" && (size === 2 || shared) ? square(() => correlation) : (correlation as Matrix);
  const hasSize = (list: unknown): boolean => Array.isArray(list) && list.length === size;
  const what = `The correlation of ${quote(group)}`;
  if (!hasSize(given) || !Array.from(given).every((row) => hasSize(row) && Array.from(row).every(Number.isFinite))) {
    throw refuse(
      `${what} must be a ${size} by ${size} matrix of numbers${size === 2 || shared ? ", or one number" : ""}.`,
    );
  }
  const matrix = square((i, j) => given[Math.max(i, j)][Math.min(i, j)]);
  if (matrix.some((row, i) => row.some((value, j) => Math.abs(value - given[i][j]) > ROUNDING))) {
    throw refuse(`${what} must be symmetric, with ones on its diagonal.`);
  }
  if (!correlated && matrix.some((row, i) => row.some((value, j) => i !== j && value !== 0))) {
    throw refuse(`${what} must be 0, because its term is written with ||. Write | to allow one.`);
  }
  if (shared && matrix.some((row, i) => row.some((value, j) => i !== j && Math.abs(value - matrix[1][0]) > ROUNDING))) {
    throw refuse(`${what} must be the same for all pairs, because its term is written with ${structure}(). Give rho.`);
  }
  if (isDefinite(matrix, ROUNDING)) return matrix;
  throw refuse(`${what} is impossible: it must be positive semidefinite, with every entry between -1 and 1.`);
}

/** The rho or range of a term whose effects are correlated across levels. */
function readShape(
  given: ComponentDefinition,
  { structure, group }: RandomFormulas[number],
): Pick<VarianceComponent, "rho" | "range"> {
  const { shape, shared } = STRUCTURES[structure];
  const stray = (["rho", "range"] as const).find((key) => given[key] !== undefined && key !== (shared ? "rho" : shape));
  if (stray) throw refuse(`The term of ${quote(group)} has no ${stray}.${shape ? ` Give its ${shape}.` : ""}`);
  if (!shape) return {};
  const value = given[shape];
  if (typeof value === "number" && (shape === "rho" ? Math.abs(value) <= 1 : value > 0 && value < Infinity))
    return { [shape]: value };
  throw refuse(
    `The ${structure} term of ${quote(group)} needs ${shape === "rho" ? "rho, from -1 to 1" : "a positive range"}.`,
  );
}

function readComponent(
  given: ComponentDefinition,
  terms: readonly string[],
  term: RandomFormulas[number],
): VarianceComponent {
  const { part, structure, group, sited } = term;
  const { correlated, shared } = STRUCTURES[structure];
  const { sd } = given;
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
  const correlation = readCorrelation(given, terms.length, term);
  return {
    part,
    structure,
    group,
    levels: 0,
    terms,
    sd: [...sd],
    correlation,
    correlated,
    ...(shared && terms.length > 1 && { rho: correlation[1][0] }),
    ...readShape(given, term),
    ...(sited && { sites: 0 }),
  };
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
    if (definition.group === undefined || groups.includes(definition.group)) continue;
    const group = String(definition.group);
    throw refuse(`The formula has no random term for the group ${quote(group)}. ${suggest(group, groups)}`);
  }
  const components = random.map((term, k) => {
    const { group } = term;
    const index = unused.findIndex((each) => CHOOSERS.every((key) => (each[key] ?? term[key]) === term[key]));
    if (index >= 0) return readComponent(unused.splice(index, 1)[0], codings[k].names, term);
    throw refuse(
      `varianceComponents needs an entry for ${quote(group)}, with an sd for ${quoteList(codings[k].names)}.`,
    );
  });
  if (unused.length > 0)
    throw refuse(
      `varianceComponents has more entries ${unused[0].group === undefined ? "" : `for ${quote(unused[0].group)} `}than the formula has terms.`,
    );
  return components;
}

/** The lower triangle of the effects' covariance matrix, row by row, and then any shape. */
export function componentValues(component: VarianceComponent): number[] {
  const { structure, sd, correlation } = component;
  const { shape } = STRUCTURES[structure];
  const lower = correlation.flatMap((row, i) => row.slice(0, i + 1).map((value, j) => value * sd[i] * sd[j]));
  return shape ? [...lower, component[shape]!] : lower;
}

export function isSingular({ sd, correlation }: VarianceComponent): boolean {
  return sd.includes(0) || !isDefinite(correlation, -ROUNDING);
}
