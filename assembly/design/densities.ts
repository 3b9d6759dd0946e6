import { atMost, splat } from "../core/lanes";
import { Vector } from "../core/vector";
import { Cells, Need } from "../families/cells";
import { LARGEST_MEAN } from "../families/extremes";
import { addNotZero, mixZeros } from "../families/zeros";
import { multiply } from "../linalg/level1";
import { expLanes } from "../math/exp";
import { Problem } from "./problem";

/** Writes each of `count` values `run` times, an even number. */
export function spreadRows(values: Vector, count: i32, run: i32, target: Vector): void {
  for (let i = 0; i < count; i++) {
    const value = values.both(i);
    for (const end = target.from(run); target != end; target = target.from(2)) target.setPair(0, value);
  }
}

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

  /** Gives each of `count` rows from `first` a `run` of cells from `cell` on (both even), with all but their `eta` and `mean`. */
  repeatRows(first: i32, count: i32, run: i32, cell: i32 = 0): void {
    const problem = this.problem;
    const cells = this.cells;
    spreadRows(problem.y.from(first), count, run, cells.y.from(cell));
    spreadRows(problem.anchor.from(first), count, run, cells.anchor.from(cell));
    if (problem.zeta.exists) spreadRows(this.zeta.from(first), count, run, cells.zeta.from(cell));
    if (problem.dispersion.exists) spreadRows(problem.dispersion.from(first), count, run, cells.dispersion.from(cell));
    if (problem.weights.exists) spreadRows(problem.weights.from(first), count, run, this.weights.from(cell));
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
