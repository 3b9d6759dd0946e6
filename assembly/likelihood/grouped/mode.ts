import { madd, splat, total } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { Densities } from "../../design/densities";
import { Problem } from "../../design/problem";
import { Cells, Need } from "../../families/cells";
import { addScaled, dot, scale, sum } from "../../linalg/level1";
import { logFast } from "../../math/log";
import { Axes } from "./axes";
import { factorAndSpread } from "./small";

/** No step moves a row's predictor further than this. */
const LONGEST_STEP = 4.0;
/** From far above its count, a log mean falls by 1 a step. */
const MOST_STEPS = 200;

/** The mode of h(u) = sum of log-densities - u'u / 2, one group of the leading factor at a time. */
@final
export class GroupMode {
  readonly factor: Axes;
  readonly q: i32;
  /** Every row's predictor without the group's effects, and a constant added to it. */
  eta: Vector;
  shift: f64 = 0;

  /** The current group's rows. */
  first: i32 = 0;
  count: i32 = 0;
  /** Its rows of Z L, with the factor's stride. */
  loadings: Vector = Vector.none();
  u: Vector = Vector.none();
  /** h, its gradient, and the Cholesky factor R of minus its Hessian. */
  value: f64 = 0;
  readonly gradient: Vector;
  readonly root: Vector;
  /** R^-T, upper triangular: u + `spread` x has independent standard x under the normal approximation. */
  readonly spread: Vector;
  /** Whether `cells` holds third derivatives, by which a rule may be bent. */
  bends: bool = false;

  private readonly densities: Densities;
  private readonly modes: Vector;
  private readonly step: Vector;
  /** Another place to climb from, then the mode to come back to. */
  private readonly start: Vector;
  private allLoadings: Vector = Vector.none();

  /** It takes the effects of the problem's first `factors`. */
  constructor(
    readonly problem: Problem,
    factors: i32 = 1,
  ) {
    const axes = new Axes(factors > 1 ? problem.factors : [problem.factors[0]]);
    const q = axes.q;
    this.factor = axes;
    this.q = q;
    this.eta = problem.eta;
    this.gradient = Vector.create(q);
    this.root = Vector.create(q * q);
    this.spread = Vector.create(q * q);
    this.densities = new Densities(problem, problem.order.largest + 1, axes.movesZeros);
    this.modes = Vector.create(i64(problem.order.groups) * q);
    this.step = Vector.create(q);
    this.start = Vector.create(2 * q);
    if (axes.movesZeros) this.densities.zeta = Vector.create(problem.rows + 1);
  }

  /** The group's rows at the last point evaluated. */
  @inline get cells(): Cells {
    return this.densities.cells;
  }


  @inline loading(a: i32): Vector {
    return this.loadings.from(a * this.factor.stride);
  }

  /** The group's rows of column a of Z. */
  @inline effect(a: i32): Vector {
    return this.factor.effect(a).from(this.first);
  }

  /** Minus the second derivative of the group's log-densities along a shift of all its predictors. */
  get information(): f64 {
    return abs(sum(this.cells.d2, this.count));
  }

  /** Call when the parameters have changed. */
  prepare(): void {
    this.allLoadings = this.factor.loadings();
  }

  /**
   * Newton's method from the group's last mode, until the decrement is below `precision`. Everything is left at the last
   * point evaluated.
   */
  find(group: i32, precision: f64, need: Need): void {
    const q = this.q;
    const starts = this.problem.order.starts;
    const u = this.modes.from(group * q);
    this.bends = false;
    this.first = starts[group];
    this.count = starts[group + 1] - this.first;
    this.loadings = this.allLoadings.from(this.first);
    this.u = u;
    this.evaluate(need);
    // A mode left by far-off parameters can be a much worse start than none.
    if (!(this.value > -1e4) && dot(u, u, q) != 0) this.restartIfBetter(need);
    for (let iteration = 0, previous = Infinity; ; iteration++) {
      this.factorise();
      const decrement = this.findStep();
      if (!(decrement > precision) || (decrement < 1e-9 && decrement > 0.1 * previous) || iteration == MOST_STEPS)
        break;
      previous = decrement;
      const before = this.value;
      this.climb(decrement, need);
      // Far out, rounding can swamp the densities. A step that gained nothing is then the last.
      if (decrement > 1e-2 && !(this.value > before + 1e-4 * min(decrement, 1))) iteration = MOST_STEPS - 1;
    }
  }

  /** Newton's step. Returns its decrement. */
  private findStep(): f64 {
    const step = this.step;
    const gradient = this.gradient;
    let decrement = 0.0;
    for (let b = 0, q = this.q; b < q; b++) {
      const axis = this.spread.from(b * q);
      let along = 0.0;
      for (let a = 0; a <= b; a++) along += axis[a] * gradient[a];
      step[b] = 0;
      for (let a = 0; a <= b; a++) step.add(a, along * axis[a]);
      decrement += along * along;
    }
    return decrement;
  }

  /** Finds where a rule's nodes should lie: at the highest peak, with the step that `find` leaves also taken. */
  centre(group: i32, precision: f64): void {
    this.findHighest(group, precision, Need.Third);
    addScaled(this.u, 1, this.step, this.q);
    // A rule that may have two peaks to cover is left straight.
    this.bends = !this.allZerosOfMixture;
  }

  /**
   * Where the counts are far from what the other groups suggest, a density that is not log-concave gives h two peaks: one
   * near 0, which blames the family's tail or its zero component, and one where the group's effect explains the counts.
   */
  findHighest(group: i32, precision: f64, need: Need): void {
    this.find(group, precision, need);
    if (this.count == 0 || (this.problem.family.logConcave && !this.allZerosOfMixture)) return;
    const q = this.q;
    const start = this.start;
    // The shortest move that makes the group's means add up to its counts, or to a fraction of a count.
    const gap = this.gapToCounts();
    for (let a = 0; a < q; a++) start[a] = a < this.factor.split ? sum(this.loading(a), this.count) / this.count : 0;
    scale(start, gap / (dot(start, start, q) + 1e-6), q);
    addScaled(start, 1, this.u, q);
    this.tryStart(group, precision, need);
    start.fill(0, q);
    this.tryStart(group, precision, need);
  }

  private gapToCounts(): f64 {
    const problem = this.problem;
    const counts = sum(problem.y.from(this.first), this.count) + 0.3;
    if (!problem.family.hasTrials) return logFast(counts / sum(this.cells.mean, this.count));
    const trials = problem.trials.exists ? sum(problem.trials.from(this.first), this.count) : this.count;
    return problem.family.link.apply(counts / (trials + 0.6)) - logFast(sum(this.cells.mean, this.count) / this.count);
  }

  get allZerosOfMixture(): bool {
    const problem = this.problem;
    return problem.mixture && sum(problem.y.from(this.first), this.count) == 0;
  }

  /** Climbs from `start` if that is well away from the mode and not hopelessly low, and keeps the higher peak. */
  private tryStart(group: i32, precision: f64, need: Need): void {
    const q = this.q;
    const found = this.start.from(q);
    const peak = this.value;
    let distance = 0.0;
    for (let b = 0; b < q; b++) {
      let entry = 0.0;
      for (let a = b; a < q; a++) entry += this.root[a + b * q] * (this.start[a] - this.u[a]);
      distance += entry * entry;
    }
    if (!(distance > 4)) return;
    found.copy(this.u, q);
    this.u.copy(this.start, q);
    this.evaluate(need);
    // On the slope of the peak already found, h has fallen by about half the squared distance.
    if (this.value > peak - 0.25 * min(distance, 100)) this.find(group, precision, need);
    if (this.value > peak + 0.1) return;
    this.u.copy(found, q);
    this.find(group, precision, need);
  }

  private restartIfBetter(need: Need): void {
    const before = this.value;
    this.step.copy(this.u, this.q);
    this.u.fill(0, this.q);
    this.evaluate(need);
    if (!(before > this.value)) return;
    this.u.copy(this.step, this.q);
    this.evaluate(need);
  }

  private climb(decrement: f64, need: Need): void {
    const q = this.q;
    const step = this.step;
    const before = this.value;
    if (decrement > 1) {
      let reach = 0.0;
      for (let i = 0; i < this.count; i++) {
        let change = 0.0;
        for (let a = 0; a < q; a++) change += this.loading(a)[i] * step[a];
        reach = max(reach, abs(change));
      }
      scale(step, min(1, LONGEST_STEP / reach), q);
    }
    addScaled(this.u, 1, step, q);
    this.evaluate(need);
    // Near the mode, values differ by less than their rounding; there a step is bad only if the slope says so too.
    for (let attempt = 0; attempt < 12 && !(this.value >= before); attempt++) {
      if (decrement < 1e-2 && abs(dot(this.gradient, step, q)) < 0.5 * decrement) return;
      if (decrement < 1e-9) return;
      scale(step, 0.5, q);
      addScaled(this.u, -1, step, q);
      this.evaluate(need);
    }
  }

  private evaluate(need: Need): void {
    const q = this.q;
    const split = this.factor.split;
    const count = this.count;
    const cells = this.cells;
    const u = this.u;
    this.predict(this.eta, this.shift, 0, split, cells.eta);
    if (split < q) this.predict(this.problem.zeta, 0, split, q, this.densities.zeta.from(this.first));
    this.densities.evaluateRows(this.first, count, split < q ? max(need, Need.Hessian) : need);
    let value = sum(cells.value, count);
    for (let a = 0; a < q; a++) {
      value -= 0.5 * u[a] * u[a];
      this.gradient[a] = dot(this.loading(a), a < split ? cells.d1 : cells.dz, count) - u[a];
    }
    this.value = value;
  }

  /** One part's predictor, which the axes `from` .. `to` move. */
  predict(fixed: Vector, shift: f64, from: i32, to: i32, target: Vector): void {
    const base = fixed.from(this.first);
    const u = this.u;
    const stride = this.factor.stride;
    const loadings = this.loadings;
    for (let i = 0, count = this.count; i < count; i += 2) {
      let predictor = f64x2.add(base.pair(i), splat(shift));
      for (let a = from; a < to; a++) predictor = madd(loadings.pair(i + a * stride), u.both(a), predictor);
      target.setPair(i, predictor);
    }
  }

  /** Where a mixture makes h convex, the rows that do so are given the opposite sign, which still leads uphill. */
  private factorise(): void {
    const cells = this.cells;
    this.addCurvature(cells.d2, cells.d1z, cells.dzz);
    if (factorAndSpread(this.root, this.q, this.q, this.spread)) return;
    for (let i = 0; i < this.count; i++) {
      cells.eta[i] = -abs(cells.d2[i]);
      if (!this.factor.movesZeros) continue;
      cells.d1z[i] = 0;
      cells.dzz[i] = -abs(cells.dzz[i]);
    }
    this.addCurvature(cells.eta, cells.d1z, cells.dzz);
    if (factorAndSpread(this.root, this.q, this.q, this.spread)) return;
    this.root.fill(NaN, this.q * this.q);
    for (let b = 0; b < this.q; b++) this.spread.from(b * this.q).fill(NaN, b + 1);
  }

  private addCurvature(d2: Vector, d1z: Vector, dzz: Vector): void {
    const split = this.factor.split;
    const q = this.q;
    const count = this.count;
    for (let b = 0; b < q; b++) {
      for (let a = b; a < q; a++)
        this.root[a + b * q] =
          f64(a == b) - tripleDot(this.loading(a), this.loading(b), a < split ? d2 : b < split ? d1z : dzz, count);
    }
  }
}

/** The sum of a b c. */
export function tripleDot(a: Vector, b: Vector, c: Vector, count: i32): f64 {
  let pairs = splat(0);
  for (let i = 0; i + 1 < count; i += 2) pairs = madd(f64x2.mul(a.pair(i), b.pair(i)), c.pair(i), pairs);
  const last = count - 1;
  return total(pairs) + (count & 1 ? a[last] * b[last] * c[last] : 0);
}
