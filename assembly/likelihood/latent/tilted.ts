import { add, madd, mul, splat, sub, total } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { Sites } from "../../latent/sites";
import { dot } from "../../linalg/level1";
import { Accuracy } from "../accuracy";
import { tripleDot } from "../grouped/mode";
import { balance, normalise } from "../grouped/weights";
import { EVEN_NODES } from "../hermite";
import { MOST_PAIRED_NODES, SiteNodes } from "./nodes";

/** What one site's rule may leave in the log-likelihood: far less than the approximation does. */
const SITE_ERROR = 2e-6;
/** A tilted variance below this share of the marginal's is not resolved by the nodes, and is approached in steps. */
const LEAST_SHARE = 0.1;
/** Rules grow only where the tilted distribution is this near the marginal on which they lie. */
const CENTRED = 0.02;
/** This many Hermite polynomials, from the third on, describe how a tilted distribution differs from a normal. */
export const DEGREES = 4;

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
  readonly nodes: SiteNodes;

  constructor(
    private readonly sites: Sites,
    private readonly state: Vector,
    private readonly means: Vector[],
    variances: Vector[],
    private readonly accuracy: Accuracy,
  ) {
    this.image = Vector.create((sites.axes + sites.pairs) * sites.count);
    this.residual = Vector.create((sites.axes + sites.pairs) * sites.count);
    this.nodes = new SiteNodes(sites, means, variances);
    for (let a = 0; a < sites.axes; a++) this.departures.push(Vector.create(sites.count * DEGREES));
  }

  /** Visits every site. With `scores`, also writes what `SiteNodes.writeScores` does. */
  sweep(scores: Vector[] | null, curvatures: Vector, departures: bool = false): void {
    const nodes = this.nodes;
    this.value = this.accuracy.error = 0;
    this.grew = false;
    for (let first = 0; first < this.sites.count; first = nodes.end) {
      nodes.load(first, scores != null);
      for (let s = first; s < nodes.end; s++) {
        const start = nodes.starts[s - first];
        const size = nodes.starts[s - first + 1] - start;
        if (this.sites.axes == 1) this.visitLine(s, start, size);
        else this.visitPlane(s, start, size);
        for (let a = 0; a < this.sites.axes; a++) {
          if (departures) this.describe(s, a, start, size);
          if (scores) balance(nodes.weights.from(start), nodes.slopes[a].from(start), size);
        }
      }
      if (scores) nodes.writeScores(scores, curvatures);
    }
  }

  /** Leaves the nodes' weights, and in `slopes` the derivative in x of the log of the tilted density. */
  private visitLine(s: i32, start: i32, size: i32): void {
    const nodes = this.nodes;
    const count = this.sites.count;
    const weights = nodes.weights.from(start);
    const slopes = nodes.slopes[0].from(start);
    const standard = nodes.standard[0].from(start);
    const root = nodes.roots[0][s];
    const mean = this.means[0][s];
    const tau = this.state[count + s];
    const linear = splat(root * (this.state[s] - tau * mean));
    const quadratic = splat(root * root * tau);
    for (let k = 0; k < size; k += 2) {
      const x = standard.pair(k);
      const bend = mul(quadratic, x);
      weights.addPair(k, mul(x, sub(mul(splat(0.5), bend), linear)));
      slopes.setPair(k, madd(splat(root), slopes.pair(k), sub(sub(bend, linear), x)));
    }
    this.value += normalise(weights, size);
    let first = splat(0);
    let second = first;
    for (let k = 0; k < size; k += 2) {
      const moment = mul(weights.pair(k), standard.pair(k));
      first = add(first, moment);
      second = madd(moment, standard.pair(k), second);
    }
    const mu = total(first);
    const precision = 1 / max(total(second) - mu * mu, LEAST_SHARE);
    const change = (precision - 1) / (root * root);
    this.write(s, precision * mu, (precision * mu) / root + change * mean);
    this.write(count + s, Math.SQRT1_2 * (precision - 1), change);
    this.check(s, 0, start, size, abs(mu) + abs(precision - 1));
  }

  /** The same with two axes. */
  private visitPlane(s: i32, start: i32, size: i32): void {
    const nodes = this.nodes;
    const count = this.sites.count;
    const weights = nodes.weights.from(start);
    const x = nodes.standard[0].from(start);
    const y = nodes.standard[1].from(start);
    const m0 = this.means[0][s];
    const m1 = this.means[1][s];
    const tau00 = this.state[2 * count + s];
    const tau01 = this.state[3 * count + s];
    const tau11 = this.state[4 * count + s];
    const slope0 = this.state[s] - tau00 * m0 - tau01 * m1;
    const slope1 = this.state[count + s] - tau01 * m0 - tau11 * m1;
    const r00 = nodes.roots[0][s];
    const r10 = nodes.roots[1][s];
    const r11 = nodes.roots[2][s];
    for (let k = 0, node = start; k < size; k++, node++) {
      const d0 = nodes.offsets[0][node];
      const d1 = nodes.offsets[1][node];
      const bend0 = tau00 * d0 + tau01 * d1;
      const bend1 = tau01 * d0 + tau11 * d1;
      const rest1 = nodes.slopes[1][node] - slope1 + bend1;
      weights.add(k, d0 * (0.5 * bend0 - slope0) + d1 * (0.5 * bend1 - slope1));
      nodes.slopes[0][node] = r00 * (nodes.slopes[0][node] - slope0 + bend0) + r10 * rest1 - x[k];
      nodes.slopes[1][node] = r11 * rest1 - y[k];
    }
    this.value += normalise(weights, size);
    const mu0 = dot(weights, x, size);
    const mu1 = dot(weights, y, size);
    // S^-1, through the regression of y on x.
    const first = 1 / max(tripleDot(weights, x, x, size) - mu0 * mu0, LEAST_SHARE);
    const regression = first * (tripleDot(weights, x, y, size) - mu0 * mu1);
    const p11 = 1 / max(tripleDot(weights, y, y, size) - mu1 * mu1 - (regression * regression) / first, LEAST_SHARE);
    const p01 = -regression * p11;
    const p00 = first - regression * p01;
    const pull0 = p00 * mu0 + p01 * mu1;
    const pull1 = p01 * mu0 + p11 * mu1;
    const lean = -r10 / r11;
    const change00 = (p00 - 1 + lean * (2 * p01 + lean * (p11 - 1))) / (r00 * r00);
    const change01 = (p01 + lean * (p11 - 1)) / (r00 * r11);
    const change11 = (p11 - 1) / (r11 * r11);
    this.write(s, pull0, (pull0 + lean * pull1) / r00 + change00 * m0 + change01 * m1);
    this.write(count + s, pull1, pull1 / r11 + change01 * m0 + change11 * m1);
    this.write(2 * count + s, Math.SQRT1_2 * (p00 - 1), change00);
    this.write(3 * count + s, p01, change01);
    this.write(4 * count + s, Math.SQRT1_2 * (p11 - 1), change11);
    for (let a = 0; a < 2; a++) this.check(s, a, start, size, abs(mu0) + abs(mu1) + abs(p00 - 1) + abs(p11 - 1));
  }


  @inline private write(k: i32, residual: f64, change: f64): void {
    this.residual[k] = residual;
    this.image[k] = this.state[k] + change;
  }

  /** Estimates a rule's error as `Accuracy` says, and refines it for the next sweep. */
  private check(s: i32, axis: i32, start: i32, size: i32, distance: f64): void {
    const nodes = this.nodes;
    const accuracy = this.accuracy;
    const weights = nodes.weights.from(start);
    const slopes = nodes.slopes[axis].from(start);
    const count = nodes.counts[axis][s];
    const stretch = 1 + tripleDot(weights, slopes, nodes.standard[axis].from(start), size);
    const error = accuracy.estimate(dot(weights, slopes, size), stretch, count);
    accuracy.error += error;
    const finer = accuracy.refined(count, distance < CENTRED ? error : 0, SITE_ERROR, true, EVEN_NODES);
    nodes.counts[axis][s] = this.sites.axes == 1 ? finer : min(finer, MOST_PAIRED_NODES);
    if (nodes.counts[axis][s] > count) this.grew = true;
  }

  private describe(s: i32, axis: i32, start: i32, size: i32): void {
    const nodes = this.nodes;
    const target = this.departures[axis].from(s * DEGREES);
    const spread = axis == 0 ? nodes.roots[0][s] : Math.hypot(nodes.roots[1][s], nodes.roots[2][s]);
    target.fill(0, DEGREES);
    for (let node = start; node < start + size; node++) {
      const x = nodes.offsets[axis][node] / spread;
      for (let degree = 3, before = x, last = x * x - 1; degree < DEGREES + 3; degree++) {
        const next = x * last - (degree - 1) * before;
        target.add(degree - 3, nodes.weights[node] * next);
        before = last;
        last = next;
      }
    }
  }
}
