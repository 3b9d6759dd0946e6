import { Vector } from "../core/vector";
import { Problem } from "../design/problem";
import { Gaussian } from "../latent/gaussian";
import { Accuracy, LAPLACE } from "../likelihood/accuracy";
import { isPlain } from "../likelihood/choose";
import { Effects } from "../likelihood/crossed/effects";
import { CrossedLikelihood } from "../likelihood/crossed/likelihood";
import { LatentLikelihood } from "../likelihood/latent/likelihood";
import { Likelihood, Method } from "../likelihood/likelihood";
import { Approximation, usesLaplace } from "./trust";

/** The random effects at a fit's estimates `x`, by the quickest way that its likelihood leaves. */
@final
export class Modes {
  private readonly problem: Problem;
  private kept: Effects | null = null;
  /** The Laplace approximation, once it has been needed. */
  private byLaplace: CrossedLikelihood | null = null;

  constructor(
    private readonly likelihood: Likelihood,
    private readonly x: Vector,
  ) {
    this.problem = likelihood.problem;
  }

  /** The conditional modes and their covariances. */
  effects(): Effects {
    this.likelihood.setParameters(this.x);
    if (this.kept) return this.kept!;
    const own = this.likelihood.findEffects();
    if (own) return own;
    // The adjustment of nested factors needs the general engine anyway, which can miss only a second peak.
    const nested = this.likelihood.method == Method.NestedQuadrature && this.problem.logConcave;
    const general = nested || this.likelihood instanceof LatentLikelihood;
    if (!general && isPlain(this.problem)) return this.laplace().effects(this.x);
    return new Effects(this.problem).read(this.gaussian());
  }

  /** What the method of integration leaves out. Call it once the search is over, and outside any `mark`. */
  approximation(logLik: f64): Approximation {
    if (usesLaplace(this.likelihood) && isFinite(logLik)) this.kept = this.effects();
    return new Approximation(this.likelihood, this.kept);
  }

  /** The general engine on this problem, with the problem at the estimates. Its `find` gives the joint mode. */
  gaussian(): Gaussian {
    const likelihood = this.likelihood;
    this.problem.setParameters(this.x);
    // No other likelihood is chosen where one Cholesky factor would cost too much.
    return likelihood instanceof LatentLikelihood
      ? (likelihood as LatentLikelihood).gaussian
      : new Gaussian(this.problem, [this.problem.factors]);
  }

  private laplace(): CrossedLikelihood {
    const likelihood = this.likelihood;
    if (this.byLaplace) return this.byLaplace!;
    if (likelihood instanceof CrossedLikelihood) return (this.byLaplace = (likelihood as CrossedLikelihood).laplace());
    return (this.byLaplace = new CrossedLikelihood(this.problem, new Accuracy(LAPLACE)));
  }
}
