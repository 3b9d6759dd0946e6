// A model's parameters as people read them, and the covariance matrix of its estimates.
import type { Model } from "../core/model.ts";
import { checkKeys, invalidOption } from "../core/options.ts";
import { triangleIndex } from "../core/arrays.ts";
import { parameterLayout } from "../core/parameters.ts";
import { linearParts } from "./parts.ts";

export interface Parameter {
  /** Such as `age`, `zero~age`, `dispersion`, `sd(period | subject)` or `cor((Intercept), period | subject)`. */
  readonly term: string;
  readonly kind: "coefficient" | "zero" | "dispersion" | "sd" | "correlation";
  readonly estimate: number;
  /** The entry of `Parameters.values` behind it. */
  readonly place: number;
  /** For a coefficient, its column. For an SD or a correlation, its random term and two effects. */
  readonly address: readonly number[];
}

/** The SDs of a random term come before its correlations. */
export function listParameters(model: Model): Parameter[] {
  const layout = parameterLayout(model);
  const list = linearParts(model).flatMap(({ name, estimates, first }) =>
    estimates.map(({ term, estimate }, column): Parameter => {
      const located = { estimate, place: first + column, address: [column] };
      return name === "zero"
        ? { term: `zero~${term}`, kind: name, ...located }
        : { term, kind: "coefficient", ...located };
    }),
  );
  if (model.dispersion !== undefined) {
    list.push({
      term: "dispersion",
      kind: "dispersion",
      estimate: model.dispersion,
      place: layout.dispersion,
      address: [],
    });
  }
  model.varianceComponents.forEach(({ group, terms, sd, correlation, correlated }, k) => {
    const add = (kind: "sd" | "correlation", term: string, estimate: number, a: number, b: number): void => {
      list.push({ term, kind, estimate, place: layout.components[k] + triangleIndex(a, b), address: [k, a, b] });
    };
    terms.forEach((name, a) => add("sd", `sd(${name} | ${group})`, sd[a], a, a));
    for (let b = 0; correlated && b < terms.length; b++) {
      for (let a = 0; a < b; a++)
        add("correlation", `cor(${terms[a]}, ${terms[b]} | ${group})`, correlation[a][b], a, b);
    }
  });
  return list;
}

export interface Covariance {
  readonly terms: readonly string[];
  /** On the scale that `terms` names. */
  readonly estimates: readonly number[];
  /** NaN in the row and column of an estimate that is not finite. */
  readonly matrix: readonly (readonly number[])[];
}

/**
 * The covariance matrix of the coefficients. With `full`, also of the zero part, the log dispersion, and the variances and
 * covariances of the random effects.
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
  const terms = list.map(({ term, kind }) => {
    if (kind === "dispersion") return "log(dispersion)";
    return kind === "sd" ? `var${term.slice(2)}` : kind === "correlation" ? `cov${term.slice(3)}` : term;
  });
  const matrix = list.map((row, i) =>
    list.map(({ place }, j) =>
      Number.isFinite(estimates[i] + estimates[j]) ? covariance[row.place * values.length + place] : NaN,
    ),
  );
  return { terms, estimates, matrix };
}
