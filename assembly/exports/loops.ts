// The hot loops of a Poisson random-intercept fit, each on its own, for timing against JavaScript.
import { Indices, Vector } from "../core/vector";
import { Problem } from "../design/problem";
import { Accuracy } from "../likelihood/accuracy";
import { hermiteNodes } from "../likelihood/hermite";
import { initialRules, PoissonIntegrals } from "../likelihood/poisson/integrals";
import { PoissonTotals } from "../likelihood/poisson/totals";
import { sum } from "../linalg/level1";
import { sumPoissonLogPmf } from "../math/poisson";
import { Input } from "../model/input";

class Loops {
  readonly totals: PoissonTotals;
  readonly integrals: PoissonIntegrals;
  readonly rules: Indices;
  readonly fitted: Vector;
  readonly score: Vector;

  constructor(
    readonly problem: Problem,
    readonly beta: Vector,
    readonly sigma: f64,
    nodes: i32,
  ) {
    this.totals = new PoissonTotals(problem);
    const accuracy = new Accuracy(nodes);
    this.integrals = new PoissonIntegrals(accuracy, problem.order.groups, 1);
    this.rules = initialRules(accuracy, problem.order.groups);
    this.fitted = Vector.create(problem.rows);
    this.score = Vector.create(problem.rows);
    problem.blocks[0].predict(beta, problem.eta);
    this.totals.update(problem.eta);
  }
}

export function createLoops(input: Input, beta: Vector, sigma: f64, nodes: i32): Loops {
  return new Loops(new Problem(input, true), beta, sigma, nodes);
}

/** The nodes of a Gauss-Hermite rule, a spare one, and then their log weights. */
export function hermiteRule(nodes: i32): Vector {
  return hermiteNodes(nodes);
}

export function logPmfLoop(loops: Loops): f64 {
  return sumPoissonLogPmf(loops.problem.y, loops.problem.eta, loops.problem.rows);
}

/** Fills seven sums over groups: the integral's log, its five derivatives up to the second, and its error. */
export function quadratureLoop(loops: Loops, sums: Vector): void {
  const totals = loops.totals;
  const f = loops.integrals;
  const groups = loops.problem.order.groups;
  f.integrate(totals.groupCounts, totals.groupMeans, loops.rules, groups, loops.sigma);
  sums[0] = sum(f.value, groups);
  sums[1] = sum(totals.groupCounts, groups) - sum(f.expected, groups);
  sums[2] = sum(f.ds, groups);
  sums[3] = sum(f.d2, groups);
  sums[4] = sum(f.d1s, groups);
  sums[5] = sum(f.dss, groups);
  sums[6] = sum(f.error, groups);
}

/** The passes over rows that give the gradient in beta. A gamma prior's closed form stands in for each group's integral. */
export function gradientLoop(loops: Loops, gradient: Vector): void {
  const problem = loops.problem;
  const totals = loops.totals;
  const block = problem.blocks[0];
  const variance = loops.sigma * loops.sigma;
  block.predict(loops.beta, problem.eta);
  totals.update(problem.eta);
  for (let g = 0, groups = problem.order.groups; g < groups; g++) {
    const ratio = (1 + variance * totals.groupCounts[g]) / (1 + variance * totals.groupMeans[g]);
    totals.fit(g, ratio, loops.fitted, loops.score);
  }
  gradient.fill(0, block.x.size);
  block.x.addTransposed(loops.score, gradient);
}
