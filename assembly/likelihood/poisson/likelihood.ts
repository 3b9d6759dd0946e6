import { Indices, Vector } from "../../core/vector";
import { GroupTotals } from "../../design/group-totals";
import { Problem } from "../../design/problem";
import { sum } from "../../linalg/level1";
import { Accuracy, LAPLACE, shareOf } from "../accuracy";
import { Effects } from "../crossed/effects";
import { Likelihood, Method } from "../likelihood";
import { initialRules, PoissonIntegrals } from "./integrals";
import { findIntercepts } from "./mode";
import { createIntegrals } from "./table";
import { PoissonTotals } from "./totals";

/** Groups are integrated this many at a time, so that their results stay in cache. */
const BATCH = 128;

/** Poisson with one random intercept: one `exp` a row, and an integral that costs nothing per row. */
@final
export class PoissonInterceptLikelihood extends Likelihood {
  private readonly totals: PoissonTotals;
  private readonly integrals: PoissonIntegrals;
  private readonly rules: Indices;
  /**
   * A group depends on the coefficients through log M, whose gradient is the mean of its rows of X, weighted by their means.
   * So the information is X' diag(fitted) X less a Gram matrix of those averages.
   */
  private readonly averages: GroupTotals;
  /** Per group, what its row of `averages` adds to the information: with itself, and with sigma. */
  private readonly square: Vector;
  private readonly cross: Vector;
  private readonly withSigma: Vector;

  constructor(problem: Problem, accuracy: Accuracy) {
    super(problem, accuracy, accuracy.nodes == LAPLACE ? Method.Laplace : Method.Quadrature, true);
    const x = problem.blocks[0].x;
    const groups = problem.order.groups;
    const totals = new PoissonTotals(problem);
    this.totals = totals;
    this.integrals = createIntegrals(accuracy, min(groups, BATCH), shareOf(groups), totals.groupCounts, groups, 1);
    this.rules = initialRules(accuracy, groups);
    this.averages = new GroupTotals(x, problem.order);
    this.square = Vector.create(groups);
    this.cross = Vector.create(groups);
    this.withSigma = Vector.create(x.size);
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const problem = this.problem;
    const totals = this.totals;
    const f = this.integrals;
    const sigma = problem.factors[0].root[0];
    const fitted = this.rows.weight(0, 0);
    const score = this.rows.score[0];
    let value = totals.update(problem.eta);
    let first = 0.0;
    let second = 0.0;
    for (let from = 0, groups = problem.order.groups; from < groups; from += BATCH) {
      const count = min(BATCH, groups - from);
      f.integrate(totals.groupCounts.from(from), totals.groupMeans.from(from), this.rules.from(from), count, sigma);
      value += sum(f.value, count) + sum(f.c, count);
      first += sum(f.ds, count);
      second += sum(f.dss, count);
      this.accuracy.error += sum(f.error, count);
      for (let k = 0, g = from; k < count; k++, g++) {
        const expected = f.expected[k] - f.c1[k];
        totals.fit(g, expected * totals.inverse(g), fitted, score);
        this.square[g] = -(expected + f.d2[k] + f.c11[k]);
        this.cross[g] = -(f.d1s[k] + f.c1s[k]);
      }
    }

    const size = problem.slots;
    const last = size - 1;
    const averages = this.averages.x;
    this.averages.update(totals.means);
    this.averages.divide(totals.groupMeans);
    averages.addGram(this.square, averages, information, size);
    this.withSigma.fill(0, last);
    averages.addTransposed(this.cross, this.withSigma);
    for (let j = 0; j < last; j++) information[last + j * size] = this.withSigma[j];
    information[last * (size + 1)] = -second;
    gradient[last] = first;
    return value;
  }

  findEffects(): Effects | null {
    const problem = this.problem;
    const totals = this.totals;
    const effects = new Effects(problem);
    const sigma = problem.factors[0].root[0];
    const b = Vector.create(BATCH);
    const fitted = Vector.create(BATCH);
    totals.update(problem.eta);
    for (let from = 0, groups = problem.order.groups; from < groups && sigma != 0; from += BATCH) {
      const count = min(BATCH, groups - from);
      findIntercepts(
        totals.groupCounts.from(from),
        totals.groupMeans.from(from),
        count,
        sigma * sigma,
        1e-4,
        b,
        fitted,
      );
      for (let k = 0; k < count; k++) {
        effects.mode(0, from + k)[0] = b[k] / sigma;
        effects.covariance(0, from + k)[0] = 1 / (1 + sigma * sigma * fitted[k]);
      }
    }
    return effects;
  }
}
