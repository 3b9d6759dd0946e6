// How far a maximum can be trusted, given the approximation that led to it.
import { Effects } from "../likelihood/crossed/effects";
import { Likelihood, Method } from "../likelihood/likelihood";

/** Against quadrature, a `Correction` has left from 2% to 30% of itself. */
const LEFT_OF_CORRECTION = 0.25;
/** Laplace has failed when it leaves this much for each effect. Sound fits with an SD of 4.5 leave 0.1, and runaways 0.2. */
const FAILED = 0.15;
/** No posterior that has one clear peak is this many times as wide, in variance, as its prior. */
const FLAT_PEAK = 10.0;
/** The counts bound the information. A maximum with this many times more is a spike. */
const SHARP_PEAK = 1e3;

/** The error that an approximation leaves in the log-likelihood, beside that of its rules of quadrature. */
@final
export class Approximation {
  error: f64 = 0;
  /** The levels over which it is spread. */
  levels: i32 = 0;
  /** Whether Laplace is so far off that its maximum means nothing. */
  failed: bool = false;

  /** The likelihood's problem must be at the maximum. Methods that use Laplace need the `effects` there. */
  constructor(likelihood: Likelihood, effects: Effects | null) {
    const problem = likelihood.problem;
    if (likelihood.correction) this.error = LEFT_OF_CORRECTION * abs(likelihood.correction!.value);
    for (let f = i32(likelihood.method == Method.QuadratureLaplace); f < problem.factors.length; f++) {
      const levels = problem.factors[f].levels;
      this.levels += levels;
      if (!effects) continue;
      const error = effects.laplaceError(f);
      this.error += error;
      if (error > FAILED * levels * problem.factors[f].q || (!problem.logConcave && effects.widest(f) > FLAT_PEAK))
        this.failed = true;
    }
  }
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
    if (abs(likelihood.information[j * (problem.size + 1)]) > SHARP_PEAK * most * unit * unit) return true;
  }
  return false;
}
