import { Vector } from "../core/vector";
import { Series } from "../covariance/series";
import { Factor } from "../design/factor";
import { Problem } from "../design/problem";
import { addScaled } from "../linalg/level1";
import { asColumn, asMatrix } from "../linalg/matrix";
import { addCrossProduct } from "../linalg/product";

/**
 * For each slot of the count part, a change in the rows' predictors that acts as it does: a matrix D. With P the precision that
 * the rows have once all effects are integrated out, D' P D is then the average of the observed and the expected
 * information (Gilmour, Thompson and Cullis, 1995), which takes no traces. A coefficient's column is that of X. With V the
 * covariance that a factor gives the rows and r their scores, that of an entry of L is dV r / sqrt(2).
 */
@final
export class Directions {
  /** Rows by entries of L. */
  private readonly roots: Vector;
  private readonly totals: Vector;

  constructor(private readonly problem: Problem) {
    let most: i64 = 0;
    for (let f = 0; f < problem.factors.length; f++)
      most = max(most, i64(problem.factors[f].levels) * problem.factors[f].q);
    this.roots = Vector.create(i64(problem.rows) * (problem.slots - problem.coefficients));
    this.totals = Vector.create(3 * most);
  }

  update(scores: Vector): void {
    for (let f = 0; f < this.problem.factors.length; f++) this.updateFactor(this.problem.factors[f], scores);
  }

  /** Writes the column of a slot. */
  write(slot: i32, target: Vector): void {
    const problem = this.problem;
    const x = problem.blocks[0].x;
    if (slot < x.dense) return target.copy(x.column(slot), x.rows);
    if (slot >= x.size) return target.copy(this.root(slot), x.rows);
    target.fill(0, x.rows);
    for (let i = 0, e = 0; i < x.rows; i++) {
      for (const end = x.starts[i + 1]; e < end; e++) if (x.dense + x.columns[e] == slot) target[i] = x.values[e];
    }
  }

  /** target += D' r, over all slots. */
  addTransposed(r: Vector, target: Vector): void {
    const problem = this.problem;
    const entries = problem.slots - problem.coefficients;
    problem.blocks[0].x.addTransposed(r, target);
    addCrossProduct(
      asColumn(target.from(problem.coefficients), entries),
      asMatrix(this.roots, problem.rows, entries),
      asColumn(r, problem.rows),
    );
  }

  private root(slot: i32): Vector {
    return this.roots.from((slot - this.problem.coefficients) * this.problem.rows);
  }

  /** For entry (a, b), with t = Z' r over a level and u = L' t, dV r is z_a u_b + (Z L)_b t_a. */
  private updateFactor(factor: Factor, scores: Vector): void {
    const rows = this.problem.rows;
    const codes = factor.codes;
    const levels = factor.levels;
    const q = factor.q;
    const totals = this.totals;
    const effects = totals.from(levels * q);
    const loadings = factor.loadings();
    totals.fill(0, 2 * levels * q);
    for (let a = 0; a < q; a++) {
      const z = factor.effect(a);
      const own = totals.from(a * levels);
      for (let i = 0; i < rows; i++) own.add(codes[i], Math.SQRT1_2 * z[i] * scores[i]);
      for (let b = 0; b <= a; b++) addScaled(effects.from(b * levels), factor.root[a + b * q], own, levels);
    }
    const structure = factor.components[0].structure;
    if (structure instanceof Series) return this.updateSeries(factor, structure as Series);
    for (let k = 0; k < factor.entries; k++) {
      const z = factor.effect(factor.row[k]);
      const t = totals.from(factor.row[k] * levels);
      const loading = loadings.from(factor.column[k] * factor.stride);
      const u = effects.from(factor.column[k] * levels);
      const target = this.root(factor.firstSlot + k);
      for (let i = 0; i < rows; i++) target[i] = z[i] * u[codes[i]] + loading[i] * t[codes[i]];
    }
  }

  /** Its V is sd^2 K, for an intercept. */
  private updateSeries(factor: Factor, series: Series): void {
    const product = this.totals.from(factor.levels);
    const derivative = product.from(factor.levels);
    const sd = factor.root[0];
    const bySd = this.root(factor.firstSlot);
    const byShape = this.root(factor.firstSlot + 1);
    series.correlate(this.totals, product, derivative);
    for (let i = 0; i < this.problem.rows; i++) {
      bySd[i] = 2 * sd * product[factor.codes[i]];
      byShape[i] = sd * sd * derivative[factor.codes[i]];
    }
  }
}
