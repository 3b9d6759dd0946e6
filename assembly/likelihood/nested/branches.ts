import { Buckets } from "../../core/buckets";
import { even } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { dot } from "../../linalg/level1";
import { asBlock, asColumn } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { logFast } from "../../math/log";
import { Accuracy, shareOf } from "../accuracy";
import { tripleDot } from "../grouped/mode";
import { balance, normalise } from "../grouped/weights";
import { hermiteLogWeights, hermiteNodes } from "../hermite";
import { RowTerms } from "../rows";
import { informationOf, Tier } from "./tier";

/** The levels of factor f, each integrated over its intercept with the tier below evaluated at every node. */
@final
export class Branches extends Tier {
  private readonly lengths: Indices;
  private readonly rules: Indices;
  /** Per unit: its last mode, minus the curvature of the tier below there, and the shift that they were found at. */
  private readonly modes: Vector;
  private readonly curvatures: Vector;
  private readonly shifts: Vector;
  /** The length of `totals`. */
  private readonly head: i32;
  private readonly space: Scratch = new Scratch();

  constructor(
    private readonly problem: Problem,
    private readonly accuracy: Accuracy,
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
    this.head = problem.factors.length + 1;
    this.rules.fill(accuracy.initial(4), units);
    for (let unit = 0; unit < units; unit++) {
      for (let c = children.starts[unit]; c < children.starts[unit + 1]; c++)
        this.lengths.add(unit, below.length(children.items[c]));
    }
  }

  length(unit: i32): i32 {
    return this.lengths[unit];
  }

  prepare(): f64 {
    return this.below.prepare();
  }

  writeScores(unit: i32, record: Vector, rows: RowTerms): void {
    for (let c = this.children.starts[unit]; c < this.children.starts[unit + 1]; c++) {
      const child = this.children.items[c];
      this.below.writeScores(child, record, rows);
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
    // Differences need smooth results. The top tier's nodes can simply stay put; lower ones follow the shift closely.
    if (this.f + 1 < factors.length) this.findMode(unit, shift, sigma, 1e-7);
    else if (!accuracy.frozen) this.findMode(unit, shift, sigma, 3e-2);
    const width = 1 / sqrt(precision(sigma, this.curvatures[unit]));
    const height = this.head + this.lengths[unit];
    const allowed = accuracy.budget * shareOf(f64(factors.length) * factors[this.f].levels);
    while (true) {
      const count = this.rules[unit];
      const size = even(count);
      const nodes = hermiteNodes(count);
      const weights = this.space.take(i64(height + 4) * size);
      const u = weights.from(size);
      const slopes = u.from(size);
      const axisSlopes = slopes.from(size);
      const records = axisSlopes.from(size);
      weights.fill(0, 4 * size);
      weights.copy(hermiteLogWeights(count), size);
      for (let k = 0; k < count; k++) {
        u[k] = this.modes[unit] + width * nodes[k];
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
      this.rules[unit] = accuracy.refined(count, error, allowed + 0.1 * inherited + 1e-14 * abs(value), true);
      if (this.rules[unit] > count) continue;

      this.information += informationOf(sigma, this.curvatures[unit], weights, u, count);
      balance(weights, axisSlopes, count);
      this.slope += dot(weights, slopes, count);
      record.fill(0, this.lengths[unit]);
      addProduct(
        asColumn(record, this.lengths[unit]),
        asBlock(records.from(this.head), this.lengths[unit], count, height),
        asColumn(weights, count),
      );
      addProduct(asColumn(totals, this.head), asBlock(records, this.head, count, height), asColumn(weights, count));
      totals.add(0, error);
      totals.add(this.f + 1, tripleDot(weights, u, slopes, count));
      return value;
    }
  }

  /** Newton's method, kept within the bracket that the signs of the slopes have given so far. */
  private findMode(unit: i32, shift: f64, sigma: f64, tolerance: f64): void {
    const record = this.space.take(this.head + this.lengths[unit]);
    let curvature = this.curvatures[unit];
    let u = this.modes[unit] - ((shift - this.shifts[unit]) * sigma * curvature) / precision(sigma, curvature);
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
    const found = isFinite(u + curvature);
    this.modes[unit] = found ? u : 0;
    this.curvatures[unit] = found ? curvature : 0;
    this.shifts[unit] = shift;
  }

  /** Sums the unit's children at one shift, writing their totals and then their records. */
  private sumChildren(unit: i32, shift: f64, target: Vector): f64 {
    const first = this.children.starts[unit];
    const count = this.children.starts[unit + 1] - first;
    target.fill(0, this.head);
    return this.below.integrate(this.children.items.from(first), count, shift, target, target.from(this.head));
  }
}

/** Minus the second derivative of the log-integrand in u. A mixture may make the data's part negative. */
function precision(sigma: f64, curvature: f64): f64 {
  return max(1 + sigma * sigma * curvature, 0.5);
}
