// Whether the random effects get one Cholesky factor, or are split into blocks for the iterative solver.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Factor } from "../design/factor";
import { Problem } from "../design/problem";
import { countOperations } from "../linalg/sparse/symbolic";
import { wholePower } from "../math/power";
import { CholeskySolver, patternOf } from "./cholesky";
import { Combinations } from "./combinations";
import { IterativeSolver } from "./iterative/solver";
import { Prior } from "./prior";
import { Sites } from "./sites";
import { OPERATIONS_PER_SITE, Solver } from "./solver";
import { TridiagonalSolver } from "./tridiagonal";

/** With this many operations for each row, the quickest methods take about as long by Cholesky as by iteration. */
const BREAK_EVEN = 3e3;
/** A smaller problem may have the operations of this many rows, and be exact: about 1,400 effects all tied together. */
const EXACT_ROWS = 3.5e5;
/** With this many, a fit takes minutes however many rows there are. */
const SLOW = 2e10;
/** A field is factored in any case, and its factor may grow this many times to take in others. */
const FIELD_GROWTH = 10.0;

export function createSolver(sites: Sites, prior: Prior, blocks: Factor[][]): Solver {
  if (sites.width == 1 && prior.fields.length == 1 && prior.fields[0].dependence.chained)
    return new TridiagonalSolver(sites, prior);
  if (blocks.length == 1) return new CholeskySolver(sites, prior);
  return new IterativeSolver(sites, prior, blocks);
}

/**
 * One block of all factors, unless that would cost too much. Otherwise the two blocks that are most tightly tied become one
 * for as long as their factor stays sparse. Two whose factor would not come next in the order in which blocks are crossed.
 *
 * `effort` is how many times as often the method factors as the quickest do.
 */
export function partition(problem: Problem, effort: f64 = 1, leastRows: f64 = EXACT_ROWS): Factor[][] {
  const factors = problem.factors;
  if (staysWithin(problem, factors, min(BREAK_EVEN * max(leastRows, problem.rows), SLOW) / effort)) return [factors];
  const blocks = factors.map<Factor[]>((factor) => [factor]);
  for (let placed = 0; placed + 1 < blocks.length && blocks.length > 2;) {
    let left = placed;
    let right = placed + 1;
    for (let b = placed + 1, most = 0.0; b < blocks.length; b++) {
      for (let a = placed; a < b; a++) {
        const tie = tieOf(problem, blocks[a], blocks[b]);
        if (tie <= most) continue;
        most = tie;
        left = a;
        right = b;
      }
    }
    const joined: Factor[] = [];
    for (let f = 0; f < factors.length; f++)
      if (blocks[left].includes(factors[f]) || blocks[right].includes(factors[f])) joined.push(factors[f]);
    if (staysWithin(problem, joined, OPERATIONS_PER_SITE * problem.rows)) {
      blocks[left] = joined;
      blocks[right] = blocks[blocks.length - 1];
      blocks.pop();
    } else {
      swap(blocks, placed++, left);
      swap(blocks, placed++, right);
    }
  }
  return blocks;
}

function swap(blocks: Factor[][], a: i32, b: i32): void {
  const first = blocks[a];
  blocks[a] = blocks[b];
  blocks[b] = first;
}

/**
 * What is missed if the rows in which two blocks meet again count as separate: about m (m - 1) / (a b) for cells of a and b
 * rows that share m. It is taken over the growth in cells, which would split the meetings with a third block. So blocks that
 * are nested come first.
 */
function tieOf(problem: Problem, first: Factor[], second: Factor[]): f64 {
  const position = mark();
  const left = new Sites(problem, first, false);
  const right = new Sites(problem, second, false);
  const pairs = new Combinations(left.siteOf, left.count, right.siteOf, right.count, problem.rows);
  const met = Vector.create(pairs.count);
  let missed = 0.0;
  for (let i = 0; i < problem.rows; i++) {
    missed += met[pairs.codes[i]] / left.rowsIn(left.siteOf[i]) / right.rowsIn(right.siteOf[i]);
    met.add(pairs.codes[i], 2);
  }
  const tie = missed / (f64(pairs.count) / max(left.count, right.count) - 1 + f64.EPSILON);
  release(position);
  return tie;
}

/** Whether a factorisation takes no more operations than the budget, beside what the fields need. */
function staysWithin(problem: Problem, factors: Factor[], budget: f64): bool {
  if (factors.length == 1) return true;
  // What is left once the first factor is eliminated, if its levels are independent.
  let rest = 0.0;
  for (let f = 0; f < factors.length; f++) if (f > 0 || isField(factors[f])) rest += factors[f].levels * factors[f].q;
  if (wholePower(rest, 3) / 3 <= budget) return true;
  for (let f = 0; f < factors.length; f++)
    if (isField(factors[f])) budget += FIELD_GROWTH * operationsOf(problem, [factors[f]], Infinity);
  return operationsOf(problem, factors, budget) <= budget;
}

function isField(factor: Factor): bool {
  return dependenceOf(factor.components[0].structure) != null;
}

function operationsOf(problem: Problem, factors: Factor[], budget: f64): f64 {
  const position = mark();
  const sites = new Sites(problem, factors, false);
  const operations = countOperations(patternOf(sites, new Prior(sites)), budget);
  release(position);
  return operations;
}
