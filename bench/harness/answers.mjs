// Compares fits, in the form that the peers' scripts report them.
import { fitSync } from "countmix";

/** Wide enough for the peers' default stopping rules. Estimates are in standard errors; the last two are relative. */
const TOLERANCE = { logLik: 0.02, estimates: 0.05, errors: 0.01, sds: 0.01 };

export function answerOf(model) {
  return {
    logLik: model.logLik,
    estimates: model.coefficients.map((coefficient) => coefficient.estimate),
    errors: model.coefficients.map((coefficient) => coefficient.stdError),
    sds: model.varianceComponents.flatMap((component) => component.sd),
  };
}

/**
 * The largest gap of each kind, and whether all are within tolerance. A missing value gives a gap of NaN, which only an
 * infinite tolerance among the `changes` accepts.
 */
export function compareAnswers(ours, theirs, changes = {}) {
  const tolerance = { ...TOLERANCE, ...changes };
  const largest = (a, b, unit) => Math.max(...a.map((value, i) => Math.abs(value - (b[i] ?? NaN)) / unit(value, i)));
  // Packages list the random terms in different orders.
  const ascending = (values = []) => values.toSorted((a, b) => a - b);
  const gaps = {
    logLik: Math.abs(ours.logLik - theirs.logLik),
    estimates: largest(ours.estimates, theirs.estimates, (_, i) => ours.errors[i]),
    errors: largest(ours.errors, theirs.errors, (error) => error),
    sds: largest(ascending(ours.sds), ascending(theirs.sds), (sd) => Math.max(sd, 0.1)),
  };
  return {
    gaps,
    agree: Object.keys(gaps).every((kind) => gaps[kind] <= tolerance[kind] || tolerance[kind] === Infinity),
  };
}

/** Whether a fit converged with nothing to warn of, other than a variance at zero, which small data can give. */
export function isSound(model) {
  return model.converged && model.warnings.every((warning) => warning.code === "singular");
}

/** A fit whose standard errors are those that the peers and the references give. */
export function comparableFit(formula, data, options) {
  return fitSync(formula, data, { ...options, inference: "asymptotic" });
}
