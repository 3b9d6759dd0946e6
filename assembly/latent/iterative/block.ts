import { Indices, Vector } from "../../core/vector";
import { Factor } from "../../design/factor";
import { CholeskySolver } from "../cholesky";
import { Prior } from "../prior";
import { Sites } from "../sites";

/**
 * Some factors of one part whose Cholesky factor stays sparse, with sites of their own: for a lone intercept, its levels.
 * Vectors "by site" are by the sites of the whole.
 */
@final
export class FactorBlock {
  readonly sites: Sites;
  readonly solver: CholeskySolver;
  readonly axis: i32;
  /** By site: the block's own site. */
  readonly siteOf: Indices;
  /** By site: the weight that the other blocks leave it, and the variance of the block's predictor without that weight. */
  readonly shares: Vector;
  readonly cavities: Vector;
  /** By its own factor: which of the whole's that is. */
  readonly members: Indices;
  private readonly weights: Vector[];
  private readonly u: Vector;

  constructor(
    private readonly whole: Sites,
    factors: Factor[],
  ) {
    const sites = new Sites(whole.problem, factors);
    this.sites = sites;
    this.solver = new CholeskySolver(sites, new Prior(sites));
    this.axis = factors[0].part;
    this.siteOf = Indices.create(whole.count);
    this.shares = Vector.create(whole.count);
    this.cavities = Vector.create(whole.count);
    this.members = Indices.create(factors.length);
    this.weights = sites.vectors(sites.pairs);
    this.u = Vector.create(sites.size);
    for (let i = 0; i < whole.problem.rows; i++) this.siteOf[whole.siteOf[i]] = sites.siteOf[i];
    for (let f = 0; f < factors.length; f++) this.members[f] = whole.factors.indexOf(factors[f]);
  }

  /**
   * Factors the block, with each site's weight w cut to w / (1 + w v) by the variance v that the other blocks put there, and
   * renews its cavities and their `totals`. Returns the relative changes that this makes in the others' shares, squared and
   * summed by leverage; or NaN if the block is no distribution.
   */
  listen(weights: Vector, totals: Vector): f64 {
    const siteOf = this.siteOf;
    const shares = this.shares;
    const cavities = this.cavities;
    const own = this.weights[2 * this.axis];
    const variances = this.solver.variances[2 * this.axis];
    const count = this.whole.count;
    let proper = true;
    own.fill(0, this.sites.count);
    for (let s = 0; s < count; s++) {
      const cut = 1 + weights[s] * (totals[s] - cavities[s]);
      const share = weights[s] / cut;
      if (!(cut > 0)) proper = false;
      shares[s] = share;
      own.add(siteOf[s], share);
    }
    if (!proper || !this.solver.factor(this.weights)) return NaN;
    this.solver.invert();
    let change = 0.0;
    for (let s = 0; s < count; s++) {
      const variance = variances[siteOf[s]];
      const rest = max(1 - shares[s] * variance, f64.EPSILON);
      const step = variance / rest - cavities[s];
      const effect = step * shares[s] * rest;
      cavities.add(s, step);
      totals.add(s, step);
      change += effect * effect * abs(1 - rest);
    }
    return change;
  }

  /** The covariance of a site's predictor with one of the block's own entries, without that site. */
  @inline cavityResponse(s: i32, entry: i32): f64 {
    const response = this.solver.responses[this.axis][this.siteOf[s] * this.sites.width + entry];
    return response * (1 + this.shares[s] * this.cavities[s]);
  }

  /** Solves with the block alone, for its elements of vectors in the order of the whole. */
  solve(source: Vector, target: Vector): void {
    const firsts = this.sites.firsts;
    const count = this.sites.factors.length;
    for (let f = 0; f < count; f++)
      this.u.from(firsts[f]).copy(source.from(this.whole.firsts[this.members[f]]), firsts[f + 1] - firsts[f]);
    this.solver.solve(this.u);
    for (let f = 0; f < count; f++)
      target.from(this.whole.firsts[this.members[f]]).copy(this.u.from(firsts[f]), firsts[f + 1] - firsts[f]);
  }
}
