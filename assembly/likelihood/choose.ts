import { Problem } from "../design/problem";
import { Accuracy, AUTOMATIC, LAPLACE } from "./accuracy";
import { CrossedLikelihood } from "./crossed/likelihood";
import { FixedLikelihood } from "./fixed";
import { GroupedLikelihood } from "./grouped/likelihood";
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
