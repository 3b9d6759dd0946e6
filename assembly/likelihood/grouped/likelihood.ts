import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { Accuracy, shareOf } from "../accuracy";
import { Effects } from "../crossed/effects";
import { LAST_DECREMENT, Likelihood, Method } from "../likelihood";
import { pooled } from "../pooled";
import { GroupDerivatives } from "./derivatives";
import { GroupMode } from "./mode";
import { PoissonQuadrature } from "./poisson";
import { GroupQuadrature } from "./quadrature";
import { hasSeries, NbinomSeries } from "./series";

/**
 * The error that a group's rule may have and still give its Hessian, as a share of the tolerance of the whole value: so much
 * for each group, up to the second figure. With few groups the information is nearly singular, which magnifies its errors.
 */
const SLACK_PER_GROUP = 3e-3;
const MOST_SLACK = 0.5;
/** The error estimates of a few groups can be low by half, with too few others to make up for it. */
const SPARE_SHARES = 20;
/** From this many effects, the nodes cost more than going through a group twice does. */
const MANY_EFFECTS = 3;
/** `PoissonQuadrature` holds a group's rows all at once. */
const MOST_HALVED_ROWS = 4096;

/**
 * One grouping factor with any effects, in either part, and any family, by quadrature.
 *
 * The errors of the groups add up in the value, but only average in the Hessian, which costs most. So with many effects
 * a rough rule gives the Hessian and leads the search, and a fine one then gives the value and the gradient.
 */
@final
export class GroupedLikelihood extends Likelihood {
  private mode!: GroupMode;
  private rough!: GroupQuadrature;
  private fine!: GroupQuadrature;
  private slopes!: Vector;
  /** What remained to be gained when rules were last cut back. */
  private shrunkAt: f64 = Infinity;
  private series: NbinomSeries | null = null;
  private derivatives!: GroupDerivatives;

  constructor(original: Problem, accuracy: Accuracy) {
    super(original, accuracy, Method.Quadrature, true, hasSeries(original) ? original : pooled(original));
    const problem = this.rows.problem;
    const mode = new GroupMode(problem, problem.factors.length);
    const groups = problem.order.groups;
    const rough = new GroupQuadrature(mode, accuracy, shareOf(groups), mode.q >= MANY_EFFECTS);
    this.mode = mode;
    this.rough = rough;
    if (mode.q < MANY_EFFECTS) this.fine = rough;
    else if (problem.family.collapses && !problem.input.twoPart && problem.order.largest <= MOST_HALVED_ROWS)
      this.fine = new PoissonQuadrature(mode, accuracy, 0);
    else this.fine = new GroupQuadrature(mode, accuracy, 0);
    this.slopes = Vector.create(mode.q);
    this.derivatives = new GroupDerivatives(rough, this.rows, false);
    if (hasSeries(problem)) {
      this.series = new NbinomSeries(mode, accuracy, this.rows);
      this.rows.tallyCounts();
    }
    this.rows.addsNotZero = !mode.factor.movesZeros;
    if (mode.q >= MANY_EFFECTS || problem.factors.length > 1) this.roughUntil = LAST_DECREMENT;
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const mode = this.mode;
    const rough = this.rough;
    const groups = this.problem.order.groups;
    let total = 0.0;
    mode.prepare();
    // Cutting rules back more often could undo, again and again, the growth that a step asks for.
    const shrinks = (!this.exact || this.accuracy.tightened) && this.remaining < 0.5 * this.shrunkAt;
    if (shrinks || this.accuracy.relaxed) this.shrunkAt = this.remaining;
    this.rows.clearScores();
    const twice = this.fine != rough;
    if (twice) {
      rough.slack = min(SLACK_PER_GROUP * groups, MOST_SLACK) * this.tolerance;
      this.fine.share = this.exact ? 1 / (groups + SPARE_SHARES) : rough.share;
    }
    for (let g = 0; g < groups && isFinite(total); g++) {
      const quick = this.series ? this.series!.integrate(g, rough.allowed, gradient, information) : NaN;
      if (!isNaN(quick)) {
        total += quick;
        continue;
      }
      // The nodes need only be centred roughly.
      mode.centre(g, 1e-2);
      if (mode.count == 0) continue;
      if (shrinks) rough.shrink(g);
      const value = rough.integrate(g, Need.Hessian);
      const refines = twice && rough.error > this.fine.allowed;
      this.derivatives.find(g);
      this.addDerivatives(refines ? Vector.none() : gradient, information);
      total += refines ? this.integrateFinely(g, gradient) : value;
      this.accuracy.error += refines ? this.fine.error : rough.error;
    }
    return total;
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

  private addDerivatives(gradient: Vector, information: Vector): void {
    const derivatives = this.derivatives;
    const index = derivatives.local.index;
    for (let j = 0, size = derivatives.local.size; j < size; j++) {
      const column = information.from(index[j] * this.problem.slots);
      if (gradient.exists) gradient.add(index[j], derivatives.score[j]);
      for (let i = j; i < size; i++) column.add(index[i], -derivatives.hessian[i + j * size]);
    }
  }

  private integrateFinely(group: i32, gradient: Vector): f64 {
    const fine = this.fine;
    const local = this.derivatives.local;
    fine.follow(this.rough, group);
    const value = fine.integrate(group, this.problem.blocks.length > 1 ? Need.Hessian : Need.Mode);
    fine.addScores(this.rows, gradient, this.slopes);
    // The score is E[h_theta - A h_u].
    for (let a = 0; a < this.mode.q; a++) {
      const regression = this.derivatives.regression.from(a * local.size);
      for (let j = 0; j < local.size; j++) gradient.add(local.index[j], -regression[j] * this.slopes[a]);
    }
    return value;
  }
}
