import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { dot } from "../../linalg/level1";
import { Accuracy, shareOf } from "../accuracy";
import { initialRules, PoissonIntegrals } from "../poisson/integrals";
import { createIntegrals } from "../poisson/table";
import { PoissonTotals } from "../poisson/totals";
import { RowTerms } from "../rows";
import { GroupIntegral } from "./elimination";

/**
 * A Poisson intercept, by quadrature or Laplace. With p each row's share of the group's mean M and E the posterior mean
 * of the total, F is a function of log M alone beside a linear term, so F'' = -E diag(p) + (E + d2) p p'.
 */
@final
export class PoissonElimination extends GroupIntegral {
  private readonly totals: PoissonTotals;
  private readonly integrals: PoissonIntegrals;
  private readonly rules: Indices;
  private readonly fitted: Vector;
  private group: i32 = 0;
  /** 1 / M. */
  private inverse: f64 = 0;

  constructor(problem: Problem, rows: RowTerms, accuracy: Accuracy) {
    super(problem, rows);
    const totals = new PoissonTotals(problem);
    const groups = problem.order.groups;
    this.totals = totals;
    // An evaluation sweeps over the groups about three times to find the joint mode.
    this.integrals = createIntegrals(accuracy, groups, shareOf(groups), totals.groupCounts, groups, 3);
    this.rules = initialRules(accuracy, groups);
    this.fitted = Vector.create(problem.rows);
  }

  prepare(eta: Vector): f64 {
    const totals = this.totals;
    const problem = this.problem;
    const value = totals.update(eta);
    this.integrals.integrate(
      totals.groupCounts,
      totals.groupMeans,
      this.rules,
      problem.order.groups,
      problem.factors[0].root[0],
    );
    return value;
  }

  integrate(group: i32, need: Need): f64 {
    const f = this.integrals;
    const mean = this.totals.groupMeans[group];
    this.select(group);
    this.group = group;
    this.inverse = mean > 0 ? 1 / mean : 0;
    this.correction = f.c[group];
    this.error = f.error[group];
    return f.value[group];
  }

  writeSlopes(slopes: Vector): void {
    this.totals.fit(this.group, this.integrals.expected[this.group] * this.inverse, this.fitted, slopes);
  }

  describeCurvature(): void {
    const f = this.integrals;
    const g = this.group;
    const means = this.totals.means.from(this.first);
    this.setRank(1);
    this.scales[0] = f.expected[g] + f.d2[g];
    const shares = this.vectors;
    const weights = this.weights;
    const inverse = this.inverse;
    const expected = f.expected[g];
    for (let i = 0, count = this.count; i < count; i++) {
      shares[i] = means[i] * inverse;
      weights[i] = shares[i] * expected;
    }
  }

  differentiate(gradient: Vector): void {
    const f = this.integrals;
    const g = this.group;
    const count = this.count;
    const shares = this.vectors;
    const variances = this.variances;
    const covariances = this.covariances;
    const counts = this.totals.counts.from(this.first);
    const score = this.rows.score[0].from(this.first);
    // tr(C F'') = -E diagonal + (E + d2) total.
    const diagonal = dot(shares, variances, count);
    const total = dot(shares, covariances, count);
    const scale = this.scales[0];
    const halfExpected = 0.5 * f.expected[g];
    const common = f.c1[g] - f.expected[g] + 0.5 * (scale * diagonal + (f.d3[g] - f.d2[g]) * total) - scale * total;
    for (let i = 0; i < count; i++) {
      score[i] = counts[i] + shares[i] * (common + scale * covariances[i] - halfExpected * variances[i]);
    }
    gradient.add(this.problem.factors[0].firstSlot, f.ds[g] + 0.5 * (f.d1s[g] * (diagonal - total) + f.d2s[g] * total));
  }

  addDirectional(direction: Vector, gradient: Vector): void {
    const f = this.integrals;
    const g = this.group;
    const count = this.count;
    const means = this.totals.means.from(this.first);
    const own = direction.from(this.first);
    const score = this.rows.score[0].from(this.first);
    const average = dot(means, own, count) * this.inverse;
    const common = (f.expected[g] + f.d2[g]) * average * this.inverse;
    const ratio = f.expected[g] * this.inverse;
    for (let i = 0; i < count; i++) score.add(i, means[i] * (common - ratio * own[i]));
    gradient.add(this.problem.factors[0].firstSlot, f.d1s[g] * average);
  }

  writeEffects(u: Vector, covariance: Vector): void {
    const f = this.integrals;
    const g = this.group;
    const response = this.problem.factors[0].root[0] * f.d2[g];
    u[0] = f.mode[g];
    covariance[0] = f.width[g] * f.width[g] + response * response * dot(this.vectors, this.covariances, this.count);
  }
}
