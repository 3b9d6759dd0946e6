import { atMost, splat } from "../core/lanes";
import { Vector } from "../core/vector";
import { Cells, Need } from "../families/cells";
import { LARGEST_MEAN } from "../families/extremes";
import { addNotZero, mixZeros } from "../families/zeros";
import { multiply } from "../linalg/level1";
import { expLanes } from "../math/exp";
import { Problem } from "./problem";

/** The model's weighted log-densities over a batch of cells: the family, then the zero component, then the weights. */
@final
export class Densities {
  readonly cells: Cells;
  /** The weight of each cell, in weighted models. */
  weights: Vector;
  /** Each row's zeta: the problem's, unless the caller has added random effects to a copy. */
  zeta: Vector;

  constructor(
    private readonly problem: Problem,
    capacity: i32,
    /** Whether to include log(1 - pi), which `RowTerms` adds where no random effect moves it. */
    private readonly addsNotZero: bool = false,
  ) {
    this.zeta = problem.zeta;
    this.cells = new Cells(capacity);
    this.weights = problem.weights.exists ? Vector.create(capacity) : Vector.none();
    if (problem.dispersion.exists) this.cells.dispersion = Vector.create(capacity);
  }

  /** Gives the `run` cells from `cell` on (both even) all that a row has, except its `eta` and `mean`. */
  @inline repeatRow(row: i32, cell: i32, run: i32): void {
    const problem = this.problem;
    const cells = this.cells;
    const y = cells.y.from(cell);
    const anchor = cells.anchor.from(cell);
    const ys = problem.y.both(row);
    const anchors = problem.anchor.both(row);
    for (let k = 0; k < run; k += 2) {
      y.setPair(k, ys);
      anchor.setPair(k, anchors);
    }
    if (problem.zeta.exists) cells.zeta.from(cell).fill(this.zeta[row], run);
    if (problem.dispersion.exists) cells.dispersion.from(cell).fill(problem.dispersion[row], run);
    if (problem.weights.exists) this.weights.from(cell).fill(problem.weights[row], run);
  }

  evaluate(length: i32, need: Need): void {
    const problem = this.problem;
    // A call costs as much as some twenty cells.
    problem.work += length + 20;
    problem.family.evaluate(this.cells, length, need);
    problem.work += problem.family.extraWork;
    if (problem.zeta.exists) mixZeros(this.cells, length, need);
    if (this.addsNotZero)
      addNotZero(length, this.cells.zeta, Vector.none(), this.cells.value, this.cells.dz, this.cells.dzz, -1);
    if (this.weights.exists) this.weigh(length, need);
  }

  /** One cell per row, from row `first`, at the `cells.eta` that the caller wrote. Rows are read in place. */
  evaluateRows(first: i32, count: i32, need: Need): void {
    const problem = this.problem;
    const cells = this.cells;
    cells.y = problem.y.from(first);
    cells.anchor = problem.anchor.from(first);
    if (problem.zeta.exists) cells.zeta = this.zeta.from(first);
    if (problem.dispersion.exists) cells.dispersion = problem.dispersion.from(first);
    if (this.weights.exists) this.weights = problem.weights.from(first);
    const eta = cells.eta;
    const mean = cells.mean;
    const cap = splat(LARGEST_MEAN);
    for (let i = 0; i < count; i += 2) mean.setPair(i, atMost(expLanes(eta.pair(i)), cap));
    this.evaluate(count + (count & 1), need);
  }

  private weigh(length: i32, need: Need): void {
    const cells = this.cells;
    const blocks = this.problem.blocks;
    this.scale(cells.value, length);
    for (let b = 0, count = need == Need.Mode ? 1 : blocks.length; b < count; b++) {
      const part = blocks[b].part;
      this.scale(cells.first(part), length);
      for (let a = 0; a <= b; a++) this.scale(cells.second(blocks[a].part, part), length);
      if (need == Need.Third) this.scale(cells.third(part), length);
    }
  }

  private scale(values: Vector, length: i32): void {
    multiply(values, values, this.weights, length);
  }
}
