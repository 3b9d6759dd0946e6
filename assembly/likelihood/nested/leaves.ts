import { atMost, even, splat } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { Densities } from "../../design/densities";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { LARGEST_MEAN } from "../../families/extremes";
import { sum } from "../../linalg/level1";
import { expLanes } from "../../math/exp";
import { Accuracy } from "../accuracy";
import { GroupMode } from "../grouped/mode";
import { WIDE_RULE } from "../grouped/quadrature";
import { addRowSums } from "../grouped/weights";
import { RowTerms } from "../rows";
import { SHIFT, Sums } from "./sums";
import { Units } from "./units";

/** The densities that are evaluated at once. */
const CELLS = 2048;

/**
 * The lowest tier, for any family. A record is the scores of a group's rows, block by block, and then their weights. Those
 * carry the Hessian in the coefficients, so the sums at a node need only its column for the shift.
 */
@final
export class FamilyLeaves extends Units {
  private readonly mode: GroupMode;
  private readonly densities: Densities;

  constructor(
    problem: Problem,
    accuracy: Accuracy,
    sums: Sums,
    private readonly rows: RowTerms,
  ) {
    super(problem, accuracy, sums, 0);
    this.mode = new GroupMode(problem);
    this.densities = new Densities(problem, CELLS);
    this.predictable = problem.logConcave;
    for (let g = 0; g < problem.order.groups; g++)
      this.lengths[g] = this.rowsIn(g) * (rows.score.length + rows.weights.length);
  }

  announce(unit: i32): void {
    this.shelf.forget(unit);
    this.sums.includeGroup(unit);
  }

  prepare(): f64 {
    this.mode.prepare();
    return 0;
  }

  settle(unit: i32, record: Vector): void {
    const rows = this.rows;
    const blocks = rows.score.length;
    const first = this.problem.order.starts[unit];
    const count = this.rowsIn(unit);
    for (let j = 0; j < blocks + rows.weights.length; j++)
      (j < blocks ? rows.score[j] : rows.weights[j - blocks]).from(first).copy(record.from(j * count), count);
  }

  protected head(): i32 {
    return this.sums.length(1);
  }

  protected least(unit: i32): i32 {
    const problem = this.problem;
    const zeros = problem.mixture && sum(problem.y.from(problem.order.starts[unit]), this.rowsIn(unit)) == 0;
    return zeros ? WIDE_RULE : super.least(unit);
  }

  protected findMode(unit: i32, shift: f64, sigma: f64, tolerance: f64): void {
    const mode = this.mode;
    mode.shift = shift;
    mode.centre(unit, 0.1 * tolerance);
    this.keepMode(unit, shift, mode.u[0], -sum(mode.cells.d2, mode.count));
  }

  protected evaluate(unit: i32, shifts: Vector, count: i32, values: Vector, slopes: Vector, columns: Vector): void {
    const problem = this.problem;
    const sums = this.sums;
    const blocks = problem.blocks;
    const cells = this.densities.cells;
    const first = problem.order.starts[unit];
    const rows = this.rowsIn(unit);
    const size = even(count);
    const head = this.head();
    const height = head + this.lengths[unit];
    const records = columns.from(head);
    slopes.fill(0, size);
    for (let from = 0, chunk = 0; from < rows; from += chunk) {
      chunk = rows * size > CELLS ? min(CELLS / size, rows - from) : rows;
      this.load(first + from, chunk, shifts, size);
      addRowSums(values, cells.value, size, chunk);
      addRowSums(slopes, cells.d1, size, chunk);
      let weights = records.from(blocks.length * rows + from);
      for (let b = 0; b < blocks.length; b++) {
        const part = blocks[b].part;
        transpose(cells.first(part), 1, count, chunk, records.from(b * rows + from), height);
        for (let a = 0; a <= b && sums.curved; a++, weights = weights.from(rows))
          transpose(cells.second(blocks[a].part, part), -1, count, chunk, weights, height);
      }
    }
    for (let k = 0; k < count; k++) {
      const column = columns.from(k * height);
      column.fill(0, head);
      sums.gradient(column)[SHIFT] = slopes[k];
      if (sums.curved) sums.hessian(column)[SHIFT] = -sum(column.from(head + blocks.length * rows), rows);
    }
    for (let b = 0; b < blocks.length && sums.curved; b++) {
      const weights = records.from((blocks.length + (b * (b + 1)) / 2) * rows);
      this.addTransposed(b, unit, records.from(b * rows), 1, sums.gradient(columns), count, height);
      this.addTransposed(b, unit, weights, -1, sums.hessian(columns), count, height);
    }
  }


  @inline private rowsIn(group: i32): i32 {
    return this.problem.order.starts[group + 1] - this.problem.order.starts[group];
  }

  /** Evaluates `count` rows from `first`, each at `size` shifts. */
  private load(first: i32, count: i32, shifts: Vector, size: i32): void {
    const cells = this.densities.cells;
    for (let i = 0, cell = 0; i < count; i++) {
      const fixed = this.problem.eta.both(first + i);
      for (let k = 0; k < size; k += 2, cell += 2) {
        const eta = f64x2.add(fixed, shifts.pair(k));
        cells.eta.setPair(cell, eta);
        cells.mean.setPair(cell, atMost(expLanes(eta), splat(LARGEST_MEAN)));
      }
    }
    this.densities.repeatRows(first, count, size);
    this.densities.evaluate(count * size, Need.Hessian);
  }

  /** target += sign X' terms at each of `count` nodes, `height` apart in both, for a group's rows of block b. */
  private addTransposed(b: i32, group: i32, terms: Vector, sign: f64, target: Vector, count: i32, height: i32): void {
    const block = this.problem.blocks[b];
    const x = block.x;
    const places = this.sums.places.from(block.first);
    const first = this.problem.order.starts[group];
    const rows = this.rowsIn(group);
    for (let i = 0; i < rows; i++) {
      for (let j = 0; j < x.dense; j++)
        addStrided(target.from(places[j]), sign * x.column(j)[first + i], terms.from(i), count, height);
      if (x.sparse == 0) continue;
      for (let e = x.starts[first + i]; e < x.starts[first + i + 1]; e++)
        addStrided(target.from(places[x.dense + x.columns[e]]), sign * x.values[e], terms.from(i), count, height);
    }
  }
}


@inline
function addStrided(target: Vector, factor: f64, source: Vector, count: i32, step: i32): void {
  for (let k = 0, end = count * step; k < end; k += step) target.add(k, factor * source[k]);
}

/** Writes each row's cells at `count` nodes, times `sign`, `height` apart. */
function transpose(cells: Vector, sign: f64, count: i32, rows: i32, target: Vector, height: i32): void {
  for (let i = 0; i < rows; i++, cells = cells.from(even(count)))
    for (let k = 0; k < count; k++) target[i + k * height] = sign * cells[k];
}
