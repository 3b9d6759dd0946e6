import { dependenceOf } from "../covariance/dependence";
import { Problem } from "../design/problem";
import { Part } from "../families/cells";
import { Gaussian } from "../latent/gaussian";
import { Accuracy, AUTOMATIC, LAPLACE } from "./accuracy";
import { CrossedLikelihood } from "./crossed/likelihood";
import { FixedLikelihood } from "./fixed";
import { GroupedLikelihood } from "./grouped/likelihood";
import { LaplaceLikelihood } from "./latent/laplace";
import { PropagationLikelihood } from "./latent/propagation";
import { Likelihood } from "./likelihood";
import { NestedLikelihood } from "./nested/likelihood";
import { nesting } from "./nested/tree";
import { PoissonInterceptLikelihood } from "./poisson/likelihood";

// The cost of quadrature multiplies with each dimension. Past these, the automatic choice uses Laplace for some or all.
const MOST_EFFECTS = 4;
const MOST_LEADING_EFFECTS = 2;
const MOST_TIERS = 4;

/** The most accurate likelihood that the structure allows. `nodes` is AUTOMATIC, LAPLACE, or a count per dimension. */
export function chooseLikelihood(problem: Problem, nodes: i32): Likelihood {
  const factors = problem.factors;
  const single = factors.length == 1;
  if (factors.length == 0) return new FixedLikelihood(problem, new Accuracy(nodes));
  if (!isPlain(problem)) return latentLikelihood(problem, nodes);
  if (nodes == AUTOMATIC && factors[0].q > (single ? MOST_EFFECTS : MOST_LEADING_EFFECTS)) nodes = LAPLACE;
  const accuracy = new Accuracy(nodes);
  if (single && problem.collapses && nodes <= LAPLACE) return new PoissonInterceptLikelihood(problem, accuracy);
  if (single && nodes == AUTOMATIC) return new GroupedLikelihood(problem, accuracy);
  if (!single && nodes != LAPLACE && factors.length <= MOST_TIERS) {
    const children = nesting(problem);
    if (children) return new NestedLikelihood(problem, accuracy, children);
  }
  return new CrossedLikelihood(problem, accuracy);
}

function latentLikelihood(problem: Problem, nodes: i32): Likelihood {
  const gaussian = new Gaussian(problem);
  return nodes == LAPLACE ? new LaplaceLikelihood(gaussian) : new PropagationLikelihood(gaussian);
}

/** Whether every factor is in the count part and has independent levels. */
export function isPlain(problem: Problem): bool {
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    if (component.factor.part != Part.Count || dependenceOf(component.structure)) return false;
  }
  return true;
}
