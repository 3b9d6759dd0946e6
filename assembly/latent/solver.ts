import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { Random } from "../math/random";
import { Prior } from "./prior";
import { Sites } from "./sites";

/** Sites taken at a time, so that what they need stays in the first cache. */
const CHUNK = 256;

/** A solve and a pass over the rows cost about this many of a factorisation's operations, for each site. */
export const OPERATIONS_PER_SITE = 200.0;

/**
 * Linear algebra with the precision H = Q + Z~' W Z~, among the effects that keep the prior's constraints. C is its inverse
 * there. Vectors are in the order of u. Nothing that a method allocates outlives it.
 */
export abstract class Solver {
  // What `invert` fills.
  /** Z~ C Z~' at each site, by pair of axes. */
  readonly variances: Vector[];
  /** By axis, and laid out like the loadings: the covariance of an entry's element of u with its site's predictor. */
  readonly responses: Vector[] = [];
  /** C on the pattern of Q. */
  readonly diagonal: Vector;
  readonly linked: Vector;
  /** By slot: the derivative of the log-determinant in an entry of L, beyond what the `responses` give. */
  readonly tilts: Vector;

  /** About how many `factor` takes. */
  operations: f64 = 0;
  /** Whether the determinant and the variances are approximate, and a solve is too costly to make for each row. */
  iterative: bool = false;
  /** An outer iteration may let each call leave this share of its squared error. It sets it back to 0. */
  slack: f64 = 0;
  /** Nor need a call leave less than this, as a decrement. That too is set back to 0. */
  enough: f64 = 0;
  /** What `factor` and then `respond` have left, as a decrement. */
  leftover: f64 = 0;
  /** How many times its decrement an iteration's error may be in the gradient: the typical precision of an effect. */
  stiffness: f64 = 1;
  /** What the determinant may leave in a log-likelihood, after `calibrate`. */
  error: f64 = 0;
  private readonly entries: Vector = Vector.create(CHUNK);

  constructor(
    readonly sites: Sites,
    readonly prior: Prior,
  ) {
    this.variances = sites.vectors(sites.pairs);
    this.diagonal = Vector.create(sites.size);
    this.tilts = Vector.create(sites.problem.slots);
    this.linked = Vector.create(prior.links);
    for (let a = 0; a < sites.axes; a++) this.responses.push(Vector.create(sites.count * sites.width));
  }

  /** Whether `factor` costs much more than a solve and a pass over the rows, so that an old one is worth keeping. */
  get costly(): bool {
    return this.operations > OPERATIONS_PER_SITE * this.sites.count;
  }

  /** Takes W by site and pair of axes, and the current loadings and prior. False if H is not positive definite. */
  abstract factor(weights: Vector[]): bool;

  /** x = C x. */
  abstract solve(x: Vector): void;

  abstract logDeterminant(): f64;

  abstract invert(): void;

  /** Writes the covariance of entries e and f, for `count` sites from `first` on. */
  abstract gather(e: i32, f: i32, first: i32, count: i32, target: Vector): void;

  /** Fills the responses and the variances from those. */
  protected findResponses(): void {
    const sites = this.sites;
    const width = sites.width;
    const entries = this.entries;
    for (let first = 0; first < sites.count; first += CHUNK) {
      const count = min(CHUNK, sites.count - first);
      const loadings = sites.loadings.from(first * width);
      for (let a = 0; a < sites.axes; a++) this.responses[a].from(first * width).fill(0, count * width);
      for (let p = 0; p < sites.pairs; p++) this.variances[p].from(first).fill(0, count);
      for (let e = 0; e < width; e++) {
        for (let f = 0; f <= e; f++) {
          const later = this.responses[sites.axisOf[f]].from(first * width + e);
          const earlier = this.responses[sites.axisOf[e]].from(first * width + f);
          const variances = this.variances[sites.axisOf[e] + sites.axisOf[f]].from(first);
          const left = loadings.from(e);
          const right = loadings.from(f);
          const times = f < e && sites.axisOf[e] == sites.axisOf[f] ? 2.0 : 1.0;
          this.gather(e, f, first, count, entries);
          for (let s = 0, k = 0; s < count; s++, k += width) {
            const response = entries[s] * right[k];
            later.add(k, response);
            variances.add(s, times * response * left[k]);
            if (f < e) earlier.add(k, entries[s] * left[k]);
          }
        }
      }
    }
  }

  /** After `invert`, measures what an approximation misses, and makes up for that at parameters near these. */
  calibrate(): void {}

  /** What `covariance` lacks in the variance of an entry's effects, since it cancels in their sites' predictors. */
  sharedVariance(entry: i32): f64 {
    return 0;
  }

  /** After `invert`, entry (i, j) of C, for effects of one site or of one level. */
  abstract covariance(i: i32, j: i32): f64;

  /** Writes a normal draw with mean 0 and covariance C. */
  abstract draw(random: Random, target: Vector): void;

  /** u = C Z~' values, and then values = Z~ u. They are by axis and site. */
  respond(values: Vector[], u: Vector): void {
    u.fill(0, this.sites.size);
    this.sites.addTransposed(values, u);
    this.solve(u);
    this.sites.times(u, values);
  }

  /** The variance of the sum of `values[k] * u[index[k]]`. */
  variance(index: Indices, values: Vector, count: i32): f64 {
    const position = mark();
    const x = Vector.create(this.sites.size);
    for (let k = 0; k < count; k++) x.add(index[k], values[k]);
    this.solve(x);
    let total = 0.0;
    for (let k = 0; k < count; k++) total += values[k] * x[index[k]];
    release(position);
    return total;
  }
}
