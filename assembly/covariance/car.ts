import { Connections } from "../core/connections";
import { Indices, Vector } from "../core/vector";
import { SparseCholesky } from "../linalg/sparse/cholesky";
import { Random } from "../math/random";
import { Dependence } from "./dependence";

/** Added to the diagonal so that Q can be factored. The constraints remove the one direction in which it would matter. */
const RIDGE = 1e-9;

/**
 * The intrinsic autoregression on a map. In each connected part Q is the graph's Laplacian R, scaled so that the geometric
 * mean of the variances is 1, and the effects sum to zero. An island is standard normal.
 *
 * Adding 1 to one diagonal entry of each part makes R invertible, and leaves the law of the differences as it was. With G
 * that inverse and P the centring in each part, the covariance is P G P, and the nonzero eigenvalues multiply to n / det G.
 */
@final
export class Car extends Dependence {
  private readonly pinned: SparseCholesky;
  /** By set. */
  private readonly sizes: Vector;
  private readonly scales: Vector;
  private readonly means: Vector;
  private readonly variances: Vector;
  private readonly work: Vector;
  private readonly ranked: Vector;
  /** The level whose covariances are in `work`. */
  private solved: i32 = -1;

  /** `edges` lists pairs of levels, each pair once. */
  constructor(levels: i32, edges: Indices, count: i32) {
    super(levels, count);
    const starts = Indices.create(count + 1);
    for (let k = 0; k <= count; k++) starts[k] = 2 * k;
    this.pinned = new SparseCholesky(levels, count, starts, edges);
    this.sizes = Vector.create(levels);
    this.scales = Vector.create(levels);
    this.means = Vector.create(levels);
    this.variances = Vector.create(levels);
    this.work = Vector.create(levels);
    this.ranked = Vector.create(levels);
    for (let k = 0; k < count; k++) this.link(edges[2 * k], edges[2 * k + 1]);
    this.findSets();
    this.factorPinned();
    this.standardise();
  }

  variance(level: i32): f64 {
    return this.variances[level];
  }

  correlation(a: i32, b: i32): f64 {
    const column = this.work;
    if (a != this.solved) {
      column.fill(0, this.levels);
      column[(this.solved = a)] = 1;
      this.centre(column);
      this.solve(column);
      this.centre(column);
    }
    return column[b] / (this.scales[this.sets[a]] * sqrt(this.variances[a] * this.variances[b]));
  }

  draw(random: Random, target: Vector): void {
    for (let j = 0; j < this.levels; j++) this.ranked[j] = random.normal();
    this.pinned.backSolve(this.ranked);
    for (let j = 0; j < this.levels; j++)
      target[j] = this.ranked[this.pinned.rank[j]] / sqrt(this.scales[this.sets[j]]);
    this.centre(target);
  }

  /** Leaves each level's number of neighbours on the diagonal. Islands are numbered last. */
  private findSets(): void {
    const connections = new Connections(this.levels);
    for (let k = 0; k < this.links; k++) {
      connections.join(this.left[k], this.right[k]);
      this.diagonal.add(this.left[k], 1);
      this.diagonal.add(this.right[k], 1);
    }
    const parts = connections.number();
    const numbers = Indices.create(connections.count);
    for (let j = 0; j < this.levels; j++)
      if (this.diagonal[j] > 0 && numbers[parts[j]] == 0) numbers[parts[j]] = ++this.constraints;
    for (let j = 0, island = this.constraints; j < this.levels; j++)
      this.sets[j] = this.diagonal[j] > 0 ? numbers[parts[j]] - 1 : island++;
  }

  private factorPinned(): void {
    const pinned = this.pinned;
    for (let j = 0; j < this.levels; j++) {
      pinned.values[pinned.position(j, j)] = this.diagonal[j] + f64(this.sizes[this.sets[j]] == 0);
      this.sizes.add(this.sets[j], 1);
    }
    for (let k = 0; k < this.links; k++) pinned.values[pinned.position(this.left[k], this.right[k])] = -1;
    pinned.factor();
    pinned.invert();
    this.logDeterminant = pinned.logDeterminant();
  }

  private standardise(): void {
    const sets = this.sets;
    const scales = this.scales;
    // The mean of each row of G over its set, less the mean of those means.
    const rowMeans = this.work;
    for (let j = 0; j < this.levels; j++) rowMeans[j] = 1 / this.sizes[sets[j]];
    this.solve(rowMeans);
    this.centre(rowMeans);
    for (let j = 0; j < this.levels; j++) {
      const own = this.pinned.inverseValues[this.pinned.position(j, j)];
      this.variances[j] = sets[j] < this.constraints ? own - 2 * rowMeans[j] - this.means[sets[j]] : 1;
      scales.add(sets[j], Math.log(this.variances[j]) / this.sizes[sets[j]]);
    }
    for (let set = 0; set < this.levels && this.sizes[set] > 0; set++) {
      this.logDeterminant += Math.log(this.sizes[set]) + (this.sizes[set] - 1) * scales[set];
      scales[set] = Math.exp(scales[set]);
    }
    for (let j = 0; j < this.levels; j++) {
      this.variances[j] /= scales[sets[j]];
      this.diagonal[j] = sets[j] < this.constraints ? this.diagonal[j] * scales[sets[j]] + RIDGE : 1;
    }
    for (let k = 0; k < this.links; k++) this.couplings[k] = -scales[sets[this.left[k]]];
  }

  /** x = G x. */
  private solve(x: Vector): void {
    this.pinned.solveUnranked(x, this.ranked);
  }

  /** x = P x. */
  private centre(x: Vector): void {
    const sets = this.sets;
    this.means.fill(0, this.levels);
    for (let j = 0; j < this.levels; j++) this.means.add(sets[j], x[j] / this.sizes[sets[j]]);
    for (let j = 0; j < this.levels; j++) if (sets[j] < this.constraints) x.add(j, -this.means[sets[j]]);
  }
}
