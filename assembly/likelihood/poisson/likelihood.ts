import { madd, splat, total } from "../../core/lanes";
import { Indices, Vector } from "../../core/vector";
import { GroupColumns } from "../../design/group-columns";
import { columnStride } from "../../design/orthonormal";
import { Predictors } from "../../design/predictors";
import { Problem } from "../../design/problem";
import { sum } from "../../linalg/level1";
import { Accuracy, LAPLACE, shareOf } from "../accuracy";
import { Likelihood, Method } from "../likelihood";
import { initialRules, PoissonIntegrals } from "./integrals";
import { createIntegrals } from "./table";
import { PoissonTotals } from "./totals";

/** Groups are integrated this many at a time, so that their results stay in cache. */
const BATCH = 128;

/**
 * Poisson with one random intercept: one `exp` a row, and an integral that costs nothing per row. A group depends on the
 * coefficients through log M, whose gradient is the mean of the group's rows of X, weighted by their means. So the
 * information is X' diag(fitted) X less a Gram matrix of those group means.
 */
@final
export class PoissonInterceptLikelihood extends Likelihood {
  private readonly totals: PoissonTotals;
  private readonly integrals: PoissonIntegrals;
  private readonly rules: Indices;
  /** One row per group: the weighted mean of its rows of X. */
  private readonly averages: Predictors;
  private cliques: GroupColumns | null = null;
  /** Per group, what its row of `averages` adds to the information: with itself, and with sigma. */
  private readonly square: Vector;
  private readonly cross: Vector;
  private readonly withSigma: Vector;

  constructor(problem: Problem, accuracy: Accuracy) {
    super(problem, accuracy, accuracy.nodes == LAPLACE ? Method.Laplace : Method.Quadrature, true);
    const x = problem.blocks[0].x;
    const groups = problem.order.groups;
    const stride = columnStride(groups);
    const averages = new Predictors(groups, Vector.create(i64(stride) * x.dense), stride, x.dense);
    const totals = new PoissonTotals(problem);
    this.totals = totals;
    this.integrals = createIntegrals(accuracy, min(groups, BATCH), shareOf(groups), totals.groupCounts, groups, 1);
    this.rules = initialRules(accuracy, groups);
    this.averages = averages;
    this.square = Vector.create(groups);
    this.cross = Vector.create(groups);
    this.withSigma = Vector.create(x.size);
    if (x.sparse > 0) this.addSparseColumns(x);
  }

  private addSparseColumns(x: Predictors): void {
    const problem = this.problem;
    const averages = this.averages;
    const cliques = x.cliques(problem.order);
    this.cliques = cliques;
    averages.sparse = x.sparse;
    averages.starts = cliques.starts;
    averages.columns = cliques.members;
    averages.values = Vector.create(cliques.starts[averages.rows]);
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
        const inverse = totals.groupMeans[g] > 0 ? 1 / totals.groupMeans[g] : 0;
        const expected = f.expected[k] - f.c1[k];
        totals.fit(g, expected * inverse, fitted, score);
        this.square[g] = -(expected + f.d2[k] + f.c11[k]);
        this.cross[g] = -(f.d1s[k] + f.c1s[k]);
        this.averageRows(g, inverse);
      }
    }

    const size = problem.slots;
    const last = size - 1;
    this.averages.addGram(this.square, this.averages, information, size);
    this.withSigma.fill(0, last);
    this.averages.addTransposed(this.cross, this.withSigma);
    for (let j = 0; j < last; j++) information[last + j * size] = this.withSigma[j];
    information[last * (size + 1)] = -second;
    gradient[last] = first;
    return value;
  }


  @inline private averageRows(g: i32, inverse: f64): void {
    const x = this.problem.blocks[0].x;
    const starts = this.problem.order.starts;
    const first = starts[g];
    const count = starts[g + 1] - first;
    const means = this.totals.means.from(first);
    const averages = this.averages;
    let column = x.matrix.from(first);
    for (let j = 0, dense = x.dense; j < dense; j++, column = column.from(x.stride)) {
      let pairs = splat(0);
      for (let i = 0; i + 1 < count; i += 2) pairs = madd(means.pair(i), column.pair(i), pairs);
      averages.column(j)[g] = inverse * (total(pairs) + (count & 1 ? means[count - 1] * column[count - 1] : 0));
    }
    const cliques = this.cliques;
    if (!cliques) return;
    const own = averages.values.from(cliques.starts[g]);
    own.fill(0, cliques.size(g));
    for (let i = 0, e = x.starts[first]; i < count; i++) {
      for (const end = x.starts[first + i + 1]; e < end; e++)
        own.add(cliques.slots[e], inverse * means[i] * x.values[e]);
    }
  }
}
