import { madd, splat, total } from "../core/lanes";
import { Vector } from "../core/vector";
import { GroupColumns } from "./group-columns";
import { RowOrder } from "./order";
import { columnStride } from "./orthonormal";
import { Predictors } from "./predictors";

/** Weighted sums of a design matrix's rows, as a design matrix with one row for each group. */
@final
export class GroupTotals {
  readonly x: Predictors;
  private cliques: GroupColumns | null = null;

  constructor(
    private readonly rows: Predictors,
    private readonly order: RowOrder,
  ) {
    const stride = columnStride(order.groups);
    const x = new Predictors(order.groups, Vector.create(i64(stride) * rows.dense), stride, rows.dense);
    this.x = x;
    if (rows.sparse > 0) {
      const cliques = rows.cliques(order);
      this.cliques = cliques;
      x.sparse = rows.sparse;
      x.starts = cliques.starts;
      x.columns = cliques.members;
      x.values = Vector.create(cliques.starts[order.groups]);
    }
  }

  update(weights: Vector): void {
    const rows = this.rows;
    const starts = this.order.starts;
    const cliques = this.cliques;
    for (let j = 0; j < rows.dense; j += 4) this.sumStrip(j, weights);
    for (let g = 0; cliques && g < this.order.groups; g++) {
      const own = this.x.values.from(cliques.starts[g]);
      own.fill(0, cliques.size(g));
      for (let i = starts[g], e = rows.starts[i], last = starts[g + 1]; i < last; i++) {
        for (const end = rows.starts[i + 1]; e < end; e++) own.add(cliques.slots[e], weights[i] * rows.values[e]);
      }
    }
  }

  /** Four dense columns from j on, with the last one repeated if there are fewer. */
  private sumStrip(j: i32, weights: Vector): void {
    const starts = this.order.starts;
    const left = this.rows.dense - 1 - j;
    const stride = this.rows.stride;
    const first = this.rows.column(j);
    const second = first.from(min(1, left) * stride);
    const third = first.from(min(2, left) * stride);
    const fourth = first.from(min(3, left) * stride);
    const target = this.x.column(j);
    const step = this.x.stride;
    for (let g = 0, groups = this.order.groups; g < groups; g++) {
      let a = splat(0),
        b = a,
        c = a,
        d = a;
      for (let i = starts[g], end = starts[g + 1]; i < end; i += 2) {
        const weight = i + 1 < end ? weights.pair(i) : f64x2.replace_lane(weights.pair(i), 1, 0);
        a = madd(weight, first.pair(i), a);
        b = madd(weight, second.pair(i), b);
        c = madd(weight, third.pair(i), c);
        d = madd(weight, fourth.pair(i), d);
      }
      target[g] = total(a);
      if (left > 0) target[g + step] = total(b);
      if (left > 1) target[g + 2 * step] = total(c);
      if (left > 2) target[g + 3 * step] = total(d);
    }
  }
}

/** The sum of some values in each group. */
export function sumByGroup(values: Vector, order: RowOrder, sums: Vector): void {
  const starts = order.starts;
  for (let g = 0, i = 0, groups = order.groups; g < groups; g++) {
    let pairs = splat(0);
    const end = starts[g + 1];
    for (; i + 1 < end; i += 2) pairs = f64x2.add(pairs, values.pair(i));
    sums[g] = total(pairs) + (i < end ? values[i++] : 0);
  }
}
