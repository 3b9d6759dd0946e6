import { madd, mul, neg, splat, sub } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need, Part } from "../../families/cells";
import { logDeterminant, solve } from "../../linalg/cholesky";
import { addScaled, dot, multiply } from "../../linalg/level1";
import { asColumn, asMatrix, asSquare, transposed } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { GroupMode } from "../grouped/mode";
import { RowTerms } from "../rows";
import { GroupIntegral } from "./elimination";

/**
 * Laplace's approximation, for any family and effects: F is h at its mode. With w = -d2, the loadings Z~ = Z L and
 * H = I + Z~' diag(w) Z~ = R R', the correction is -log det(H) / 2 and A = diag(w) Z~ R^-T.
 */
export class LaplaceElimination extends GroupIntegral {
  protected readonly mode: GroupMode;
  /** M, q by q, in the term -tr(M R^-1 dH R^-T) / 2 by which a change in H moves the value. */
  protected readonly sensitivity: Vector;
  /** The gradient in u of what is being differentiated, then how far that pulls the mode. */
  protected readonly pull: Vector;
  /** Rows by effects: Z~ R^-T, then as many columns of scratch. */
  private readonly whitened: Vector;
  private readonly stride: i32;
  private readonly adjoint: Vector;
  private readonly rowAdjoint: Vector;
  private readonly shift: Vector;

  constructor(problem: Problem, rows: RowTerms) {
    super(problem, rows);
    const q = problem.factors[0].q;
    this.mode = new GroupMode(problem);
    this.sensitivity = Vector.create(q * q);
    this.pull = Vector.create(q);
    this.stride = problem.order.largest + 1;
    this.whitened = Vector.create(2 * q * i64(problem.order.largest + 1));
    this.adjoint = Vector.create(q);
    this.rowAdjoint = Vector.create(problem.order.largest);
    this.shift = Vector.create(problem.order.largest);
  }

  prepare(eta: Vector): f64 {
    this.mode.eta = eta;
    this.mode.prepare();
    return 0;
  }

  integrate(group: i32, need: Need): f64 {
    const mode = this.mode;
    this.select(group);
    if (this.seeksHighest) mode.findHighest(group, 1e-13, need);
    // A finite difference moves the modes by a decrement of about 1e-7 in all.
    else mode.find(group, 1e-14 / this.problem.order.groups, need);
    this.correction = -0.5 * logDeterminant(mode.root, mode.q, mode.q);
    this.error = 0;
    return mode.value;
  }

  writeSlopes(slopes: Vector): void {
    slopes.from(this.first).copy(this.mode.cells.d1, this.count);
  }

  describeCurvature(): void {
    const mode = this.mode;
    const q = mode.q;
    const d2 = mode.cells.d2;
    this.setRank(q);
    this.scales.fill(1, q);
    const count = this.count;
    const weights = this.weights;
    const vectors = this.vectors;
    for (let i = 0; i < count; i += 2) weights.setPair(i, neg(d2.pair(i)));
    for (let b = 0; b < q; b++) {
      const whitened = this.whitened.from(b * this.stride);
      for (let i = 0; i < count; i += 2) {
        let entry = splat(0);
        for (let a = 0; a <= b; a++) entry = madd(mode.loading(a).pair(i), mode.spread.both(a + b * q), entry);
        whitened.setPair(i, entry);
      }
      for (let i = 0; i < count; i++) vectors[i * q + b] = weights[i] * whitened[i];
    }
  }

  differentiate(gradient: Vector): void {
    const mode = this.mode;
    const factor = mode.factor;
    const blocks = this.problem.blocks;
    for (let b = 0; b < blocks.length; b++)
      this.rows.score[b].from(this.first).copy(mode.cells.first(blocks[b].part), this.count);
    for (let k = 0; k < factor.entries; k++) {
      gradient.add(
        factor.firstSlot + k,
        dot(mode.effect(factor.row[k]), mode.cells.d1, this.count) * mode.u[factor.column[k]],
      );
    }
    this.setSensitivity();
    this.pull.copy(mode.gradient, mode.q);
    this.addThroughCurvature(gradient);
  }

  addDirectional(direction: Vector, gradient: Vector): void {
    const mode = this.mode;
    this.shift.copy(direction.from(this.first), this.count);
    multiply(this.rowAdjoint, mode.cells.d2, this.shift, this.count);
    for (let a = 0; a < mode.q; a++) this.pull[a] = dot(mode.loading(a), this.rowAdjoint, this.count);
    this.addThroughMode(gradient);
  }

  writeEffects(u: Vector, covariance: Vector): void {
    const q = this.mode.q;
    const spread = this.mode.spread;
    u.copy(this.mode.u, q);
    this.setSensitivity();
    covariance.fill(0, q * q);
    for (let b = 0; b < q; b++) {
      this.adjoint.fill(0, q);
      addProduct(asColumn(this.adjoint, q), asSquare(spread, q), asColumn(this.sensitivity.from(b * q), q));
      addProduct(asSquare(covariance, q), asColumn(this.adjoint, q), transposed(asColumn(spread.from(b * q), q)));
    }
  }

  /** Adds what the value gains through H, given `sensitivity`, and through the mode, given `pull`. */
  protected addThroughCurvature(gradient: Vector): void {
    const mode = this.mode;
    const factor = mode.factor;
    const q = mode.q;
    const count = this.count;
    const cells = mode.cells;
    const stride = this.stride;
    // Row by row: with r = M w - (C A), for w the whitened loadings, the variance is C_ii + w'(r - C A).
    const residuals = this.whitened.from(q * stride);
    const half = this.rowAdjoint;
    const thirds = this.shift;
    const halves = splat(0.5);
    for (let i = 0; i < count; i += 2) {
      let variance = this.variances.pair(i);
      for (let a = 0; a < q; a++) {
        const covariance = f64x2(this.covariances[i * q + a], this.covariances[(i + 1) * q + a]);
        let residual = neg(covariance);
        for (let b = 0; b < q; b++)
          residual = madd(this.sensitivity.both(a + b * q), this.whitened.pair(i + b * stride), residual);
        variance = madd(this.whitened.pair(i + a * stride), sub(residual, covariance), variance);
        residuals.setPair(i + a * stride, mul(cells.d2.pair(i), residual));
      }
      half.setPair(i, mul(halves, variance));
      thirds.setPair(i, mul(half.pair(i), cells.d3.pair(i)));
    }
    // The derivative in each row's loadings, directly and through its predictor.
    for (let a = 0; a < q; a++) {
      const own = residuals.from(a * stride);
      for (let i = 0; i < count; i += 2) {
        let entry = mul(thirds.pair(i), mode.u.both(a));
        for (let b = a; b < q; b++) entry = madd(mode.spread.both(a + b * q), residuals.pair(i + b * stride), entry);
        own.setPair(i, entry);
      }
      this.pull.add(a, dot(mode.loading(a), thirds, count));
    }
    for (let k = 0; k < factor.entries; k++) {
      gradient.add(
        factor.firstSlot + k,
        dot(mode.effect(factor.row[k]), residuals.from(factor.column[k] * stride), count),
      );
    }
    const blocks = this.problem.blocks;
    for (let b = 0; b < blocks.length; b++) this.addToScore(b, cells.third(blocks[b].part), half);
    this.shift.fill(0, count);
    this.addThroughMode(gradient);
  }

  /** The mode moves by H^-1 times the change in h_u. `shift` holds any movement of the rows beside the mode's. */
  private addThroughMode(gradient: Vector): void {
    const mode = this.mode;
    const factor = mode.factor;
    const count = this.count;
    const cells = mode.cells;
    const blocks = this.problem.blocks;
    solve(mode.root, mode.q, mode.q, this.pull);
    for (let a = 0; a < mode.q; a++) addScaled(this.shift, this.pull[a], mode.loading(a), count);
    for (let b = 0; b < blocks.length; b++) this.addToScore(b, cells.second(Part.Count, blocks[b].part), this.shift);
    multiply(this.rowAdjoint, cells.d2, this.shift, count);
    for (let k = 0; k < factor.entries; k++) {
      const z = mode.effect(factor.row[k]);
      const c = factor.column[k];
      gradient.add(
        factor.firstSlot + k,
        dot(z, this.rowAdjoint, count) * mode.u[c] + dot(z, cells.d1, count) * this.pull[c],
      );
    }
  }

  /** M = I + A' C A. */
  private setSensitivity(): void {
    const q = this.mode.q;
    this.sensitivity.fill(0, q * q);
    for (let a = 0; a < q; a++) this.sensitivity[a * (q + 1)] = 1;
    addProduct(
      asSquare(this.sensitivity, q),
      asMatrix(this.vectors, q, this.count),
      transposed(asMatrix(this.covariances, q, this.count)),
    );
  }

  private addToScore(block: i32, derivative: Vector, factor: Vector): void {
    const score = this.rows.score[block].from(this.first);
    for (let i = 0, count = this.count; i < count; i++) score.add(i, derivative[i] * factor[i]);
  }
}
