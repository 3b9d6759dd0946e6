import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { Accuracy, shareOf } from "../accuracy";
import { Effects } from "../crossed/effects";
import { LAST_DECREMENT, Likelihood, Method, MOST_GROUP_ERROR } from "../likelihood";
import { pooled } from "../pooled";
import { Anchor } from "./anchor";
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
/** Errors of this much in each group, over the root of their number, move the maximum by about a tenth of a standard error. */
const LEADING_ERROR = 0.1;
/** A search that has left the leading rule would be led back to that rule's maximum, so it returns only from this decrement. */
const ASTRAY = 5.0;
/** Each step that gains too little may have been misled by that rule, and leaves it this share of its error. */
const STALLED = 0.7;
/** Away from the maximum, the curvature in many variances is near 0 along some direction, and would send a step far off. */
const FIRST_STEP = 0.1;
/** `PoissonQuadrature` holds a group's rows all at once. */
const MOST_HALVED_ROWS = 4096;

/**
 * One grouping factor with any effects, in either part, and any family, by quadrature.
 *
 * The errors of the groups add up in the value, but only average in the Hessian, which costs most. So many effects have
 * three rules. The roughest leads the search. Near the maximum, a finer one gives the Hessian and the finest the value and
 * the gradient, and the last steps are taken from that `Anchor`.
 */
@final
export class GroupedLikelihood extends Likelihood {
  private mode!: GroupMode;
  /** Each with the rule that it works on. With few effects, the three rules are one. */
  private leading!: GroupDerivatives;
  private exactly!: GroupDerivatives;
  private fine!: GroupQuadrature;
  private anchor: Anchor | null = null;
  /** Whether the pass under way is on the leading rule. */
  private leads: bool = true;
  private slopes!: Vector;
  /** What remained to be gained when rules were last cut back. */
  private shrunkAt: f64 = Infinity;
  private series: NbinomSeries | null = null;

  constructor(original: Problem, accuracy: Accuracy) {
    super(original, accuracy, Method.Quadrature, true, hasSeries(original) ? original : pooled(original));
    const problem = this.rows.problem;
    const mode = new GroupMode(problem, problem.factors.length);
    const many = mode.q >= MANY_EFFECTS;
    const leading = new GroupQuadrature(mode, accuracy, shareOf(problem.order.groups), many);
    this.mode = mode;
    this.leading = new GroupDerivatives(leading, this.rows);
    if (many) {
      const halves = problem.family.collapses && !problem.input.twoPart && problem.order.largest <= MOST_HALVED_ROWS;
      const share = 1.0 / (problem.order.groups + SPARE_SHARES);
      this.exactly = new GroupDerivatives(new GroupQuadrature(mode, accuracy, 0), this.rows);
      this.fine = halves ? new PoissonQuadrature(mode, accuracy, share) : new GroupQuadrature(mode, accuracy, share);
      this.firstStep = FIRST_STEP;
      this.anchor = new Anchor(this);
      this.slopes = Vector.create(mode.q);
    }
    if (hasSeries(problem)) {
      this.series = new NbinomSeries(mode, accuracy, this.rows);
      this.rows.tallyCounts();
    }
    this.rows.addsNotZero = !mode.factor.movesZeros;
    if (many || problem.factors.length > 1) this.roughUntil = LAST_DECREMENT;
  }

  protected differentiate(x: Vector, gradient: Vector): f64 {
    const anchor = this.anchor;
    const accuracy = this.accuracy;
    this.leads = true;
    if (anchor) this.roughUntil = this.exact && this.remaining > 0 ? ASTRAY : LAST_DECREMENT;
    if (!anchor || !this.exact) return super.differentiate(x, gradient);
    const searching = this.remaining > 0 && !accuracy.frozen;
    if (searching) {
      const near = anchor.reaches(x);
      accuracy.frozen = near;
      super.differentiate(x, gradient);
      accuracy.frozen = false;
      const carried = near ? anchor.carry(gradient) : NaN;
      if (!isNaN(carried)) return carried;
      anchor.rough.copy(this.information, this.size * this.size);
      accuracy.error = 0;
    }
    this.leads = false;
    const value = super.differentiate(x, gradient);
    if (searching) anchor.drop(x, value, gradient);
    return value;
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const mode = this.mode;
    const derivatives = this.leads ? this.leading : this.exactly;
    const quadrature = derivatives.quadrature;
    const groups = this.problem.order.groups;
    let total = 0.0;
    mode.prepare();
    // Cutting rules back more often could undo, again and again, the growth that a step asks for.
    const shrinks = (!this.exact || this.accuracy.tightened) && this.remaining < 0.5 * this.shrunkAt;
    if (shrinks || this.accuracy.relaxed) this.shrunkAt = this.remaining;
    this.rows.clearScores();
    if (!this.leads) quadrature.slack = min(SLACK_PER_GROUP * groups, MOST_SLACK) * this.tolerance;
    // The leading rule keeps no memory, or one wild step would slow all that follow.
    const afresh = this.leads && !!this.anchor && !this.accuracy.frozen;
    if (afresh) {
      this.anchor!.lift();
      if (this.remaining > ASTRAY || quadrature.slack == 0)
        quadrature.slack = min(LEADING_ERROR / sqrt(f64(groups)), MOST_GROUP_ERROR);
      else if (!shrinks) quadrature.slack *= STALLED;
    }
    for (let g = 0; g < groups && isFinite(total); g++) {
      const quick = this.series ? this.series!.integrate(g, quadrature.allowed, gradient, information) : NaN;
      if (!isNaN(quick)) {
        total += quick;
        continue;
      }
      // The nodes need only be centred roughly.
      mode.centre(g, 1e-2);
      if (mode.count == 0) continue;
      if (afresh) quadrature.restart(g);
      else if (shrinks) quadrature.shrink(g);
      if (!this.leads) quadrature.follow(this.leading.quadrature, g);
      const value = quadrature.integrate(g, Need.Hessian);
      const refines = !this.leads && quadrature.error > this.fine.allowed;
      derivatives.find(g);
      derivatives.addTo(refines ? Vector.none() : gradient, information);
      total += refines ? this.integrateFinely(g, gradient) : value;
      this.accuracy.error += refines ? this.fine.error : quadrature.error;
    }
    if (afresh) this.accuracy.changed = false;
    return total;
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
    if (moved && this.anchor) this.anchor!.lift();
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

  private integrateFinely(group: i32, gradient: Vector): f64 {
    const fine = this.fine;
    const local = this.exactly.local;
    fine.follow(this.exactly.quadrature, group);
    const value = fine.integrate(group, this.problem.blocks.length > 1 ? Need.Hessian : Need.Mode);
    fine.addScores(this.rows, gradient, this.slopes);
    // The score is E[h_theta - A h_u].
    for (let a = 0; a < this.mode.q; a++) {
      const regression = this.exactly.regression.from(a * local.size);
      for (let j = 0; j < local.size; j++) gradient.add(local.index[j], -regression[j] * this.slopes[a]);
    }
    return value;
  }
}
