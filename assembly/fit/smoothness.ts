import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { Penalty } from "../design/penalty";
import { factor, factorSemidefinite, invert, logDeterminant, solve } from "../linalg/cholesky";
import { addScaled, dot } from "../linalg/level1";
import { asBlock, asColumn, asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { Maximiser } from "../optimize/maximiser";
import { Objective } from "../optimize/objective";

/** The stiffest penalty, beside the data's information. It leaves a smooth within about its inverse of a line, in df. */
const STIFFEST = 1e5;
/** A pivot below this share of its diagonal entry is rounding. */
const DEPENDENT = 1e-10;
/** A curve must gain this much over the line to be kept. */
const WORTHWHILE = 1e-5;
/** A smooth that gains more than this by leaving a line was put there in error. Its log penalty then rises by little a round. */
const MISLED = 2.0;
const CAUTIOUS_RISE = 0.3;

/**
 * The marginal likelihood of the log smoothing parameters, where the log-likelihood is quadratic in the coefficients:
 * s' (P + D)^-1 s / 2 + log |D| / 2 - log |H + D| / 2. H is the information on the penalised ones, and P and s are the
 * information and the score at 0 once the other coefficients are maximised out. No row is read here.
 */
@final
export class Smoothness extends Objective {
  /** The determinants' part of the last value. */
  determinants: f64 = 0;
  private readonly count: i32;
  private readonly whole: Vector;
  private readonly profiled: Vector;
  private readonly score: Vector;
  /** The log smoothing parameter at which a smooth keeps a little under one df beyond its line. */
  private readonly stiff: Vector;
  /** 1 for a smooth whose quadratic cannot be trusted far: where a curve dives over a run of zeros, its information fades. */
  private readonly misled: Indices;

  constructor(private readonly penalty: Penalty) {
    super(penalty.smooths, 0, true);
    const count = penalty.count;
    this.count = count;
    this.whole = Vector.create(count * count);
    this.profiled = Vector.create(count * count);
    this.score = Vector.create(count);
    this.stiff = Vector.create(penalty.smooths);
    this.misled = Indices.create(penalty.smooths);
  }

  /**
   * Takes the quadratic at the penalty's last point, over `used` parameters in this `order`, the penalised ones last.
   * Directions in which it does not curve down are dropped, with their slopes, which keeps the criterion bounded.
   */
  expand(information: Vector, size: i32, order: Indices, used: i32): void {
    const penalty = this.penalty;
    const count = this.count;
    const free = used - count;
    const position = mark();
    const root = Vector.create(used * used);
    const whitened = Vector.create(used);
    for (let j = 0; j < used; j++) {
      whitened[j] = penalty.gradient[order[j]];
      for (let i = j; i < used; i++) root[i + j * used] = information[order[i] + order[j] * size];
    }
    factorSemidefinite(root, used, used, DEPENDENT);
    for (let j = 0; j < used; j++) {
      const column = root.from(j * used);
      column.fill(0, j);
      whitened[j] = column[j] > 0 ? whitened[j] / column[j] : 0;
      addScaled(whitened.from(j + 1), -whitened[j], column.from(j + 1), used - j - 1);
      for (let i = j; j >= free && i < used; i++) whitened.add(j, column[i] * penalty.point[order[i]]);
    }
    const rows = asBlock(root.from(free), count, used, used);
    const corner = asBlock(root.from(free * (used + 1)), count, count, used);
    this.whole.fill(0, count * count);
    this.profiled.fill(0, count * count);
    this.score.fill(0, count);
    addProduct(asSquare(this.whole, count), rows, transposed(rows));
    addProduct(asSquare(this.profiled, count), corner, transposed(corner));
    addProduct(asColumn(this.score, count), corner, asColumn(whitened.from(free), count));
    release(position);
    this.stiff.fill(1e-100, this.size);
    for (let j = 0; j < count; j++)
      this.stiff.add(this.smoothOf(j), this.whole[j * (count + 1)] / penalty.weights[penalty.places[j]]);
    for (let k = 0; k < this.size; k++) this.stiff[k] = Math.log(this.stiff[k]);
  }

  forget(): void {
    this.misled.fill(0, this.size);
  }

  /** Moves the log smoothing parameters to the maximum. Returns the gain. */
  improve(logs: Vector): f64 {
    const position = mark();
    const maximiser = new Maximiser(this);
    const gradient = maximiser.gradient;
    const before = this.evaluate(logs, gradient);
    const earlier = Vector.create(this.size);
    earlier.copy(logs, this.size);
    // Near a line the criterion is flat, whichever way it leans.
    for (let k = 0; k < this.size; k++) logs[k] = min(logs[k], this.stiff[k]);
    maximiser.tolerance = 0.1 * WORTHWHILE;
    maximiser.run(logs);
    for (let k = 0; k < this.size; k++) if (this.misled[k]) logs[k] = min(logs[k], earlier[k] + CAUTIOUS_RISE);
    // A line may be a maximum of its own, and in any case the search only gets close to it.
    let best = this.evaluate(logs, Vector.none());
    for (let k = 0; k < this.size; k++) {
      if (this.misled[k]) continue;
      const curved = logs[k];
      logs[k] = this.stiff[k] + Math.log(STIFFEST);
      const value = this.evaluate(logs, Vector.none());
      if (value > best - WORTHWHILE) best = value;
      else logs[k] = curved;
    }
    const gain = this.evaluate(logs, gradient) - before;
    for (let k = 0; k < this.size; k++)
      if (gain > MISLED && earlier[k] > this.stiff[k] + 1 && logs[k] < this.stiff[k]) this.misled[k] = 1;
    release(position);
    return abs(gain);
  }

  /** Also sets the penalty's D. Without a gradient it finds the value alone. */
  evaluate(logs: Vector, gradient: Vector): f64 {
    const penalty = this.penalty;
    const count = this.count;
    const position = mark();
    const d = Vector.create(count);
    let prior = 0.0;
    for (let j = 0; j < count; j++) {
      const place = penalty.places[j];
      penalty.diagonal[place] = d[j] = penalty.weights[place] * Math.exp(logs[this.smoothOf(j)]);
      prior += Math.log(d[j]);
    }
    const whole = this.penalised(this.whole, d);
    const profiled = this.penalised(this.profiled, d);
    let value = NaN;
    if (factor(whole, count, count) && factor(profiled, count, count)) {
      const b = Vector.create(count);
      b.copy(this.score, count);
      solve(profiled, count, count, b);
      this.determinants = 0.5 * (prior - logDeterminant(whole, count, count));
      value = 0.5 * dot(b, this.score, count) + this.determinants;
      this.noise = 1e-12 * (abs(value) + abs(prior));
      if (gradient.exists) this.differentiate(whole, profiled, d, b, gradient);
    }
    release(position);
    return value;
  }

  private differentiate(whole: Vector, profiled: Vector, d: Vector, b: Vector, gradient: Vector): void {
    const count = this.count;
    const size = this.size;
    invert(whole, count, count);
    invert(profiled, count, count);
    gradient.fill(0, size);
    this.information.fill(0, size * size);
    for (let j = 0; j < count; j++) {
      const k = this.smoothOf(j);
      const pull = 0.5 * d[j] * (whole[j * (count + 1)] + b[j] * b[j]);
      gradient.add(k, 0.5 - pull);
      this.information.add(k * (size + 1), pull);
      for (let i = 0, at = j * count; i < count; i++, at++) {
        const both = 0.5 * whole[at] * whole[at] + b[i] * b[j] * profiled[at];
        this.information.add(this.smoothOf(i) + k * size, -d[i] * d[j] * both);
      }
    }
  }

  private penalised(information: Vector, d: Vector): Vector {
    const count = this.count;
    const sum = Vector.create(count * count);
    sum.copy(information, count * count);
    for (let j = 0; j < count; j++) sum.add(j * (count + 1), d[j]);
    return sum;
  }

  private smoothOf(j: i32): i32 {
    return this.penalty.smoothOf[this.penalty.places[j]];
  }
}
