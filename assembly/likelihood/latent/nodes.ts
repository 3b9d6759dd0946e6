import { add, atLeast, atMost, even, high, low, madd, splat } from "../../core/lanes";
import { Indices, join, pairAt, Vector } from "../../core/vector";
import { Densities } from "../../design/densities";
import { Need } from "../../families/cells";
import { LARGEST_MEAN } from "../../families/extremes";
import { Sites } from "../../latent/sites";
import { expLanes } from "../../math/exp";
import { EVEN_NODES, hermiteLogWeights, hermiteNodes } from "../hermite";

/** Added to every variance, so that a site on which u has no effect still shows its slope and curvature, to about 1e-6. */
export const LEAST_VARIANCE = 1e-8;
/** On each axis of a site that has two. */
export const MOST_PAIRED_NODES = 40;
/** A batch ends at this many cells, so that it stays in the first cache. It has fewer sites than `PLACES`. */
export const BATCH = 256;
export const PLACES = 64;

/**
 * A batch of sites that share a Gauss-Hermite rule, each on its normal marginal N(m, R R'), and the log-density of their
 * rows at the nodes. Most sites have one row and a few nodes, so the two lanes hold two sites: node k of the site at place
 * p lies at `nodeOf(p)` + 2 k. Cells are laid out in the same way by rows.
 */
@final
export class SiteNodes {
  /** By place: its site. An odd batch repeats its last. */
  readonly batch: Indices = Indices.create(PLACES);
  count: i32 = 0;
  /** The most nodes of a batch, and cells evaluated at a time. */
  readonly capacity: i32;
  /** The nodes of the rule, in all and by axis. */
  size: i32 = 0;
  readonly counts: Indices = Indices.create(2);
  /** By axis and node of the rule: x, and the log of its weight plus x^2 / 2. */
  readonly standard: Vector[] = [];
  readonly logWeights: Vector[] = [];
  /** By place: m by axis, and R by pair of axes. */
  readonly centres: Vector[] = [];
  readonly roots: Vector[] = [];
  /** By node: the log-density, which the caller turns into weights; and by axis, its derivative. */
  weights: Vector = Vector.none();
  readonly slopes: Vector[] = [];
  private readonly densities: Densities;
  /** Where the rows of a site add up: the log-density, then its derivative by axis. */
  private readonly sums: Vector[] = [];
  /** The rows in the cells, and the place of each one's site. An odd number repeats its last. */
  private readonly rows: Indices;
  private readonly owners: Indices;
  private loaded: i32 = 0;
  /** The place, and the row of its site, with which the next cells begin. */
  private place: i32 = 0;
  private member: i32 = 0;
  private whole: bool = false;

  constructor(
    private readonly sites: Sites,
    private readonly means: Vector[],
    private readonly variances: Vector[],
  ) {
    const most = sites.axes > 1 ? MOST_PAIRED_NODES * MOST_PAIRED_NODES : EVEN_NODES;
    this.capacity = BATCH + 2 * most;
    this.densities = new Densities(sites.problem, BATCH + 2 * most, sites.axes > 1);
    this.rows = Indices.create(most);
    this.owners = Indices.create(most);
    for (let p = 0; p < sites.pairs; p++) this.roots.push(Vector.create(PLACES));
    for (let k = 0; k <= sites.axes; k++) this.sums.push(Vector.create(BATCH + 2 * most));
    for (let a = 0; a < sites.axes; a++) {
      this.centres.push(Vector.create(PLACES));
      this.standard.push(Vector.create(most));
      this.logWeights.push(Vector.create(most));
      this.slopes.push(Vector.none());
    }
  }


  @inline nodeOf(place: i32): i32 {
    return (place & ~1) * this.size + (place & 1);
  }

  /** The product of two rules, of which the second has one node if there is one axis. */
  useRule(first: i32, second: i32): void {
    if (first == this.counts[0] && second == this.counts[1]) return;
    this.counts[0] = first;
    this.counts[1] = second;
    this.size = first * second;
    for (let a = 0; a < this.sites.axes; a++) {
      for (let k = 0; k < this.size; k++) {
        const own = a == 0 ? k % first : k / first;
        this.standard[a][k] = hermiteNodes(this.counts[a])[own];
        this.logWeights[a][k] = hermiteLogWeights(this.counts[a])[own];
      }
    }
  }

  /** Evaluates the `count` sites of `batch`. */
  load(count: i32): void {
    const axes = this.sites.axes;
    const cells = this.densities.cells;
    this.count = count;
    this.batch[count] = this.batch[count - 1];
    this.gatherMarginals();
    this.place = this.member = 0;
    this.evaluate();
    this.whole = this.place == count;
    // Where each site has one row, the cells are the nodes.
    const alone = this.whole && this.loaded == count;
    this.weights = alone ? cells.value : this.sums[0];
    for (let a = 0; a < axes; a++) this.slopes[a] = alone ? cells.first(a) : this.sums[a + 1];
    if (alone) return;
    for (let k = 0; k <= axes; k++) this.sums[k].fill(0, even(count) * this.size);
    while (true) {
      for (let k = 0; k <= axes; k++) this.addRows(k == 0 ? cells.value : cells.first(k - 1), this.sums[k]);
      if (this.place == count) break;
      this.evaluate();
    }
  }

  /** Under the final `weights`, writes the mean of each row's first derivatives by block, and of its second in the count part. */
  writeScores(scores: Vector[], curvatures: Vector): void {
    const blocks = this.sites.problem.blocks;
    if (!this.whole) this.place = this.member = 0;
    do {
      if (!this.whole) this.evaluate();
      for (let b = 0; b < blocks.length; b++) this.average(this.densities.cells.first(blocks[b].part), scores[b]);
      this.average(this.densities.cells.d2, curvatures);
    } while (this.place < this.count);
  }

  private gatherMarginals(): void {
    const batch = this.batch;
    const variances = this.variances[0];
    const roots = this.roots[0];
    const means = this.means[0];
    const centres = this.centres[0];
    const least = splat(LEAST_VARIANCE);
    for (let p = 0, count = this.count; p < count; p += 2) {
      centres.setPair(p, pairAt(means, batch, p));
      roots.setPair(p, f64x2.sqrt(add(atLeast(pairAt(variances, batch, p), splat(0)), least)));
    }
    for (let p = 0; this.sites.axes > 1 && p < even(this.count); p++) {
      const below = this.variances[1][batch[p]] / roots[p];
      this.centres[1][p] = this.means[1][batch[p]];
      this.roots[1][p] = below;
      this.roots[2][p] = sqrt(max(this.variances[2][batch[p]] - below * below, 0) + LEAST_VARIANCE);
    }
  }

  /** Fills the cells with as many of the batch's next rows as fit. */
  private evaluate(): void {
    const problem = this.sites.problem;
    const densities = this.densities;
    const cells = densities.cells;
    const size = this.size;
    const standard = this.standard[0];
    const means = this.centres[0];
    const roots = this.roots[0];
    const rows = this.rows;
    const owners = this.owners;
    const eta = cells.eta;
    const y = cells.y;
    const anchor = cells.anchor;
    const mean = cells.mean;
    const cap = splat(LARGEST_MEAN);
    const loaded = this.takeRows();
    for (let r = 0, cell = 0; r < loaded; r += 2) {
      const centre = add(pairAt(problem.eta, rows, r), pairAt(means, owners, r));
      const root = pairAt(roots, owners, r);
      const counts = pairAt(problem.y, rows, r);
      const anchors = pairAt(problem.anchor, rows, r);
      for (let k = 0; k < size; k++, cell += 2) {
        const node = madd(root, standard.both(k), centre);
        eta.setPair(cell, node);
        mean.setPair(cell, atMost(expLanes(node), cap));
        y.setPair(cell, counts);
        anchor.setPair(cell, anchors);
      }
    }
    this.repeat(problem.zeta, cells.zeta);
    this.repeat(problem.dispersion, cells.dispersion);
    this.repeat(problem.weights, densities.weights);
    if (this.sites.axes > 1) this.moveZeta();
    densities.evaluate(even(loaded) * size, Need.Hessian);
  }

  private takeRows(): i32 {
    const starts = this.sites.members.starts;
    const items = this.sites.members.items;
    const batch = this.batch;
    const rows = this.rows;
    const owners = this.owners;
    const count = this.count;
    const room = (this.capacity / this.size) & ~1;
    let place = this.place;
    let member = this.member;
    let loaded = 0;
    for (; place < count && loaded < room; loaded++) {
      const own = starts.from(batch[place]);
      rows[loaded] = items[own[0] + member];
      owners[loaded] = place;
      if (own[0] + ++member < own[1]) continue;
      place++;
      member = 0;
    }
    rows[loaded] = rows[loaded - 1];
    owners[loaded] = owners[loaded - 1];
    this.place = place;
    this.member = member;
    return (this.loaded = loaded);
  }

  /** Gives each cell its row's value, if the model has any. */
  private repeat(values: Vector, target: Vector): void {
    for (let r = 0, cell = 0, size = this.size; values.exists && r < this.loaded; r += 2) {
      const own = pairAt(values, this.rows, r);
      for (let k = 0; k < size; k++, cell += 2) target.setPair(cell, own);
    }
  }

  private moveZeta(): void {
    const zeta = this.densities.cells.zeta;
    const owners = this.owners;
    const x = this.standard[0];
    const y = this.standard[1];
    for (let r = 0, cell = 0, size = this.size; r < this.loaded; r += 2) {
      const mean = pairAt(this.centres[1], owners, r);
      const below = pairAt(this.roots[1], owners, r);
      const root = pairAt(this.roots[2], owners, r);
      for (let k = 0; k < size; k++, cell += 2) zeta.addPair(cell, madd(below, x.both(k), madd(root, y.both(k), mean)));
    }
  }

  private addRows(cells: Vector, sums: Vector): void {
    for (let r = 0, end = 2 * this.size; r < this.loaded; r++) {
      const own = cells.from(this.nodeOf(r));
      const target = sums.from(this.nodeOf(this.owners[r]));
      for (let k = 0; k < end; k += 2) target.add(k, own[k]);
    }
  }

  private average(cells: Vector, target: Vector): void {
    const rows = this.rows;
    for (let r = 0, end = 2 * this.size; r < this.loaded; r += 2, cells = cells.from(end)) {
      const first = this.weights.from(this.nodeOf(this.owners[r]));
      const second = this.weights.from(this.nodeOf(this.owners[r + 1]));
      let mean = splat(0);
      for (let k = 0; k < end; k += 2) mean = madd(join(first, k, second, k), cells.pair(k), mean);
      target[rows[r + 1]] = high(mean);
      target[rows[r]] = low(mean);
    }
  }
}
