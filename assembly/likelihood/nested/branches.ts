import { Buckets } from "../../core/buckets";
import { even, mul, splat, sub } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { addScaled, dot } from "../../linalg/level1";
import {
  asBlock,
  asColumn,
  asMatrix,
  asSquare,
  columnsOf,
  dataOf,
  Matrix,
  rowsOf,
  transposed,
} from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { logFast } from "../../math/log";
import { Accuracy, AUTOMATIC, shareOf } from "../accuracy";
import { tripleDot } from "../grouped/mode";
import { balance, normalise } from "../grouped/weights";
import { hermiteLogWeights, hermiteNodes } from "../hermite";
import { addLower, SHIFT, Sums } from "./sums";
import { informationOf, Tier } from "./tier";

/** The Hessian needs fourth moments. */
const LEAST_NODES = 3;
/** The decrement at which a mode is near enough to centre a rule on. */
const ROUGHLY = 0.1;
/** A mode is predicted, and not searched for, while the tier below it has shifted by less than this. */
const NEAR = 0.4;
/** Differences of the gradient need a mode that follows the shift closely. */
const CLOSELY = 1e-7;

/** The levels of factor f, each integrated over its intercept with the tier below evaluated at every node. */
@final
export class Branches extends Tier {
  private readonly lengths: Indices;
  private readonly rules: Indices;
  /** Per unit: its last mode, minus the curvature of the tier below there, and the shift that they were found at. */
  private readonly modes: Vector;
  private readonly curvatures: Vector;
  private readonly shifts: Vector;
  /** The evaluation in which it was found, and the error that the unit's rule last left of its own. */
  private readonly found: Indices;
  private readonly errors: Vector;
  private readonly space: Scratch = new Scratch();
  private readonly bendSpace: Scratch = new Scratch();

  constructor(
    private readonly problem: Problem,
    private readonly accuracy: Accuracy,
    private readonly sums: Sums,
    private readonly f: i32,
    private readonly children: Buckets,
    private readonly below: Tier,
  ) {
    super();
    const units = problem.factors[f].levels;
    this.lengths = Indices.create(units);
    this.rules = Indices.create(units);
    this.modes = Vector.create(units);
    this.curvatures = Vector.create(units);
    this.shifts = Vector.create(units);
    this.found = Indices.create(units);
    this.errors = Vector.create(units);
    this.rules.fill(accuracy.initial(LEAST_NODES), units);
    for (let unit = 0; unit < units; unit++) {
      for (let c = children.starts[unit]; c < children.starts[unit + 1]; c++)
        this.lengths.add(unit, below.length(children.items[c]));
    }
  }

  columns(): i32 {
    return this.sums.size;
  }

  announce(unit: i32): void {
    const children = this.children;
    for (let c = children.starts[unit]; c < children.starts[unit + 1]; c++) this.below.announce(children.items[c]);
  }

  length(unit: i32): i32 {
    return this.lengths[unit];
  }

  prepare(): f64 {
    return this.below.prepare();
  }

  finish(information: Vector): void {
    this.below.finish(information);
  }

  settle(unit: i32, record: Vector): void {
    for (let c = this.children.starts[unit]; c < this.children.starts[unit + 1]; c++) {
      const child = this.children.items[c];
      this.below.settle(child, record);
      record = record.from(this.below.length(child));
    }
  }

  integrate(units: Indices, count: i32, shift: f64, totals: Vector, records: Vector): f64 {
    let value = 0.0;
    this.slope = this.information = 0;
    for (let k = 0; k < count; records = records.from(this.lengths[units[k++]])) {
      value += this.integrateUnit(units[k], shift, totals, records);
    }
    return value;
  }

  private integrateUnit(unit: i32, shift: f64, totals: Vector, record: Vector): f64 {
    const accuracy = this.accuracy;
    const factors = this.problem.factors;
    const sigma = factors[this.f].root[0];
    const sums = this.sums;
    if (accuracy.relaxed && this.found[unit] != accuracy.evaluations) this.rules[unit] = accuracy.initial(LEAST_NODES);
    const centre = this.centre(unit, shift, sigma);
    const width = 1 / sqrt(precision(sigma, this.curvatures[unit]));
    const head = sums.length(this.below.columns());
    const height = head + this.lengths[unit];
    const allowed = accuracy.budget * shareOf(f64(factors.length) * factors[this.f].levels);
    // When the budget has just been cut, the last error already says whether the rule will do.
    if (accuracy.tightened) this.rules[unit] = accuracy.refined(this.rules[unit], this.errors[unit], allowed, false);
    while (true) {
      const count = this.rules[unit];
      const size = even(count);
      const nodes = hermiteNodes(count);
      const weights = this.space.take(i64(height + 4) * size + height);
      const u = weights.from(size);
      const slopes = u.from(size);
      const axisSlopes = slopes.from(size);
      const records = axisSlopes.from(size);
      weights.fill(0, 4 * size);
      weights.copy(hermiteLogWeights(count), size);
      for (let k = 0; k < count; k++) {
        u[k] = centre + width * nodes[k];
        weights.add(k, this.sumChildren(unit, shift + sigma * u[k], records.from(k * height)) - 0.5 * u[k] * u[k]);
        slopes[k] = this.below.slope;
        axisSlopes[k] = width * (sigma * slopes[k] - u[k]);
      }
      const value = normalise(weights, size) + logFast(width);
      const error = accuracy.estimate(
        dot(weights, axisSlopes, count),
        tripleDot(weights, axisSlopes, nodes, count) + 1,
        count,
      );
      // The errors of the tier below show here as well, and more nodes here would not cure them.
      let inherited = 0.0;
      for (let k = 0; k < count; k++) inherited += weights[k] * records[k * height];
      this.errors[unit] = error - 0.1 * inherited - 1e-14 * abs(value);
      this.rules[unit] = accuracy.refined(count, this.errors[unit], allowed, false);
      if (this.rules[unit] > count) continue;

      this.information += informationOf(sigma, this.curvatures[unit], weights, u, count);
      balance(weights, axisSlopes, count);
      this.slope += dot(weights, slopes, count);
      const means = records.from(height * count);
      means.fill(0, height);
      addProduct(asColumn(means, height), asMatrix(records, height, count), asColumn(weights, count));
      record.copy(means.from(head), this.lengths[unit]);
      addScaled(totals, 1, means, head);
      totals.add(0, error);
      sums.gradient(totals).add(this.f + 1, tripleDot(weights, u, slopes, count));
      if (sums.curved) this.addBends(asMatrix(records, height, count), means, weights, u, sums.hessian(totals));
      return value;
    }
  }

  /**
   * What the Hessian has beside the mean of that of the tier below, as in `GroupDerivatives`. The shift below is
   * shift + sigma u, so a derivative in sigma is u times that in the shift. Overwrites the gradients of the `nodes`.
   */
  private addBends(nodes: Matrix, means: Vector, weights: Vector, u: Vector, hessian: Vector): void {
    const sums = this.sums;
    const size = sums.size;
    const own = this.f + 1;
    const sigma = this.problem.factors[this.f].root[0];
    const count = columnsOf(nodes);
    const height = rowsOf(nodes);
    const weighted = this.bendSpace.take(size * (count + 3) + 1);
    const mixed = weighted.from(size * (count + 1) + 1);
    const centre = mixed.from(size);
    const scores = sums.gradient(dataOf(nodes));
    mixed.fill(0, 2 * size);
    let twice = 0.0;
    for (let k = 0; k < count; k++) {
      const withShift = scores.from(k * height + size);
      addScaled(mixed, weights[k] * u[k], withShift, size);
      twice += weights[k] * u[k] * u[k] * withShift[SHIFT];
    }
    for (let j = 0; j < size; j++) addLower(hessian, size, own, j, j == own ? twice : mixed[j]);

    // From here `mixed` is the mean second derivative in each parameter and u.
    const withU = sigma * mixed[SHIFT] + sums.gradient(means)[SHIFT];
    for (let j = 0; j < size; j++) mixed[j] = sigma * sums.hessian(means)[j];
    mixed[own] = withU;
    const curvature = 1 - sigma * mixed[SHIFT];
    const inverse = curvature > 0.1 ? 1 / curvature : 0;
    for (let k = 0; k < count; k++) {
      const score = scores.from(k * height);
      score[own] = u[k] * score[SHIFT];
      addScaled(score, inverse * (sigma * score[SHIFT] - u[k]), mixed, size);
      addScaled(centre, weights[k], score, size);
    }
    // One product adds the covariance of the scores, and with one more column, what moving u adds.
    for (let k = 0; k <= count; k++) {
      const score = scores.from(k * height);
      const weight = splat(k < count ? weights[k] : inverse);
      for (let j = 0; j < size; j += 2) {
        const centred = k < count ? sub(score.pair(j), centre.pair(j)) : mixed.pair(j);
        score.setPair(j, centred);
        weighted.setPair(j + k * size, mul(weight, centred));
      }
    }
    addProduct(
      asSquare(hessian, size),
      asMatrix(weighted, size, count + 1),
      transposed(asBlock(scores, size, count + 1, height)),
    );
  }

  /** Where to centre a unit's rule. */
  private centre(unit: i32, shift: f64, sigma: f64): f64 {
    const accuracy = this.accuracy;
    const top = this.f + 1 == this.problem.factors.length;
    if (accuracy.nodes != AUTOMATIC) {
      // While rules are frozen, the top tier's nodes can simply stay put.
      if (!top || !accuracy.frozen) this.findMode(unit, shift, sigma, top ? ROUGHLY : CLOSELY);
    } else if (
      this.found[unit] != accuracy.evaluations ||
      abs(shift - this.shifts[unit]) > NEAR * precision(sigma, this.curvatures[unit])
    ) {
      this.findMode(unit, shift, sigma, ROUGHLY);
    }
    return this.predictMode(unit, shift, sigma);
  }

  /** To first order, from the last that was found. */
  private predictMode(unit: i32, shift: f64, sigma: f64): f64 {
    const curvature = this.curvatures[unit];
    return this.modes[unit] - ((shift - this.shifts[unit]) * sigma * curvature) / precision(sigma, curvature);
  }

  /** Newton's method, kept within the bracket that the signs of the slopes have given so far. */
  private findMode(unit: i32, shift: f64, sigma: f64, tolerance: f64): void {
    const curved = this.sums.curved;
    this.sums.setCurved(false);
    const record = this.space.take(this.sums.length(0) + this.lengths[unit]);
    let curvature = this.curvatures[unit];
    let u = this.predictMode(unit, shift, sigma);
    let low = -Infinity;
    let high = Infinity;
    for (let iteration = 0; iteration < 100; iteration++) {
      this.sumChildren(unit, shift + sigma * u, record);
      curvature = this.below.information;
      const slope = sigma * this.below.slope - u;
      const step = slope / precision(sigma, curvature);
      if (slope > 0) low = u;
      else high = u;
      u += step / max(1, 0.5 * abs(sigma * step));
      if (!(step * slope > tolerance)) break;
      if (u <= low || u >= high) u = 0.5 * (low + high);
    }
    this.sums.setCurved(curved);
    const found = isFinite(u + curvature);
    this.modes[unit] = found ? u : 0;
    this.curvatures[unit] = found ? curvature : 0;
    this.shifts[unit] = shift;
    this.found[unit] = this.accuracy.evaluations;
  }

  /** Sums the unit's children at one shift, writing their totals and then their records. */
  private sumChildren(unit: i32, shift: f64, target: Vector): f64 {
    const first = this.children.starts[unit];
    const count = this.children.starts[unit + 1] - first;
    const head = this.sums.length(this.below.columns());
    target.fill(0, head);
    const value = this.below.integrate(this.children.items.from(first), count, shift, target, target.from(head));
    this.sums.gradient(target)[SHIFT] = this.below.slope;
    return value;
  }
}

/** Minus the second derivative of the log-integrand in u. A mixture may make the data's part negative. */
function precision(sigma: f64, curvature: f64): f64 {
  return max(1 + sigma * sigma * curvature, 0.5);
}
