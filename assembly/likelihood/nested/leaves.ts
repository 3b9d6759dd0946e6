import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { sum } from "../../linalg/level1";
import { expFast } from "../../math/exp";
import { Accuracy } from "../accuracy";
import { GroupMode } from "../grouped/mode";
import { GroupQuadrature } from "../grouped/quadrature";
import { BATCH, PoissonBatch } from "../poisson/batch";
import { initialRules } from "../poisson/integrals";
import { createIntegrals } from "../poisson/table";
import { PoissonTotals } from "../poisson/totals";
import { RowTerms } from "../rows";
import { informationOf, Tier } from "./tier";

/** Poisson groups. A record is the factor by which the effects multiply the group's means. */
@final
export class PoissonLeaves extends Tier {
  private readonly totals: PoissonTotals;
  private readonly batch: PoissonBatch;
  private readonly rules: Indices;

  constructor(
    private readonly problem: Problem,
    accuracy: Accuracy,
    share: f64,
  ) {
    super();
    const totals = new PoissonTotals(problem);
    const groups = problem.order.groups;
    // Each tier above has about eight nodes, which spread over about twice as many entries of a table.
    const visits = 1 << (3 * problem.factors.length - 4);
    this.totals = totals;
    this.batch = new PoissonBatch(createIntegrals(accuracy, BATCH, share, totals.groupCounts, groups, visits));
    this.rules = initialRules(accuracy, groups);
  }

  length(unit: i32): i32 {
    return 1;
  }

  prepare(): f64 {
    return this.totals.update(this.problem.eta);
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
        records[first + k] = f.expected[k] / groupMeans[own[k]];
        value += f.value[k] + counts[k] * shift;
        slope += counts[k] - f.expected[k];
        information -= f.d2[k];
      }
      totals.add(0, sum(f.error, size));
      totals.add(1, sum(f.ds, size));
    }
    this.slope = slope;
    this.information = information;
    return value;
  }

  writeScores(unit: i32, record: Vector, rows: RowTerms): void {
    const starts = this.problem.order.starts;
    const score = rows.score[0];
    for (let i = starts[unit]; i < starts[unit + 1]; i++)
      score[i] = this.totals.counts[i] - record[0] * this.totals.means[i];
  }
}

/** Groups of any family. A record is the scores of the group's rows, block by block. */
@final
export class FamilyLeaves extends Tier {
  private readonly mode: GroupMode;
  private readonly quadrature: GroupQuadrature;

  constructor(
    private readonly problem: Problem,
    accuracy: Accuracy,
    share: f64,
  ) {
    super();
    const mode = new GroupMode(problem);
    this.mode = mode;
    this.quadrature = new GroupQuadrature(mode, accuracy, share);
  }

  length(unit: i32): i32 {
    const starts = this.problem.order.starts;
    return (starts[unit + 1] - starts[unit]) * this.problem.blocks.length;
  }

  prepare(): f64 {
    this.mode.prepare();
    return 0;
  }

  integrate(units: Indices, count: i32, shift: f64, totals: Vector, records: Vector): f64 {
    const mode = this.mode;
    const quadrature = this.quadrature;
    const grid = quadrature.grid;
    const blocks = this.problem.blocks;
    let value = 0.0;
    this.slope = this.information = 0;
    mode.shift = shift;
    for (let k = 0; k < count; k++, records = records.from(mode.count * blocks.length)) {
      mode.centre(units[k], 1e-7);
      value += quadrature.integrate(units[k], Need.Hessian);
      this.information += informationOf(mode.factor.root[0], mode.information, quadrature.weights, grid.u, grid.size);
      quadrature.balanceWeights();
      for (let b = 0; b < blocks.length; b++) quadrature.rowScores(blocks[b].part, records.from(b * mode.count));
      this.slope += sum(records, mode.count);
      totals.add(0, quadrature.error);
      totals.add(1, quadrature.rootScore(0));
    }
    return value;
  }

  writeScores(unit: i32, record: Vector, rows: RowTerms): void {
    const first = this.problem.order.starts[unit];
    const count = this.problem.order.starts[unit + 1] - first;
    for (let b = 0; b < rows.score.length; b++) rows.score[b].from(first).copy(record.from(b * count), count);
  }
}
