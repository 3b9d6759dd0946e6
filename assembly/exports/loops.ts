// The hot loops of a Poisson random-intercept fit, each on its own, for timing against JavaScript.
import { Vector } from "../core/vector";
import { Input } from "../design/input";
import { Problem } from "../design/problem";
import { Accuracy } from "../likelihood/accuracy";
import { PoissonIntegral } from "../likelihood/group/poisson-integral";
import { PoissonTotals } from "../likelihood/group/poisson-totals";
import { hermiteNodes } from "../likelihood/hermite";
import { sumPoissonLogPmf } from "../math/poisson";

class Loops {
  readonly totals: PoissonTotals;
  readonly integral: PoissonIntegral;
  readonly fitted: Vector;
  readonly score: Vector;

  constructor(
    readonly problem: Problem,
    readonly beta: Vector,
    readonly sigma: f64,
    nodes: i32,
  ) {
    this.totals = new PoissonTotals(problem);
    this.integral = new PoissonIntegral(new Accuracy(nodes), problem.order.groups, 1);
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
  const f = loops.integral;
  sums.fill(0, 7);
  for (let g = 0, groups = loops.problem.order.groups; g < groups; g++) {
    f.integrate(g, totals.groupCounts[g], totals.groupMeans[g], loops.sigma);
    sums.add(0, f.value);
    sums.add(1, f.d1);
    sums.add(2, f.ds);
    sums.add(3, f.d2);
    sums.add(4, f.d1s);
    sums.add(5, f.dss);
    sums.add(6, f.error);
  }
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
