// Whether the random effects get one Cholesky factor, or are split into blocks for the iterative solver.
import { mark, release } from "../core/arena";
import { dependenceOf } from "../covariance/dependence";
import { Factor } from "../design/factor";
import { Problem } from "../design/problem";
import { countOperations } from "../linalg/sparse/symbolic";
import { CholeskySolver, patternOf } from "./cholesky";
import { IterativeSolver } from "./iterative/solver";
import { Prior } from "./prior";
import { Sites } from "./sites";
import { OPERATIONS_PER_SITE, Solver } from "./solver";

/** A factorisation of this many operations, about 1,400 effects all tied together, is quick enough to be always worth its exactness. */
const QUICK = 1e9;
/** With this many operations for each row, a fit by Cholesky takes about as long as one by iteration. */
const BREAK_EVEN = 5e3;
/** With this many, it takes minutes however many rows there are. */
const SLOW = 2e10;
/** A field is factored in any case, and its factor may grow this many times to take in others. */
const FIELD_GROWTH = 10.0;

export function createSolver(sites: Sites, prior: Prior, blocks: Factor[][]): Solver {
  if (blocks.length == 1) return new CholeskySolver(sites, prior);
  return new IterativeSolver(sites, prior, blocks);
}

/**
 * One block of all factors, unless that would cost too much. Otherwise each factor, from the largest, joins the block to
 * which it adds the fewest sites, such as one nested in it, if the factor of that block stays sparse.
 */
export function partition(problem: Problem): Factor[][] {
  const factors = problem.factors;
  const blocks: Factor[][] = [];
  if (staysWithin(problem, factors, min(max(QUICK, BREAK_EVEN * problem.rows), SLOW))) return [factors];
  for (let f = 0; f < factors.length; f++) {
    let best = -1;
    for (let b = 0, least = Infinity; b < blocks.length; b++) {
      const joined = blocks[b].concat([factors[f]]);
      if (joined[0].part != factors[f].part || joined.length == factors.length) continue;
      const growth = countSites(problem, joined) / countSites(problem, blocks[b]);
      if (growth >= least || !staysWithin(problem, joined, OPERATIONS_PER_SITE * problem.rows)) continue;
      least = growth;
      best = b;
    }
    if (best < 0) blocks.push([factors[f]]);
    else blocks[best].push(factors[f]);
  }
  return blocks;
}

function countSites(problem: Problem, factors: Factor[]): f64 {
  const position = mark();
  const count = new Sites(problem, factors).count;
  release(position);
  return count;
}

/** Whether a factorisation takes no more operations than the budget, beside what the fields need. */
function staysWithin(problem: Problem, factors: Factor[], budget: f64): bool {
  if (factors.length == 1) return true;
  // What is left once the first factor is eliminated, if its levels are independent.
  let rest = 0.0;
  for (let f = 0; f < factors.length; f++) if (f > 0 || isField(factors[f])) rest += factors[f].levels * factors[f].q;
  if (rest ** 3 / 3 <= budget) return true;
  for (let f = 0; f < factors.length; f++)
    if (isField(factors[f])) budget += FIELD_GROWTH * operationsOf(problem, [factors[f]], Infinity);
  return operationsOf(problem, factors, budget) <= budget;
}

function isField(factor: Factor): bool {
  return dependenceOf(factor.components[0].structure) != null;
}

function operationsOf(problem: Problem, factors: Factor[], budget: f64): f64 {
  const position = mark();
  const sites = new Sites(problem, factors);
  const operations = countOperations(patternOf(sites, new Prior(sites)), budget);
  release(position);
  return operations;
}
