import { madd, splat, total } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { GroupColumns } from "../../design/group-columns";
import { columnStride } from "../../design/orthonormal";
import { Predictors } from "../../design/predictors";
import { Problem } from "../../design/problem";
import { PoissonTotals } from "./totals";

/**
 * A Poisson group with a random intercept depends on the coefficients through log M, whose gradient is the mean of the
 * group's rows of X, weighted by their means. So the information is X' diag(fitted) X less a Gram matrix of those averages.
 */
@final
export class GroupAverages {
  /** One row per group. */
  readonly x: Predictors;
  private cliques: GroupColumns | null = null;

  constructor(private readonly problem: Problem) {
    const rows = problem.blocks[0].x;
    const groups = problem.order.groups;
    const stride = columnStride(groups);
    const x = new Predictors(groups, Vector.create(i64(stride) * rows.dense), stride, rows.dense);
    this.x = x;
    if (rows.sparse > 0) {
      const cliques = rows.cliques(problem.order);
      this.cliques = cliques;
      x.sparse = rows.sparse;
      x.starts = cliques.starts;
      x.columns = cliques.members;
      x.values = Vector.create(cliques.starts[groups]);
    }
  }

  update(totals: PoissonTotals): void {
    const x = this.problem.blocks[0].x;
    const starts = this.problem.order.starts;
    const averages = this.x;
    const cliques = this.cliques;
    for (let g = 0; g < averages.rows; g++) {
      const first = starts[g];
      const count = starts[g + 1] - first;
      const means = totals.means.from(first);
      const inverse = totals.inverse(g);
      let column = x.matrix.from(first);
      for (let j = 0, dense = x.dense; j < dense; j++, column = column.from(x.stride)) {
        let pairs = splat(0);
        for (let i = 0; i + 1 < count; i += 2) pairs = madd(means.pair(i), column.pair(i), pairs);
        averages.column(j)[g] = inverse * (total(pairs) + (count & 1 ? means[count - 1] * column[count - 1] : 0));
      }
      if (!cliques) continue;
      const own = averages.values.from(cliques.starts[g]);
      own.fill(0, cliques.size(g));
      for (let i = 0, e = x.starts[first]; i < count; i++) {
        for (const end = x.starts[first + i + 1]; e < end; e++)
          own.add(cliques.slots[e], inverse * means[i] * x.values[e]);
      }
    }
  }
}
