import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Binomial } from "../families/binomial";
import { Part } from "../families/cells";
import { Family } from "../families/family";
import { Moments, REACH, stepFor } from "../families/moments";
import { expAny, expFast } from "../math/exp";
import { LOG_SQRT_2PI } from "../math/gamma";
import { entry } from "../model/linear";
import { Averaged, Counts } from "./counts";
import { Learned } from "./learned";
import { Means } from "./means";
import { Predictor } from "./predictor";

/** One part of some rows: the covariances of their predictors, and from those, of the means that the part gives. */
@final
class Shared {
  /** The lower triangle, by columns. */
  private readonly matrix: Vector;
  private readonly moments: Moments;
  private readonly count: i32;

  constructor(
    private readonly rows: Predictor,
    learned: Learned | null,
    private readonly part: Part,
    private readonly family: Family,
  ) {
    const count = rows.input.rows;
    this.count = count;
    this.matrix = Vector.create(count * count);
    this.moments = new Moments(family);
    if (learned) learned.addCovariances(part, this.matrix);
    for (let t = 0; t < rows.input.terms.length; t++)
      if (rows.integrated[t] && rows.input.terms[t].part == part) this.addTerm(t);
  }

  /** The mean given that row i's predictor has moved by `loading` times x, of which it then no longer has the variance. */
  mean(i: i32, loading: f64 = 0, x: f64 = 0): f64 {
    const rows = this.rows;
    const left = this.matrix[i * (this.count + 1)] - loading * loading;
    if (this.part == Part.Zero) return this.moments.integrate(-rows.zeta[i] - loading * x, left, 1);
    this.family.phi = rows.phiOf(i);
    if (this.family.logMean) return expAny(rows.eta[i] + loading * x + 0.5 * left);
    return this.moments.integrate(rows.eta[i] + loading * x, left, entry(rows.input.trials, i));
  }

  /** For i >= j. The predictors are a x and b x plus independent parts, with a b their covariance. Given x, so are the means. */
  covariance(i: i32, j: i32): f64 {
    const shared = this.matrix[i + j * this.count];
    if (shared == 0) return 0;
    const first = this.mean(i);
    const second = this.mean(j);
    if (this.family.logMean) return first * second * Math.expm1(shared);
    const a = sqrt(abs(shared) * sqrt(this.matrix[i * (this.count + 1)] / this.matrix[j * (this.count + 1)]));
    const b = shared / a;
    const step = stepFor(max(a, abs(b)));
    const reach = REACH + min(a + abs(b), 30);
    let total = 0.0;
    for (let x = -reach; x < reach; x += step)
      total += expFast(-0.5 * x * x - LOG_SQRT_2PI) * (this.mean(i, a, x) - first) * (this.mean(j, b, x) - second);
    return total * step;
  }

  private addTerm(t: i32): void {
    const estimates = this.rows.estimates;
    const term = this.rows.input.terms[t];
    const codes = term.codes;
    const q = term.columns.length;
    const g = estimates.matrix(t, estimates.values);
    const shares = changetype<Vector>(this.rows.shares[t]);
    const dependence = dependenceOf(term.structure);
    if (dependence && dependence.hasShape)
      dependence.setShape(dependence.shapeFromUser(estimates.triangle(t, estimates.values)[1]));
    for (let j = 0; j < this.count; j++) {
      for (let i = j; i < this.count && entry(shares, j) > 0; i++) {
        const across = dependence
          ? dependence.correlation(codes[j], codes[i]) *
            sqrt(dependence.variance(codes[i]) * dependence.variance(codes[j]))
          : f64(codes[i] == codes[j]);
        for (let k = 0; across != 0 && k < q * q; k++)
          this.matrix.add(
            i + j * this.count,
            across * g[k] * entry(term.effect(k % q), i) * entry(term.effect(k / q), j),
          );
      }
    }
  }
}

/**
 * Writes the covariance matrix of the rows' counts. Under a posterior, the means have their own variances and the
 * correlations of its normal approximation.
 */
export function countCovariances(rows: Predictor, learned: Learned | null, target: Vector): void {
  const count = rows.input.rows;
  const means = new Means(rows, learned);
  const counted = new Shared(rows, learned, Part.Count, rows.estimates.family);
  const zero = rows.zeta.exists ? new Shared(rows, learned, Part.Zero, new Binomial()) : null;
  const own = Vector.create(count);
  const scales = Vector.create(count);
  const counts = new Counts(rows, learned, null);
  for (let k = 0; k < count; k++) {
    const i = counts.select(k);
    own[i] = counts.informed ? counts.average(Averaged.Mean, 0) : counted.mean(i);
    const normal = counts.informed ? counted.covariance(i, i) : 0;
    scales[i] = normal > 0 ? sqrt(max(counts.average(Averaged.Square, 0) - own[i] * own[i], 0) / normal) : 1;
  }
  for (let i = 0; i < count; i++) {
    target[i * (count + 1)] = means.variance[i];
    for (let j = 0; j < i; j++) {
      let value = isNaN(own[i] + own[j]) ? NaN : scales[i] * scales[j] * counted.covariance(i, j);
      if (zero)
        value =
          value * means.zeros!.counted(i) * means.zeros!.counted(j) + zero.covariance(i, j) * (value + own[i] * own[j]);
      target[i + j * count] = target[j + i * count] = value;
    }
  }
}
