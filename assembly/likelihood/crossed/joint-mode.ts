import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { addScaled, dot, largest, scale } from "../../linalg/level1";
import { GroupIntegral } from "./elimination";
import { Remainder } from "./remainder";

/** No step moves a row's predictor further than this. */
const LONGEST_STEP = 4.0;
/** A start this many times worse than the best mode was left by far-off parameters, and 0 is a better one. */
const HOPELESS = 100.0;
const MOST_STALLS = 8;

/** The maximum over v of J = sum of F - v'v / 2, by Newton's method from the last maximum. */
@final
export class JointMode {
  readonly v: Vector;
  /** Every row's predictor without the leading factor, and F' there. */
  readonly eta: Vector;
  readonly slopes: Vector;
  /** The gradient of J that is left. */
  readonly gradient: Vector;
  /** Its Newton decrement. */
  decrement: f64 = 0;
  /** What the leading factor's `prepare` returned there. */
  shared: f64 = 0;
  private readonly step: Vector;
  private factored: bool = false;
  /** Whether the last factorisation was of S itself, which away from the mode of a mixture may not be positive definite. */
  private exact: bool = false;
  private error: f64 = 0;
  /** The highest J at any mode so far. */
  private best: f64 = -Infinity;

  constructor(
    private readonly problem: Problem,
    readonly remainder: Remainder,
  ) {
    this.v = Vector.create(remainder.size);
    this.eta = Vector.create(problem.rows);
    this.slopes = Vector.create(problem.rows);
    this.gradient = Vector.create(remainder.size);
    this.step = Vector.create(remainder.size);
  }

  /**
   * Goes on until the Newton decrement is below `tolerance`, and leaves S factored there. Returns whether it got there.
   * `near`: whether the parameters are close to the last ones.
   */
  find(leading: GroupIntegral, tolerance: f64, near: bool): bool {
    // An old factor is good enough to steer a first short step by, and if costly, for as long as it gains a digit a step.
    const costly = this.remainder.costly;
    const size = this.remainder.size;
    this.remainder.prepare(this.v);
    let fresh = !this.factored || !(near || costly);
    let value = this.sweep(leading, fresh);
    if (!this.factored || !(value > this.best - HOPELESS * (1 + abs(this.best)))) {
      this.v.fill(0, size);
      value = this.sweep(leading, (fresh = true));
    }
    let stalls = 0;
    for (let iteration = 0, previous = Infinity; iteration < 80 && isFinite(value) && this.factored; iteration++) {
      this.step.copy(this.gradient, size);
      this.remainder.matrix.solve(this.step);
      const decrement = dot(this.step, this.gradient, size);
      const slow = decrement > 0.1 * previous;
      if (decrement < tolerance || (slow && fresh && decrement < 1e-7)) {
        if (!fresh) this.sweep(leading, true);
        this.decrement = decrement;
        this.best = max(this.best, value);
        return this.exact;
      }
      previous = decrement;
      const exact = fresh;
      fresh = !costly || slow;
      const before = value;
      value = this.climb(leading, value, decrement, fresh);
      // Rules that are too coarse leave the slopes out of step with the values, and the search circling.
      if (exact && slow && !(value > before + 0.05 * decrement) && ++stalls > MOST_STALLS) break;
      // Far out, rounding can swamp the densities, and then even a true Newton step gains nothing.
      if (exact && decrement > 1e-2 && !(value > before - this.error)) break;
    }
    this.factored = false;
    this.v.fill(0, size);
    return false;
  }

  private climb(leading: GroupIntegral, before: f64, decrement: f64, fresh: bool): f64 {
    const size = this.remainder.size;
    const step = this.step;
    if (decrement > 1) {
      this.eta.fill(0, this.problem.rows);
      this.remainder.addTimes(step, this.eta);
      scale(step, min(1, LONGEST_STEP / largest(this.eta, this.problem.rows)), size);
    }
    const noise = this.error + 1e-12 * abs(before);
    addScaled(this.v, 1, step, size);
    let value = this.sweep(leading, fresh);
    for (let attempt = 0; attempt < 12 && !(value >= before - noise) && decrement > 1e-7; attempt++) {
      if (decrement < 1e-2 && abs(dot(this.gradient, step, size)) < 0.5 * decrement) break;
      scale(step, 0.5, size);
      addScaled(this.v, -1, step, size);
      value = this.sweep(leading, fresh);
    }
    return value;
  }

  /** Returns J and fills its gradient. `fresh`: also assembles and factors S. */
  private sweep(leading: GroupIntegral, fresh: bool, ridge: f64 = 1): f64 {
    const remainder = this.remainder;
    const size = remainder.size;
    this.eta.copy(this.problem.eta, this.problem.rows);
    remainder.addTimes(this.v, this.eta);
    this.shared = leading.prepare(this.eta);
    let value = this.shared - 0.5 * dot(this.v, this.v, size);
    if (fresh) remainder.matrix.reset(ridge);
    this.error = 0;
    for (let g = 0, groups = this.problem.order.groups; g < groups; g++) {
      value += leading.integrate(g, Need.Mode);
      this.error += leading.error;
      leading.writeSlopes(this.slopes);
      if (!fresh) continue;
      leading.describeCurvature();
      remainder.assemble(g, leading);
    }
    this.gradient.fill(0, size);
    addScaled(this.gradient, -1, this.v, size);
    remainder.addTransposed(this.slopes, this.gradient);
    if (!fresh) return value;
    this.factored = remainder.factor();
    this.exact = this.factored && ridge == 1;
    return this.factored || ridge > 1e12 || !isFinite(value) ? value : this.sweep(leading, true, 8 * ridge);
  }
}
