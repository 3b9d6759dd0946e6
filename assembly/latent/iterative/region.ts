import { even } from "../../core/lanes";
import { Indices, Vector } from "../../core/vector";
import { triangle } from "../../covariance/structure";
import { Factor } from "../../design/factor";
import { multiply } from "../../linalg/level1";
import { CholeskySolver } from "../cholesky";
import { Prior } from "../prior";
import { Sites } from "../sites";
import { pairOf } from "./stack";

/** An effect that is constrained to 0 counts as having this variance, so that it has a precision. */
const LEAST_VARIANCE = 1e-12;

/**
 * Some of the factors. Its cells are the combinations of their levels that occur, and each has `width` effects: the entries
 * of those factors in turn. Given a matrix of weights on each cell's effects, it finds their covariance matrix.
 */
export abstract class Region {
  /** By pair of entries, then cell. */
  private readonly weightStore: Vector;
  private readonly covarianceStore: Vector;

  constructor(
    /** The cell of each site of the whole. */
    readonly cellOf: Indices,
    readonly count: i32,
    readonly width: i32,
  ) {
    this.weightStore = Vector.create(i64(triangle(width)) * even(count));
    this.covarianceStore = Vector.create(i64(triangle(width)) * even(count));
  }


  @inline weights(e: i32, f: i32): Vector {
    return this.weightStore.from(pairOf(e, f) * even(this.count));
  }


  @inline covariances(e: i32, f: i32): Vector {
    return this.covarianceStore.from(pairOf(e, f) * even(this.count));
  }

  /** Renews the covariances. Returns how far they are from settled, as a decrement, or NaN if they are of no distribution. */
  abstract update(): f64;

  abstract logDeterminant(): f64;
}

/** Factors whose Cholesky factor stays sparse. */
@final
export class FactorBlock extends Region {
  readonly solver: CholeskySolver;
  /** The block of H itself, which preconditions better than that of the shares. A field is too costly to factor twice. */
  readonly own: CholeskySolver;
  private readonly u: Vector;

  /** `sites` are its cells. */
  constructor(
    private readonly whole: Sites,
    readonly sites: Sites,
  ) {
    super(Indices.create(whole.count), sites.count, sites.width);
    const prior = new Prior(sites);
    const solver = new CholeskySolver(sites, prior);
    this.solver = solver;
    this.own = prior.fields.length > 0 || sites.width == 1 ? solver : new CholeskySolver(sites, prior);
    this.u = Vector.create(sites.size);
    for (let i = 0; i < whole.problem.rows; i++) this.cellOf[whole.siteOf[i]] = sites.siteOf[i];
  }

  update(): f64 {
    const solver = this.solver;
    solver.prior.update();
    solver.clear();
    for (let e = 0; e < this.width; e++) for (let f = 0; f <= e; f++) solver.addEntries(e, f, this.weights(e, f));
    if (!solver.decompose()) return NaN;
    solver.invertPattern();
    for (let e = 0; e < this.width; e++) {
      const variances = this.covariances(e, e);
      for (let f = 0; f <= e; f++) solver.gather(e, f, 0, this.count, this.covariances(e, f));
      for (let c = 0; solver.prior.constraints > 0 && c < this.count; c++)
        variances[c] = max(variances[c], LEAST_VARIANCE);
    }
    return 0;
  }

  logDeterminant(): f64 {
    return this.solver.logDeterminant();
  }

  /** Where the effects of one of its factors start in u. */
  firstOf(factor: Factor): i32 {
    return this.sites.firsts[this.sites.factors.indexOf(factor)];
  }

  /**
   * Solves with the block alone, for its elements of vectors in the order of the whole: at its shares of the weights, or
   * given the inverse of H's `diagonal`, at all of them.
   */
  solve(source: Vector, target: Vector, diagonal: Vector): void {
    const factors = this.sites.factors;
    const lone = diagonal.exists && this.width == 1 && this.solver.prior.fields.length == 0;
    for (let f = 0; f < factors.length; f++) {
      const first = this.whole.firsts[this.whole.factors.indexOf(factors[f])];
      if (lone) return multiply(target.from(first), source.from(first), diagonal.from(first), this.sites.size);
      this.u.from(this.sites.firsts[f]).copy(source.from(first), factors[f].levels * factors[f].q);
    }
    (diagonal.exists ? this.own : this.solver).solve(this.u);
    for (let f = 0; f < factors.length; f++) {
      const first = this.whole.firsts[this.whole.factors.indexOf(factors[f])];
      target.from(first).copy(this.u.from(this.sites.firsts[f]), factors[f].levels * factors[f].q);
    }
  }
}
