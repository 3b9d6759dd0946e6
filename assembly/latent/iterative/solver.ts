import { mark, release } from "../../core/arena";
import { Buckets } from "../../core/buckets";
import { Vector } from "../../core/vector";
import { Factor } from "../../design/factor";
import { dot } from "../../linalg/level1";
import { Random } from "../../math/random";
import { Prior } from "../prior";
import { Sites } from "../sites";
import { Solver } from "../solver";
import { FactorBlock } from "./block";
import { ConjugateGradients } from "./conjugate";
import { Loops } from "./loops";

/** With no slack, a solve leaves this share of its squared error, and the shares of a site change by the root of that. */
const FULL_SOLVE = 1e-12;
const SETTLED = 1e-18;
const MOST_ROUNDS = 200;

/**
 * For factors whose crossing would fill a Cholesky factor. Solves are by conjugate gradients. The log-determinant and the
 * variances are by Gaussian belief propagation among blocks of factors, and exact where no loop runs through two blocks.
 * With V the sum of the blocks' cavity variances v at a site, and w a block's share of its weights W,
 *
 *     log det H = the blocks' own  +  the sum over sites of  log det(I + W V) - the sum of log(1 + w v)  +  `Loops`.
 *
 * That is stationary in the shares, so the variances are its exact derivatives.
 */
@final
export class IterativeSolver extends Solver {
  private readonly blocks: FactorBlock[] = [];
  private gradients!: ConjugateGradients;
  private loops!: Loops;
  /** V by axis. */
  private readonly totals: Vector[];
  /** By site: the weight of one axis, once the other is integrated out. */
  private readonly reduced: Vector;
  private readonly work: Vector;
  /** The places in `sites.index` of each effect. */
  private readonly uses: Buckets;
  /** By factor: its block, and its place there. */
  private readonly homes: FactorBlock[] = [];
  private readonly places: i32[] = [];

  constructor(sites: Sites, prior: Prior, partition: Factor[][]) {
    super(sites, prior);
    this.totals = sites.vectors(sites.axes);
    this.reduced = Vector.create(sites.axes > 1 ? sites.count : 0);
    this.work = Vector.create(sites.size);
    this.uses = new Buckets(sites.index, sites.count * sites.width, sites.size);
    this.iterative = true;
    for (let b = 0; b < partition.length; b++) {
      this.blocks.push(new FactorBlock(sites, partition[b]));
      this.operations += this.blocks[b].solver.operations;
    }
    for (let f = 0; f < sites.factors.length; f++) {
      let b = 0;
      while (!partition[b].includes(sites.factors[f])) b++;
      this.homes.push(this.blocks[b]);
      this.places.push(partition[b].indexOf(sites.factors[f]));
    }
    this.gradients = new ConjugateGradients(sites, prior, this.blocks);
    this.loops = new Loops(sites, prior, this.blocks, this.gradients, this.tilts);
  }

  /** With slack it takes one round, and leaves the rest to the caller's own iteration. */
  factor(weights: Vector[]): bool {
    const blocks = this.blocks;
    const count = this.sites.count;
    for (let b = 0; b < blocks.length; b++) {
      blocks[b].sites.update();
      blocks[b].solver.prior.update();
    }
    this.leftover = this.gradients.prepare(weights) ? Infinity : NaN;
    for (let round = 0; round < (this.slack > 0 ? 1 : MOST_ROUNDS) && this.leftover > SETTLED * count; round++) {
      const last = this.leftover;
      this.leftover = 0;
      for (let b = 0; b < blocks.length; b++) {
        const change = blocks[b].listen(this.weightsOn(blocks[b].axis), this.totals[blocks[b].axis]);
        // The others have heard the first block already.
        if (b > 0 || isNaN(change)) this.leftover += change;
      }
      this.sites.problem.work += count * blocks.length;
      // Rounding has been reached.
      if (this.leftover >= last && last < FULL_SOLVE * count) break;
    }
    if (isFinite(this.leftover)) return true;
    for (let a = 0; a < this.sites.axes; a++) this.totals[a].fill(0, count);
    for (let b = 0; b < blocks.length; b++) blocks[b].cavities.fill(0, count);
    return false;
  }

  solve(x: Vector): void {
    this.work.copy(x, this.sites.size);
    x.fill(0, this.sites.size);
    this.gradients.improve(x, this.work, max(this.slack, FULL_SOLVE));
  }

  /** With slack, it starts from the u that it is given. */
  respond(values: Vector[], u: Vector): void {
    const size = this.sites.size;
    if (this.slack == 0 || !isFinite(dot(u, u, size))) u.fill(0, size);
    this.work.fill(0, size);
    this.sites.addTransposed(values, this.work);
    this.leftover += this.gradients.improve(u, this.work, max(this.slack, FULL_SOLVE));
    this.sites.times(u, values);
  }

  logDeterminant(): f64 {
    const count = this.sites.count;
    let total = this.loops.value + logOfGains(this.weightsOn(0), this.totals[0], count);
    if (this.sites.axes > 1) total += logOfGains(this.gradients.weights[2], this.totals[1], count);
    for (let b = 0; b < this.blocks.length; b++) {
      const block = this.blocks[b];
      total += block.solver.logDeterminant() - logOfGains(block.shares, block.cavities, count);
    }
    return total;
  }

  invert(): void {
    const sites = this.sites;
    const count = sites.count;
    const width = sites.width;
    for (let b = 0; b < sites.axes; b++) {
      for (let a = 0; a < sites.axes; a++) {
        // The gains pass through the place of the variances.
        const variances = this.variances[a + b];
        const responses = this.responses[b];
        for (let s = 0; s < count; s++) variances[s] = this.gain(s, a, b);
        for (let e = 0; e < width; e++) {
          if (sites.axisOf[e] != a) continue;
          const block = this.homes[sites.factorOf[e]];
          const entry = this.entryInBlock(e);
          for (let s = 0; s < count; s++) responses[s * width + e] = variances[s] * block.cavityResponse(s, entry);
        }
        const totals = this.totals[a];
        for (let s = 0; s < count; s++) variances[s] *= totals[s];
      }
    }
    for (let f = 0, field = 0; f < sites.factors.length; f++) {
      const own = this.homes[f].solver;
      const first = own.sites.firsts[this.places[f]];
      this.diagonal.from(sites.firsts[f]).copy(own.diagonal.from(first), sites.firsts[f + 1] - sites.firsts[f]);
      for (let k = 0; k < own.prior.fields.length; k++) {
        const same = own.prior.fields[k];
        if (same.first != first) continue;
        const target = this.linked.from(this.prior.fields[field++].firstLink);
        target.copy(own.linked.from(same.firstLink), same.dependence.links);
      }
    }
    this.loops.update();
    this.loops.addTo(this.variances, this.responses);
  }

  calibrate(): void {
    this.loops.measure();
    this.error = 0.5 * this.loops.error;
    this.invert();
  }

  joins(e: i32, f: i32): bool {
    return this.homes[this.sites.factorOf[e]] == this.homes[this.sites.factorOf[f]];
  }

  sharedVariance(entry: i32): f64 {
    return max(this.loops.lacking[entry * (this.sites.width + 1)], 0);
  }

  /** Across blocks, it is what passes through the sites that have both effects. */
  covariance(i: i32, j: i32): f64 {
    const sites = this.sites;
    const width = sites.width;
    const starts = this.uses.starts;
    const e = sites.entryOf(i);
    const f = sites.entryOf(j);
    const left = this.homes[sites.factorOf[e]];
    const right = this.homes[sites.factorOf[f]];
    if (left == right) return left.solver.covariance(this.effectInBlock(i, e), this.effectInBlock(j, f));
    const rarer = starts[i + 1] - starts[i] < starts[j + 1] - starts[j] ? i : j;
    let total = 0.0;
    for (let k = starts[rarer]; k < starts[rarer + 1]; k++) {
      const s = this.uses.items[k] / width;
      if (sites.index[s * width + e] != i || sites.index[s * width + f] != j) continue;
      const both = left.cavityResponse(s, this.entryInBlock(e)) * right.cavityResponse(s, this.entryInBlock(f));
      for (let a = 0; a < sites.axes; a++)
        total -= both * this.gain(s, left.axis, a) * this.gradients.weights[a + right.axis][s];
    }
    // Many such sites make a loop, and their sum overshoots.
    return copysign(min(abs(total), sqrt(this.diagonal[i] * this.diagonal[j])), total);
  }

  /** C times a draw whose covariance is H. Weights that are not positive are left out of that. */
  draw(random: Random, target: Vector): void {
    const sites = this.sites;
    const fields = this.prior.fields;
    const weights = this.gradients.weights;
    const position = mark();
    const noise = sites.vectors(sites.axes);
    for (let j = 0; j < sites.size; j++) this.work[j] = random.normal();
    for (let f = 0; f < fields.length; f++) fields[f].dependence.draw(random, this.work.from(fields[f].first));
    this.prior.times(this.work, target);
    for (let s = 0; s < sites.count; s++) {
      const root = sqrt(max(weights[0][s], 0));
      const first = random.normal();
      noise[0][s] = root * first;
      if (sites.axes == 1) continue;
      const below = root > 0 ? weights[1][s] / root : 0;
      noise[1][s] = below * first + sqrt(max(weights[2][s] - below * below, 0)) * random.normal();
    }
    sites.addTransposed(noise, target);
    this.solve(target);
    release(position);
  }

  /** Entry (a, b) of (I + W V)^-1 at a site. */
  @inline private gain(s: i32, a: i32, b: i32): f64 {
    const weights = this.gradients.weights;
    const totals = this.totals;
    const first = 1 + weights[0][s] * totals[0][s];
    if (totals.length == 1) return 1 / first;
    const second = 1 + weights[2][s] * totals[1][s];
    const entry = a != b ? -weights[1][s] * totals[b][s] : a == 0 ? second : first;
    return entry / (first * second - weights[1][s] * weights[1][s] * totals[0][s] * totals[1][s]);
  }

  private weightsOn(axis: i32): Vector {
    const weights = this.gradients.weights;
    if (this.sites.axes == 1) return weights[0];
    const other = this.totals[1 - axis];
    for (let s = 0; s < this.sites.count; s++) {
      const passed = (weights[1][s] * weights[1][s] * other[s]) / (1 + weights[2 - 2 * axis][s] * other[s]);
      this.reduced[s] = weights[2 * axis][s] - passed;
    }
    return this.reduced;
  }

  private entryInBlock(e: i32): i32 {
    const f = this.sites.factorOf[e];
    return this.homes[f].sites.offsets[this.places[f]] + e - this.sites.offsets[f];
  }

  private effectInBlock(j: i32, e: i32): i32 {
    const f = this.sites.factorOf[e];
    return this.homes[f].sites.firsts[this.places[f]] + j - this.sites.firsts[f];
  }
}

/** The sum of log(1 + w v). The terms are multiplied up while that cannot overflow, to save logarithms. */
function logOfGains(weights: Vector, variances: Vector, count: i32): f64 {
  let total = 0.0;
  let product = 1.0;
  for (let s = 0; s < count; s++) {
    product *= 1 + weights[s] * variances[s];
    if (product < 1e100 && product > 1e-100) continue;
    total += Math.log(product);
    product = 1;
  }
  return total + Math.log(product);
}
