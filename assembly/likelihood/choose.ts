// The one place that decides how a model is integrated: a fast path where one is accurate, and otherwise the general engine.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Series } from "../covariance/series";
import { Factor } from "../design/factor";
import { Problem } from "../design/problem";
import { Part } from "../families/cells";
import { Gaussian } from "../latent/gaussian";
import { partition } from "../latent/partition";
import { square } from "../math/power";
import { Accuracy, AUTOMATIC, LAPLACE } from "./accuracy";
import { ChainLikelihood } from "./chain/likelihood";
import { CrossedLikelihood } from "./crossed/likelihood";
import { FixedLikelihood } from "./fixed";
import { groupedLikelihood } from "./grouped/staged";
import { LaplaceLikelihood } from "./latent/laplace";
import { PropagationLikelihood } from "./latent/propagation";
import { Likelihood } from "./likelihood";
import { NestedLikelihood } from "./nested/likelihood";
import { nesting } from "./nested/tree";
import { PoissonInterceptLikelihood } from "./poisson/likelihood";
import { pooled } from "./pooled";

// The cost of quadrature multiplies with each dimension. Past these, the automatic choice uses none.
const MOST_EFFECTS = 4;
const MOST_LEADING_EFFECTS = 2;
const MOST_TIERS = 4;

/** The `laplaceBias` that is allowed beside quadrature: about what expectation propagation leaves on the leading factor. */
const TOLERABLE_BIAS = 0.05;
/** With no quadrature, Laplace must be as good as exact. */
const NEGLIGIBLE_BIAS = 0.002;
/** Measured on crossed Poisson and binary models, with SDs up to 1.5. */
const BIAS_PER_SCARCITY = 0.05;

/** Laplace is asked for to match others exactly. The default is approximate anyway, and pays less for an exact determinant. */
const APPROXIMATE_ROWS = 2e4;
/** Propagation factors and inverts once a sweep. */
const PROPAGATION_EFFORT = 6.0;

/** About how many numbers a row needs for its adjusted inference, beside one for each variance parameter and effect. */
const LATER_COLUMNS = 14;

/** `nodes` is AUTOMATIC, LAPLACE, or a count per dimension. */
export function chooseLikelihood(problem: Problem, nodes: i32): Likelihood {
  const factors = problem.factors;
  const single = factors.length == 1;
  const accuracy = new Accuracy(nodes);
  if (factors.length == 0) return new FixedLikelihood(problem, accuracy);
  if (!isPlain(problem))
    return nodes == AUTOMATIC && isOneBlock(problem)
      ? groupedLikelihood(problem, accuracy)
      : latentLikelihood(problem, nodes);
  if (nodes == AUTOMATIC && factors[0].q > (single ? MOST_EFFECTS : MOST_LEADING_EFFECTS)) {
    if (laplaceBias(problem, 0) > NEGLIGIBLE_BIAS) return latentLikelihood(problem, nodes);
    return chooseLikelihood(problem, LAPLACE);
  }
  if (single && problem.collapses && nodes <= LAPLACE) return new PoissonInterceptLikelihood(problem, accuracy);
  if (single && nodes == AUTOMATIC) return groupedLikelihood(problem, accuracy);
  if (!single && nodes != LAPLACE && factors.length <= MOST_TIERS) {
    const children = nesting(problem);
    if (children) return new NestedLikelihood(problem, accuracy, children);
  }
  if (nodes == AUTOMATIC && laplaceBias(problem, 1) > TOLERABLE_BIAS) return latentLikelihood(problem, nodes);
  const blocks = nodes == AUTOMATIC ? partition(problem, 1, APPROXIMATE_ROWS) : partition(problem);
  if (blocks.length > 1) return latentLikelihood(problem, nodes, blocks);
  return new CrossedLikelihood(problem, accuracy, pooled(problem));
}

function latentLikelihood(problem: Problem, nodes: i32, blocks: Factor[][] | null = null): Likelihood {
  if (!blocks && nodes != LAPLACE) blocks = partition(problem, PROPAGATION_EFFORT, APPROXIMATE_ROWS);
  const gaussian = new Gaussian(problem, blocks);
  const likelihood = latentMethod(gaussian, nodes);
  // A fit that would run out of memory at its end is refused before it begins.
  const position = mark();
  Vector.create(i64(problem.rows) * (LATER_COLUMNS + problem.slots - problem.coefficients + gaussian.sites.width));
  release(position);
  return likelihood;
}

function latentMethod(gaussian: Gaussian, nodes: i32): Likelihood {
  const problem = gaussian.problem;
  if (nodes == LAPLACE) return new LaplaceLikelihood(gaussian);
  const lone = problem.components.length == 1 && problem.factors[0].part == Part.Count;
  const structure = problem.components[0].structure;
  if (lone && structure instanceof Series) return new ChainLikelihood(gaussian, structure as Series);
  return new PropagationLikelihood(gaussian);
}

/** Whether every factor is in the count part and has independent levels. */
export function isPlain(problem: Problem): bool {
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    if (component.factor.part != Part.Count || dependenceOf(component.structure)) return false;
  }
  return true;
}

/**
 * About how many standard errors Laplace's approximation on the factors from `first` on could move an estimate. It is judged
 * from the counts alone, so that models of the same rows and groups are integrated alike. An effect with n events adds about
 * 1 / (1 + n)^2 to a score, whose SD grows as the root of the number of effects.
 */
function laplaceBias(problem: Problem, first: i32): f64 {
  const family = problem.family;
  const position = mark();
  let worst = 0.0;
  for (let f = first; f < problem.factors.length; f++) {
    const factor = problem.factors[f];
    const counts = Vector.create(factor.levels);
    const trials = Vector.create(factor.levels);
    for (let i = 0; i < problem.rows; i++) {
      counts.add(factor.codes[i], problem.weightOf(i) * max(problem.y[i] - f64(family.truncated), 0));
      trials.add(factor.codes[i], problem.weightOf(i) * problem.trialsOf(i));
    }
    let scarcity = 0.0;
    for (let level = 0; level < factor.levels; level++) {
      if (trials[level] == 0) continue;
      const events = counts[level] * (family.hasTrials ? 1 - counts[level] / trials[level] : 1);
      // Under zero inflation a level of zeros can have two peaks, and where they merge Laplace is unbounded.
      scarcity += problem.mixture && counts[level] == 0 ? Infinity : factor.q / square(1 + events / factor.q);
    }
    worst = max(worst, (BIAS_PER_SCARCITY * scarcity) / sqrt(f64(factor.levels) * factor.q));
  }
  release(position);
  return worst;
}

/** Whether all effects, in either part, belong to the same independent groups, and are few enough for a grid. */
function isOneBlock(problem: Problem): bool {
  const factors = problem.factors;
  for (let c = 0; c < problem.components.length; c++) if (dependenceOf(problem.components[c].structure)) return false;
  if (factors.length == 1) return factors[0].q <= MOST_EFFECTS;
  if (factors.length > 2 || factors[0].part != Part.Count || factors[1].part != Part.Zero) return false;
  for (let i = 0; i < problem.rows; i++) if (factors[0].codes[i] != factors[1].codes[i]) return false;
  return factors[0].q + factors[1].q <= MOST_EFFECTS;
}
