import { Vector } from "../core/vector";
import { Moments, REACH, stepFor } from "../families/moments";
import { expFast, logistic } from "../math/exp";
import { entry } from "../model/linear";
import { Means } from "./means";
import { Predictor } from "./predictor";

/** Writes the covariance matrix of the rows' counts. */
export function countCovariances(rows: Predictor, target: Vector): void {
  const count = rows.input.rows;
  const means = new Means(rows, null);
  const moments = new Moments(rows.estimates.family);
  for (let i = 0; i < count; i++) {
    target[i * (count + 1)] = means.variance[i];
    for (let j = 0; j < i; j++) {
      const shared = sharedVariance(rows, i, j);
      const closed = rows.estimates.family.logMean || shared == 0;
      target[i + j * count] = target[j + i * count] = closed
        ? means.mean[i] * means.mean[j] * Math.expm1(shared)
        : integrated(rows, moments, i, j, shared);
    }
  }
}

/** The covariance of two rows' predictors. */
function sharedVariance(rows: Predictor, i: i32, j: i32): f64 {
  let shared = 0.0;
  for (let t = 0; t < rows.input.terms.length; t++) {
    const term = rows.input.terms[t];
    const covariances = rows.covariances[t];
    const q = term.columns.length;
    if (!covariances || term.codes[i] != term.codes[j]) continue;
    for (let k = 0; k < q * q; k++)
      shared += entry(term.effect(k % q), i) * entry(term.effect(k / q), j) * covariances[term.codes[i] * q * q + k];
  }
  return shared;
}

/** The predictors are a x and b x plus independent parts, with a b their covariance. Given x, so are the counts. */
function integrated(rows: Predictor, moments: Moments, i: i32, j: i32, shared: f64): f64 {
  const a = sqrt(abs(shared) * sqrt(rows.variance[i] / rows.variance[j]));
  const b = shared / a;
  const step = stepFor(max(a, abs(b)));
  const reach = REACH + min(a + abs(b), 30);
  const first = givenShared(rows, moments, i, 0, 0);
  const second = givenShared(rows, moments, j, 0, 0);
  let total = 0.0;
  for (let x = -reach; x < reach; x += step) {
    total +=
      expFast(-0.5 * x * x) *
      (givenShared(rows, moments, i, a, x) - first) *
      (givenShared(rows, moments, j, b, x) - second);
  }
  return total * step * 0.3989422804014327;
}

function givenShared(rows: Predictor, moments: Moments, i: i32, loading: f64, x: f64): f64 {
  const left = rows.variance[i] - loading * loading;
  rows.estimates.family.phi = rows.phiOf(i);
  return logistic(-rows.zetaOf(i)) * moments.integrate(rows.eta[i] + loading * x, left, entry(rows.input.trials, i));
}
