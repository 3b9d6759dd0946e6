import { add, atMost, even, mul, splat } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Densities } from "../../design/densities";
import { Cells, Need } from "../../families/cells";
import { LARGEST_MEAN } from "../../families/extremes";
import { asBlock, asMatrix, asSquare, transposed } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { expFast, expLanes } from "../../math/exp";
import { logFast } from "../../math/log";
import { AXIS, AxisRules, bend, productSize } from "./bend";
import { GroupMode } from "./mode";

/**
 * A group is worked through in chunks of rows. Those of few nodes stay in the cache; but a group of several chunks is
 * evaluated twice and its products are thin, so a large grid still takes a fair number of rows, within the last bound.
 */
const CHUNK_CELLS = 2048;
const CHUNK_ROWS = 32;
const MOST_CELLS = 1 << 17;

/** As a rule's first count, this stands for the smallest rule of degree 5, which three or more axes have in place of 3^q. */
export const STAR = 0;

/**
 * A product of Gauss-Hermite rules laid over one group's posterior, and the group's densities on it. The cells of a row are
 * contiguous, one per node, with the first axis running fastest. That axis is padded to whole pairs.
 */
@final
export class Grid {
  /** The number of nodes. */
  size: i32 = 0;
  /** Nodes by effects: standard coordinates, and u = mode + spread x. */
  x: Vector = Vector.none();
  u: Vector = Vector.none();
  logWeights: Vector = Vector.none();
  /** The most rows that `load` takes at once. */
  chunk: i32 = 0;

  private readonly rule: Indices;
  readonly axes: AxisRules;
  private densities: Densities;
  private readonly space: Scratch = new Scratch();
  /** Per axis, the last slope of a row's predictor along it, that times each node, and the exponential of that. */
  private readonly slopes: Vector;
  private readonly shifts: Vector;
  private readonly growths: Vector;
  private loaded: i32 = -1;
  private loadedNeed: Need = Need.Mode;

  constructor(private readonly mode: GroupMode) {
    this.rule = Indices.create(mode.q);
    this.axes = new AxisRules(mode);
    this.densities = new Densities(mode.problem, 64, mode.factor.movesZeros);
    this.slopes = Vector.create(mode.q);
    this.shifts = Vector.create(mode.q * AXIS);
    this.growths = Vector.create(mode.q * AXIS);
  }


  @inline get cells(): Cells {
    return this.densities.cells;
  }

  /** Lays `rule[a]` nodes along each axis a, around the current mode. */
  place(rule: Indices): void {
    const mode = this.mode;
    const q = mode.q;
    this.lay(rule);
    const size = this.size;
    for (let a = 0; a < q; a++) this.u.from(a * size).fill(mode.u[a], size);
    addProduct(asMatrix(this.u, size, q), asMatrix(this.x, size, q), transposed(asSquare(mode.spread, q)));
    this.chunk = max(1, min(mode.count, max(CHUNK_CELLS / size, min(CHUNK_ROWS, MOST_CELLS / size))));
    const needed = this.chunk * size;
    if (needed > this.cells.capacity)
      this.densities = new Densities(mode.problem, max(needed, 2 * this.cells.capacity), mode.factor.movesZeros);
    this.slopes.fill(NaN, q);
    this.loaded = -1;
  }

  /** Evaluates the chunk that starts at the group's row `from`, unless it is there already. Returns its rows. */
  load(from: i32, need: Need): i32 {
    const count = min(this.chunk, this.mode.count - from);
    const axes = this.mode.factor;
    if (axes.movesZeros) need = Need.Hessian;
    if (this.loaded == from && this.loadedNeed >= need) return count;
    if (this.loaded != from) {
      if (this.rule[0] == STAR) this.fillScattered(from, count);
      else for (let i = 0; i < count; i++) this.fillRow(from + i, i * this.size);
      if (axes.movesZeros) this.addEffects(this.cells.zeta, axes.split, axes.q, from, count);
    }
    this.densities.evaluate(count * this.size, need);
    this.loaded = from;
    this.loadedNeed = need;
    return count;
  }

  private lay(rule: Indices): void {
    const q = this.mode.q;
    this.rule.copy(rule, q);
    const size = rule[0] == STAR ? 2 * q + (1 << q) : productSize(rule, 0, q);
    this.size = size;
    this.logWeights = this.space.take(size * (2 * q + 1));
    this.x = this.logWeights.from(size);
    this.u = this.x.from(size * q);
    if (rule[0] == STAR) this.layStar();
    else this.axes.lay(rule, 0, q, this.x, this.logWeights);
  }

  /** Stroud and Secrest's rule: two points on each axis, and the corners of a cube. */
  private layStar(): void {
    const q = this.mode.q;
    const size = this.size;
    const onAxis = 0.5 * (q + 2);
    const atCorner = f64(q + 2) / (q - 2);
    this.logWeights.fill(0.5 * onAxis - 2 * logFast(onAxis), 2 * q);
    this.logWeights.from(2 * q).fill(0.5 * q * atCorner - 2 * logFast(atCorner) - q * Math.LN2, 1 << q);
    for (let a = 0; a < q; a++) {
      const x = this.x.from(a * size);
      x.fill(0, 2 * q);
      x[2 * a] = sqrt(onAxis);
      x[2 * a + 1] = -sqrt(onAxis);
      for (let k = 0; k < 1 << q; k++) x[2 * q + k] = (k >> a) & 1 ? sqrt(atCorner) : -sqrt(atCorner);
      bend(size, this.mode.skews[a], this.mode.drifts[a], x, this.logWeights, x, this.logWeights);
    }
  }

  /** Any nodes, at the cost of an `exp` for each cell. */
  private fillScattered(from: i32, count: i32): void {
    const mode = this.mode;
    const size = this.size;
    const cells = this.cells;
    const split = mode.factor.split;
    for (let i = 0; i < count; i++) {
      cells.eta.from(i * size).fill(mode.eta[mode.first + from + i] + mode.shift, size);
      this.densities.repeatRow(mode.first + from + i, i * size, size);
    }
    this.addEffects(cells.eta, 0, split, from, count);
    for (let k = 0; k < count * size; k += 2)
      cells.mean.setPair(k, atMost(expLanes(cells.eta.pair(k)), splat(LARGEST_MEAN)));
  }

  /** Adds what axes `start` .. `end` do to a predictor. */
  private addEffects(target: Vector, start: i32, end: i32, from: i32, count: i32): void {
    const size = this.size;
    addProduct(
      asMatrix(target, size, count),
      asMatrix(this.u.from(start * size), size, end - start),
      transposed(asBlock(this.mode.loading(start).from(from), count, end - start, this.mode.factor.stride)),
    );
  }

  /** A row's mean factors over the axes, so it takes one `exp` per node of each axis, not one per node of the grid. */
  @inline private fillRow(row: i32, cell: i32): void {
    const mode = this.mode;
    const q = mode.q;
    const cells = this.cells;
    const eta = cells.eta.from(cell);
    const mean = cells.mean.from(cell);
    const i = mode.first + row;
    const cap = splat(LARGEST_MEAN);
    const split = mode.factor.split;
    let centre = mode.eta[i] + mode.shift;
    for (let b = 0; b < q; b++) {
      if (b < split) centre += mode.loading(b)[row] * mode.u[b];
      let slope = 0.0;
      for (let a = 0; a <= b && a < split; a++) slope += mode.loading(a)[row] * mode.spread[a + b * q];
      if (slope != this.slopes[b]) this.setAxis(b, slope);
    }

    let run = even(this.rule[0]);
    const centres = splat(centre);
    const centreMeans = splat(expFast(centre));
    for (let k = 0; k < run; k += 2) {
      eta.setPair(k, add(centres, this.shifts.pair(k)));
      mean.setPair(k, atMost(mul(centreMeans, this.growths.pair(k)), cap));
    }
    for (let b = 1; b < q; run *= this.rule[b++]) {
      // Downwards, so that the first run is overwritten last.
      for (let j = this.rule[b] - 1; j >= 0; j--) {
        const shift = this.shifts.both(b * AXIS + j);
        const growth = this.growths.both(b * AXIS + j);
        const etaRun = eta.from(j * run);
        const meanRun = mean.from(j * run);
        for (let k = 0; k < run; k += 2) {
          etaRun.setPair(k, add(eta.pair(k), shift));
          meanRun.setPair(k, atMost(mul(mean.pair(k), growth), cap));
        }
      }
    }

    this.densities.repeatRow(i, cell, run);
  }

  private setAxis(b: i32, slope: f64): void {
    const count = this.rule[b];
    const nodes = this.axes.nodes(b);
    const shifts = this.shifts.from(b * AXIS);
    const growths = this.growths.from(b * AXIS);
    const slopes = splat(slope);
    this.slopes[b] = slope;
    for (let k = 0; k < count; k += 2) {
      const shift = mul(slopes, nodes.pair(k));
      shifts.setPair(k, shift);
      growths.setPair(k, expLanes(shift));
    }
  }
}
