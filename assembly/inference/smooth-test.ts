// The test that a smooth is flat.
import { Indices, Vector } from "../core/vector";
import { Fit } from "../fit/fit";
import { factor, factorSemidefinite, forwardSolve, invert } from "../linalg/cholesky";
import { addScaled, dot } from "../linalg/level1";
import { asMatrix, asSquare } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { restrictedTo } from "../linalg/symmetric";
import { betaTail, gammaTail } from "../math/beta";
import { Adjustment } from "./adjustment";
import { coefficientGradients, userPlaces } from "./gradients";
import { JointTest, Uncertainty } from "./uncertainty";
import { factorCorner, meanCoefficients } from "./working";

/** A wave with less than this share of its information left, beside the smoother ones, is not tested. */
const DEPENDENT = 1e-4;

/**
 * With V the covariance of a smooth's coefficients b, given the variances, and D their penalty, the scores s = V^-1 b have
 * mean 0 and covariance V^-1 - D if the smooth is flat, whatever D is. So tests of them keep their size though D was
 * fitted. The first 1, 2, 4, ... are tested, which are those of the smoothest waves, and Simes's rule pools the tests.
 */
@final
export class SmoothTests {
  private readonly uncertainty: Uncertainty;
  /** Of all coefficients. Those of the mean and those of the dispersion are each taken given the others. */
  private readonly covariance: Vector;
  private readonly gradients: Vector;
  private readonly userPlaces: Indices;

  /** Without an adjustment, the variances count as known. */
  constructor(
    private readonly fit: Fit,
    adjustment: Adjustment | null,
  ) {
    const size = fit.problem.coefficients;
    const mean = meanCoefficients(fit.problem);
    const information = Vector.create(size * size);
    const covariance = Vector.create(size * size);
    for (let j = 0; j < size; j++) {
      for (let i = j; i < (j < mean ? mean : size); i++)
        information[i + j * size] = fit.likelihood.information[i + j * fit.problem.size];
      // A dispersion at its limit has no information.
      if (j == fit.problem.phiIndex) information[j * (size + 1)] = 1;
    }
    factorCorner(information, size, size, covariance);
    invert(covariance, size, size);
    this.covariance = covariance;
    this.gradients = coefficientGradients(fit.problem);
    this.userPlaces = userPlaces(fit.problem);
    this.uncertainty = adjustment ? adjustment.uncertainty : new Uncertainty(size, 0);
  }

  /** The effective number of its coefficients: the trace of their share of 1 - V D. */
  edf(smooth: i32): f64 {
    const penalty = this.fit.problem.penalty!;
    const size = this.uncertainty.size;
    let total = 0.0;
    for (let j = 0; j < size; j++)
      if (penalty.smoothOf[j] == smooth) total += 1 - penalty.diagonal[j] * this.covariance[j * (size + 1)];
    return max(total, 0);
  }

  /** It allocates. */
  pValue(smooth: i32): f64 {
    const penalty = this.fit.problem.penalty!;
    const size = this.uncertainty.size;
    const places = Indices.create(size);
    let count = 0;
    for (let j = 0; j < size; j++) if (penalty.smoothOf[j] == smooth) places[count++] = j;
    // The engine's coefficient of a line takes in those of later columns, so the user's is tested.
    const coefficients = Vector.create(size * count);
    for (let j = 0; j < count; j++)
      coefficients.from(j * size).copy(this.gradients.from(this.userPlaces[places[j]] * size), size);
    const precision = restrictedTo(coefficients, count, this.covariance, size);
    if (!factor(precision, count, count)) return NaN;
    invert(precision, count, count);
    const gradients = Vector.create(size * count);
    addProduct(asMatrix(gradients, size, count), asMatrix(coefficients, size, count), asSquare(precision, count));
    for (let j = 0; j < count; j++) precision.add(j * (count + 1), -penalty.diagonal[places[j]]);
    factorSemidefinite(precision, count, count, DEPENDENT);
    const penalties = Vector.create(count);
    let kept = 0;
    for (let j = 0; j < count; j++) {
      if (precision[j * (count + 1)] == 0) continue;
      gradients.from(kept * size).copy(gradients.from(j * size), size);
      penalties[kept++] = penalty.diagonal[places[j]];
    }
    // A cycle has no line, and its waves come in pairs: a cosine with its sine.
    return kept > 0 ? this.pool(gradients, penalties, kept, penalties[0] > 0 ? 2 : 1) : NaN;
  }

  private pool(gradients: Vector, penalties: Vector, count: i32, first: i32): f64 {
    const pValues = Vector.create(count);
    let tests = 0;
    for (let rank = first, done = 0; done < count; rank *= 2) {
      done = 3 * rank > 2 * count ? count : rank;
      pValues[tests++] = this.test(gradients, penalties, done);
    }
    let pooled = 1.0;
    for (let k = 0; k < tests; k++) {
      let place = 0;
      for (let other = 0; other < tests; other++) place += i32(pValues[other] <= pValues[k]);
      pooled = min(pooled, (tests * pValues[k]) / place);
    }
    return pooled;
  }

  /** The p-value of the first few scores. */
  private test(gradients: Vector, penalties: Vector, rank: i32): f64 {
    const size = this.uncertainty.size;
    const own = this.uncertainty.along(gradients, rank);
    const scores = Vector.create(rank);
    const covariance = restrictedTo(gradients, rank, this.covariance, size);
    for (let j = 0; j < rank; j++) {
      covariance.add(j * (rank + 1), -penalties[j]);
      scores[j] = dot(gradients.from(j * size), this.fit.x, size);
    }
    own.reference.copy(covariance, rank * rank);
    addScaled(covariance, 1, own.increase, rank * rank);
    if (!factor(covariance, rank, rank)) return 1;
    forwardSolve(covariance, rank, rank, scores);
    const joint = new JointTest(own);
    const half = 0.5 * joint.fValue(dot(scores, scores, rank), 1);
    const df = joint.denominatorDf;
    return df < Infinity ? betaTail(0.5 * rank, 0.5 * df, half, true) : gammaTail(0.5 * rank, half, true);
  }
}
