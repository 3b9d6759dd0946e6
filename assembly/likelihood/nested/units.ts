import { even, madd, mul, splat, sub } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { addScaled, dot } from "../../linalg/level1";
import { asColumn, asMatrix } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { logFast } from "../../math/log";
import { Accuracy, AUTOMATIC, shareOf } from "../accuracy";
import { tripleDot } from "../grouped/mode";
import { balance, normalise } from "../grouped/weights";
import { EVEN_NODES, hermiteLogWeights, hermiteNodes, MOST_NODES } from "../hermite";
import { Bends } from "./bends";
import { Shelf } from "./shelf";
import { Sums } from "./sums";
import { Tier } from "./tier";

/** The Hessian needs fourth moments. */
const LEAST_NODES = 3;
/** The decrement at which a mode is near enough to centre a rule on. */
const ROUGHLY = 0.1;
/** A mode is predicted, and not searched for, while the tier below it has shifted by less than this. */
const NEAR = 0.4;
/** Differences of the gradient need a mode that follows the shift closely. */
const CLOSELY = 1e-7;
/** Nodes serve a posterior whose mode is up to this many of its SDs from their centre. */
const MOST_OFFSET = 2.0;
/** They are laid afresh once it lies this far off for the shift in the middle. */
const HUB_OFFSET = 0.5;

/**
 * The levels of factor f, each integrated over its intercept with what lies below it evaluated at every node.
 *
 * What lies below depends only on shift + sigma u. So where the shifts that a unit is asked for move its posterior little,
 * one set of nodes serves them all with other weights, and the cost of a tier adds to that of the next instead of
 * multiplying it.
 */
export abstract class Units extends Tier {
  protected readonly lengths: Indices;
  protected readonly rules: Indices;
  /** Per unit: its last mode, minus the curvature below there, and the shift that they were found at. */
  private readonly modes: Vector;
  protected readonly curvatures: Vector;
  private readonly shifts: Vector;
  /** The evaluation in which it was found, and the most error that the unit's rule left of its own in that one. */
  private readonly found: Indices;
  private readonly errors: Vector;
  protected readonly space: Scratch = new Scratch();
  private readonly nodeSpace: Scratch = new Scratch();
  protected readonly shelf: Shelf;
  private readonly bends: Bends;
  /** Whether a mode at one shift says where to look at the next, as it does where there is one peak. */
  protected predictable: bool = true;

  constructor(
    protected readonly problem: Problem,
    protected readonly accuracy: Accuracy,
    protected readonly sums: Sums,
    private readonly f: i32,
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
    this.shelf = new Shelf(units);
    this.bends = new Bends(sums, f + 1);
  }

  /** The length of the sums below. */
  protected abstract head(): i32;

  /** Finds a unit's mode to within a decrement of `tolerance`, and calls `keepMode`. */
  protected abstract findMode(unit: i32, shift: f64, sigma: f64, tolerance: f64): void;

  /** At each of `count` shifts: adds the value below to `values`, writes its slope, and writes a column of sums and records. */
  protected abstract evaluate(
    unit: i32,
    shifts: Vector,
    count: i32,
    values: Vector,
    slopes: Vector,
    columns: Vector,
  ): void;

  /** The nodes that a unit's rule starts from. */
  protected least(unit: i32): i32 {
    return LEAST_NODES;
  }

  columns(): i32 {
    return this.sums.size;
  }

  length(unit: i32): i32 {
    return this.lengths[unit];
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
    const head = this.head();
    const height = head + this.lengths[unit];
    const allowed = accuracy.budget * shareOf(f64(factors.length) * factors[this.f].levels);
    const most = this.f == 0 ? EVEN_NODES : MOST_NODES;
    if (this.found[unit] != accuracy.evaluations) {
      if (accuracy.relaxed || this.rules[unit] == 0) this.rules[unit] = accuracy.initial(this.least(unit));
      // When the budget has just been cut, the last error already says whether the rule will do.
      if (accuracy.tightened)
        this.rules[unit] = accuracy.refined(this.rules[unit], this.errors[unit], allowed, false, most);
      this.errors[unit] = 0;
    }
    // The shift that moves the posterior by one of its SDs.
    const unitShift = abs(sigma) * sqrt(precision(sigma, this.curvatures[unit]));
    const kept = this.shelf.origin(unit);
    const hub = abs(this.hub - kept) < HUB_OFFSET * unitShift ? kept : this.hub;
    const shared = sums.curved && abs(shift - hub) < MOST_OFFSET * unitShift;
    const origin = shared ? hub : shift;
    while (true) {
      const count = this.rules[unit];
      const size = even(count);
      let laid = this.shelf.find(unit, count, origin);
      if (!laid.exists) laid = this.lay(unit, count, origin, height, shared);
      const width = laid[3 * size];
      const slopes = laid.from(2 * size);
      const records = laid.from(3 * size + 1);
      const weights = this.space.take(3 * size + height);
      const u = weights.from(size);
      const axisSlopes = u.from(size);
      const moved = splat(origin == shift ? 0 : (shift - origin) / sigma);
      for (let k = 0; k < size; k += 2) {
        const own = sub(laid.pair(size + k), moved);
        u.setPair(k, own);
        weights.setPair(k, madd(mul(splat(-0.5), own), own, laid.pair(k)));
        axisSlopes.setPair(k, mul(splat(width), sub(mul(splat(sigma), slopes.pair(k)), own)));
      }
      const value = normalise(weights, size);
      const error = accuracy.estimate(
        dot(weights, axisSlopes, count),
        tripleDot(weights, axisSlopes, hermiteNodes(count), count) + 1,
        count,
      );
      // The errors of the tier below show here as well, and more nodes here would not cure them.
      let inherited = 0.0;
      for (let k = 0; k < count; k++) inherited += weights[k] * records[k * height];
      const own = (error - 0.1 * inherited - 1e-14 * abs(value)) / this.leeway;
      this.rules[unit] = accuracy.refined(count, own, allowed, false, most);
      this.errors[unit] = this.rules[unit] > count ? 0 : max(this.errors[unit], own);
      if (this.rules[unit] > count) continue;

      this.information += informationOf(sigma, this.curvatures[unit], weights, u, count);
      balance(weights, axisSlopes, count);
      this.slope += dot(weights, slopes, count);
      if (!totals.exists) return value;
      const means = axisSlopes.from(size);
      means.fill(0, height);
      addProduct(asColumn(means, height), asMatrix(records, height, count), asColumn(weights, count));
      means.add(0, error);
      sums.gradient(means)[this.f + 1] = tripleDot(weights, u, slopes, count);
      record.copy(means.from(head), this.lengths[unit]);
      addScaled(totals, 1, means, head);
      if (sums.curved) this.bends.add(asMatrix(records, height, count), means, weights, u, sigma, sums.hessian(totals));
      return value;
    }
  }

  /**
   * Evaluates what lies below on a rule for the shift `origin`. Returns, in turn: each node's log weight without the prior,
   * its u and its slope, all in whole pairs; the rule's width; and a column of sums and records for each node.
   */
  private lay(unit: i32, count: i32, origin: f64, height: i32, kept: bool): Vector {
    const sigma = this.problem.factors[this.f].root[0];
    const centre = this.centre(unit, origin, sigma);
    const width = 1 / sqrt(precision(sigma, this.curvatures[unit]));
    const logWidth = logFast(width);
    const size = even(count);
    const nodes = hermiteNodes(count);
    const length = i64(height + 3) * size + 2;
    let laid = kept ? this.shelf.reserve(unit, count, origin, length) : Vector.none();
    if (!laid.exists) laid = this.nodeSpace.take(length);
    laid.copy(hermiteLogWeights(count), size);
    laid[3 * size - 1] = 0;
    laid[3 * size] = width;
    const shifts = this.space.take(size);
    for (let k = 0; k < size; k += 2) {
      const u = madd(splat(width), nodes.pair(k), splat(centre));
      laid.addPair(k, splat(logWidth));
      laid.setPair(size + k, u);
      shifts.setPair(k, madd(splat(sigma), u, splat(origin)));
    }
    // Nodes that are kept serve other calls too.
    const leeway = this.leeway;
    if (kept) this.leeway = 1;
    this.evaluate(unit, shifts, count, laid, laid.from(2 * size), laid.from(3 * size + 1));
    this.leeway = leeway;
    return laid;
  }

  /** Where to centre a unit's rule. */
  private centre(unit: i32, shift: f64, sigma: f64): f64 {
    const accuracy = this.accuracy;
    const top = this.f + 1 == this.problem.factors.length;
    if (accuracy.nodes != AUTOMATIC) {
      // While rules are frozen, the top tier's nodes can simply stay put.
      if (!top || !accuracy.frozen) this.findMode(unit, shift, sigma, top ? ROUGHLY : CLOSELY);
    } else if (
      !this.predictable ||
      this.found[unit] != accuracy.evaluations ||
      abs(shift - this.shifts[unit]) > NEAR * precision(sigma, this.curvatures[unit])
    ) {
      this.findMode(unit, shift, sigma, ROUGHLY);
    }
    return this.predictMode(unit, shift, sigma);
  }

  /** To first order, from the last that was found. */
  protected predictMode(unit: i32, shift: f64, sigma: f64): f64 {
    const curvature = this.curvatures[unit];
    return this.modes[unit] - ((shift - this.shifts[unit]) * sigma * curvature) / precision(sigma, curvature);
  }

  protected keepMode(unit: i32, shift: f64, u: f64, curvature: f64): void {
    const found = isFinite(u + curvature);
    this.modes[unit] = found ? u : 0;
    this.curvatures[unit] = found ? curvature : 0;
    this.shifts[unit] = shift;
    this.found[unit] = this.accuracy.evaluations;
  }
}

/** Minus the second derivative of the log-integrand in u. A mixture may make the data's part negative. */
export function precision(sigma: f64, curvature: f64): f64 {
  return max(1 + sigma * sigma * curvature, 0.5);
}

/** A unit's `information`: from the posterior of its u, or where that would cancel, from the curvature `below` at the mode. */
function informationOf(sigma: f64, below: f64, weights: Vector, u: Vector, size: i32): f64 {
  const data = sigma * sigma * below;
  const mean = dot(weights, u, size);
  let variance = 0.0;
  for (let k = 0; k < size; k++) variance += weights[k] * (u[k] - mean) * (u[k] - mean);
  return data > 0.05 ? (1 - variance) / (sigma * sigma) : below / (1 + max(data, 0));
}
