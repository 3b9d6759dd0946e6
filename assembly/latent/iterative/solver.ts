import { mark, release } from "../../core/arena";
import { Buckets } from "../../core/buckets";
import { Vector } from "../../core/vector";
import { Factor } from "../../design/factor";
import { dot, sum } from "../../linalg/level1";
import { square } from "../../math/power";
import { Random } from "../../math/random";
import { Prior } from "../prior";
import { Sites } from "../sites";
import { Solver } from "../solver";
import { ConjugateGradients } from "./conjugate";
import { Loops } from "./loops";
import { CellPrecision } from "./precision";
import { FactorBlock } from "./region";

/** With no slack, a solve leaves this share of its squared error, and less where much of it will cancel. */
const FULL_SOLVE = 1e-8;
/** Unless it is told what is `enough`, a cell's variances are off by the root of the first. Past the second is only rounding. */
const SETTLED = 1e-13;
const ROUNDING = 1e-12;
const MOST_ROUNDS = 200;

/**
 * For factors whose crossing would fill a Cholesky factor. Solves are by conjugate gradients. The log-determinant and the
 * variances are by belief propagation among blocks of factors, with what `Loops` adds.
 */
@final
export class IterativeSolver extends Solver {
  private readonly precision: CellPrecision;
  private gradients!: ConjugateGradients;
  private loops!: Loops;
  /** W, as last given. */
  private weights: Vector[] = [];
  private readonly work: Vector;
  /** The places in `sites.index` of each effect. */
  private readonly uses: Buckets;
  /** By factor: its block. */
  private readonly homes: FactorBlock[] = [];

  constructor(sites: Sites, prior: Prior, partition: Factor[][]) {
    super(sites, prior);
    const precision = new CellPrecision(sites, prior, partition);
    this.precision = precision;
    this.work = Vector.create(sites.size);
    this.uses = new Buckets(sites.index, sites.count * sites.width, sites.size);
    this.iterative = true;
    for (let b = 0; b < partition.length; b++) this.operations += precision.blocks[b].solver.operations;
    for (let f = 0; f < sites.factors.length; f++) {
      let b = 0;
      while (!partition[b].includes(sites.factors[f])) b++;
      this.homes.push(precision.blocks[b]);
    }
    this.gradients = new ConjugateGradients(precision);
    this.loops = new Loops(precision, this.gradients, this.tilts);
  }

  /** With slack it takes one round, and leaves the rest to the caller's own iteration. */
  factor(weights: Vector[]): bool {
    const count = this.sites.count;
    const enough = this.enough > 0 ? this.enough : SETTLED * count;
    this.weights = weights;
    const proper = this.precision.weigh(weights);
    this.stiffness = 1 + abs(sum(this.precision.diagonal, this.sites.size)) / this.sites.size;
    this.leftover = proper && this.gradients.prepare() ? Infinity : NaN;
    for (let round = 0; round < (this.slack > 0 ? 1 : MOST_ROUNDS) && this.leftover > enough; round++) {
      const last = this.leftover;
      this.leftover = this.precision.root.update();
      this.sites.problem.work += count * this.precision.blocks.length;
      // Rounding has been reached.
      if (this.leftover >= last && last < ROUNDING * count) break;
    }
    return isFinite(this.leftover);
  }

  solve(x: Vector): void {
    this.work.copy(x, this.sites.size);
    x.fill(0, this.sites.size);
    this.gradients.improve(x, this.work, this.share, this.enough);
  }

  /** With slack, it starts from the u that it is given. */
  respond(values: Vector[], u: Vector): void {
    const size = this.sites.size;
    if (this.slack == 0 || !isFinite(dot(u, u, size))) u.fill(0, size);
    this.work.fill(0, size);
    this.sites.addTransposed(values, this.work);
    this.leftover += this.gradients.improve(u, this.work, this.share, this.enough);
    this.sites.times(u, values);
  }

  logDeterminant(): f64 {
    return this.precision.root.logDeterminant() + this.loops.value;
  }

  invert(): void {
    const sites = this.sites;
    for (let f = 0, field = 0; f < sites.factors.length; f++) {
      const own = this.homes[f].solver;
      const first = this.homes[f].firstOf(sites.factors[f]);
      this.diagonal.from(sites.firsts[f]).copy(own.diagonal.from(first), sites.firsts[f + 1] - sites.firsts[f]);
      for (let k = 0; k < own.prior.fields.length; k++) {
        const same = own.prior.fields[k];
        if (same.first != first) continue;
        const target = this.linked.from(this.prior.fields[field++].firstLink);
        target.copy(own.linked.from(same.firstLink), same.dependence.links);
      }
    }
    this.loops.update();
    this.findResponses();
  }

  gather(e: i32, f: i32, first: i32, count: i32, target: Vector): void {
    const covariances = this.precision.covariances(e, f);
    const cellOf = this.precision.root.cellOf.from(first);
    const effects = this.precision.effects[e];
    const extra = this.loops.slopes;
    if (e == f) for (let s = 0; s < count; s++) target[s] = covariances[cellOf[s]] + extra[effects[cellOf[s]]];
    else for (let s = 0; s < count; s++) target[s] = covariances[cellOf[s]];
  }

  calibrate(): void {
    this.loops.measure();
    this.error = 0.5 * this.loops.error;
    this.invert();
  }

  sharedVariance(entry: i32): f64 {
    return max(this.loops.lacking[entry * (this.sites.width + 1)], 0);
  }

  /** Across blocks, it is that in a cell which has both effects. */
  covariance(i: i32, j: i32): f64 {
    const sites = this.sites;
    const width = sites.width;
    const starts = this.uses.starts;
    const e = sites.entryOf(i);
    const f = sites.entryOf(j);
    const home = this.homes[sites.factorOf[e]];
    if (home == this.homes[sites.factorOf[f]])
      return home.solver.covariance(this.effectInBlock(i, e), this.effectInBlock(j, f));
    const rarer = starts[i + 1] - starts[i] < starts[j + 1] - starts[j] ? i : j;
    for (let k = starts[rarer]; k < starts[rarer + 1]; k++) {
      const s = this.uses.items[k] / width;
      if (sites.index[s * width + e] == i && sites.index[s * width + f] == j)
        return this.precision.covariances(e, f)[this.precision.root.cellOf[s]];
    }
    return 0;
  }

  /** C times a draw whose covariance is H. Weights that are not positive are left out of that. */
  draw(random: Random, target: Vector): void {
    const sites = this.sites;
    const fields = this.prior.fields;
    const weights = this.weights;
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

  private get share(): f64 {
    return this.slack > 0 ? this.slack : FULL_SOLVE / square(this.stiffness);
  }

  private effectInBlock(j: i32, e: i32): i32 {
    const f = this.sites.factorOf[e];
    return this.homes[f].firstOf(this.sites.factors[f]) + j - this.sites.firsts[f];
  }
}
