import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Part } from "../families/cells";
import { Distribution } from "../families/distribution";
import { addScaled, multiply } from "../linalg/level1";
import { Input } from "../model/input";
import { entry, fixedPredictor } from "../model/linear";
import { Estimates } from "./estimates";

/**
 * Some rows under a known model. Each row's predictors are normal, with means `eta` and `zeta`; `eta` is NaN if either is
 * not estimable. Effects that are held are part of the offsets.
 */
@final
export class Predictor {
  readonly eta: Vector;
  readonly zeta: Vector;
  readonly phi: Vector;
  /** For the count part and any zero part: the variance of the effects that come from the population. */
  readonly variances: Vector[] = [];
  /** The share of that which belongs to the row's own new group or site, and so is not averaged over by an interval. */
  private readonly own: (Vector | null)[] = [];
  /** In the count part: the sum over the terms of the variance squared over its degrees of freedom, and the same of `own`. */
  wobble: Vector = Vector.none();
  ownWobble: Vector = Vector.none();
  /** By term: whether it is integrated over, whether as the row's own, and if not wholly, by what share in each row. */
  readonly integrated: Indices;
  readonly owned: Indices;
  readonly shares: (Vector | null)[] = [];
  limited: bool = false;
  private readonly row: Distribution;

  constructor(
    readonly input: Input,
    readonly estimates: Estimates,
  ) {
    this.eta = fixedPredictor(input, Part.Count, estimates.values);
    this.zeta = fixedPredictor(input, Part.Zero, estimates.values);
    this.phi = fixedPredictor(input, Part.Dispersion, estimates.values);
    this.row = new Distribution(estimates.family);
    this.integrated = Indices.create(input.terms.length);
    this.owned = Indices.create(input.terms.length);
    this.shares.length = input.terms.length;
    for (let part = 0; part <= i32(input.twoPart); part++) {
      this.variances.push(Vector.create(input.rows));
      this.own.push(Vector.none());
    }
  }


  @inline get variance(): Vector {
    return this.variances[Part.Count];
  }

  predictor(part: Part): Vector {
    return part == Part.Count ? this.eta : this.zeta;
  }

  /** Sends each predictor whose limit is not 0 there: to an infinity, or to NaN if the data cannot tell it. */
  setLimits(count: Vector, zero: Vector): void {
    this.limited = true;
    for (let i = 0; i < this.input.rows; i++) {
      if (isFinite(this.eta[i]) || isNaN(count[i])) this.eta.add(i, count[i]);
      if (!this.zeta.exists) continue;
      if (isFinite(this.zeta[i]) || isNaN(zero[i])) this.zeta.add(i, zero[i]);
      if (isNaN(this.zeta[i])) this.eta[i] = NaN;
    }
  }

  /** Draws term t from the population. `shares` may be absent. */
  integrate(t: i32, own: bool, shares: Vector): void {
    const rows = this.input.rows;
    const part = this.input.terms[t].part;
    const df = part == Part.Count ? this.estimates.termDf(t) : Infinity;
    this.integrated[t] = 1;
    this.owned[t] = i32(own);
    this.shares[t] = shares;
    if (own && !this.ownIn(part).exists) this.own[part] = Vector.create(rows);
    if (df < Infinity && !this.wobble.exists) {
      this.wobble = Vector.create(rows);
      this.ownWobble = Vector.create(rows);
    }
    const position = mark();
    const variance = Vector.create(rows);
    this.addVariance(t, this.estimates.values, variance);
    addScaled(this.variances[part], 1, variance, rows);
    if (own) addScaled(this.ownIn(part), 1, variance, rows);
    if (df < Infinity) {
      multiply(variance, variance, variance, rows);
      addScaled(this.wobble, 1 / df, variance, rows);
      if (own) addScaled(this.ownWobble, 1 / df, variance, rows);
    }
    release(position);
  }

  /** Adds each row's share of z'Gz, with the G of term t in `source`, which holds values or a direction. */
  addVariance(t: i32, source: Vector, target: Vector): void {
    const term = this.input.terms[t];
    const q = term.columns.length;
    const lower = this.estimates.triangle(t, source);
    const shares = changetype<Vector>(this.shares[t]);
    const dependence = dependenceOf(term.structure);
    for (let a = 0, k = 0; a < q; a++) {
      for (let b = 0; b <= a; b++, k++) {
        const weight = a == b ? lower[k] : 2 * lower[k];
        const left = term.effect(a);
        const right = term.effect(b);
        for (let i = 0, rows = weight == 0 ? 0 : this.input.rows; i < rows; i++) {
          const share = entry(shares, i) * (dependence ? dependence.variance(term.codes[i]) : 1);
          target.add(i, weight * share * entry(left, i) * entry(right, i));
        }
      }
    }
  }


  @inline ownIn(part: Part): Vector {
    return changetype<Vector>(this.own[part]);
  }

  ownOf(part: Part, i: i32): f64 {
    return this.ownIn(part).exists ? this.ownIn(part)[i] : 0;
  }

  zetaOf(i: i32): f64 {
    return this.zeta.exists ? this.zeta[i] : -Infinity;
  }

  phiOf(i: i32): f64 {
    return this.phi.exists ? this.phi[i] : 0;
  }

  /** Row i's distribution at the mean of its predictor, until the next call. */
  distribution(i: i32): Distribution {
    return this.row.set(this.eta[i], this.zetaOf(i), this.phiOf(i), entry(this.input.trials, i));
  }

  /** Whether the row's distribution no longer depends on any random effect of the count part. */
  atLimit(i: i32): bool {
    return !isFinite(this.eta[i]) || this.zetaOf(i) == Infinity;
  }
}
