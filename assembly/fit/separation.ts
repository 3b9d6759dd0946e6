import { Indices, Vector } from "../core/vector";
import { Basis } from "../design/basis";
import { Block } from "../design/problem";
import { Part } from "../families/cells";
import { addScaled, largest } from "../linalg/level1";
import { Fit } from "./fit";

/** A row whose predictor has a variance above this is not held in place by the data. */
const LOOSE = 1e3;
/** The same for a predictor that is far out: rounding in the information of huge counts elsewhere caps its variance. */
const LOOSE_IF_FAR = 25.0;

/**
 * Where the maximum lies at infinity, the search stops with the predictors of some rows far out and all but free. The
 * other rows determine what can be estimated: a coefficient diverges if it is aliased once the loose rows are left out.
 */
@final
export class Separation {
  /** In the input's order: -1 or 1 for a row whose predictor is at that infinity, and otherwise 0. */
  readonly loose: Indices;
  /** The block's columns over the rows that remain. */
  readonly basis: Basis;

  constructor(
    private readonly fit: Fit,
    private readonly block: Block,
  ) {
    const problem = fit.problem;
    const covariance = Vector.create(problem.size * problem.size);
    const own = covariance.from(block.first * (problem.size + 1));
    const held = Vector.create(problem.rows);
    const eta = Vector.create(problem.rows);
    fit.engineCovariance(covariance);
    block.predict(fit.x, eta);
    for (let i = 0; i < problem.rows; i++) {
      problem.family.phi = problem.phiOf(i);
      // An eta that only follows its phi towards a limit is held, whatever its own variance.
      const follows = block.part == Part.Count && problem.family.follows(eta[i]);
      const variance = follows ? 0 : fit.weightScale * block.x.quadraticForm(i, own, problem.size);
      held[i] = f64(block.basis.counts(i) && !(variance > (fit.isFar(block, eta[i]) ? LOOSE_IF_FAR : LOOSE)));
    }
    this.loose = Indices.create(problem.rows);
    this.basis = new Basis(block.basis.columns, problem.order, held, false);
    this.markLoose(held, eta);
  }

  /**
   * The direction in which the user's coefficients diverge. Levels and cells can all move out at the same pace, which
   * leaves at 0 a difference between two of them. Along a continuous predictor, the estimates themselves point the way.
   */
  heading(target: Vector): void {
    const problem = this.fit.problem;
    const block = this.block;
    const pace = Vector.create(problem.rows);
    const beta = Vector.create(block.x.size);
    for (let i = 0; i < problem.rows; i++) pace[i] = this.loose[problem.order.inputRow(i)];
    block.basis.project(pace, beta);
    const fitted = Vector.create(problem.rows);
    block.x.addTimes(beta, fitted);
    addScaled(fitted, -1, pace, problem.rows);
    block.basis.toUser(largest(fitted, problem.rows) < 1e-4 ? beta : this.fit.x.from(block.first), target);
  }

  /** An outlying row has a large variance too, but only a loose one moves along an alias of the rows that are held. */
  private markLoose(held: Vector, eta: Vector): void {
    const problem = this.fit.problem;
    const whole = this.block.basis;
    const direction = Vector.create(whole.columns.length);
    const beta = Vector.create(whole.x.size);
    const change = Vector.create(problem.rows);
    const counts = Vector.create(problem.rows);
    problem.blocks[0].predict(this.fit.x, counts);
    for (let j = 0; j < whole.columns.length; j++) {
      if (!this.basis.aliased[j] || whole.aliased[j]) continue;
      this.basis.alias(j, direction);
      whole.fromUser(direction, beta);
      change.fill(0, problem.rows);
      whole.x.addTimes(beta, change);
      const least = 1e-7 * largest(change, problem.rows);
      for (let i = 0; i < problem.rows; i++) {
        if (held[i] == 0 && abs(change[i]) > least)
          this.loose[problem.order.inputRow(i)] = this.side(i, eta[i], counts[i]);
      }
    }
  }

  /**
   * The infinity that favours row i's count. A mixture's zero has two explanations: once one part gives it in full, the
   * other is free, and where that happens to stand means nothing.
   */
  private side(i: i32, eta: f64, countEta: f64): i32 {
    const problem = this.fit.problem;
    const isZero = problem.y[i] == 0;
    if (this.block.part == Part.Dispersion) return eta > 0 ? 1 : -1;
    if (this.block.part == Part.Count) return problem.family.hasTrials && !isZero ? 1 : -1;
    return isZero && (eta > 0 || this.fit.isFar(problem.blocks[0], countEta)) ? 1 : -1;
  }
}
