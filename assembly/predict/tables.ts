// Functions of a predictor that cost much to compute and are asked for often.
import { add, atLeast, atMost, div, high, low, madd, mul, splat, sub, total } from "../core/lanes";
import { Indices, Vector } from "../core/vector";
import { Diagonal } from "../covariance/diagonal";
import { Densities } from "../design/densities";
import { Problem } from "../design/problem";
import { Need, Part } from "../families/cells";
import { Accuracy, AUTOMATIC } from "../likelihood/accuracy";
import { GroupMode } from "../likelihood/grouped/mode";
import { GroupQuadrature } from "../likelihood/grouped/quadrature";
import { addScaled, dot, largest, sum } from "../linalg/level1";
import { two, zero } from "../math/constants";
import { expLanes } from "../math/exp";
import { LOG_SQRT_2PI } from "../math/gamma";
import { logFast } from "../math/log";
import { Term } from "../model/input";
import { Curve, DEPTH, Normal, Product } from "./integrate";

const FIRST_SLOTS = 128;
const MOST_SLOTS = 16384;
/** For a sum over a lattice: the most steps to its peak, and the largest second difference there, which leaves 1e-11. */
const MOST_MOVES = 24;
const NARROWEST = 0.75;
/** By the effects of a slice, from two: its step as a multiple of `stepOf`, and the error allowed in each value. */
const SLICE_STEPS = changetype<Vector>(memory.data<f64>([2, 2.5, 6]));
const SLICE_ERRORS = changetype<Vector>(memory.data<f64>([1e-8, 1e-7, 1e-4]));
const POINTS = 10;
/** The barycentric weights of ten equally spaced points. */
const WEIGHTS = memory.data<f64>([1, -9, 36, -84, 126, -126, 84, -36, 9, -1]);
/** A ninth difference above this share of the values marks a cliff, such as the end of a family's support. */
const ROUGH = 1e-4;

export function createSlots(): Vector {
  return Vector.create(2 * FIRST_SLOTS);
}

/**
 * Interpolates between points of a lattice, each computed on first use. However narrow its peak, a log-likelihood is smooth
 * over a unit of the predictor, so a step of 1/8 leaves a relative error near 1e-12, in far tails too.
 */
export abstract class Table extends Curve {
  /** Pairs of a point's number plus 1/2, and its value, at that number modulo `size`. */
  private slots: Vector;
  private size: i32 = FIRST_SLOTS;
  private computed: i32 = 0;

  /** A table that outlives its caller's mark must not grow. */
  protected grows: bool = true;
  protected rough: f64 = ROUGH;

  /** `slots` may hold the points of an earlier table of the same function. */
  constructor(
    public step: f64,
    slots: Vector = Vector.none(),
  ) {
    super();
    this.slots = slots.exists ? slots : createSlots();
  }

  /** Forgets every point. */
  protected restart(step: f64): void {
    this.step = step;
    this.slots.fill(0, 2 * this.size);
  }

  abstract compute(t: f64): f64;

  at(t: f64): f64 {
    const position = t / this.step;
    const below = floor(position);
    if (position == below) return this.atPoint(below);
    const first = below - f64(POINTS / 2 - 1);
    const index = i32(first);
    let keys = f64x2(first + 0.5, first + 1.5);
    let sums = zero();
    let norms = zero();
    let differences = zero();
    let smallest = splat(Infinity);
    for (let k = 0; k < POINTS; k += 2) {
      const left = this.slots.pair(2 * ((index + k) & (this.size - 1)));
      const right = this.slots.pair(2 * ((index + k + 1) & (this.size - 1)));
      let values = v128.shuffle<f64>(left, right, 1, 3);
      if (!i64x2.all_true(f64x2.eq(v128.shuffle<f64>(left, right, 0, 2), keys))) values = this.atPair(first + k);
      const signed = changetype<Vector>(WEIGHTS).pair(k);
      const weights = div(signed, sub(splat(position), sub(keys, splat(0.5))));
      sums = madd(weights, values, sums);
      norms = add(norms, weights);
      differences = madd(signed, values, differences);
      smallest = atMost(smallest, f64x2.abs(values));
      keys = add(keys, two());
    }
    const difference = abs(total(differences)) / this.rough - 1;
    if (difference > low(smallest) || difference > high(smallest)) return this.compute(t);
    return isNaN(total(sums)) ? -Infinity : total(sums) / total(norms);
  }

  private atPair(point: f64): v128 {
    return f64x2(this.atPoint(point), this.atPoint(point + 1));
  }

  /** At a whole number of steps. */
  @inline atPoint(point: f64): f64 {
    const slot = this.slots.from(2 * (i32(point) & (this.size - 1)));
    return slot[0] == point + 0.5 ? slot[1] : this.fill(point);
  }

  private fill(point: f64): f64 {
    const value = this.compute(point * this.step);
    if (++this.computed > this.size && this.grows && this.size < MOST_SLOTS) this.grow();
    const slot = this.slots.from(2 * (i32(point) & (this.size - 1)));
    slot[0] = point + 0.5;
    return (slot[1] = value);
  }

  /** Each half of the new slots starts as a copy of the old, so every point is found in one of its two places. */
  private grow(): void {
    const length = 2 * this.size;
    const slots = Vector.create(2 * length);
    slots.copy(this.slots, length);
    slots.from(length).copy(this.slots, length);
    this.slots = slots;
    this.size *= 2;
  }
}

/** A zero mixture has singularities nearer the real line. */
export function stepOf(problem: Problem): f64 {
  return problem.input.twoPart ? 0.0625 : 0.125;
}

/** Whether the log-likelihood is concave in the predictors, so that a posterior has one peak. */
export function isConcave(problem: Problem): bool {
  return !problem.input.twoPart && problem.family.logConcave;
}

/** The convolution of a curve with a normal density. */
@final
export class Blur extends Table {
  private readonly normal: Normal;
  private readonly integrand: Product;
  /** The curve, if it is a table with one peak. */
  private lattice: Table | null = null;
  private narrow: bool = false;

  constructor(
    readonly inner: Curve,
    readonly sd: f64,
    readonly problem: Problem,
  ) {
    super(stepOf(problem));
    const normal = new Normal();
    this.normal = normal;
    this.integrand = new Product(inner, normal);
    this.integrand.width = min(sd, 1);
    if (inner instanceof Table && isConcave(problem)) this.lattice = inner as Table;
  }

  /** Says where the curve has its peak. If that is much narrower than the normal, the curve is never read far from it. */
  near(centre: f64, width: f64): Blur {
    if (!(width < 0.5 * this.sd && isConcave(this.problem))) return this;
    this.narrow = true;
    this.integrand.centre = this.normal.centre = centre;
    this.integrand.width = width;
    return this;
  }

  /** The trapezoid rule on the table's own points, which needs no interpolation. NaN if the peak is too narrow, or too far. */
  private sumLattice(t: f64): f64 {
    const step = this.lattice!.step;
    let point = nearest(this.integrand.centre / step);
    let peak = this.logTerm(point, t);
    let drop = NaN;
    for (let moves = 0; moves < MOST_MOVES && isNaN(drop); moves++) {
      const below = this.logTerm(point - 1, t);
      const above = this.logTerm(point + 1, t);
      if (max(below, above) > peak) point += above > below ? 1 : -1;
      else drop = 2 * peak - below - above;
      peak = max(peak, max(below, above));
    }
    // A normal curve that is w steps wide leaves an error of exp(-2 pi^2 w^2).
    if (!(drop > 0 && drop < NARROWEST)) return NaN;
    const stride = min(floor(sqrt(NARROWEST / drop)), 2);
    const lattice = this.lattice!;
    // One lane goes down from the peak, and the other up.
    const moves = f64x2((-stride * step) / this.sd, (stride * step) / this.sd);
    let z = splat((point * step - t) / this.sd);
    let masses = f64x2(1, 0);
    for (let k = stride, left = 0.0, right = 0.0; left > -DEPTH || right > -DEPTH; k += stride) {
      z = add(z, moves);
      const values = f64x2(
        left > -DEPTH ? lattice.atPoint(point - k) : -Infinity,
        right > -DEPTH ? lattice.atPoint(point + k) : -Infinity,
      );
      const heights = sub(values, madd(mul(z, z), splat(0.5), splat(peak)));
      masses = add(masses, expLanes(atLeast(heights, splat(-2 * DEPTH))));
      left = low(heights);
      right = high(heights);
    }
    this.integrand.centre = point * step;
    this.integrand.width = step / sqrt(drop);
    return peak + logFast((total(masses) * stride * step) / this.sd) - LOG_SQRT_2PI;
  }


  @inline private logTerm(point: f64, t: f64): f64 {
    const z = (point * this.lattice!.step - t) / this.sd;
    return this.lattice!.atPoint(point) - 0.5 * z * z;
  }

  compute(t: f64): f64 {
    // Start from the last peak, moved as far as a normal integrand's would, unless the kernel's own peak is better.
    const integrand = this.integrand;
    const share = integrand.width / this.sd;
    integrand.centre += (t - this.normal.centre) * min(share * share, 1);
    this.normal.centre = t;
    const quick = this.lattice ? this.sumLattice(t) : NaN;
    if (!isNaN(quick)) return quick;
    this.normal.place(t, this.sd);
    if (!this.narrow && !(integrand.at(integrand.centre) >= integrand.at(t))) {
      integrand.centre = t;
      integrand.width = min(this.sd, 1);
    }
    return integrand.mass(t, this.sd, isConcave(this.problem));
  }
}

/** The likelihood of one group's rows, as all their predictors shift. */
@final
export class GroupRows extends Table {
  constructor(
    private readonly problem: Problem,
    private readonly densities: Densities,
    private readonly group: i32,
  ) {
    super(stepOf(problem));
  }

  compute(t: f64): f64 {
    const first = this.problem.order.starts[this.group];
    const count = this.problem.order.starts[this.group + 1] - first;
    const cells = this.densities.cells;
    for (let i = 0; i <= count; i++) cells.eta[i] = this.problem.eta[first + i] + t;
    this.densities.evaluateRows(first, count, Need.Mode);
    return sum(cells.value, count);
  }
}

/** The likelihood of a group's rows given a'u = t, with the rest of its standard normal effects u integrated out. */
@final
export class Slice extends Table {
  private readonly mode: GroupMode;
  private readonly quadrature: GroupQuadrature;
  /** How far each row's predictor moves with t. */
  private readonly along: Vector;

  /** `loadings` is Z L for all rows of the problem. `a` is overwritten. */
  constructor(problem: Problem, loadings: Vector, group: i32, a: Vector) {
    super(1);
    const factor = problem.factors[0];
    const q = factor.q;
    const first = problem.order.starts[group];
    const count = problem.order.starts[group + 1] - first;
    const length = copysign(sqrt(dot(a, a, q)), a[0]);
    // The reflection in a + |a| e1 takes a to the first axis, and the other axes then span the rest.
    a.add(0, length);
    const projected = Vector.create(count);
    for (let b = 0; b < q; b++)
      addScaled(projected, a[b] / (length * a[0]), loadings.from(first + b * factor.stride), count);
    const term = new Term(Part.Count, Indices.create(count), 1, new Diagonal(max(q - 1, 1)));
    const along = Vector.create(count);
    for (let b = 0; b < max(q, 2); b++) {
      const column = Vector.create(count);
      if (b < q) {
        column.copy(loadings.from(first + b * factor.stride), count);
        addScaled(column, -a[b], projected, count);
      }
      if (b == 0) addScaled(along, -1 / length, column, count);
      else term.columns.push(column);
    }
    const input = problem.input.blank(count);
    input.y = problem.y.from(first);
    input.addPart(Part.Count, problem.eta.from(first));
    if (problem.trials.exists) input.trials = problem.trials.from(first);
    if (problem.weights.exists) input.weights = problem.weights.from(first);
    if (problem.zeta.exists) input.addPart(Part.Zero, problem.zeta.from(first));
    if (problem.family.hasDispersion) {
      const phi = input.addPart(Part.Dispersion, Vector.create(count)).offset;
      for (let i = 0; i < count; i++) phi[i] = problem.phiOf(first + i);
    }
    input.terms.push(term);
    const own = new Problem(input, true);
    const x = Vector.create(own.size);
    x.fill(1, own.size);
    own.setParameters(x);
    const accuracy = new Accuracy(AUTOMATIC);
    const mode = new GroupMode(own);
    accuracy.budget = SLICE_ERRORS[max(q - 2, 0)];
    mode.prepare();
    this.mode = mode;
    this.quadrature = new GroupQuadrature(mode, accuracy, 1);
    this.along = along;
    // Longer steps, and values that are less exact, leave larger differences.
    if (q > 2) this.rough = 1;
    this.step = min((SLICE_STEPS[max(q - 2, 0)] * stepOf(problem)) / largest(along, count), abs(length));
  }

  compute(t: f64): f64 {
    const mode = this.mode;
    const problem = mode.problem;
    problem.eta.copy(problem.input.parts[0].offset, problem.rows);
    addScaled(problem.eta, t, this.along, problem.rows);
    mode.centre(0, 1e-4);
    return this.quadrature.integrate(0, Need.Mode);
  }
}
