// Reading a known model on some rows. Targets are zeroed vectors.
import { Indices, Vector } from "../core/vector";
import { multiply } from "../linalg/level1";
import { Input, Term } from "../model/input";
import { addVariances } from "../model/linear";
import { Counts } from "../predict/counts";
import { Estimates } from "../predict/estimates";
import { Joint } from "../predict/joint";
import { Means } from "../predict/means";
import { Posterior } from "../predict/posterior";
import { Predictor } from "../predict/predictor";
import { QuantileSearch } from "../predict/quantiles";

export { countCovariances } from "../predict/covariance";
export { logLikelihoodParts } from "../predict/likelihood";

export function createEstimates(input: Input, values: Vector, covariance: Vector, basis: Vector): Estimates {
  return new Estimates(input, values, covariance, basis);
}

export function createPredictor(
  input: Input,
  estimates: Estimates,
  countLimits: Vector,
  zeroLimits: Vector,
): Predictor {
  const rows = new Predictor(input, estimates);
  if (countLimits.exists) rows.setLimits(countLimits, zeroLimits);
  return rows;
}

export function addPredictorTerm(rows: Predictor, means: Vector, covariances: Vector, fresh: Indices): void {
  rows.addTerm(means, covariances, fresh);
}

/** The terms of new rows on the levels of past ones. `places` holds, term after term, each level's place there or -1. */
export function linkRows(past: Predictor, next: Predictor, places: Indices): Term[] {
  const links: Term[] = [];
  for (let t = 0; t < next.input.terms.length; t++) {
    const term = next.input.terms[t];
    const codes = Indices.create(next.input.rows);
    for (let i = 0; i < next.input.rows; i++) codes[i] = places[term.codes[i]];
    links.push(term.recoded(codes, past.input.terms[t].levels));
    places = places.from(term.levels);
  }
  return links;
}

export function createPosterior(past: Predictor, next: Predictor, links: Term[], free: Indices): Posterior {
  return new Posterior(past, next, links, free);
}

export function posteriorIsExact(posterior: Posterior): bool {
  return posterior.exact;
}

export function createJoint(past: Predictor, next: Predictor, links: Term[]): Joint {
  return new Joint(past, links, next.input.rows, Indices.none());
}

export function jointVariance(joint: Joint): Vector {
  return joint.variance;
}

export function addTermVariances(rows: Predictor, term: i32, covariances: Vector, target: Vector): void {
  addVariances(rows.input.terms[term], covariances, rows.input.rows, target);
}

export function createMeans(rows: Predictor, posterior: Posterior | null): Means {
  return new Means(rows, posterior);
}

export function meanValues(means: Means, variance: bool): Vector {
  return variance ? means.variance : means.mean;
}

export function meanIntervals(
  means: Means,
  z: f64,
  joint: Joint | null,
  doubt: Vector,
  error: Vector,
  low: Vector,
  high: Vector,
): void {
  means.intervals(z, joint, doubt, error, low, high);
}

export function meanDerivatives(means: Means, direction: Vector, rows: i32, target: Vector): void {
  means.differentiate(direction, null, target);
  multiply(target, target, means.mean, rows);
}

export function meanSlopes(means: Means, zeroPart: bool, target: Vector): void {
  means.slopes(zeroPart, target);
}

/** Row by row. */
export function countProbabilities(
  rows: Predictor,
  posterior: Posterior | null,
  event: i32,
  counts: Vector,
  length: i32,
  target: Vector,
): void {
  const distribution = new Counts(rows, posterior);
  for (let k = 0; k < rows.input.rows; k++) {
    const own = target.from(distribution.select(k) * length);
    for (let j = 0; j < length; j++) own[j] = distribution.probability(event, counts[j]);
  }
}

/** The counts that leave at most `tail` below and above them. */
export function countIntervals(
  rows: Predictor,
  posterior: Posterior | null,
  tail: f64,
  low: Vector,
  high: Vector,
): void {
  const means = new Means(rows, posterior);
  const distribution = new Counts(rows, posterior);
  const lower = new QuantileSearch(distribution, tail, false);
  const upper = new QuantileSearch(distribution, tail, true);
  for (let k = 0; k < rows.input.rows; k++) {
    const i = distribution.select(k);
    // Cantelli's inequality bounds the search.
    const bound = min(ceil(means.mean[i] + sqrt(means.variance[i] / tail)), F64.MAX_SAFE_INTEGER);
    high[i] = upper.find(means.mean[i], means.variance[i], bound);
    low[i] = lower.find(means.mean[i], means.variance[i], high[i]);
    if (high[i] == F64.MAX_SAFE_INTEGER) high[i] = Infinity;
  }
}
