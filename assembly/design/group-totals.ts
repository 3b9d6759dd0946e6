import { madd, splat, total } from "../core/lanes";
import { Vector } from "../core/vector";
import { scale } from "../linalg/level1";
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
    for (let j = 0; j < rows.dense; j += 6) this.sumStrip(j, weights);
    for (let g = 0; cliques && g < this.order.groups; g++) {
      const own = this.x.values.from(cliques.starts[g]);
      own.fill(0, cliques.size(g));
      for (let i = starts[g], e = rows.starts[i], last = starts[g + 1]; i < last; i++) {
        for (const end = rows.starts[i + 1]; e < end; e++) own.add(cliques.slots[e], weights[i] * rows.values[e]);
      }
    }
  }

  /** Makes them means, given each group's total weight. A group with none keeps its zeros. */
  divide(sums: Vector): void {
    const x = this.x;
    for (let g = 0; g < x.rows; g++) {
      const inverse = sums[g] > 0 ? 1 / sums[g] : 0;
      for (let j = 0, at = g; j < x.dense; j++, at += x.stride) x.matrix[at] *= inverse;
      if (x.sparse > 0) scale(x.values.from(x.starts[g]), inverse, x.starts[g + 1] - x.starts[g]);
    }
  }

  /** Six dense columns from j on, with the last one repeated if there are fewer. */
  private sumStrip(j: i32, weights: Vector): void {
    const starts = this.order.starts;
    const left = this.rows.dense - 1 - j;
    const stride = this.rows.stride;
    const first = this.rows.column(j);
    const second = first.from(min(1, left) * stride);
    const third = first.from(min(2, left) * stride);
    const fourth = first.from(min(3, left) * stride);
    const fifth = first.from(min(4, left) * stride);
    const sixth = first.from(min(5, left) * stride);
    const target = this.x.column(j);
    const step = this.x.stride;
    for (let g = 0, groups = this.order.groups; g < groups; g++) {
      let a = splat(0),
        b = a,
        c = a,
        d = a,
        e = a,
        f = a;
      for (let i = starts[g], end = starts[g + 1]; i < end; i += 2) {
        const weight = v128.and(weights.pair(i), i32x4.lt_s(i32x4(0, 0, 1, 1), i32x4.splat(end - i)));
        a = madd(weight, first.pair(i), a);
        b = madd(weight, second.pair(i), b);
        c = madd(weight, third.pair(i), c);
        d = madd(weight, fourth.pair(i), d);
        e = madd(weight, fifth.pair(i), e);
        f = madd(weight, sixth.pair(i), f);
      }
      target[g] = total(a);
      if (left > 0) target[g + step] = total(b);
      if (left > 1) target[g + 2 * step] = total(c);
      if (left > 2) target[g + 3 * step] = total(d);
      if (left > 3) target[g + 4 * step] = total(e);
      if (left > 4) target[g + 5 * step] = total(f);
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
