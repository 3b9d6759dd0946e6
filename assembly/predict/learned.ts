import { mark, release } from "../core/arena";
import { sortedBy } from "../core/buckets";
import { Indices, Vector } from "../core/vector";
import { Part } from "../families/cells";
import { Sites } from "../latent/sites";
import { dot } from "../linalg/level1";
import { normalised } from "./hierarchy";
import { Curve, Normal } from "./integrate";
import { Combinations, TermLink } from "./links";
import { NEGLIGIBLE, Outlook } from "./outlook";
import { Posterior } from "./posterior";
import { Predictor } from "./predictor";
import { MOST_ROWS } from "./skewed";
import { Blur, Slice } from "./tables";

/** With more entries than this, a solve is cheaper than reading every pair's covariance. */
const MOST_ENTRIES = 64;

/** New rows under a `Posterior`. Call `measure` before anything else. */
@final
export class Learned extends Outlook {
  readonly combinations: Combinations[] = [];
  /** By factor of the problem, the level of each row; absent if the factor is not linked. */
  private readonly codes: (Indices | null)[] = [];
  /** The mean of each row's known effects in the count part, by the normal approximation. */
  private readonly means: Vector;
  /** What the current exact densities have allocated starts here. */
  private position: usize = 0;
  private top: i32 = -1;
  private inner: Curve | null = null;
  private innerRow: i32 = -1;
  /** The last two normal terms that were added to it. */
  private blurred: Blur | null = null;
  private blurredBefore: Blur | null = null;

  constructor(
    readonly posterior: Posterior,
    rows: Predictor,
    private readonly links: TermLink[],
  ) {
    super(rows, posterior.problem.family);
    const factors = posterior.problem.factors;
    this.means = Vector.create(rows.input.rows);
    for (let part = 0; part < posterior.gaussian.sites.axes; part++)
      this.combinations.push(new Combinations(posterior, rows.input, links, part));
    for (let f = 0; f < factors.length; f++) this.codes.push(Indices.none());
    for (let l = 0; l < links.length; l++)
      this.codes[factors.indexOf(posterior.components[links[l].term]!.factor)] = links[l].codes;
  }

  /**
   * Finds the variances. A row that joins levels which no past row joins costs a solve, unless the past is `complete`.
   * Gives up, and returns false, at more than `most` such rows.
   */
  measure(complete: bool, most: i32): bool {
    const solver = this.posterior.gaussian.solver;
    const rows = this.rows.input.rows;
    for (let part = 0; part < this.combinations.length; part++) {
      const own = this.combinations[part];
      const variances = this.variances[part];
      for (let i = 0; i < rows; i++) {
        const dense = own.count(i) > MOST_ENTRIES;
        variances[i] = dense ? NaN : this.covariance(own, own, i, complete || solver.iterative);
        if (!dense && isNaN(variances[i]) && --most < 0) return false;
      }
      for (let i = 0; i < rows; i++) {
        if (isNaN(variances[i]))
          variances[i] = solver.variance(own.index.from(own.starts[i]), own.loadings.from(own.starts[i]), own.count(i));
      }
    }
    return true;
  }

  /** Moves the rows to their effects, and leaves to the population what the past does not touch. */
  adopt(): void {
    const rows = this.rows;
    const count = rows.input.rows;
    const u = this.posterior.gaussian.u;
    const own = this.combinations[Part.Count];
    for (let l = 0; l < this.links.length; l++) {
      const t = this.links[l].term;
      rows.integrate(t, true, this.combinations[rows.input.terms[t].part].shares[l]);
    }
    for (let i = 0; i < count; i++) rows.eta.add(i, (this.means[i] = own.times(i, own.loadings, u)));
    // Weighting by exp(eta) moves zeta by their covariance, which keeps the mean of the count right.
    for (let i = 0; this.combinations.length > 1 && i < count; i++) {
      const zero = this.combinations[Part.Zero];
      rows.zeta.add(i, zero.times(i, zero.loadings, u) + this.covariance(own, zero, i, true));
    }
    const posterior = this.posterior;
    this.exact = posterior.tree != null || posterior.slices.exists;
    const keys = Indices.create(count);
    for (let i = 0; i < count; i++) {
      keys[i] = this.levelOf(this.codes.length - 1, i) + 1;
      if (posterior.tree && !this.followsTree(i)) this.exact = false;
    }
    this.order = sortedBy(keys, count);
  }

  density(i: i32, variance: f64): Curve | null {
    if (!(this.variances[Part.Count][i] > 0) || this.rows.atLimit(i)) return null;
    const posterior = this.posterior;
    if (posterior.tree ? !this.followsTree(i) : !posterior.slices.exists) return this.approximate(i, variance);
    this.base = this.rows.eta[i] - this.means[i];
    if (i != this.innerRow) this.select(i);
    const inner = this.inner;
    if (!inner || !(variance > NEGLIGIBLE)) return inner;
    const sd = sqrt(variance);
    const last = this.blurred;
    const before = this.blurredBefore;
    if (last && last.sd == sd) return last;
    if (before && before.sd == sd) return before;
    const blurred = new Blur(inner, sd, posterior.problem);
    blurred.centre = inner.centre;
    blurred.width = sqrt(variance + inner.width * inner.width);
    this.blurredBefore = last;
    return (this.blurred = blurred);
  }

  finish(): void {
    if (this.position) release(this.position);
    this.position = 0;
    this.top = this.innerRow = -1;
    this.inner = null;
  }

  addShift(k: i32, part: Part, target: Vector): void {
    if (part >= this.combinations.length) return;
    const own = this.combinations[part];
    const change = this.posterior.sensitivity.along(k);
    for (let i = 0; i < this.rows.input.rows; i++) target.add(i, own.times(i, own.values, change));
  }

  /** Adds the covariances of all rows' known effects in a part to the lower triangle of a square matrix. */
  addCovariances(part: Part, target: Vector): void {
    if (part >= this.combinations.length) return;
    const own = this.combinations[part];
    const gaussian = this.posterior.gaussian;
    const rows = this.rows.input.rows;
    const x = Vector.create(gaussian.sites.size);
    for (let j = 0; j < rows; j++) {
      x.fill(0, gaussian.sites.size);
      for (let e = own.starts[j]; e < own.starts[j + 1]; e++) x.add(own.index[e], own.loadings[e]);
      gaussian.solver.solve(x);
      for (let i = j; i < rows; i++) target.add(i + j * rows, own.times(i, own.loadings, x));
    }
  }

  /** From the entries of C that the solver has. Unless `complete`, NaN if it seems to lack one. */
  private covariance(left: Combinations, right: Combinations, i: i32, complete: bool): f64 {
    const sites = this.posterior.gaussian.sites;
    const solver = this.posterior.gaussian.solver;
    let total = 0.0;
    for (let e = left.starts[i]; e < left.starts[i + 1]; e++) {
      for (let f = right.starts[i]; f < right.starts[i + 1]; f++) {
        const weight = left.loadings[e] * right.loadings[f];
        const covariance = weight == 0 ? 0 : solver.covariance(left.index[e], right.index[f]);
        if (covariance == 0 && weight != 0 && !complete && !shareLevel(sites, left.index[e], right.index[f]))
          return NaN;
        total += weight * covariance;
      }
    }
    return total;
  }


  @inline private levelOf(f: i32, i: i32): i32 {
    return this.codes[f] ? this.codes[f]![i] : -1;
  }

  /** Whether the row has every unit above its innermost, and so is one of the sums that the tree knows. */
  private followsTree(i: i32): bool {
    for (let f = 0; f + 1 < this.codes.length; f++) {
      const level = this.levelOf(f, i);
      if (level >= 0 && this.posterior.tree!.parents[f][level] != this.levelOf(f + 1, i)) return false;
    }
    return true;
  }

  /** Makes the exact density of a row, or finds it among those of its top unit. */
  private select(i: i32): void {
    const tree = this.posterior.tree;
    const top = this.levelOf(this.codes.length - 1, i);
    if (top != this.top || !tree) {
      this.finish();
      this.position = mark();
      this.top = top;
      this.builds++;
      if (tree) tree.forget();
    }
    let f = 0;
    while (this.levelOf(f, i) < 0) f++;
    const inner = tree ? (tree.unit(f, this.levelOf(f, i)).posterior as Curve) : this.slice(i, top);
    if (inner != this.inner) this.blurred = this.blurredBefore = null;
    this.inner = inner;
    this.innerRow = i;
  }

  private slice(i: i32, group: i32): Curve {
    const problem = this.posterior.problem;
    const q = problem.factors[0].q;
    const own = this.combinations[Part.Count];
    const a = Vector.create(q);
    for (let e = own.starts[i]; e < own.starts[i + 1]; e++) a[own.index[e] - group * q] = own.loadings[e];
    const sd = sqrt(dot(a, a, q));
    const spread = sqrt(this.variances[Part.Count][i]);
    const slice = new Slice(problem, this.posterior.slices, group, a);
    return normalised(slice, new Normal().place(0, sd), sd, problem, this.means[i], spread);
  }

  /** The normal approximation, skewed by the rows of the level that is nearest. */
  private approximate(i: i32, variance: f64): Curve {
    const gaussian = this.posterior.gaussian;
    const sites = gaussian.sites;
    const problem = sites.problem;
    const own = this.combinations[Part.Count];
    const level = own.leading[i];
    const total = this.variances[Part.Count][i] + variance;
    const curve = this.curve.begin(total);
    const first = level < 0 ? 0 : problem.order.starts[level];
    const count = level < 0 ? 0 : problem.order.starts[level + 1] - first;
    const taken = min(count, MOST_ROWS);
    for (let k = 0; k < taken; k++) {
      const row = first + i32(((k + 0.5) * count) / taken);
      const site = sites.siteOf[row];
      let covariance = 0.0;
      for (let e = own.starts[i]; e < own.starts[i + 1]; e++) {
        for (let f = site * sites.width; f < (site + 1) * sites.width; f++)
          if (sites.index[f] == own.index[e]) covariance += own.loadings[e] * gaussian.solver.responses[0][f];
      }
      const zeta = problem.zeta.exists
        ? problem.zeta[row] + (sites.axes > 1 ? gaussian.shifts[1][site] : 0)
        : -Infinity;
      curve.row.set(problem.eta[row] + gaussian.shifts[0][site], zeta, problem.phiOf(row), problem.trialsOf(row));
      curve.add(problem.y[row], (problem.weightOf(row) * count) / taken, covariance / total);
    }
    this.base = this.rows.eta[i];
    this.builds++;
    return curve.end(this.posterior.matched);
  }
}

/** Whether two elements of u are effects of one level. */
function shareLevel(sites: Sites, a: i32, b: i32): bool {
  let f = 0;
  while (sites.firsts[f + 1] <= min(a, b)) f++;
  const q = sites.problem.factors[f].q;
  return (a - sites.firsts[f]) / q == (b - sites.firsts[f]) / q;
}
