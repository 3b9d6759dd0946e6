import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need, Part } from "../../families/cells";
import { logDeterminant, solve } from "../../linalg/cholesky";
import { addScaled, dot, multiply } from "../../linalg/level1";
import { addProduct } from "../../linalg/product";
import { GroupMode } from "../group/mode";
import { RowTerms } from "../rows";
import { Elimination } from "./elimination";

/**
 * Laplace's approximation, for any family and effects: F is h at its mode. With w = -d2, the loadings Z~ = Z L and
 * H = I + Z~' diag(w) Z~ = R R', the correction is -log det(H) / 2 and A = diag(w) Z~ R^-T.
 */
export class LaplaceElimination extends Elimination {
  protected readonly mode: GroupMode;
  /** M, q by q, in the term -tr(M R^-1 dH R^-T) / 2 by which a change in H moves the value. */
  protected readonly sensitivity: Vector;
  /** The gradient in u of what is being differentiated, then how far that pulls the mode. */
  protected readonly pull: Vector;
  private readonly whitened: Vector;
  private readonly adjoint: Vector;
  private readonly rowAdjoint: Vector;
  private readonly shift: Vector;

  constructor(problem: Problem, rows: RowTerms) {
    super(problem, rows);
    const q = problem.factors[0].q;
    this.mode = new GroupMode(problem);
    this.sensitivity = Vector.create(q * q);
    this.pull = Vector.create(q);
    this.whitened = Vector.create(q);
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
    if (this.seeksHighest) mode.findHighest(group, 1e-19, need);
    else mode.find(group, 1e-19, need);
    this.correction = -0.5 * logDeterminant(mode.root, mode.q, mode.q);
    this.error = 0;
    return mode.value;
  }

  writeSlopes(slopes: Vector): void {
    slopes.from(this.first).copy(this.mode.cells.d1, this.count);
  }

  describeCurvature(): void {
    const q = this.mode.q;
    const d2 = this.mode.cells.d2;
    this.setRank(q);
    this.scales.fill(1, q);
    for (let i = 0; i < this.count; i++) {
      this.weights[i] = -d2[i];
      this.whiten(i);
      for (let a = 0; a < q; a++) this.vectors[i * q + a] = -d2[i] * this.whitened[a];
    }
  }

  differentiate(gradient: Vector): void {
    const mode = this.mode;
    const factor = mode.factor;
    const blocks = this.problem.blocks;
    for (let b = 0; b < blocks.length; b++)
      this.rows.score[b].from(this.first).copy(mode.cells.first(blocks[b].part), this.count);
    for (let k = 0; k < factor.parameters; k++) {
      gradient.add(
        factor.first + k,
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
      addProduct(this.adjoint, q, spread, q, this.sensitivity.from(b * q), 1, 0, q, 1, q, 1);
      addProduct(covariance, q, this.adjoint, q, spread.from(b * q), 0, 1, q, q, 1, 1);
    }
  }

  /** Adds what the value gains through H, given `sensitivity`, and through the mode, given `pull`. */
  protected addThroughCurvature(gradient: Vector): void {
    const mode = this.mode;
    const factor = mode.factor;
    const q = mode.q;
    const count = this.count;
    const cells = mode.cells;
    const whitened = this.whitened;
    const adjoint = this.adjoint;
    // Half of each row's variance: the derivative in its d2.
    const half = this.rowAdjoint;
    for (let i = 0; i < count; i++) {
      this.whiten(i);
      let variance = this.variances[i];
      for (let a = 0; a < q; a++) {
        const covariance = this.covariances[i * q + a];
        let residual = -covariance;
        for (let b = 0; b < q; b++) residual += this.sensitivity[a + b * q] * whitened[b];
        variance += whitened[a] * (residual - covariance);
        adjoint[a] = cells.d2[i] * residual;
      }
      half[i] = 0.5 * variance;
      // The derivative in the row's loadings, directly and through its predictor.
      for (let a = 0; a < q; a++) {
        let entry = half[i] * cells.d3[i] * mode.u[a];
        for (let b = a; b < q; b++) entry += mode.spread[a + b * q] * adjoint[b];
        whitened[a] = entry;
        this.pull.add(a, mode.loading(a)[i] * half[i] * cells.d3[i]);
      }
      for (let k = 0; k < factor.parameters; k++) {
        gradient.add(factor.first + k, mode.effect(factor.row[k])[i] * whitened[factor.column[k]]);
      }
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
    for (let k = 0; k < factor.parameters; k++) {
      const z = mode.effect(factor.row[k]);
      const c = factor.column[k];
      gradient.add(
        factor.first + k,
        dot(z, this.rowAdjoint, count) * mode.u[c] + dot(z, cells.d1, count) * this.pull[c],
      );
    }
  }

  /** M = I + A' C A. */
  private setSensitivity(): void {
    const q = this.mode.q;
    this.sensitivity.fill(0, q * q);
    for (let a = 0; a < q; a++) this.sensitivity[a * (q + 1)] = 1;
    addProduct(this.sensitivity, q, this.vectors, q, this.covariances, q, 1, q, q, this.count, 1);
  }

  private addToScore(block: i32, derivative: Vector, factor: Vector): void {
    const score = this.rows.score[block].from(this.first);
    for (let i = 0, count = this.count; i < count; i++) score.add(i, derivative[i] * factor[i]);
  }

  /** R^-1 times the loadings of row i. */
  @inline private whiten(i: i32): void {
    const mode = this.mode;
    const q = mode.q;
    for (let b = 0; b < q; b++) {
      let entry = 0.0;
      for (let a = 0; a <= b; a++) entry += mode.loading(a)[i] * mode.spread[a + b * q];
      this.whitened[b] = entry;
    }
  }
}
