import { add, atMost, even, madd, mul, splat } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Densities, spreadRows } from "../../design/densities";
import { Cells, Need } from "../../families/cells";
import { LARGEST_MEAN } from "../../families/extremes";
import { asBlock, asMatrix, transposed } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { expLanes } from "../../math/exp";
import { logFast } from "../../math/log";
import { AXIS, AxisRules, productSize } from "./bend";
import { GroupMode } from "./mode";

/**
 * A group is worked through in chunks of rows. Those of few nodes stay in the cache; but a group of several chunks is
 * evaluated twice and its products are thin, so a large grid still takes a fair number of rows, within the last bound.
 */
const CHUNK_CELLS = 2048;
const CHUNK_ROWS = 32;
const MOST_CELLS = 1 << 17;

/** As a rule's first count, this stands for a small rule of degree 5, which three or more axes have in place of 3^q. */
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
  private readonly growths: Vector;
  private loaded: i32 = -1;
  private loadedNeed: Need = Need.Mode;

  constructor(private readonly mode: GroupMode) {
    this.rule = Indices.create(mode.q);
    this.axes = new AxisRules(mode);
    this.densities = new Densities(mode.problem, 64, mode.factor.movesZeros);
    this.growths = Vector.create(max(AXIS, CHUNK_CELLS));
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
    const x = this.x;
    for (let a = 0; a < q; a++) {
      const u = this.u.from(a * size);
      const centre = mode.u.both(a);
      const spread = mode.spread.from(a);
      for (let k = 0; k < size; k += 2) {
        let node = centre;
        for (let b = a; b < q; b++) node = madd(spread.both(b * q), x.pair(k + b * size), node);
        u.setPair(k, node);
      }
    }
    const most = max(CHUNK_CELLS, min(CHUNK_ROWS * size, MOST_CELLS));
    this.chunk = max(1, i64(mode.count) * size <= most ? mode.count : most / size);
    const needed = this.chunk * size;
    if (needed > this.cells.capacity)
      this.densities = new Densities(mode.problem, max(needed, 2 * this.cells.capacity), mode.factor.movesZeros);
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
      else this.fillProduct(from, count);
      this.densities.repeatRows(this.mode.first + from, count, this.size);
      if (axes.movesZeros) this.moveZeros(from, count);
    }
    this.densities.evaluate(count * this.size, need);
    this.loaded = from;
    this.loadedNeed = need;
    return count;
  }

  private lay(rule: Indices): void {
    const q = this.mode.q;
    this.rule.copy(rule, q);
    const size = rule[0] == STAR ? 2 + 2 * q + (1 << q) : productSize(rule, 0, q);
    this.size = size;
    this.logWeights = this.space.take(size * (2 * q + 1));
    this.x = this.logWeights.from(size);
    this.u = this.x.from(size * q);
    if (rule[0] == STAR) this.layStar();
    else this.axes.lay(rule, 0, q, this.x, this.logWeights);
  }

  /** The centre, twice to fill a pair; two points on each axis; and the corners of a cube, on the same sphere. */
  private layStar(): void {
    const q = this.mode.q;
    const size = this.size;
    const square = q + 2.0;
    const corners = 1 << q;
    const logSquare = logFast(square);
    const onAxis = 0.5 * square - 2 * logSquare;
    this.logWeights.fill(onAxis + logFast(f64(q * q) / corners), corners);
    this.logWeights.from(corners).fill(onAxis, 2 * q);
    this.logWeights.from(size - 2).fill(-logSquare, 2);
    // An axis has only five places: the corners' two, its own two, and 0.
    const places = this.growths;
    const weights = places.from(6);
    for (let a = 0; a < q; a++) {
      const x = this.x.from(a * size);
      places.fill(0, 12);
      places[0] = -(places[1] = sqrt(square / q));
      places[2] = -(places[3] = sqrt(square));
      this.axes.bend(a, 6, places, weights);
      for (let k = 0; k < size; k++) {
        const place = k < corners ? (k >> a) & 1 : (k - corners) >> 1 == a ? 2 + (k & 1) : 4;
        x[k] = places[place];
        this.logWeights.add(k, weights[place]);
      }
    }
  }

  /** Any nodes, at the cost of an `exp` for each cell. */
  private fillScattered(from: i32, count: i32): void {
    const size = this.size;
    const eta = this.cells.eta;
    const mean = this.cells.mean;
    const cap = splat(LARGEST_MEAN);
    const axes = this.axes;
    spreadRows(axes.centres.from(from), count, size, eta);
    addProduct(
      asMatrix(eta, size, count),
      asMatrix(this.x, size, this.mode.q),
      transposed(asBlock(axes.tilts(0).from(from), count, this.mode.q, axes.stride)),
    );
    for (let k = 0; k < count * size; k += 2) mean.setPair(k, atMost(expLanes(eta.pair(k)), cap));
  }

  /** Adds what the effects do to the zero part's predictor. */
  private moveZeros(from: i32, count: i32): void {
    const start = this.mode.factor.split;
    const end = this.mode.q;
    const size = this.size;
    addProduct(
      asMatrix(this.cells.zeta, size, count),
      asMatrix(this.u.from(start * size), size, end - start),
      transposed(asBlock(this.mode.loading(start).from(from), count, end - start, this.mode.factor.stride)),
    );
  }

  /** A row's mean factors over the axes, so it takes one `exp` per node of each axis, not one per node of the grid. */
  private fillProduct(from: i32, count: i32): void {
    const size = this.size;
    const etas = this.cells.eta;
    const means = this.cells.mean;
    const growths = this.growths;
    const cap = splat(LARGEST_MEAN);
    const centres = this.axes.centres.from(from);
    const centreMeans = this.axes.means.from(from);
    let run = even(this.rule[0]);
    let tilts = this.axes.tilts(0).from(from);
    let nodes = this.axes.nodes(0);
    for (let i = 0, cell = 0; i < count; i++, cell += size) {
      const tilt = tilts.both(i);
      const fresh = i == 0 || tilts[i] != tilts[i - 1];
      const centre = centres.both(i);
      const centreMean = centreMeans.both(i);
      for (let k = 0; k < run; k += 2) {
        const shift = mul(tilt, nodes.pair(k));
        if (fresh) growths.setPair(k, expLanes(shift));
        etas.setPair(cell + k, add(centre, shift));
        means.setPair(cell + k, atMost(mul(centreMean, growths.pair(k)), cap));
      }
    }
    for (let b = 1; b < this.mode.q; run *= this.rule[b++]) {
      tilts = this.axes.tilts(b).from(from);
      nodes = this.axes.nodes(b);
      // Two rows share an `exp`. Downwards, so that the first run is overwritten last.
      for (let j = this.rule[b] - 1; j >= 0; j--) {
        const node = nodes.both(j);
        const offset = j * run;
        for (let i = 0; i < count; i += 2) growths.setPair(i, expLanes(mul(tilts.pair(i), node)));
        for (let i = 0, eta = etas, mean = means; i < count; i++, eta = eta.from(size), mean = mean.from(size)) {
          const shift = mul(tilts.both(i), node);
          const growth = growths.both(i);
          for (let k = 0; k < run; k += 2) {
            eta.setPair(offset + k, add(eta.pair(k), shift));
            mean.setPair(offset + k, atMost(mul(mean.pair(k), growth), cap));
          }
        }
      }
    }
  }
}
