// The cluster-robust (sandwich) covariance matrix.
import { mark, release } from "../core/arena";
import { Buckets } from "../core/buckets";
import { Indices, Vector } from "../core/vector";
import { RowPicker } from "../design/clusters";
import { factorSemidefinite } from "../linalg/cholesky";
import { addScaled, dot } from "../linalg/level1";
import { asColumn, asMatrix, asSquare, transposed } from "../linalg/matrix";
import { addCrossProduct, addProduct } from "../linalg/product";
import { isAbove, mapEigenvalues, restrictedTo, sandwiched, symmetrise } from "../linalg/symmetric";
import { Random } from "../math/random";
import { Adjustment } from "./adjustment";
import { ClusterScore, scaledInput } from "./cluster-scores";
import { Uncertainty } from "./uncertainty";
import { factorCorner } from "./working";

/** A cluster with this much leverage in some direction fixes it alone, and has no residual there. */
const ALONE = 0.9999;
/** Below this much leverage in all, the correction is its first-order term to within 4e-5. */
const SLIGHT = 0.01;
/** The spreads may take this many numbers, and be between these many matrices. The most serve every pair of 32 clusters. */
const MOST_ENTRIES = 4e6;
const FEWEST_SPREADS = 8;
const MOST_SPREADS = 528;

/**
 * B (sum of s s') B, with B the inverse information and s the score of each of G clusters, times G / (G - 1).
 *
 * When `corrected`, each score is instead divided by the root of 1 less the cluster's leverage, which makes the matrix
 * unbiased where the model holds (CR2, of Bell and McCaffrey). Its variance there gives the degrees of freedom: a spread
 * for each pair of clusters, or with many of them, one for each cluster that stands for all its pairs.
 */
@final
export class Sandwich {
  private readonly meat: Vector;
  private readonly p: i32;
  /** As yet in the scores, so without a C on each side. */
  private readonly spreads: Vector;
  private readonly count: i32;
  /** With every pair: each cluster's information, corrected as its score is. */
  private readonly informations: Vector;
  private readonly signs: Random = new Random();

  constructor(
    private readonly adjustment: Adjustment,
    private readonly clusters: i32,
    private readonly corrected: bool,
  ) {
    const p = adjustment.model.coefficients;
    const room = max(FEWEST_SPREADS, i32(min(MOST_ENTRIES / (1.0 + p * p), MOST_SPREADS)));
    const pairs = 0.5 * clusters * (clusters + 1.0);
    const count = !corrected ? 0 : pairs <= room ? i32(pairs) : min(clusters, room);
    this.meat = Vector.create(adjustment.problem.size * adjustment.problem.size);
    this.p = p;
    this.count = count;
    this.spreads = Vector.create(i64(count) * p * p);
    this.informations = count > clusters ? Vector.create(clusters * p * p) : Vector.none();
  }

  /** Puts it in place of the adjustment's own covariance matrix. */
  replace(codes: Indices): void {
    const adjustment = this.adjustment;
    const problem = adjustment.problem;
    const size = problem.size;
    const members = new Buckets(codes, problem.rows, this.clusters);
    const picker = new RowPicker(scaledInput(problem));
    for (let cluster = 0; cluster < this.clusters; cluster++) {
      const position = mark();
      const first = members.starts[cluster];
      const input = picker.pick(members.items.from(first), members.starts[cluster + 1] - first);
      const own = new ClusterScore(adjustment.fit, input);
      if (this.corrected) this.correct(own, cluster);
      const outer = Vector.create(own.size * own.size);
      addProduct(asSquare(outer, own.size), asColumn(own.score, own.size), transposed(asColumn(own.score, own.size)));
      scatter(outer, own.size, own.places, this.corrected ? 1 : this.clusters / (this.clusters - 1.0), this.meat, size);
      release(position);
    }
    // A penalty stands for one more cluster, which keeps the bias of smoothing within the errors.
    for (let j = 0; problem.penalty && j < size; j++) this.meat.add(j * (size + 1), problem.penalty!.diagonal[j]);
    adjustment.covariance.copy(sandwiched(adjustment.fitted, this.meat, size), size * size);
    if (this.informations.exists) this.addPairs();
    adjustment.uncertainty = this.uncertainty();
  }

  /** With the cluster's part of C = L L' and Y = H L, a function f of the leverage L'H L multiplies s as Y g L', f = 1 + x g. */
  private correct(own: ClusterScore, cluster: i32): void {
    const n = own.coefficients;
    const p = this.p;
    const information = own.information();
    const local = Vector.create(n * n);
    for (let j = 0; j < n; j++)
      for (let i = 0; i < n; i++)
        local[i + j * n] = this.adjustment.model.covariance[own.places[i] + own.places[j] * p];
    const root = Vector.create(n * n);
    factorCorner(local, n, n, root);
    const leverage = restrictedTo(root, n, information, n);
    const y = Vector.create(n * n);
    addProduct(asSquare(y, n), asSquare(information, n), asSquare(root, n));
    const slight = dot(leverage, leverage, n * n) < SLIGHT * SLIGHT;
    const g = slight ? Vector.create(n * n) : mapEigenvalues(leverage, n, correctionSlope);
    for (let j = 0; slight && j < n; j++) g[j * (n + 1)] = 0.5;

    const inner = asColumn(Vector.create(n), n);
    const outer = asColumn(Vector.create(n), n);
    addCrossProduct(inner, asSquare(root, n), asColumn(own.score, n));
    addProduct(outer, asSquare(g, n), inner);
    addProduct(asColumn(own.score, n), asSquare(y, n), outer);
    const corrected = sandwiched(y, g, n);
    addScaled(corrected, 1, information, n * n);
    if (!slight && !isAbove(leverage, n, -ALONE, -1)) {
      // What has no residual keeps the variance that the model gives it.
      const alone = sandwiched(
        y,
        mapEigenvalues(leverage, n, (x) => (x > ALONE ? 1 / x : 0)),
        n,
      );
      scatter(alone, n, own.places, 1, this.meat, this.adjustment.problem.size);
      addScaled(information, -1, alone, n * n);
    }
    const spread = this.spreads.from((cluster % this.count) * p * p);
    if (this.informations.exists) {
      scatter(corrected, n, own.places, 1, this.informations.from(cluster * p * p), p);
      scatter(information, n, own.places, Math.SQRT2, spread, p);
    } else scatter(corrected, n, own.places, copysign(Math.SQRT2, this.signs.uniform() - 0.5), spread, p);
  }

  private addPairs(): void {
    const p = this.p;
    const half = Vector.create(p * p);
    let spread = this.spreads.from(this.clusters * p * p);
    for (let g = 1; g < this.clusters; g++) {
      half.fill(0, p * p);
      addProduct(
        asSquare(half, p),
        asSquare(this.informations.from(g * p * p), p),
        asSquare(this.adjustment.model.covariance, p),
      );
      for (let h = 0; h < g; h++, spread = spread.from(p * p)) {
        addProduct(asSquare(spread, p), asSquare(half, p), asSquare(this.informations.from(h * p * p), p), 2);
        symmetrise(spread, p);
      }
    }
  }

  private uncertainty(): Uncertainty {
    const adjustment = this.adjustment;
    const c = adjustment.model.covariance;
    const p = this.p;
    const n = adjustment.problem.coefficients;
    const count = 2 * this.count > p * (p + 1) ? this.condense() : this.count;
    const uncertainty = new Uncertainty(n, count, true);
    for (let j = 0; j < p; j++) uncertainty.reference.from(j * n).copy(c.from(j * p), p);
    for (let m = 0; m < count; m++) {
      const position = mark();
      const spread = sandwiched(c, this.spreads.from(m * p * p), p);
      for (let j = 0; j < p; j++)
        uncertainty
          .spread(m)
          .from(j * n)
          .copy(spread.from(j * p), p);
      release(position);
    }
    return uncertainty;
  }

  /** Replaces the spreads by no more than a symmetric matrix has entries, with the same sums of products. Returns how many. */
  private condense(): i32 {
    const area = this.p * this.p;
    const spreads = asMatrix(this.spreads, area, this.count);
    const products = Vector.create(area * area);
    addProduct(asSquare(products, area), spreads, transposed(spreads));
    factorSemidefinite(products, area, area, 1e-9);
    let count = 0;
    for (let j = 0; j < area && count < this.count; j++) {
      products.from(j * area).fill(0, j);
      if (products[j * (area + 1)] != 0) this.spreads.from(area * count++).copy(products.from(j * area), area);
    }
    return count;
  }
}

/** ((1 - x)^(-1/2) - 1) / x, in a form that holds at 0; and what makes the correction 0 where there is no residual. */
function correctionSlope(x: f64): f64 {
  return x > ALONE ? -1 / x : 1 / (1 - x + sqrt(1 - x));
}

/** target += multiple A, where A is over some `places` of the target. */
function scatter(a: Vector, n: i32, places: Indices, multiple: f64, target: Vector, stride: i32): void {
  for (let j = 0; j < n; j++)
    for (let i = 0; i < n; i++) target.add(places[i] + places[j] * stride, multiple * a[i + j * n]);
}
