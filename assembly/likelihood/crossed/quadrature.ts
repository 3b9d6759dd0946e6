import { add, madd, mul, splat, sub, total } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need, Part } from "../../families/cells";
import { addScaled, dot } from "../../linalg/level1";
import { square } from "../../math/power";
import { Accuracy, shareOf } from "../accuracy";
import { GroupQuadrature } from "../grouped/quadrature";
import { RowTerms } from "../rows";
import { LaplaceElimination } from "./laplace";

/** A group with this much information is left to Laplace, which is then off by 1e-5, and does not suffer cancellation. */
const INFORMATIVE = 1e4;
/** From this much, the derivatives of F'' magnify the error of a rule, by about the square of the ratio. */
const MAGNIFYING = 30.0;

/**
 * Quadrature for any family. F'' = diag(E[d2]) + Cov(d1), so A holds the centred scores at each node, and the scales are
 * the nodes' weights. Both derivatives that are asked for are those of a posterior mean E[t], which are E[t'] + Cov(t, h').
 */
@final
export class QuadratureElimination extends LaplaceElimination {
  private quadrature!: GroupQuadrature;
  private informative!: Indices;
  private byLaplace: bool = false;
  private readonly nodeSpace: Scratch = new Scratch();

  constructor(
    problem: Problem,
    rows: RowTerms,
    private readonly accuracy: Accuracy,
  ) {
    super(problem, rows);
    this.quadrature = new GroupQuadrature(this.mode, accuracy, shareOf(problem.order.groups));
    this.informative = Indices.create(problem.order.groups);
  }

  integrate(group: i32, need: Need): f64 {
    const mode = this.mode;
    this.byLaplace = this.informative[group] != 0;
    if (this.byLaplace) return super.integrate(group, need);
    this.select(group);
    mode.centre(group, 1e-8);
    // Far from the maximum a group's means can be much larger than its counts.
    if (!this.accuracy.frozen && mode.information > INFORMATIVE && this.totalCount() > INFORMATIVE) {
      this.informative[group] = 1;
      this.accuracy.changed = true;
      return this.integrate(group, need);
    }
    this.quadrature.share = shareOf(this.problem.order.groups) / max(1, square(mode.information / MAGNIFYING));
    const value = this.quadrature.integrate(group, need);
    this.quadrature.balanceWeights();
    this.correction = 0;
    this.error = this.quadrature.error;
    return value;
  }

  writeSlopes(slopes: Vector): void {
    if (this.byLaplace) super.writeSlopes(slopes);
    else this.quadrature.rowScores(Part.Count, slopes.from(this.first));
  }

  describeCurvature(): void {
    if (this.byLaplace) return super.describeCurvature();
    const grid = this.quadrature.grid;
    const size = grid.size;
    const weights = this.quadrature.weights;
    this.setRank(size);
    this.scales.copy(weights, size);
    for (let from = 0; from < this.count; from += grid.chunk) {
      for (let i = 0, count = grid.load(from, Need.Mode); i < count; i++) {
        const d1 = grid.cells.d1.from(i * size);
        const mean = splat(dot(weights, d1, size));
        const centred = this.vectors.from((from + i) * size);
        this.weights[from + i] = -dot(weights, grid.cells.d2.from(i * size), size);
        // A node of no weight may hold overflowing scores.
        for (let k = 0; k < size; k += 2) {
          centred.setPair(k, v128.and(sub(d1.pair(k), mean), f64x2.ne(weights.pair(k), splat(0))));
        }
      }
    }
  }

  /** Here t = (sum of C_ii d2_i + a' C a) / 2, with a the node's column of A. */
  differentiate(gradient: Vector): void {
    if (this.byLaplace) return super.differentiate(gradient);
    const grid = this.quadrature.grid;
    const size = grid.size;
    const t = this.nodeSpace.zeros(2 * size);
    const half = splat(0.5);
    for (let from = 0; from < this.count; from += grid.chunk) {
      for (let i = 0, count = grid.load(from, Need.Mode); i < count; i++) {
        const row = (from + i) * size;
        const variance = this.variances.both(from + i);
        for (let k = 0; k < size; k += 2) {
          const quadratic = mul(this.vectors.pair(row + k), this.covariances.pair(row + k));
          t.addPair(k, mul(half, madd(variance, grid.cells.d2.pair(i * size + k), quadratic)));
        }
      }
    }
    for (let b = 0; b < this.problem.blocks.length; b++) this.rows.score[b].from(this.first).fill(0, this.count);
    this.addMeanDerivative(t, Vector.none(), gradient);
  }

  /** Here t = direction' d1. */
  addDirectional(direction: Vector, gradient: Vector): void {
    if (this.byLaplace) return super.addDirectional(direction, gradient);
    const grid = this.quadrature.grid;
    const size = grid.size;
    const own = direction.from(this.first);
    const t = this.nodeSpace.zeros(2 * size);
    for (let from = 0; from < this.count; from += grid.chunk) {
      for (let i = 0, count = grid.load(from, Need.Mode); i < count; i++)
        addScaled(t, own[from + i], grid.cells.d1.from(i * size), size);
    }
    this.addMeanDerivative(t, own, gradient);
  }

  /** Adds the derivatives of E[t] for a `direction`, or with none, those of F + E[t] for the trace. */
  private addMeanDerivative(t: Vector, direction: Vector, gradient: Vector): void {
    const mode = this.mode;
    const factor = mode.factor;
    const blocks = this.problem.blocks;
    const grid = this.quadrature.grid;
    const size = grid.size;
    const weights = this.quadrature.weights;
    const traced = !direction.exists;
    const offset = splat(f64(traced) - dot(weights, t, size));
    const adjoint = t.from(size);
    for (let from = 0; from < this.count; from += grid.chunk) {
      const count = grid.load(from, traced ? Need.Third : Need.Hessian);
      for (let b = 0; b < blocks.length; b++) {
        const part = blocks[b].part;
        for (let i = 0; i < count; i++) {
          const row = from + i;
          const first = grid.cells.first(part).from(i * size);
          const second = grid.cells.second(Part.Count, part).from(i * size);
          const third = grid.cells.third(part).from(i * size);
          const coefficient = splat(traced ? 0.5 * this.variances[row] : direction[row]);
          const covariance = this.covariances.from(row * size);
          let sums = splat(0);
          for (let k = 0; k < size; k += 2) {
            const direct = traced
              ? madd(coefficient, third.pair(k), mul(covariance.pair(k), second.pair(k)))
              : mul(coefficient, second.pair(k));
            const weight = weights.pair(k);
            const entry = madd(mul(weight, add(t.pair(k), offset)), first.pair(k), mul(weight, direct));
            adjoint.setPair(k, entry);
            sums = add(sums, entry);
          }
          this.rows.score[b].add(this.first + row, total(sums));
          for (let k = 0; b == 0 && k < factor.entries; k++) {
            gradient.add(
              factor.firstSlot + k,
              mode.effect(factor.row[k])[row] * dot(adjoint, grid.u.from(factor.column[k] * size), size),
            );
          }
        }
      }
    }
  }

  private totalCount(): f64 {
    let count = 0.0;
    for (let i = this.first; i < this.first + this.count; i++) count += this.problem.weightOf(i) * this.problem.y[i];
    return count;
  }
}
