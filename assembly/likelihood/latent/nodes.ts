import { add, atMost, madd, mul, splat } from "../../core/lanes";
import { Indices, Vector } from "../../core/vector";
import { Densities } from "../../design/densities";
import { Need } from "../../families/cells";
import { LARGEST_MEAN } from "../../families/extremes";
import { Sites } from "../../latent/sites";
import { addScaled, dot } from "../../linalg/level1";
import { expLanes } from "../../math/exp";
import { EVEN_NODES, hermiteLogWeights, hermiteNodes } from "../hermite";

/** Added to every variance, so that a site on which u has no effect still shows its slope and curvature, to about 1e-6. */
export const LEAST_VARIANCE = 1e-8;
const FIRST_NODES = 6;
/** On each axis of a site that has two. */
export const MOST_PAIRED_NODES = 40;
/** The nodes of a batch of sites, and the cells evaluated at a time. One site's fit in either. */
const CAPACITY = max(EVEN_NODES, MOST_PAIRED_NODES * MOST_PAIRED_NODES);
/** A batch ends at this many nodes, so that it stays in the first cache. */
const BATCH = 256;

/**
 * Gauss-Hermite nodes on each site's normal marginal N(m, R R'), and the log-density of its rows there. Sites are taken in
 * batches, since most have one row and a few nodes.
 */
@final
export class SiteNodes {
  /** By axis and site: the nodes of its rule, an even number. */
  readonly counts: Indices[] = [];
  /** R by pair of axes and site. */
  readonly roots: Vector[];
  /** The batch is sites `first .. end`, and site s has the nodes from `starts[s - first]`. */
  first: i32 = 0;
  end: i32 = 0;
  readonly starts: Indices = Indices.create(BATCH + 1);
  /** By axis and node: x, d = R x, and the derivative of the log-density. */
  readonly standard: Vector[] = [];
  readonly offsets: Vector[] = [];
  readonly slopes: Vector[] = [];
  /** The log of each node's weight, plus the log-density. The caller turns them into weights. */
  readonly weights: Vector = Vector.create(BATCH + CAPACITY);
  private readonly densities: Densities;
  /** What the cells hold: the members from `from` to `to`, and whether that is the whole batch. */
  private to: i32 = 0;
  private whole: bool = false;

  constructor(
    private readonly sites: Sites,
    private readonly means: Vector[],
    private readonly variances: Vector[],
  ) {
    this.roots = sites.vectors(sites.pairs);
    this.densities = new Densities(sites.problem, CAPACITY, sites.axes > 1);
    for (let a = 0; a < sites.axes; a++) {
      this.counts.push(Indices.create(sites.count));
      this.counts[a].fill(FIRST_NODES, sites.count);
      this.standard.push(Vector.create(BATCH + CAPACITY));
      this.offsets.push(Vector.create(BATCH + CAPACITY));
      this.slopes.push(Vector.create(BATCH + CAPACITY));
    }
  }

  /** Evaluates the batch that begins at a site. `scored`: for `writeScores` too. */
  load(first: i32, scored: bool): void {
    const sites = this.sites;
    const members = sites.members;
    const cells = this.densities.cells;
    this.first = first;
    let size = 0;
    for (this.end = first; this.end < sites.count && size < BATCH; this.end++) {
      size += this.place(this.end, size);
      this.starts[this.end - first + 1] = size;
    }
    for (let a = 0; a < sites.axes; a++) this.slopes[a].fill(0, size);
    const need = scored || sites.axes > 1 ? Need.Hessian : Need.Mode;
    for (let from = members.starts[first]; from < members.starts[this.end]; from = this.to) {
      const length = this.evaluate(from, need);
      this.whole = from == members.starts[first];
      // Where each site has one row, the cells are the nodes.
      const alone =
        this.whole && length == size && this.to - from == this.end - first && this.to == members.starts[this.end];
      for (let k = from, cell = 0; k < this.to; k = alone ? this.to : k + 1) {
        const own = this.starts.from(sites.siteOf[members.items[k]] - first);
        const count = alone ? size : own[1] - own[0];
        addScaled(this.weights.from(own[0]), 1, cells.value.from(cell), count);
        for (let a = 0; a < sites.axes; a++)
          addScaled(this.slopes[a].from(own[0]), 1, cells.first(a).from(cell), count);
        cell += count;
      }
    }
  }

  /** Under the final `weights`, writes the mean of each row's first derivatives by block, and of minus its second in eta. */
  writeScores(scores: Vector[], curvatures: Vector): void {
    const sites = this.sites;
    const members = sites.members;
    const blocks = sites.problem.blocks;
    const cells = this.densities.cells;
    for (let from = members.starts[this.first]; from < members.starts[this.end]; from = this.to) {
      if (!this.whole) this.evaluate(from, Need.Hessian);
      for (let k = from, cell = 0; k < this.to; k++) {
        const row = members.items[k];
        const own = this.starts.from(sites.siteOf[row] - this.first);
        const weights = this.weights.from(own[0]);
        const count = own[1] - own[0];
        for (let b = 0; b < blocks.length; b++)
          scores[b][row] = dot(weights, cells.first(blocks[b].part).from(cell), count);
        curvatures[row] = -dot(weights, cells.d2.from(cell), count);
        cell += count;
      }
    }
  }

  /** Lays out a site's nodes from `start`. Returns how many there are. */
  private place(s: i32, start: i32): i32 {
    const count = this.counts[0][s];
    const nodes = hermiteNodes(count);
    const logWeights = hermiteLogWeights(count);
    const root = sqrt(max(this.variances[0][s], 0) + LEAST_VARIANCE);
    const standard = this.standard[0].from(start);
    const offsets = this.offsets[0].from(start);
    const weights = this.weights.from(start);
    this.roots[0][s] = root;
    for (let k = 0; k < count; k += 2) {
      const x = nodes.pair(k);
      standard.setPair(k, x);
      offsets.setPair(k, mul(splat(root), x));
      weights.setPair(k, madd(mul(x, x), splat(-0.5), logWeights.pair(k)));
    }
    if (this.sites.axes == 1) return count;
    const lines = this.counts[1][s];
    const below = this.variances[1][s] / root;
    const last = sqrt(max(this.variances[2][s] - below * below, 0) + LEAST_VARIANCE);
    this.roots[1][s] = below;
    this.roots[2][s] = last;
    for (let line = lines - 1; line >= 0; line--) {
      const y = hermiteNodes(lines)[line];
      const logWeight = hermiteLogWeights(lines)[line] - 0.5 * y * y;
      for (let k = 0, node = line * count; k < count; k++, node++) {
        standard[node] = standard[k];
        offsets[node] = offsets[k];
        weights[node] = weights[k] + logWeight;
        this.standard[1][start + node] = y;
        this.offsets[1][start + node] = below * standard[k] + last * y;
      }
    }
    return count * lines;
  }

  /** Fills the cells with as many of the batch's rows as fit, from a member on. Returns how many cells that is. */
  private evaluate(from: i32, need: Need): i32 {
    const sites = this.sites;
    const problem = sites.problem;
    const densities = this.densities;
    const cells = densities.cells;
    const last = sites.members.starts[this.end];
    let length = 0;
    for (this.to = from; this.to < last; this.to++) {
      const row = sites.members.items[this.to];
      const s = sites.siteOf[row];
      const start = this.starts[s - this.first];
      const count = this.starts[s - this.first + 1] - start;
      if (length + count > CAPACITY) break;
      densities.repeatRow(row, length, count);
      const centre = splat(problem.eta[row] + this.means[0][s]);
      const offsets = this.offsets[0].from(start);
      const eta = cells.eta.from(length);
      for (let k = 0; k < count; k += 2) eta.setPair(k, add(centre, offsets.pair(k)));
      for (let k = 0; sites.axes > 1 && k < count; k += 2)
        cells.zeta.addPair(length + k, add(this.means[1].both(s), this.offsets[1].pair(start + k)));
      length += count;
    }
    const eta = cells.eta;
    const mean = cells.mean;
    for (let k = 0; k < length; k += 2) mean.setPair(k, atMost(expLanes(eta.pair(k)), splat(LARGEST_MEAN)));
    densities.evaluate(length, need);
    return length;
  }
}
