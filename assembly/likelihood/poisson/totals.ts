import { madd, mul, splat, sub, total } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { sumByGroup } from "../../design/group-totals";
import { Problem } from "../../design/problem";
import { multiply } from "../../linalg/level1";
import { expLanes } from "../../math/exp";

/** The sums over rows through which Poisson groups with a random intercept enter the likelihood. */
@final
export class PoissonTotals {
  /** Each row's count and its mean with no group effect, both times its weight. */
  readonly counts: Vector;
  readonly means: Vector;
  /** The same, summed by group: S and M. */
  readonly groupCounts: Vector;
  readonly groupMeans: Vector;

  constructor(private readonly problem: Problem) {
    const order = problem.order;
    const counts = problem.weights.exists ? Vector.create(problem.rows) : problem.y;
    if (problem.weights.exists) multiply(counts, problem.y, problem.weights, problem.rows);
    this.counts = counts;
    this.means = Vector.create(problem.rows);
    this.groupCounts = Vector.create(order.groups);
    this.groupMeans = Vector.create(order.groups);
    sumByGroup(counts, order, this.groupCounts);
  }

  /** Computes the means at `eta`. Returns the sum of w y (eta - log y), the part of the likelihood outside the integrals. */
  update(eta: Vector): f64 {
    const problem = this.problem;
    const rows = problem.rows;
    const anchor = problem.anchor;
    const counts = this.counts;
    const means = this.means;
    problem.work += rows + 10.0 * problem.order.groups;
    let linear = splat(0);
    // The spare count after an odd last row is 0.
    for (let i = 0; i < rows; i += 2) {
      const predictor = eta.pair(i);
      means.setPair(i, expLanes(predictor));
      linear = madd(counts.pair(i), sub(predictor, anchor.pair(i)), linear);
    }
    if (problem.weights.exists) multiply(means, means, problem.weights, rows);
    sumByGroup(means, problem.order, this.groupMeans);
    return total(linear);
  }

  /** 1 / M, or 0 for a group with no rows. */
  @inline inverse(group: i32): f64 {
    return this.groupMeans[group] > 0 ? 1 / this.groupMeans[group] : 0;
  }

  /** For a group whose effect multiplies its means by `ratio`: writes each row's fitted mean, and its score. */
  @inline fit(group: i32, ratio: f64, fitted: Vector, score: Vector): void {
    const counts = this.counts;
    const means = this.means;
    const ratios = splat(ratio);
    const starts = this.problem.order.starts;
    // An odd group spills into the next one's first row, which that group then writes.
    for (let i = starts[group], end = starts[group + 1]; i < end; i += 2) {
      const mean = mul(means.pair(i), ratios);
      fitted.setPair(i, mean);
      score.setPair(i, sub(counts.pair(i), mean));
    }
  }
}
