// A hypothetical model, from a formula and the values of its parameters.
import { CountmixError } from "../core/errors.ts";
import { hasDispersion } from "../core/family.ts";
import type { Family } from "../core/family.ts";
import type { Link } from "../core/link.ts";
import type { Estimate, Inference, Model } from "../core/model.ts";
import { checkKeys, invalidOption } from "../core/options.ts";
import { partOf } from "../core/parts.ts";
import { STRUCTURES } from "../core/structures.ts";
import { quote, quoteList, suggest } from "../core/text.ts";
import { codeModel } from "../design/coding.ts";
import type { Coding } from "../design/coding.ts";
import { readStructures } from "../design/dependence/option.ts";
import type { Structures } from "../design/dependence/option.ts";
import { readDistribution } from "../design/distribution.ts";
import type { Reference } from "../design/reference.ts";
import { formulasOf } from "../design/formulas.ts";
import { checkInference } from "../fit/request.ts";
import { portable } from "../wasm/elementary.ts";
import { assumeComponents, componentValues, isSingular } from "./assumed-components.ts";
import type { ComponentDefinition } from "./assumed-components.ts";
import { assumeSpec } from "./assumed-spec.ts";
import type { Levels } from "./assumed-spec.ts";

type Coefficients = Readonly<Record<string, number>>;

export interface ModelDefinition {
  /** How the studies that are simulated from it are analysed, as in `fit`. */
  inference?: Inference;
  /** Every coefficient by its name, on the scale of the link. */
  coefficients: Coefficients;
  /** One for each random term of the formula. */
  varianceComponents?: readonly ComponentDefinition[];
  family?: Family;
  link?: Link;
  /** For a family that has one: its value, or a one-sided formula for its log. */
  dispersion?: number | string;
  /** The coefficients of that formula. */
  dispersionCoefficients?: Coefficients;
  /** A one-sided formula, such as `"~ 1"`. */
  zeroInflation?: string;
  /** On the logit of the probability of the zero component. */
  zeroCoefficients?: Coefficients;
  /** The levels of each factor, the reference first: `{ treatment: ["placebo", "drug"] }`. */
  levels?: Levels;
  /** Another first level for some factors. */
  reference?: Reference;
  /** The neighbours of a `car` term or the covariance of a `related` one, by grouping column. */
  structures?: Structures;
}

const KEYS = [
  "inference",
  "coefficients",
  "varianceComponents",
  "family",
  "link",
  "dispersion",
  "dispersionCoefficients",
  "zeroInflation",
  "zeroCoefficients",
  "levels",
  "reference",
  "structures",
];

function namesIn(option: string, given: Coefficients | undefined): string[] {
  if (typeof given === "object" && given !== null && !Array.isArray(given)) return Object.keys(given);
  throw invalidOption(option, 'an object of numbers, such as { "(Intercept)": 0.7 }', given);
}

function unknownCoefficient(option: string, term: string, { names, terms }: Coding): CountmixError {
  const factor = terms
    .flatMap(({ variables }) => variables)
    .find(
      ({ variable, levels }) => !levels && !variable.basis && term.startsWith(variable.text) && !term.includes(":"),
    );
  const hint = factor ? ` If ${quote(factor.variable.text)} is a factor, list its levels in the option levels.` : "";
  const message = `${option} names ${quote(term)}, which the formula does not have. ${suggest(term, names)}${hint}`;
  return new CountmixError("unknown-term", message, { option, value: term });
}

function readCoefficients(option: string, given: Coefficients, coding: Coding): Estimate[] {
  const known = new Set(coding.names);
  for (const term of Object.keys(given)) if (!known.has(term)) throw unknownCoefficient(option, term, coding);
  const absent = coding.names.filter((term) => !Object.hasOwn(given, term));
  if (absent.length > 0) {
    const message = `${option} lacks ${quoteList(absent)}. Give every coefficient, with 0 for no effect.`;
    throw new CountmixError("invalid-option", message, { option });
  }
  return coding.names.map((term) => {
    const estimate = given[term];
    if (Number.isFinite(estimate)) {
      return { term, estimate, stdError: NaN, df: Infinity, statistic: NaN, pValue: NaN, confLow: NaN, confHigh: NaN };
    }
    const message = `The coefficient ${quote(term)} must be a finite number; got ${quote(estimate)}.`;
    throw new CountmixError("invalid-option", message, { option });
  });
}

/** The value of a dispersion that has no formula. It is a parameter, so a refit estimates it. */
function readDispersion(family: Family, { dispersion, dispersionCoefficients }: ModelDefinition): number | undefined {
  if (typeof dispersion === "string" && dispersionCoefficients !== undefined) return undefined;
  if (dispersionCoefficients !== undefined)
    throw invalidOption(
      "dispersion",
      'a one-sided formula, such as "~ site", to go with dispersionCoefficients',
      dispersion,
    );
  if (typeof dispersion === "number" || !hasDispersion(family)) return dispersion as number | undefined;
  const wanted = `a positive number for the family "${family}", or a formula with dispersionCoefficients`;
  throw invalidOption("dispersion", wanted, dispersion);
}

/** A model with known parameters and no data, to predict, simulate and plan studies with. */
export function defineModel(formula: string, definition: ModelDefinition): Model {
  checkKeys(definition, KEYS);
  const { zeroInflation, levels, reference } = definition;
  const { dispersion: _, ...distribution } = readDistribution(definition);
  const dispersion = readDispersion(distribution.family, definition);
  const varies = hasDispersion(distribution.family) && dispersion === undefined;
  const shown = { formula, ...distribution, ...(zeroInflation !== undefined && { zeroInflation }) };
  const description = { ...shown, ...(varies && { dispersion: definition.dispersion }) };
  const formulas = formulasOf(description);

  const names = namesIn("coefficients", definition.coefficients);
  if (partOf(formulas, "zero")) names.push(...namesIn("zeroCoefficients", definition.zeroCoefficients));
  else if (definition.zeroCoefficients !== undefined) {
    throw invalidOption("zeroInflation", 'a one-sided formula, such as "~ 1", to go with zeroCoefficients', undefined);
  }
  if (varies) names.push(...namesIn("dispersionCoefficients", definition.dispersionCoefficients));
  const structures = readStructures(definition.structures);
  const spec = assumeSpec({ ...description, ...(structures && { structures }) }, names, levels, reference);
  const coding = codeModel(formulas, new Map(spec.variables));
  const coefficients = readCoefficients("coefficients", definition.coefficients, coding.parts[0]);
  const zero = partOf(coding, "zero");
  const zeroCoefficients = zero && readCoefficients("zeroCoefficients", definition.zeroCoefficients!, zero);
  const dispersionCoefficients = varies
    ? readCoefficients("dispersionCoefficients", definition.dispersionCoefficients!, partOf(coding, "dispersion")!)
    : undefined;
  const varianceComponents = assumeComponents(formulas.random, coding.random, definition.varianceComponents);

  const leading = [...coefficients, ...(zeroCoefficients ?? []), ...(dispersionCoefficients ?? [])].map(
    ({ estimate }) => estimate,
  );
  if (dispersion !== undefined) leading.push(portable("log", dispersion));
  const values = Float64Array.from([...leading, ...varianceComponents.flatMap(componentValues)]);
  const df = varianceComponents.reduce(
    (sum, { terms, structure }) =>
      sum + STRUCTURES[structure].free(terms.length) + Number("shape" in STRUCTURES[structure]),
    leading.length,
  );
  return {
    ...shown,
    coefficients,
    ...(zeroCoefficients && { zeroCoefficients }),
    smooths: [],
    varianceComponents,
    ...(dispersion !== undefined && { dispersion }),
    ...(dispersionCoefficients && { dispersionCoefficients }),
    logLik: NaN,
    aic: NaN,
    bic: NaN,
    nParameters: df,
    nObs: 0,
    omitted: { rows: 0, missing: [], empty: 0 },
    converged: true,
    singular: varianceComponents.some(isSingular),
    quadrature: "auto",
    integration: { method: "none" },
    inference: checkInference(definition.inference),
    warnings: [],
    spec,
    parameters: { values, covariance: new Float64Array(values.length ** 2), df, aliases: [], diverging: [] },
    fingerprint: "",
  };
}
