// What expectation propagation leaves out, to second order (Opper, Paquet and Winther, 2013). With h_l the mean Hermite
// polynomial of degree l under a site's tilted distribution, two sites whose predictors have the correlation rho add
//
//     the sum over l >= 3 of  h_l h'_l rho^l / l!.
//
// In small clusters every pair counts, with its exact correlation. Otherwise only near sites do, since rho^3 falls fast, and
// their correlation is taken as that which passes through what they share.
import { Buckets } from "../../core/buckets";
import { Indices, Vector } from "../../core/vector";
import { Field } from "../../latent/prior";
import { Sites } from "../../latent/sites";
import { Solver } from "../../latent/solver";
import { factor as factorise, forwardSolve } from "../../linalg/cholesky";
import { dot } from "../../linalg/level1";
import { DEGREES } from "./moments";
import { LEAST_VARIANCE } from "./nodes";

/** In a level with more than twice this many sites, each meets this many others, evenly spread, and stands for the rest. */
const PARTNERS = 8;
/** Exact correlations take a solve for each site of the largest cluster. This many cost about as much as an evaluation. */
const SMALL_CLUSTER = 64;

/** The sum over pairs, with the solver inverted at the fixed point. */
@final
export class Pairs {
  private readonly sites: Sites;
  /** The entries that two sites share, their effects, and the Cholesky factor of those effects' covariance. */
  private readonly entries: Indices;
  private readonly effects: Indices;
  private readonly root: Vector;
  private shared: i32 = 0;
  private readonly left: Vector;
  private readonly right: Vector;

  constructor(
    private readonly solver: Solver,
    private readonly departures: Vector[],
  ) {
    const width = solver.sites.width;
    this.sites = solver.sites;
    this.entries = Indices.create(width);
    this.effects = Indices.create(width);
    this.root = Vector.create(width * width);
    this.left = Vector.create(width);
    this.right = Vector.create(width);
  }

  total(): f64 {
    const fields = this.solver.prior.fields;
    const clusters = this.clusters();
    if (clusters) return this.withinClusters(clusters);
    let total = 0.0;
    for (let f = 0, last = this.sites.factors.length - 1; f <= last; f++) {
      const lone = this.sites.factors[f].q == 1;
      if (lone) total += this.throughEffects(f);
      // Two sites of two intercepts share only one.
      if (!lone || (f < last && (last > 1 || !this.sites.factors[f].intercept || !this.sites.factors[last].intercept)))
        total += this.withinLevels(f);
    }
    for (let f = 0; f < fields.length; f++) total += this.acrossLevels(fields[f]);
    return total;
  }

  /** The sites of each independent set of effects, unless one has too many. */
  private clusters(): Buckets | null {
    const sites = this.sites;
    const connections = this.solver.prior.connect(sites);
    const sets = connections.number();
    const codes = Indices.create(sites.count);
    for (let s = 0; s < sites.count; s++) codes[s] = sets[sites.index[s * sites.width]];
    const clusters = new Buckets(codes, sites.count, connections.count);
    for (let c = 0; c < connections.count; c++)
      if (clusters.starts[c + 1] - clusters.starts[c] > SMALL_CLUSTER) return null;
    return clusters;
  }

  /** One solve gives the covariances of the k-th site of every cluster at once. */
  private withinClusters(clusters: Buckets): f64 {
    const sites = this.sites;
    const starts = clusters.starts;
    const members = clusters.items;
    const u = Vector.create(sites.size);
    const covariances = sites.vectors(sites.axes);
    let total = 0.0;
    for (let axis = 0; axis < sites.axes; axis++) {
      const departures = this.departures[axis];
      for (let k = 1, more = true; more; k++) {
        more = false;
        for (let a = 0; a < sites.axes; a++) covariances[a].fill(0, sites.count);
        for (let c = 0; starts[c] < sites.count; c++) {
          if (starts[c] + k >= starts[c + 1]) continue;
          covariances[axis][members[starts[c] + k]] = 1 / this.spread(members[starts[c] + k], axis);
          more = true;
        }
        this.solver.respond(covariances, u);
        for (let c = 0; starts[c] < sites.count; c++) {
          for (let j = 0; j < k && starts[c] + k < starts[c + 1]; j++) {
            const other = members[starts[c] + j];
            const rho = covariances[axis][other] / this.spread(other, axis);
            total += series(departures.from(members[starts[c] + k] * DEGREES), departures.from(other * DEGREES), rho);
          }
        }
      }
    }
    return total;
  }

  /** Through an effect alone, two sites' correlation is the product of theirs with it, so each meets all before it at once. */
  private throughEffects(f: i32): f64 {
    const sites = this.sites;
    const axis = sites.factors[f].part;
    const gathered = Vector.create(sites.factors[f].levels * DEGREES);
    let total = 0.0;
    for (let s = 0, k = sites.offsets[f]; s < sites.count; s++, k += sites.width) {
      const own = this.departures[axis].from(s * DEGREES);
      const earlier = gathered.from((sites.index[k] - sites.firsts[f]) * DEGREES);
      const rho = this.correlation(s, axis, k);
      total += series(own, earlier, rho);
      pass(earlier, own, rho);
    }
    return total;
  }

  /** Of a site's predictor with the effect at place k of the loadings. An effect that is constrained to 0 has none. */
  private correlation(site: i32, axis: i32, k: i32): f64 {
    const variance = this.solver.diagonal[this.sites.index[k]];
    return variance > 0 ? this.solver.responses[axis][k] / (this.spread(site, axis) * sqrt(variance)) : 0;
  }

  private withinLevels(f: i32): f64 {
    const sites = this.sites;
    const factor = sites.problem.factors[f];
    const codes = Indices.create(sites.count);
    for (let i = 0; i < sites.problem.rows; i++) codes[sites.siteOf[i]] = factor.codes[i];
    const levels = new Buckets(codes, sites.count, factor.levels);
    let total = 0.0;
    for (let level = 0; level < factor.levels; level++) {
      const members = levels.items.from(levels.starts[level]);
      const count = levels.starts[level + 1] - levels.starts[level];
      // Going round the level in one direction meets every pair twice: at a lag d, and at count - d.
      const lags = min(count / 2, PARTNERS);
      const spacing = count > 2 * PARTNERS ? (0.5 * (count - 1)) / PARTNERS : 1;
      for (let k = 0; k < lags; k++) {
        const lag = 1 + i32((k + 0.5) * spacing);
        const weight = 2 * lag == count && spacing == 1 ? 0.5 : spacing;
        for (let m = 0; m < count; m++) total += weight * this.pair(f, members[m], members[(m + lag) % count]);
      }
    }
    return total;
  }

  /** Two sites of one level of factor f. They count under the first factor of that part in which they meet. */
  private pair(f: i32, m: i32, n: i32): f64 {
    const sites = this.sites;
    const width = sites.width;
    const axis = sites.axisOf[sites.offsets[f]];
    let shared = 0;
    let known = true;
    for (let e = 0; e < width; e++) {
      const effect = sites.index[m * width + e];
      if (effect != sites.index[n * width + e] || sites.axisOf[e] != axis) continue;
      if (e < sites.offsets[f]) return 0;
      known = known && this.effects[shared] == effect;
      this.effects[shared] = effect;
      this.entries[shared++] = e;
    }
    if (shared == 1) {
      if (!known) this.shared = 0;
      return 0;
    }
    if (!known || shared != this.shared) {
      for (let b = 0; b < shared; b++)
        for (let a = b; a < shared; a++)
          this.root[a + b * width] = this.solver.covariance(this.effects[a], this.effects[b]);
      this.shared = factorise(this.root, width, shared) ? shared : 0;
    }
    const rho = dot(this.whiten(m, axis, this.left), this.whiten(n, axis, this.right), this.shared);
    const left = this.departures[axis].from(m * DEGREES);
    const right = this.departures[axis].from(n * DEGREES);
    let total = series(left, right, rho);
    // A factor of one effect has counted the pair already, as if they shared nothing else.
    for (let k = 0; k < this.shared; k++) {
      const e = this.entries[k];
      if (sites.factors[sites.factorOf[e]].q > 1) continue;
      total -= series(left, right, this.correlation(m, axis, m * width + e) * this.correlation(n, axis, n * width + e));
    }
    return total;
  }

  /** The correlations of a site's predictor with the shared effects, once those are made independent. */
  private whiten(site: i32, axis: i32, target: Vector): Vector {
    const responses = this.solver.responses[axis].from(site * this.sites.width);
    const scale = 1 / this.spread(site, axis);
    for (let k = 0; k < this.shared; k++) target[k] = scale * responses[this.entries[k]];
    forwardSolve(this.root, this.sites.width, this.shared, target);
    return target;
  }

  private spread(site: i32, axis: i32): f64 {
    return sqrt(max(this.solver.variances[2 * axis][site], 0) + LEAST_VARIANCE);
  }

  /** Sites at linked levels; in a chain, at any two. Each level gathers the h_l of its sites, as seen from its own effect. */
  private acrossLevels(field: Field): f64 {
    const sites = this.sites;
    const dependence = field.dependence;
    const axis = field.factor.part;
    const variances = this.solver.diagonal.from(field.first);
    const gathered = Vector.create(dependence.levels * DEGREES);
    const entry = sites.offsets[sites.problem.factors.indexOf(field.factor)];
    for (let s = 0, k = entry; s < sites.count; s++, k += sites.width) {
      const level = sites.index[k] - field.first;
      pass(gathered.from(level * DEGREES), this.departures[axis].from(s * DEGREES), this.correlation(s, axis, k));
    }
    let total = 0.0;
    for (let k = 0; k < dependence.links; k++) {
      const earlier = gathered.from(dependence.left[k] * DEGREES);
      const later = gathered.from(dependence.right[k] * DEGREES);
      const rho =
        this.solver.linked[field.firstLink + k] / sqrt(variances[dependence.left[k]] * variances[dependence.right[k]]);
      total += series(earlier, later, rho);
      if (dependence.chained) pass(later, earlier, rho);
    }
    return total;
  }
}

function series(h: Vector, other: Vector, rho: f64): f64 {
  let total = 0.0;
  for (let k = 0, factor = 0.5 * rho * rho; k < DEGREES; k++) total += h[k] * other[k] * (factor *= rho / (k + 3));
  return total;
}

/** target_l += h_l rho^l. */
function pass(target: Vector, h: Vector, rho: f64): void {
  for (let k = 0, power = rho * rho; k < DEGREES; k++) target.add(k, h[k] * (power *= rho));
}
