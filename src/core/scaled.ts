// A model is read on the well-scaled columns that it was fitted on. On the user's, such as the powers of a year, a
// quadratic form in a covariance matrix cancels to nothing.
import type { Design } from "./design.ts";
import type { Model } from "./model.ts";

/** The covariance matrix of the scaled parameters. A model with no basis is its own scale. */
export function scaledCovariance({ parameters }: Pick<Model, "parameters">): Float64Array {
  return (parameters.scaled ?? parameters).covariance;
}

/** The user's coefficients and the scaled variances: the values that go with `scaleTerms`, and that gradients are in. */
export function workingValues({ parameters: { values, scaled } }: Pick<Model, "parameters">): Float64Array {
  if (!scaled) return values;
  const working = scaled.values.slice();
  working.set(values.subarray(0, Math.sqrt(scaled.basis.length)));
  return working;
}

/** The model with its restricted variances, where it has them. Those of maximum likelihood are too small to draw from. */
export function restrictedModel(model: Model): Model {
  const { adjustment, scaled } = model.parameters;
  if (!adjustment || !scaled) return model;
  const values = adjustment.restricted;
  return {
    ...model,
    parameters: { ...model.parameters, values, scaled: { ...scaled, values: adjustment.scaledRestricted } },
  };
}

/** The design with each random term's columns Z replaced by Z T. */
export function scaleTerms({ parameters: { scaled } }: Model, design: Design): Design {
  if (!scaled) return design;
  const random = design.random.map((term, t) => {
    const basis = scaled.terms[t];
    const q = term.columns.length;
    const columns = term.columns.map((own, b) => {
      const weights = basis.subarray(b * q, (b + 1) * q);
      if (weights.every((weight, a) => weight === Number(a === b))) return own;
      const column = new Float64Array(design.rows);
      term.columns.forEach((z, a) => {
        for (let i = 0; weights[a] !== 0 && i < column.length; i++) column[i] += weights[a] * (z ? z[i] : 1);
      });
      return column;
    });
    return columns.every((own, b) => own === term.columns[b]) ? term : { ...term, columns };
  });
  return random.every((term, t) => term === design.random[t]) ? design : { ...design, random };
}

/** Solves T x = b in place, for each level's effects in turn. T is upper triangular in some order of its columns. */
export function scaleEffects({ parameters: { scaled } }: Model, term: number, effects: Float64Array): Float64Array {
  const basis = scaled?.terms[term] ?? [];
  const q = Math.sqrt(basis.length);
  const columns: number[] = [];
  for (let at = 0; at < basis.length; at += q) {
    let last = q - 1;
    while (last > 0 && basis[at + last] === 0) last--;
    columns[last] = at / q;
  }
  for (let first = 0; q > 0 && first < effects.length; first += q) {
    const left = effects.slice(first, first + q);
    for (let last = q - 1; last >= 0; last--) {
      const b = columns[last];
      effects[first + b] = left[last] / basis[last + b * q];
      for (let a = 0; a < last; a++) left[a] -= basis[a + b * q] * effects[first + b];
    }
  }
  return effects;
}

/** The model on some rows, as the engine draws from it. */
export function scaledSource(model: Model, design: Design): { design: Design; parameters: Float64Array } {
  return { design: scaleTerms(model, design), parameters: workingValues(model) };
}
