import { Vector } from "../core/vector";
import { logFast } from "../math/log";
import { Random } from "../math/random";
import { Solver } from "./solver";

/** H = L D L' for a lone series, whose levels are linked only to their neighbours. L is 1 on its diagonal, and -m below. */
@final
export class TridiagonalSolver extends Solver {
  /** By level: the m that leads to it, which is 0 where a series begins, and 1 / D. */
  private readonly multipliers: Vector = Vector.create(this.sites.size + 1);
  private readonly variancesGivenNext: Vector = Vector.create(this.sites.size);

  factor(weights: Vector[]): bool {
    const sites = this.sites;
    const series = this.prior.fields[0].dependence;
    const weight = weights[0];
    const m = this.multipliers;
    const v = this.variancesGivenNext;
    sites.problem.work += sites.count;
    v.copy(this.prior.diagonal, sites.size);
    for (let s = 0; s < sites.count; s++) v.add(sites.index[s], weight[s] * sites.loadings[s] * sites.loadings[s]);
    for (let k = 0; k < series.links; k++) m[series.right[k]] = -series.couplings[k];
    for (let j = 0, size = sites.size, pivot = 1.0; j < size; j++) {
      const coupling = m[j];
      m[j] = coupling / pivot;
      pivot = v[j] - coupling * m[j];
      if (!(pivot > 0)) return false;
      v[j] = 1 / pivot;
    }
    return true;
  }

  solve(x: Vector): void {
    const m = this.multipliers;
    const v = this.variancesGivenNext;
    for (let j = 0, size = this.sites.size, carried = 0.0; j < size; j++) {
      carried = x[j] + m[j] * carried;
      x[j] = carried * v[j];
    }
    this.backSolve(x);
  }

  logDeterminant(): f64 {
    const v = this.variancesGivenNext;
    let total = 0.0;
    let product = 1.0;
    for (let j = 0, size = this.sites.size; j < size; j++) {
      product *= v[j];
      if (product < 1e100 && product > 1e-100 && j + 1 < size) continue;
      total -= logFast(product);
      product = 1;
    }
    return total;
  }

  invert(): void {
    const series = this.prior.fields[0].dependence;
    const m = this.multipliers;
    for (let j = this.sites.size - 1, next = 0.0; j >= 0; j--)
      this.diagonal[j] = next = this.variancesGivenNext[j] + m[j + 1] * m[j + 1] * next;
    for (let k = 0; k < series.links; k++) this.linked[k] = m[series.right[k]] * this.diagonal[series.right[k]];
    this.findResponses();
  }

  gather(e: i32, f: i32, first: i32, count: i32, target: Vector): void {
    for (let s = 0; s < count; s++) target[s] = this.diagonal[this.sites.index[first + s]];
  }

  covariance(i: i32, j: i32): f64 {
    let value = this.diagonal[max(i, j)];
    for (let k = max(i, j); k > min(i, j) && value != 0; k--) value *= this.multipliers[k];
    return value;
  }

  draw(random: Random, target: Vector): void {
    for (let j = 0; j < this.sites.size; j++) target[j] = random.normal() * sqrt(this.variancesGivenNext[j]);
    this.backSolve(target);
  }

  private backSolve(x: Vector): void {
    const m = this.multipliers;
    for (let j = this.sites.size - 1, next = 0.0; j >= 0; j--) x[j] = next = x[j] + m[j + 1] * next;
  }
}
