import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { Accuracy, shareOf } from "../accuracy";
import { Effects } from "../crossed/effects";
import { LAST_DECREMENT, Likelihood, Method } from "../likelihood";
import { pooled } from "../pooled";
import { GroupDerivatives } from "./derivatives";
import { GroupMode } from "./mode";
import { GroupQuadrature } from "./quadrature";
import { hasSeries, NbinomSeries } from "./series";

/** One grouping factor with any effects, in either part, and any family, by quadrature. */
export class GroupedLikelihood extends Likelihood {
  protected mode!: GroupMode;
  protected derivatives!: GroupDerivatives;
  /** Whether the search has gained enough for this evaluation to cut its rules back. */
  protected shrinks: bool = false;
  /** What remained to be gained when they last were. */
  private shrunkAt: f64 = Infinity;
  private series: NbinomSeries | null = null;

  /** `starred` is as in `GroupQuadrature`. */
  constructor(original: Problem, accuracy: Accuracy, starred: bool = false) {
    super(original, accuracy, Method.Quadrature, true, hasSeries(original) ? original : pooled(original));
    const problem = this.rows.problem;
    const mode = new GroupMode(problem, problem.factors.length);
    const quadrature = new GroupQuadrature(mode, accuracy, shareOf(problem.order.groups), starred);
    this.mode = mode;
    this.derivatives = new GroupDerivatives(quadrature, this.rows);
    if (hasSeries(problem)) {
      this.series = new NbinomSeries(mode, accuracy, this.rows);
      this.rows.tallyCounts();
    }
    this.rows.addsNotZero = !mode.factor.movesZeros;
    if (problem.factors.length > 1) this.roughUntil = LAST_DECREMENT;
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const mode = this.mode;
    const series = this.series;
    let total = 0.0;
    mode.prepare();
    // Cutting rules back more often could undo, again and again, the growth that a step asks for.
    this.shrinks = (!this.exact || this.accuracy.tightened) && this.remaining < 0.5 * this.shrunkAt;
    if (this.shrinks || this.accuracy.relaxed) this.shrunkAt = this.remaining;
    this.rows.clearScores();
    for (let g = 0; g < this.problem.order.groups && isFinite(total); g++) {
      const quick = series ? series.integrate(g, this.derivatives.quadrature.allowed, gradient, information) : NaN;
      if (!isNaN(quick)) {
        total += quick;
        continue;
      }
      // The nodes need only be centred roughly.
      mode.centre(g, 1e-2);
      if (mode.count > 0) total += this.integrateGroup(g, gradient, information);
    }
    return total;
  }

  /** For the group whose mode was just found. */
  protected integrateGroup(group: i32, gradient: Vector, information: Vector): f64 {
    const derivatives = this.derivatives;
    const quadrature = derivatives.quadrature;
    if (this.shrinks) quadrature.shrink(group);
    const value = quadrature.integrate(group, Need.Hessian);
    derivatives.find(group);
    derivatives.addTo(gradient, information);
    this.accuracy.error += quadrature.error;
    return value;
  }

  pivot(x: Vector): bool {
    const problem = this.problem;
    const fewer = this.rows.problem;
    let moved = false;
    // The axes of two factors hold a copy of their columns.
    for (let c = 0; c < problem.components.length && problem.factors.length == 1; c++) {
      const first = problem.components[c].first;
      fewer.x.copy(x, this.size);
      if (fewer != problem) fewer.components[c].pivot(fewer.x.from(first));
      if (problem.components[c].pivot(x.from(first))) moved = true;
    }
    return moved;
  }

  findEffects(): Effects | null {
    const mode = this.mode;
    const series = this.series;
    const effects = new Effects(this.problem);
    mode.prepare();
    for (let g = 0; g < this.problem.order.groups; g++) {
      if (series && series.findMode(g)) {
        effects.mode(0, g)[0] = series.peak;
        effects.covariance(0, g)[0] = series.spread * series.spread;
        continue;
      }
      mode.findHighest(g, 1e-13, Need.Mode);
      effects.writeGroup(g, mode.u, mode.spread, mode.q);
    }
    return effects;
  }
}
