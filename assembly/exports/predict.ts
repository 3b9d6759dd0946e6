// Reading a known model on some rows. Targets are zeroed vectors.
import { Indices, Vector } from "../core/vector";
import { Part } from "../families/cells";
import { multiply } from "../linalg/level1";
import { Input } from "../model/input";
import { Counts } from "../predict/counts";
import { changeAlong } from "../predict/doubt";
import { Estimates } from "../predict/estimates";
import { Intervals } from "../predict/intervals";
import { Learned } from "../predict/learned";
import { TermLink } from "../predict/links";
import { Means } from "../predict/means";
import { Outlook } from "../predict/outlook";
import { Posterior } from "../predict/posterior";
import { Predictor } from "../predict/predictor";
import { Ranking } from "../predict/ranking";
import { Recalled } from "../predict/recalled";
import { Zeros } from "../predict/zeros";

export { countCovariances } from "../predict/covariance";
export { allowForParameters, countIntervals } from "../predict/intervals";
export { logLikelihoodParts } from "../predict/likelihood";

export function createEstimates(input: Input, values: Vector, covariance: Vector, basis: Vector): Estimates {
  return new Estimates(input, values, covariance, basis);
}

export function adjustEstimates(estimates: Estimates, forms: Vector, count: i32, df: Vector): void {
  estimates.forms = forms;
  estimates.formCount = count;
  estimates.df = df;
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

export function integrateTerm(rows: Predictor, term: i32, own: bool): void {
  rows.integrate(term, own, Vector.none());
}

export function effectVariances(rows: Predictor, part: Part): Vector {
  return part < rows.variances.length ? rows.variances[part] : Vector.create(rows.input.rows);
}

export function createPosterior(past: Predictor, free: Indices, matches: bool, keeps: bool): Posterior {
  const posterior = new Posterior(past, free, matches);
  if (matches && keeps && posterior.tree) posterior.tree!.warm();
  return posterior;
}

export function addLink(links: TermLink[] | null, term: i32, codes: Indices, coordinates: Vector): TermLink[] {
  const all: TermLink[] = links ? links : [];
  all.push(new TermLink(term, codes, coordinates));
  return all;
}

/** Null if `Learned.measure` gives up. With `adopts`, the rows move to their effects. */
export function createLearned(
  posterior: Posterior,
  rows: Predictor,
  links: TermLink[],
  complete: bool,
  most: i32,
  adopts: bool,
): Learned | null {
  const learned = new Learned(posterior, rows, links);
  if (!learned.measure(complete, most)) return null;
  if (adopts) learned.adopt();
  return learned;
}

export function createRecalled(rows: Predictor): Recalled {
  return new Recalled(rows);
}

export function recallTerm(
  recalled: Recalled,
  term: i32,
  learns: bool,
  codes: Indices,
  modes: Vector,
  covariances: Vector,
  shares: Vector,
  anchors: Vector,
  lifts: Vector,
): void {
  recalled.recall(term, learns, codes, modes, covariances, shares, anchors, lifts);
}

export function isExact(outlook: Outlook): bool {
  return outlook.exact;
}

export function createMeans(rows: Predictor, outlook: Outlook | null): Means {
  return new Means(rows, outlook);
}

export function meanValues(means: Means, variance: bool): Vector {
  return variance ? means.variance : means.mean;
}

/** The addresses of the mean, the variance, the standard error, the two limits and the degrees of freedom. */
export function meanIntervals(rows: Predictor, learned: Outlook | null, whole: Outlook | null, tail: f64): Indices {
  const found = new Intervals(rows, learned, whole, tail);
  const columns = [found.means.mean, found.means.variance, found.error, found.low, found.high, found.df];
  return changetype<Indices>(columns.dataStart);
}

export function meanDerivatives(means: Means, direction: Vector): Vector {
  const change = changeAlong(means.rows, means, direction, null, 0);
  multiply(change, change, means.mean, means.rows.input.rows);
  return change;
}

export function meanSlopes(means: Means, part: Part, target: Vector): void {
  means.slopes(part, target);
}

export function createRanking(
  rows: Predictor,
  learned: Learned | null,
  tail: f64,
  threshold: f64,
  depth: i32,
): Ranking {
  return new Ranking(rows, learned, tail, threshold, depth);
}

export function rankingSummary(ranking: Ranking): Vector {
  return ranking.summary;
}

/** Adds a draw, and gives the places so far. */
export function drawRanks(ranking: Ranking, seed: f64, replicate: f64): Indices {
  ranking.draw(seed, replicate);
  return ranking.places;
}

/** Row by row. */
export function countProbabilities(
  rows: Predictor,
  outlook: Outlook | null,
  event: i32,
  counts: Vector,
  length: i32,
  target: Vector,
): void {
  const distribution = new Counts(rows, outlook, rows.zeta.exists ? new Zeros(rows, outlook) : null);
  for (let k = 0; k < rows.input.rows; k++) {
    const own = target.from(distribution.select(k) * length);
    for (let j = 0; j < length; j++) own[j] = distribution.probability(event, counts[j]);
  }
}

/** Of each row's own count, alone. */
export function logProbabilities(rows: Predictor, outlook: Outlook | null, target: Vector): void {
  const distribution = new Counts(rows, outlook, rows.zeta.exists ? new Zeros(rows, outlook) : null);
  for (let k = 0; k < rows.input.rows; k++) {
    const i = distribution.select(k);
    target[i] = distribution.logProbability(rows.input.y[i]);
  }
}
