// The variances that an interval should allow for. With few groups, the fitted ones are too small.
import { traitsOf } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { estimatesDispersion, parameterLayout } from "../core/parameters.ts";
import { restrictedModel } from "../core/scaled.ts";
import { portable } from "../wasm/elementary.ts";
import { populationCovariance } from "./scope.ts";

/** Variances that are within this share of the fitted ones are not worth a second posterior. */
const ALIKE = 0.01;

/** Each model is widened once, so that the result can keep its posterior. */
function once(widen: (model: Model) => Model): (model: Model) => Model {
  const known = new WeakMap<Model, Model>();
  return (model) => {
    if (known.has(model)) return known.get(model)!;
    const wide = widen(model);
    const differs = model.varianceComponents.some(({ terms: { length } }, t) => {
      const [own, other] = [model, wide].map((each) => populationCovariance(each, t));
      return own.some((entry, k) => k % (length + 1) === 0 && Math.abs(other[k] - entry) > ALIKE * entry);
    });
    known.set(model, differs ? wide : model);
    return known.get(model)!;
  };
}

/**
 * The restricted model, with the doubt about its dispersion. That is held as the error of a log, which is vast where the
 * fitted extra spread is near 0. At a larger spread, the same doubt is less in the log.
 */
function withRestricted(model: Model): Model {
  const wide = restrictedModel(model);
  const { values, scaled } = wide.parameters;
  if (!scaled || !estimatesDispersion(model)) return wide;
  const place = parameterLayout(model).dispersion;
  const rise = values[place] - model.parameters.values[place];
  const share = portable("exp", traitsOf(model.family).dispersion!.widens ? -rise : rise);
  if (!(share < 1)) return wide;
  const covariance = scaled.covariance.slice();
  for (let j = 0; j < values.length; j++) {
    covariance[place * values.length + j] *= share;
    covariance[j * values.length + place] *= share;
  }
  return { ...wide, parameters: { ...wide.parameters, scaled: { ...scaled, covariance } } };
}

/** For a count: the restricted variances. */
export const forCounts = /* @__PURE__ */ once(withRestricted);

/**
 * For a group's own mean. A variance that is estimated near 0 would leave the groups no room to differ, so an intercept's
 * is kept above the standard error that it has there.
 */
export const forOwnMeans = /* @__PURE__ */ once((model) => {
  const { adjustment, scaled } = model.parameters;
  if (!adjustment || !scaled) return model;
  const values = adjustment.scaledRestricted.slice();
  parameterLayout(model).components.forEach((place, t) => {
    const error = (adjustment.noise[place] * Math.sqrt(2 / adjustment.df[place])) / scaled.terms[t][0] ** 2;
    if (model.varianceComponents[t].terms.length === 1 && error > values[place]) values[place] = error;
  });
  return withRestricted({
    ...model,
    parameters: { ...model.parameters, adjustment: { ...adjustment, scaledRestricted: values } },
  });
});
