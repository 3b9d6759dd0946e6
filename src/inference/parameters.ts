// A model's parameters as people read them, and the covariance matrix of its estimates.
import type { Model, VarianceComponent } from "../core/model.ts";
import { checkKeys, invalidOption } from "../core/options.ts";
import { triangleIndex } from "../core/arrays.ts";
import { estimatesDispersion, parameterLayout } from "../core/parameters.ts";
import { STRUCTURES } from "../core/structures.ts";
import { linearParts } from "./parts.ts";

export interface Parameter {
  /** Such as `age`, `zero~age`, `dispersion`, `dispersion~age`, `sd(period | subject)`, `cor((Intercept), period | subject)` or `rho(ar1(period) | subject)`. */
  readonly term: string;
  readonly kind: "coefficient" | "zero" | "dispersion" | "dispersionCoefficient" | "sd" | "correlation" | "range";
  readonly estimate: number;
  /** The entry of `Parameters.values` behind it. */
  readonly place: number;
  /** For a coefficient, its column. For an SD or a correlation, its random term and two effects; across levels, the term alone. */
  readonly address: readonly number[];
  /** What the entry of `Parameters.values` is called, where that is a variance or covariance. */
  readonly stored?: string;
}

export const COEFFICIENT_KINDS = { count: "coefficient", zero: "zero", dispersion: "dispersionCoefficient" } as const;

/** The pairs of effects whose correlation is a parameter. The two largest SDs show one that all pairs share. */
function correlatedPairs({ structure, sd, correlated }: VarianceComponent): number[][] {
  if (!correlated || sd.length < 2) return [];
  if (STRUCTURES[structure].shared)
    return [
      [...sd.keys()]
        .toSorted((a, b) => sd[b] - sd[a] || 0)
        .slice(0, 2)
        .toSorted((a, b) => a - b),
    ];
  return sd.flatMap((_, b) => Array.from({ length: b }, (_unused, a) => [a, b]));
}

function componentParameters(component: VarianceComponent, k: number, first: number): Parameter[] {
  const { part, structure, group, terms, sd, correlation } = component;
  const { shape, shared } = STRUCTURES[structure];
  const name = (what: string, of: string): string => `${part === "count" ? "" : `${part}~`}${what}(${of} | ${group})`;
  const at = (a: number, b: number): Pick<Parameter, "place" | "address"> => ({
    place: first + triangleIndex(a, b),
    address: [k, a, b],
  });
  const list = terms.map((effect, a): Parameter => ({
    term: name("sd", effect),
    stored: name("var", effect),
    kind: "sd",
    estimate: sd[a],
    ...at(a, a),
  }));
  for (const [a, b] of correlatedPairs(component)) {
    const pair = `${terms[a]}, ${terms[b]}`;
    const term = shared ? name("rho", structure) : name("cor", pair);
    list.push({ term, stored: name("cov", pair), kind: "correlation", estimate: correlation[a][b], ...at(a, b) });
  }
  if (!shape) return list;
  const kind = shape === "rho" ? "correlation" : shape;
  const place = first + triangleIndex(terms.length, 0);
  return [...list, { term: name(shape, terms[0]), kind, estimate: component[shape]!, place, address: [k] }];
}

/** Whether it is the correlation or range across a term's levels. */
export function isShape({ kind, address }: Parameter): boolean {
  return (kind === "correlation" || kind === "range") && address.length === 1;
}

/** The SDs of a random term come before its correlations. */
export function listParameters(model: Model): Parameter[] {
  const layout = parameterLayout(model);
  const list = linearParts(model).flatMap(({ name, estimates, first }) =>
    estimates.map(({ term, estimate }, column): Parameter => {
      const located = { estimate, place: first + column, address: [column] };
      return { term: name === "count" ? term : `${name}~${term}`, kind: COEFFICIENT_KINDS[name], ...located };
    }),
  );
  if (estimatesDispersion(model)) {
    list.push({
      term: "dispersion",
      kind: "dispersion",
      estimate: model.dispersion!,
      place: layout.dispersion,
      address: [],
    });
  }
  return [
    ...list,
    ...model.varianceComponents.flatMap((each, k) => componentParameters(each, k, layout.components[k])),
  ];
}

export interface Covariance {
  readonly terms: readonly string[];
  /** On the scale that `terms` names. */
  readonly estimates: readonly number[];
  /** NaN in the row and column of an estimate that is not finite. */
  readonly matrix: readonly (readonly number[])[];
}

/**
 * The covariance matrix of the coefficients. With `full`, also of the zero part, the log dispersion, and the variances,
 * covariances and any rho or range of the random effects.
 */
export function vcov(model: Model, options: { full?: boolean } = {}): Covariance {
  checkKeys(options, ["full"]);
  const { full = false } = options;
  if (typeof full !== "boolean") throw invalidOption("full", "true or false", full);
  const { values, covariance } = model.parameters;
  const list = listParameters(model).filter(({ kind }) => full || kind === "coefficient");
  const estimates = list.map(({ kind, estimate, place }) =>
    kind === "dispersion" ? Math.log(estimate) : Number.isFinite(estimate) ? values[place] : estimate,
  );
  const terms = list.map(({ term, kind, stored = term }) => (kind === "dispersion" ? "log(dispersion)" : stored));
  const matrix = list.map((row, i) =>
    list.map(({ place }, j) =>
      Number.isFinite(estimates[i] + estimates[j]) ? covariance[row.place * values.length + place] : NaN,
    ),
  );
  return { terms, estimates, matrix };
}
