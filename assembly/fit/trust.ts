// How far a maximum can be trusted, given the approximation that led to it.
import { Vector } from "../core/vector";
import { Dependence, dependenceOf } from "../covariance/dependence";
import { Factor } from "../design/factor";
import { Gaussian } from "../latent/gaussian";
import { Effects } from "../likelihood/crossed/effects";
import { LatentLikelihood } from "../likelihood/latent/likelihood";
import { Likelihood, Method } from "../likelihood/likelihood";
import { dot, largest } from "../linalg/level1";
import { logFast } from "../math/log";

/** Against quadrature, a `Correction` has mostly left less than this share of itself. */
const LEFT_OF_CORRECTION = 0.25;
/** The terms of Laplace's error have opposite signs, but cannot be trusted to cancel beyond this share. */
const LEFT_OF_CANCELLING = 0.2;
/** Laplace has failed when it leaves this much for each effect. Sound fits with an SD of 4.5 leave 0.1, and runaways 0.2. */
const FAILED = 0.15;
/** No posterior that has one clear peak is this many times as wide, in variance, as its prior. */
const FLAT_PEAK = 10.0;
/** The counts bound the information. A maximum with this many times more is a spike. */
const SHARP_PEAK = 1e3;

/**
 * The error that an approximation leaves in the log-likelihood, beside that of its rules of quadrature.
 *
 * For Laplace it is the next term of the expansion. With V the variance that an effect leaves in the predictor, and s the
 * data's share of its precision, that is V s / 8 - V s^2 / 12 - V s^2 / 8 for Poisson counts. The derivatives of other
 * families' log-densities are of that size too.
 */
@final
export class Approximation {
  error: f64 = 0;
  /** The levels over which it is spread. */
  levels: i32 = 0;
  /** Whether Laplace is so far off that its maximum means nothing. */
  failed: bool = false;
  /** Over one factor's levels: their terms, the sizes of those, and the sizes before anything cancels. */
  private signed: f64 = 0;
  private size: f64 = 0;
  private gross: f64 = 0;

  /** The likelihood's problem must be at the maximum. Methods that use Laplace need the `effects` there. */
  constructor(likelihood: Likelihood, effects: Effects | null) {
    const problem = likelihood.problem;
    if (likelihood.correction) this.error = LEFT_OF_CORRECTION * abs(likelihood.correction!.value);
    if (likelihood instanceof LatentLikelihood) this.error += (likelihood as LatentLikelihood).gaussian.solver.error;
    for (let f = i32(likelihood.method == Method.QuadratureLaplace); f < problem.factors.length; f++) {
      const factor = problem.factors[f];
      const dependence = dependenceOf(factor.components[0].structure);
      this.levels += factor.levels;
      if (!effects) continue;
      this.signed = this.size = this.gross = 0;
      if (dependence) this.expandField(effects.gaussian!, f);
      else this.expandLevels(effects, f, factor);
      this.error += max(abs(this.signed), LEFT_OF_CANCELLING * max(this.size, this.gross));
      if (this.size > FAILED * factor.levels * factor.q) this.failed = true;
      if (!problem.logConcave && hasFlatPeak(effects, f, factor, dependence)) this.failed = true;
    }
  }

  private expandLevels(effects: Effects, f: i32, factor: Factor): void {
    const q = factor.q;
    for (let level = 0; level < factor.levels; level++) {
      for (let a = 0; a < q; a++) {
        const own = effects.covariance(f, level)[a * (q + 1)];
        const loading = factor.root.from(a * q);
        const first = (own * dot(loading, loading, q) * (1 - own)) / 8;
        this.gross += logFast(1 + abs(first));
        this.add(first * (1 - (5.0 / 3) * (1 - own)));
      }
    }
  }

  /** The last term is g'C g / 8 for g = SD s, and so reaches across correlated levels. */
  private expandField(gaussian: Gaussian, f: i32): void {
    const sites = gaussian.sites;
    const factor = sites.problem.factors[f];
    const sd = factor.root[0];
    const first = sites.firsts[f];
    const terms = Vector.create(factor.levels);
    const shares = Vector.create(factor.levels);
    const reach = Vector.create(sites.size);
    for (let s = 0, k = sites.offsets[f]; s < sites.count; s++, k += sites.width) {
      const variance = sd * gaussian.solver.responses[factor.part][k];
      const share = gaussian.weights[2 * factor.part][s] * variance;
      shares.add(sites.index[k] - first, share);
      terms.add(sites.index[k] - first, share * variance);
    }
    reach.from(first).copy(shares, factor.levels);
    gaussian.solver.solve(reach);
    for (let j = 0; j < factor.levels; j++)
      this.add(terms[j] * (1.0 / 8 - shares[j] / 12) - (sd * sd * shares[j] * reach[first + j]) / 8);
  }

  /** Where the next term is large, it overshoots. */
  private add(term: f64): void {
    const tamed = logFast(1 + abs(term));
    this.signed += copysign(tamed, term);
    this.size += tamed;
  }
}

function hasFlatPeak(effects: Effects, f: i32, factor: Factor, dependence: Dependence | null): bool {
  for (let level = 0; level < factor.levels; level++) {
    const prior = dependence ? dependence.variance(level) : 1;
    if (prior > 0 && largest(effects.covariance(f, level), factor.q * factor.q) > FLAT_PEAK * prior) return true;
  }
  return false;
}

export function usesLaplace(likelihood: Likelihood): bool {
  return likelihood.method == Method.Laplace || likelihood.method == Method.QuadratureLaplace;
}

/**
 * Whether a search has ended on a spike. Where two peaks of a posterior merge, the curvature at its mode vanishes and
 * Laplace's determinant is unbounded. Differences across that point give an information that no data could.
 */
export function isSpike(likelihood: Likelihood): bool {
  const problem = likelihood.problem;
  if (problem.logConcave || likelihood.analytic) return false;
  let most = 0.0;
  for (let i = 0; i < problem.rows; i++) most += problem.weightOf(i) * (1 + problem.y[i]);
  for (let j = 0; j < problem.size; j++) {
    const unit = likelihood.units[j];
    const penalty = problem.penalty ? problem.penalty!.diagonal[j] : 0;
    if (abs(likelihood.information[j * (problem.size + 1)] - penalty) > SHARP_PEAK * most * unit * unit) return true;
  }
  return false;
}
