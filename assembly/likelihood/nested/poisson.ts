import { Indices, Vector } from "../../core/vector";
import { GroupTotals } from "../../design/group-totals";
import { Problem } from "../../design/problem";
import { sum } from "../../linalg/level1";
import { expFast } from "../../math/exp";
import { Accuracy } from "../accuracy";
import { BATCH, PoissonBatch } from "../poisson/batch";
import { initialRules } from "../poisson/integrals";
import { createIntegrals } from "../poisson/table";
import { PoissonTotals } from "../poisson/totals";
import { RowTerms } from "../rows";
import { SHIFT, Sums } from "./sums";
import { Tier } from "./tier";

/** The place of the leading factor's SD among the local parameters. */
const SD = 1;

/** Poisson groups. A record is the group's expected total, and its weight in the Gram matrix of the averages of X. */
@final
export class PoissonLeaves extends Tier {
  private readonly totals: PoissonTotals;
  private readonly batch: PoissonBatch;
  private readonly rules: Indices;
  private readonly averages: GroupTotals;
  /** The final records. */
  private readonly expected: Vector;
  private readonly squares: Vector;

  constructor(
    private readonly problem: Problem,
    accuracy: Accuracy,
    share: f64,
    private readonly sums: Sums,
    private readonly rows: RowTerms,
  ) {
    super();
    const totals = new PoissonTotals(problem);
    const groups = problem.order.groups;
    // Each tier above has about eight nodes, which spread over about twice as many entries of a table.
    const visits = 1 << (3 * problem.factors.length - 4);
    this.totals = totals;
    this.batch = new PoissonBatch(createIntegrals(accuracy, BATCH, share, totals.groupCounts, groups, visits));
    this.rules = initialRules(accuracy, groups);
    this.averages = new GroupTotals(problem.blocks[0].x, problem.order);
    this.expected = Vector.create(groups);
    this.squares = Vector.create(groups);
  }

  columns(): i32 {
    return 2;
  }

  announce(unit: i32): void {
    this.sums.includeGroup(unit);
  }

  length(unit: i32): i32 {
    return 2;
  }

  prepare(): f64 {
    const value = this.totals.update(this.problem.eta);
    this.averages.update(this.totals.means);
    this.averages.divide(this.totals.groupMeans);
    return value;
  }

  integrate(units: Indices, count: i32, shift: f64, totals: Vector, records: Vector): f64 {
    const f = this.batch.integrals;
    const groupMeans = this.totals.groupMeans;
    const counts = this.batch.counts;
    const sigma = this.problem.factors[0].root[0];
    const growth = expFast(shift);
    this.problem.work += 10 * count;
    let value = 0.0;
    let slope = 0.0;
    let information = 0.0;
    for (let first = 0; first < count; first += BATCH) {
      const own = units.from(first);
      const size = min(BATCH, count - first);
      this.batch.integrate(own, size, this.totals.groupCounts, groupMeans, growth, this.rules, sigma);
      for (let k = 0; k < size; k++) {
        records[2 * (first + k)] = f.expected[k];
        records[2 * (first + k) + 1] = -(f.expected[k] + f.d2[k]);
        value += f.value[k] + counts[k] * shift;
        slope += counts[k] - f.expected[k];
        information -= f.d2[k];
      }
      if (!totals.exists) continue;
      totals.add(0, sum(f.error, size));
      this.sums.gradient(totals).add(SD, sum(f.ds, size));
      if (this.sums.curved) this.addBends(own, size, totals);
    }
    this.slope = slope;
    this.information = information;
    return value;
  }

  settle(unit: i32, record: Vector): void {
    this.expected[unit] = record[0];
    this.squares[unit] = record[1];
  }

  finish(information: Vector): void {
    const totals = this.totals;
    const averages = this.averages.x;
    // Without weights to fill, the scores overwrite the fitted means.
    const fitted = information.exists ? this.rows.weight(0, 0) : this.rows.score[0];
    for (let g = 0; g < averages.rows; g++)
      totals.fit(g, this.expected[g] * totals.inverse(g), fitted, this.rows.score[0]);
    if (information.exists) averages.addGram(this.squares, averages, information, this.problem.slots);
  }

  /** The gradient in the coefficients, less a constant, and the Hessian's columns for the shift and the SD. */
  private addBends(groups: Indices, count: i32, totals: Vector): void {
    const f = this.batch.integrals;
    const sums = this.sums;
    const x = this.averages.x;
    const gradient = sums.gradient(totals);
    const withShift = sums.hessian(totals);
    const withSd = withShift.from(sums.size);
    const first = sums.places[0];
    for (let k = 0; k < count; k++) {
      const g = groups[k];
      const d1 = this.batch.counts[k] - f.expected[k];
      const d2 = f.d2[k];
      const d1s = f.d1s[k];
      withShift.add(SHIFT, d2);
      withShift.add(SD, d1s);
      withSd.add(SD, f.dss[k]);
      const start = x.sparse > 0 ? x.starts[g] - x.dense : 0;
      for (let j = 0, dense = x.dense, end = x.sparse > 0 ? x.starts[g + 1] - start : dense; j < end; j++) {
        const place = j < dense ? first + j : sums.places[dense + x.columns[start + j]];
        const average = j < dense ? x.column(j)[g] : x.values[start + j];
        gradient.add(place, d1 * average);
        withShift.add(place, d2 * average);
        withSd.add(place, d1s * average);
      }
    }
  }
}
