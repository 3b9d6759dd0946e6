// The linear mixed model that stands in for a fit near its maximum: V = W^-1 + Z G Z', with W the curvature at the modes.
import { mark, release } from "../core/arena";
import { add, div, neg, splat } from "../core/lanes";
import { Vector } from "../core/vector";
import { Densities } from "../design/densities";
import { Factor } from "../design/factor";
import { Problem } from "../design/problem";
import { Need, Part } from "../families/cells";
import { Nbinom2 } from "../families/nbinom2";
import { Fit } from "../fit/fit";
import { Effects } from "../likelihood/crossed/effects";
import { factor, invert } from "../linalg/cholesky";
import { mirror } from "../linalg/eigen";
import { addScaled, dot, multiply, sum } from "../linalg/level1";
import { expLanes, logistic } from "../math/exp";

const BLOCK = 256;
/** The step in the dispersion over which weights are differenced: a share of it, and a little for where it is 0. */
const RELATIVE_STEP = 1e-4;
const LEAST_STEP = 1e-7;

/** How many coefficients the count part and any zero part have. They come first. */
export function meanCoefficients(problem: Problem): i32 {
  const last = problem.blocks[i32(problem.input.twoPart)];
  return last.first + last.x.size;
}

/** Writes the Cholesky factor of the leading corner of a matrix, with a ridge if rounding has left it short of positive. */
export function factorCorner(source: Vector, stride: i32, size: i32, root: Vector): void {
  for (let ridge = 0.0, done = false; !done && ridge < 1; ridge = 1e-14 + 100 * ridge) {
    for (let j = 0; j < size; j++) {
      root.from(j * size).copy(source.from(j * stride), size);
      root.add(j * (size + 1), ridge * (1 + abs(root[j * (size + 1)])));
    }
    done = factor(root, size, size);
  }
  for (let j = 0; j < size; j++) root.from(j * size).fill(0, j);
}

/**
 * Its variance parameters are those that V is linear in, so that 0 is an ordinary value of each: the entries of G and the
 * shapes, in the order of the problem's slots, and last the family's extra spread, exp(phi) or exp(-phi).
 */
@final
export class WorkingModel {
  readonly problem: Problem;
  /** How many blocks make the mean (the count part and any zero part), and how many coefficients they have. */
  readonly parts: i32;
  readonly coefficients: i32;
  readonly parameters: i32;
  /** The Cholesky factor of those coefficients' exact information, any penalty included, and its inverse C. */
  readonly root: Vector;
  readonly covariance: Vector;
  /** The derivative of each row's log-density in each part's predictor. That is V^-1 times the working residuals. */
  readonly scores: Vector[] = [];
  /** The extra spread, and by row the derivative in it of log(1 / weight). Absent if it is not estimated. */
  spread: f64 = NaN;
  widening: Vector = Vector.none();
  private readonly weights: Vector[] = [];

  /** Without `effects`, every variance counts as known. */
  constructor(fit: Fit, effects: Effects | null) {
    const problem = fit.problem;
    const parts = 1 + i32(problem.input.twoPart);
    const size = meanCoefficients(problem);
    const dispersed = size < problem.coefficients;
    this.problem = problem;
    this.parts = parts;
    this.coefficients = size;
    this.parameters = effects ? problem.slots - problem.coefficients + i32(dispersed) : 0;
    this.root = Vector.create(size * size);
    this.covariance = Vector.create(size * size);
    factorCorner(fit.likelihood.information, problem.size, size, this.root);
    this.covariance.copy(this.root, size * size);
    invert(this.covariance, size, size);
    if (!effects) return this;
    for (let b = 0; b < parts; b++) {
      this.scores.push(Vector.create(problem.rows));
      for (let a = 0; a <= b; a++) this.weights.push(Vector.create(problem.rows));
    }
    if (dispersed) this.widening = Vector.create(problem.rows);
    this.evaluate(effects);
  }

  /** Each row's entry of W in two parts. */
  @inline weight(a: i32, b: i32): Vector {
    return this.weights[a + b];
  }

  /** The parameter of a factor's first entry of G. */
  firstOf(factor: Factor): i32 {
    return factor.firstSlot - this.problem.coefficients;
  }

  private evaluate(effects: Effects): void {
    const problem = this.problem;
    const position = mark();
    const eta = this.withEffects(problem.eta, Part.Count, effects);
    // The densities read the zero part's predictor in place, so it holds its effects for the while.
    const zeta = problem.zeta;
    const fixedZeta = zeta.exists ? Vector.create(problem.rows) : zeta;
    if (zeta.exists) {
      fixedZeta.copy(zeta, problem.rows);
      zeta.copy(this.withEffects(zeta, Part.Zero, effects), problem.rows);
    }
    const densities = new Densities(problem, min(BLOCK, problem.rows + 1));
    const cells = densities.cells;
    for (let first = 0; first < problem.rows; first += BLOCK) {
      const count = min(BLOCK, problem.rows - first);
      cells.eta = eta.from(first);
      densities.evaluateRows(first, count, this.parts > 1 ? Need.Hessian : Need.Mode);
      for (let b = 0; b < this.parts; b++) {
        this.scores[b].from(first).copy(cells.first(b), count);
        for (let a = 0; a <= b; a++) addScaled(this.weight(a, b).from(first), -1, cells.second(a, b), count);
      }
    }
    if (zeta.exists) {
      this.addNotZero();
      zeta.copy(fixedZeta, problem.rows);
    }
    if (this.widening.exists) this.findWidening(eta);
    release(position);
  }

  private withEffects(fixed: Vector, part: Part, effects: Effects): Vector {
    const problem = this.problem;
    const target = Vector.create(problem.rows);
    target.copy(fixed, problem.rows);
    for (let f = 0; f < problem.factors.length; f++) {
      const factor = problem.factors[f];
      if (factor.part != part) continue;
      const q = factor.q;
      const codes = factor.codes;
      for (let k = 0; k < factor.entries; k++) {
        const entry = factor.root[factor.row[k] + factor.column[k] * q];
        const z = factor.effect(factor.row[k]);
        const u = effects.mode(f, 0).from(factor.column[k]);
        for (let i = 0, rows = problem.rows; i < rows; i++) target.add(i, entry * z[i] * u[codes[i] * q]);
      }
    }
    return target;
  }

  /** The log(1 - pi) of every row, which the densities leave out. */
  private addNotZero(): void {
    const problem = this.problem;
    for (let i = 0; i < problem.rows; i++) {
      const chance = logistic(problem.zeta[i]);
      this.scores[1].add(i, -problem.weightOf(i) * chance);
      this.weight(1, 1).add(i, problem.weightOf(i) * chance * (1 - chance));
    }
  }

  /** The zeros of a two-part model say little about the dispersion, and leaving them out keeps it to the count part. */
  private findWidening(eta: Vector): void {
    const problem = this.problem;
    const family = problem.family;
    const phi = family.phi;
    this.spread = Math.exp(family.widens * problem.phiOf(0));
    const step = RELATIVE_STEP * this.spread + LEAST_STEP;
    const shift = family.widens * Math.log1p(step / this.spread);
    const widening = this.widening;
    if (family instanceof Nbinom2 && this.parts == 1 && !problem.phi.exists) {
      // 1 / weight is 1 / mean + spread.
      for (let i = 0; i < problem.rows; i += 2) {
        const inverse = add(expLanes(neg(eta.pair(i))), splat(this.spread));
        widening.setPair(i, v128.and(div(splat(1), inverse), f64x2.gt(this.weight(0, 0).pair(i), splat(0))));
      }
      return;
    }
    // One pass for each value, because a family keeps what it has worked out from its last dispersion.
    for (let pass = 0; pass < 2; pass++) {
      for (let i = 0; i < problem.rows; i++) {
        if (!(this.weight(0, 0)[i] > 0) || (this.parts > 1 && problem.y[i] == 0)) continue;
        family.phi = phi;
        family.phi = problem.phiOf(i) + pass * shift;
        const weight = family.weight(eta[i], problem.trialsOf(i));
        widening[i] = pass == 0 ? weight : weight > 0 ? (widening[i] / weight - 1) / step : 0;
      }
    }
    family.phi = phi;
  }
}

/** What the restricted likelihood needs of the working model, with V_k the derivative of V in parameter k. */
@final
export class Traces {
  /** X' V^-1 V_k V^-1 X, for each k in turn: how fast the coefficients lose information. */
  readonly losses: Vector;
  /** tr(V^-1 V_k), and r' V^-1 V_k V^-1 r, whose expectation it is. */
  readonly expected: Vector;
  readonly observed: Vector;
  /** In their lower triangles: tr(V^-1 V_k V^-1 V_l), and tr(C X' V^-1 V_k V^-1 V_l V^-1 X). */
  readonly products: Vector;
  readonly absorbed: Vector;
  private readonly area: i32;

  constructor(model: WorkingModel) {
    const count = model.parameters;
    this.area = model.coefficients * model.coefficients;
    this.losses = Vector.create(i64(count) * model.coefficients * model.coefficients);
    this.expected = Vector.create(count);
    this.observed = Vector.create(count);
    this.products = Vector.create(count * count);
    this.absorbed = Vector.create(count * count);
  }


  @inline loss(k: i32): Vector {
    return this.losses.from(k * this.area);
  }
}

/** A way to work with V. */
export abstract class Route {
  constructor(
    protected readonly model: WorkingModel,
    protected readonly traces: Traces,
  ) {}

  abstract fill(): void;

  /** For slopes: the sum of X' V^-1 D V^-1 D V^-1 X, with D the change in V along each of some changes in the entries of G. */
  writeBends(changes: Vector, count: i32, target: Vector): void {}

  /** Multiplies weights by the widening once more, and adds what the dispersion would have with no effects. */
  protected addRows(before: Vector, power: i32): Vector {
    const model = this.model;
    const traces = this.traces;
    const x = model.problem.blocks[0].x;
    const size = model.coefficients;
    const last = model.parameters - 1;
    const weights = Vector.create(x.rows);
    const gram = power == 1 ? traces.loss(last) : Vector.create(size * size);
    multiply(weights, before, model.widening, x.rows);
    x.addGram(weights, x, gram, size);
    mirror(gram, size);
    if (power == 1) return weights;
    traces.expected[last] = sum(model.widening, x.rows);
    traces.products[last * (last + 2)] = dot(model.widening, model.widening, x.rows);
    traces.absorbed[last * (last + 2)] = dot(gram, model.covariance, size * size);
    return weights;
  }
}
