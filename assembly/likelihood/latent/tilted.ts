import { even, mul, sub } from "../../core/lanes";
import { Indices, pairAt, Vector } from "../../core/vector";
import { Sites } from "../../latent/sites";
import { one } from "../../math/constants";
import { logFast } from "../../math/log";
import { Accuracy } from "../accuracy";
import { EVEN_NODES } from "../hermite";
import { DEGREES, Moments } from "./moments";
import { BATCH, MOST_PAIRED_NODES, SiteNodes } from "./nodes";

/** What one site's rule may leave in the log-likelihood: far less than the approximation does. */
const SITE_ERROR = 2e-6;
const FIRST_NODES = 6;
/** A tilted variance below this share of the marginal's is not resolved by the nodes, and is approached in steps. */
const LEAST_SHARE = 0.1;
/** Rules grow only where the tilted distribution is this near the marginal on which they lie. */
const CENTRED = 0.02;
/** Rules have even numbers of nodes, and are numbered by half of those: the first axis's, plus this times the second's. */
const RULE_BASE = 32;
const RULES = RULE_BASE * (MOST_PAIRED_NODES / 2 + 1);

/**
 * The tilted distributions of expectation propagation. The normal approximation has the factor exp(nu'a - a'tau a / 2) in
 * place of a site's density. Putting the density back tilts its marginal N(m, R R'). If x = R^-1 (a - m) then has the mean mu
 * and the covariance S, the factor that would give the marginal those moments has
 *
 *     tau + R^-T (S^-1 - I) R^-1,    and at m its slope nu - tau m is greater by R^-T S^-1 mu.
 *
 * A state is nu by axis and then tau by pair of axes, each for all sites.
 */
@final
export class Tilted {
  /** The state that matches the moments, and the changes in it on the standard scale. */
  readonly image: Vector;
  readonly residual: Vector;
  /** The sum of the logs of the tilts' means. */
  value: f64 = 0;
  /** Whether the last sweep made a rule finer. */
  grew: bool = false;
  /** By axis, site and degree from 3: the mean Hermite polynomial of the standardised predictor. Filled on request. */
  readonly departures: Vector[] = [];
  /** Whether the last sweep filled those. */
  describes: bool = false;
  /** By row: its mean second derivative in the count part. */
  readonly curvatures: Vector;
  private readonly nodes: SiteNodes;
  private readonly moments: Moments;
  /** By site: its rule, and the next site that waits for that rule. */
  private readonly rules: Indices;
  private readonly next: Indices;
  /** By rule: the first site that waits for a batch to fill, and the rows of all that do. */
  private readonly heads: Indices = Indices.create(RULES);
  private readonly waiting: Indices = Indices.create(RULES);

  constructor(
    private readonly sites: Sites,
    private readonly state: Vector,
    means: Vector[],
    variances: Vector[],
    private readonly accuracy: Accuracy,
    /** By block: where each row's mean score goes. */
    private readonly scores: Vector[],
  ) {
    const nodes = new SiteNodes(sites, means, variances);
    this.image = Vector.create((sites.axes + sites.pairs) * sites.count);
    this.residual = Vector.create((sites.axes + sites.pairs) * sites.count);
    this.curvatures = Vector.create(sites.problem.rows);
    this.nodes = nodes;
    this.moments = new Moments(nodes, sites.axes);
    this.rules = Indices.create(sites.count);
    this.next = Indices.create(sites.count);
    this.rules.fill((FIRST_NODES / 2) * (sites.axes > 1 ? RULE_BASE + 1 : 1), sites.count);
    for (let a = 0; a < sites.axes; a++) this.departures.push(Vector.create(sites.count * DEGREES));
  }

  /** Visits every site, and again with a finer rule any that needs one. */
  sweep(describes: bool): void {
    this.value = this.accuracy.error = 0;
    this.grew = false;
    this.describes = describes;
    for (let s = 0, count = this.sites.count; s < count; s++) {
      const rule = this.rules[s];
      if (this.enqueue(s, rule) * this.nodesOf(rule, 0) > BATCH + FIRST_NODES) this.visit(rule);
    }
    for (let rule = 0; rule < RULES; rule++) while (this.waiting[rule] > 0) this.visit(rule);
  }

  /** Returns how many rows wait for that rule. */
  @inline private enqueue(s: i32, rule: i32): i32 {
    const waiting = this.waiting[rule] + this.sites.rowsIn(s);
    this.next[s] = this.heads[rule];
    this.heads[rule] = s;
    this.waiting[rule] = waiting;
    return waiting;
  }


  @inline private nodesOf(rule: i32, axis: i32): i32 {
    if (this.sites.axes == 1) return axis == 0 ? 2 * rule : 1;
    return 2 * (axis == 0 ? rule % RULE_BASE : rule / RULE_BASE);
  }

  /** Takes a batch of the sites that wait for a rule. */
  private visit(rule: i32): void {
    const nodes = this.nodes;
    const axes = this.sites.axes;
    nodes.useRule(this.nodesOf(rule, 0), this.nodesOf(rule, 1));
    const most = min(this.waiting[rule], BATCH / nodes.size + 1);
    let count = 0;
    let rows = 0;
    let s = this.heads[rule];
    for (; rows < most || (count & 1 && rows < this.waiting[rule]); s = this.next[s]) {
      nodes.batch[count++] = s;
      rows += this.sites.rowsIn(s);
    }
    this.heads[rule] = s;
    this.waiting.add(rule, -rows);
    nodes.load(count);
    if (axes == 1) this.standardiseLines();
    else for (let p = 0; p < even(count); p++) this.standardisePlane(p);
    this.moments.take();
    this.conclude(rule);
    for (let a = 0; this.describes && a < axes; a++) this.moments.describe(a, this.departures[a]);
    for (let a = 0; a < axes; a++) this.moments.balance(a);
    nodes.writeScores(this.scores, this.curvatures);
  }

  /** b = R'(nu - tau m), and B = R'tau R - I. */
  private standardiseLines(): void {
    const nodes = this.nodes;
    const batch = nodes.batch;
    const linear = this.state;
    const weights = linear.from(this.sites.count);
    const roots = nodes.roots[0];
    const centres = nodes.centres[0];
    const pulls = this.moments.pulls[0];
    const bends = this.moments.bends[0];
    for (let p = 0, count = nodes.count; p < count; p += 2) {
      const root = roots.pair(p);
      const tau = pairAt(weights, batch, p);
      pulls.setPair(p, mul(root, sub(pairAt(linear, batch, p), mul(tau, centres.pair(p)))));
      bends.setPair(p, sub(mul(mul(root, root), tau), one()));
    }
  }

  private standardisePlane(p: i32): void {
    const nodes = this.nodes;
    const moments = this.moments;
    const count = this.sites.count;
    const state = this.state.from(nodes.batch[p]);
    const tau00 = state[2 * count];
    const tau01 = state[3 * count];
    const tau11 = state[4 * count];
    const slope0 = state[0] - tau00 * nodes.centres[0][p] - tau01 * nodes.centres[1][p];
    const slope1 = state[count] - tau01 * nodes.centres[0][p] - tau11 * nodes.centres[1][p];
    const r00 = nodes.roots[0][p];
    const r10 = nodes.roots[1][p];
    const r11 = nodes.roots[2][p];
    const below = r00 * tau01 + r10 * tau11;
    moments.pulls[0][p] = r00 * slope0 + r10 * slope1;
    moments.pulls[1][p] = r11 * slope1;
    moments.bends[0][p] = r00 * (r00 * tau00 + r10 * tau01) + r10 * below - 1;
    moments.bends[1][p] = r11 * below;
    moments.bends[2][p] = r11 * r11 * tau11 - 1;
  }

  /** Writes the batch's images, and estimates its errors as `Accuracy` says. A site whose rule grows does not count yet. */
  private conclude(rule: i32): void {
    const nodes = this.nodes;
    const moments = this.moments;
    const accuracy = this.accuracy;
    const plane = this.sites.axes > 1;
    const misfits = moments.misfits[0];
    const first = accuracy.estimate(1, 0, nodes.counts[0]);
    const second = accuracy.estimate(1, 0, nodes.counts[1]);
    let product = 1.0;
    let value = 0.0;
    let errors = 0.0;
    accuracy.mostNodes = max(accuracy.mostNodes, max(nodes.counts[0], nodes.counts[1]));
    for (let p = 0, count = nodes.count; p < count; p++) {
      const distance = plane ? this.matchPlane(p) : this.matchLine(p);
      const error = first * misfits[p] + (plane ? second * moments.misfits[1][p] : 0);
      if (error > SITE_ERROR && distance < CENTRED && this.refine(p, rule)) continue;
      errors += error;
      value += moments.peaks[p];
      product *= moments.masses[p];
    }
    accuracy.error += errors;
    this.value += value + logFast(product);
  }

  /** Returns whether the site has been sent to wait for a finer rule. */
  private refine(p: i32, rule: i32): bool {
    const accuracy = this.accuracy;
    const axes = this.sites.axes;
    let finer = 0;
    for (let a = axes - 1; a >= 0; a--) {
      const count = this.nodes.counts[a];
      const error = accuracy.estimate(this.moments.misfits[a][p], 0, count);
      const wished = accuracy.refined(count, error, SITE_ERROR, true, EVEN_NODES);
      finer = RULE_BASE * finer + (axes == 1 ? wished : min(wished, MOST_PAIRED_NODES)) / 2;
    }
    if (finer == rule) return false;
    const s = this.nodes.batch[p];
    this.rules[s] = finer;
    this.enqueue(s, finer);
    return (this.grew = true);
  }

  /** Returns how far the tilted distribution is from the marginal. */
  @inline private matchLine(p: i32): f64 {
    const s = this.nodes.batch[p];
    const mu = this.moments.means[0][p];
    const precision = 1 / max(this.moments.squares[0][p] - mu * mu, LEAST_SHARE);
    const inverse = 1 / this.nodes.roots[0][p];
    const change = (precision - 1) * inverse * inverse;
    this.write(s, precision * mu, precision * mu * inverse + change * this.nodes.centres[0][p]);
    this.write(this.sites.count + s, Math.SQRT1_2 * (precision - 1), change);
    return abs(mu) + abs(precision - 1);
  }

  /** The same with two axes. */
  private matchPlane(p: i32): f64 {
    const nodes = this.nodes;
    const squares = this.moments.squares;
    const count = this.sites.count;
    const s = nodes.batch[p];
    const m0 = nodes.centres[0][p];
    const m1 = nodes.centres[1][p];
    const r00 = nodes.roots[0][p];
    const r11 = nodes.roots[2][p];
    const mu0 = this.moments.means[0][p];
    const mu1 = this.moments.means[1][p];
    // S^-1, through the regression of y on x.
    const first = 1 / max(squares[0][p] - mu0 * mu0, LEAST_SHARE);
    const regression = first * (squares[1][p] - mu0 * mu1);
    const p11 = 1 / max(squares[2][p] - mu1 * mu1 - (regression * regression) / first, LEAST_SHARE);
    const p01 = -regression * p11;
    const p00 = first - regression * p01;
    const pull0 = p00 * mu0 + p01 * mu1;
    const pull1 = p01 * mu0 + p11 * mu1;
    const lean = -nodes.roots[1][p] / r11;
    const change00 = (p00 - 1 + lean * (2 * p01 + lean * (p11 - 1))) / (r00 * r00);
    const change01 = (p01 + lean * (p11 - 1)) / (r00 * r11);
    const change11 = (p11 - 1) / (r11 * r11);
    this.write(s, pull0, (pull0 + lean * pull1) / r00 + change00 * m0 + change01 * m1);
    this.write(count + s, pull1, pull1 / r11 + change01 * m0 + change11 * m1);
    this.write(2 * count + s, Math.SQRT1_2 * (p00 - 1), change00);
    this.write(3 * count + s, p01, change01);
    this.write(4 * count + s, Math.SQRT1_2 * (p11 - 1), change11);
    return abs(mu0) + abs(mu1) + abs(p00 - 1) + abs(p11 - 1);
  }


  @inline private write(k: i32, residual: f64, change: f64): void {
    this.residual[k] = residual;
    this.image[k] = this.state[k] + change;
  }
}
