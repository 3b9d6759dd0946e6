import { Indices, Vector } from "../core/vector";
import { Block } from "./problem";

/** Keeps the logarithm of a variance finite at 0. It is the variance of an SD of 0.1. */
const LEAST_VARIANCE = 0.01;

/**
 * What smooths add to the log-likelihood, so that its maximum is Laplace's approximation to the integral over their
 * penalised coefficients b: -b'Db / 2 + log |D| / 2 - log |H + D| / 2, with D diagonal and H the information on b.
 * The determinants are a `constant`, and a `tilt` for each spread parameter, which `fit/smoothing.ts` keeps up to date.
 */
@final
export class Penalty {
  /** The number of smooths, and of penalised coefficients. */
  smooths: i32 = 0;
  count: i32 = 0;
  /** By coefficient: its smooth or -1, and its entry of D where the smoothing parameter is 1. */
  readonly smoothOf: Indices;
  readonly weights: Vector;
  /** The penalised coefficients. */
  readonly places: Indices;
  /** All that a search changes, in one piece so that it can be kept and put back: the next four, and `constant`. */
  readonly state: Vector;
  readonly stateSize: i32;
  /** D, by parameter. */
  readonly diagonal: Vector;
  /** By parameter: the slope of the determinants in its `distance` from `centre`, and its nearest edge or NaN. */
  readonly tilt: Vector;
  readonly centre: Vector;
  readonly edges: Vector;
  /** While false, nothing is added. */
  active: bool = true;
  /** The point last evaluated, and the gradient of the likelihood alone there. */
  readonly point: Vector;
  readonly gradient: Vector;

  constructor(
    blocks: Block[],
    private readonly size: i32,
  ) {
    this.smoothOf = Indices.create(size);
    this.weights = Vector.create(size);
    this.places = Indices.create(size);
    const state = Vector.create(4 * size + 1);
    this.state = state;
    this.stateSize = 4 * size + 1;
    this.diagonal = state;
    this.tilt = state.from(size);
    this.centre = state.from(2 * size);
    this.edges = state.from(3 * size);
    this.point = Vector.create(size);
    this.gradient = Vector.create(size);
    this.smoothOf.fill(-1, size);
    for (let b = 0; b < blocks.length; b++) this.addBlock(blocks[b]);
  }

  get constant(): f64 {
    return this.state[4 * this.size];
  }

  set constant(value: f64) {
    this.state[4 * this.size] = value;
  }

  /** Adds its part to the gradient and to the information, if that is present. Returns its part of the value. */
  add(x: Vector, gradient: Vector, information: Vector): f64 {
    this.point.copy(x, this.size);
    this.gradient.copy(gradient, this.size);
    if (!this.active) return 0;
    let value = this.constant;
    for (let j = 0; j < this.size; j++) {
      value += this.tilt[j] == 0 ? -0.5 * this.diagonal[j] * x[j] * x[j] : this.tilt[j] * this.distance(j, x[j]);
      gradient.add(j, this.slope(j, x[j]));
      if (information.exists) information.add(j * (this.size + 1), this.curvature(j, x[j]));
    }
    return value;
  }

  /** In half the log of a variance, and in any other parameter itself, but levelling off, since a tangent holds only nearby. */
  distance(j: i32, value: f64): f64 {
    const change = this.change(j, value);
    return change / sqrt(1 + change * change);
  }

  /** Minus the second derivative. That of the levelling is left out: it is 0 at the centre. */
  curvature(j: i32, value: f64): f64 {
    const sd = value - this.edges[j];
    if (this.tilt[j] == 0 || isNaN(sd)) return this.diagonal[j];
    const variance = sd * sd + LEAST_VARIANCE;
    return (this.levelled(j, value) * (sd * sd - LEAST_VARIANCE)) / (variance * variance);
  }

  private slope(j: i32, value: f64): f64 {
    if (this.tilt[j] == 0) return -this.diagonal[j] * value;
    const sd = value - this.edges[j];
    return this.levelled(j, value) * (isNaN(sd) ? 1 : sd / (sd * sd + LEAST_VARIANCE));
  }

  private levelled(j: i32, value: f64): f64 {
    const change = this.change(j, value);
    const square = 1 + change * change;
    return this.tilt[j] / (square * sqrt(square));
  }

  private change(j: i32, value: f64): f64 {
    const now = value - this.edges[j];
    const before = this.centre[j] - this.edges[j];
    if (isNaN(now)) return value - this.centre[j];
    return 0.5 * Math.log((now * now + LEAST_VARIANCE) / (before * before + LEAST_VARIANCE));
  }

  private addBlock(block: Block): void {
    const basis = block.basis;
    // Smooths are numbered in the order of the user's columns.
    const numbers = Indices.create(basis.columns.length);
    for (let j = 0; j < basis.columns.length; j++) {
      const smooth = basis.columns[j].smooth;
      if (smooth >= 0 && (j == 0 || basis.columns[j - 1].smooth != smooth)) this.smooths++;
      numbers[j] = smooth < 0 ? -1 : this.smooths - 1;
    }
    for (let j = 0, place = block.first; j < block.x.size; j++, place++) {
      this.smoothOf[place] = numbers[basis.source[j]];
      this.weights[place] = basis.columns[basis.source[j]].penalty;
      if (this.weights[place] > 0) this.places[this.count++] = place;
    }
  }
}
