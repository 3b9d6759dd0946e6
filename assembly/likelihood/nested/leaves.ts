import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { dot, sum } from "../../linalg/level1";
import { expFast } from "../../math/exp";
import { Accuracy } from "../accuracy";
import { GroupMode } from "../group/mode";
import { PoissonIntegral } from "../group/poisson-integral";
import { PoissonTotals } from "../group/poisson-totals";
import { GroupQuadrature } from "../group/quadrature";
import { RowTerms } from "../rows";

/**
 * One tier of a nested design. Given `shift`, the sum of the effects above it, a unit of the tier has a log-likelihood
 * and a record: the scores that the gradient is made of, whose posterior means the tiers above take.
 */
export abstract class Tier {
  /** The first derivative in the shift of the last `integrate`, and about minus the second. */
  slope: f64 = 0;
  information: f64 = 0;

  /** The length of a unit's record. */
  abstract length(unit: i32): i32;

  /** Writes the record. Adds the error to `totals[0]`, and the score in the SD of factor f to `totals[f + 1]`. */
  abstract integrate(unit: i32, shift: f64, totals: Vector, record: Vector): f64;

  /** Call when the parameters have changed. Returns the part of the log-likelihood that no unit returns. */
  abstract prepare(): f64;

  /** Turns a unit's final record into the scores of its rows. */
  abstract writeScores(unit: i32, record: Vector, rows: RowTerms): void;

  /** Sets `information` from the posterior of u, or where that would cancel, from the curvature `below` at the mode. */
  protected setInformation(sigma: f64, below: f64, weights: Vector, u: Vector, size: i32): void {
    const data = sigma * sigma * below;
    const mean = dot(weights, u, size);
    let variance = 0.0;
    for (let k = 0; k < size; k++) variance += weights[k] * (u[k] - mean) * (u[k] - mean);
    this.information = data > 0.05 ? (1 - variance) / (sigma * sigma) : below / (1 + max(data, 0));
  }
}

/** Poisson groups. A record is the factor by which the effects multiply the group's means. */
@final
export class PoissonLeaves extends Tier {
  private readonly totals: PoissonTotals;
  private readonly integral: PoissonIntegral;
  private shift: f64 = 0;
  private growth: f64 = 1;

  constructor(
    private readonly problem: Problem,
    accuracy: Accuracy,
    share: f64,
  ) {
    super();
    this.totals = new PoissonTotals(problem);
    this.integral = new PoissonIntegral(accuracy, problem.order.groups, share);
  }

  length(unit: i32): i32 {
    return 1;
  }

  prepare(): f64 {
    return this.totals.update(this.problem.eta);
  }

  integrate(unit: i32, shift: f64, totals: Vector, record: Vector): f64 {
    const f = this.integral;
    const count = this.totals.groupCounts[unit];
    const mean = this.totals.groupMeans[unit];
    if (shift != this.shift) this.growth = expFast((this.shift = shift));
    f.integrate(unit, count, mean * this.growth, this.problem.factors[0].root[0]);
    this.slope = f.d1 + f.c1;
    this.information = -f.d2;
    totals.add(0, f.error);
    totals.add(1, f.ds + f.cs);
    record[0] = (f.expected - f.c1) / mean;
    return f.value + f.correction + count * shift;
  }

  writeScores(unit: i32, record: Vector, rows: RowTerms): void {
    const starts = this.problem.order.starts;
    const score = rows.score[0];
    for (let i = starts[unit]; i < starts[unit + 1]; i++)
      score[i] = this.totals.counts[i] - record[0] * this.totals.means[i];
  }
}

/** Groups of any family. A record is the scores of the group's rows, block by block. */
@final
export class FamilyLeaves extends Tier {
  private readonly mode: GroupMode;
  private readonly quadrature: GroupQuadrature;

  constructor(
    private readonly problem: Problem,
    accuracy: Accuracy,
    share: f64,
  ) {
    super();
    const mode = new GroupMode(problem);
    this.mode = mode;
    this.quadrature = new GroupQuadrature(mode, accuracy, share);
  }

  length(unit: i32): i32 {
    const starts = this.problem.order.starts;
    return (starts[unit + 1] - starts[unit]) * this.problem.blocks.length;
  }

  prepare(): f64 {
    this.mode.prepare();
    return 0;
  }

  integrate(unit: i32, shift: f64, totals: Vector, record: Vector): f64 {
    const mode = this.mode;
    const quadrature = this.quadrature;
    const blocks = this.problem.blocks;
    mode.shift = shift;
    mode.find(unit, 1e-7, Need.Mode);
    mode.polish();
    const value = quadrature.integrate(unit, Need.Hessian);
    const grid = quadrature.grid;
    this.setInformation(mode.factor.root[0], mode.information, quadrature.weights, grid.u, grid.size);
    quadrature.balanceWeights();
    for (let b = 0; b < blocks.length; b++) quadrature.rowScores(blocks[b].part, record.from(b * mode.count));
    this.slope = sum(record, mode.count);
    totals.add(0, quadrature.error);
    totals.add(1, quadrature.rootScore(0));
    return value;
  }

  writeScores(unit: i32, record: Vector, rows: RowTerms): void {
    const first = this.problem.order.starts[unit];
    const count = this.problem.order.starts[unit + 1] - first;
    for (let b = 0; b < rows.score.length; b++) rows.score[b].from(first).copy(record.from(b * count), count);
  }
}
