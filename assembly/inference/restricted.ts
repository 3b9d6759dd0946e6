// From the variances of maximum likelihood to the restricted ones.
import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Fit } from "../fit/fit";
import { invert } from "../linalg/cholesky";
import { mirror } from "../linalg/eigen";
import { addScaled, dot, scale } from "../linalg/level1";
import { isAbove, mapEigenvalues, sandwiched } from "../linalg/symmetric";
import { VarianceSpace } from "./variances";
import { factorCorner, Traces, WorkingModel } from "./working";

/** A step is damped in a direction that has less than this share of its information left, where its score is mostly error. */
const STEP_FLOOR = 1e-2;
/** Rounds of the search for the best step that stays in bounds. Each gains about a third of a digit. */
const ROUNDS = 40;
/** How far df move toward those of equal groups, by simulation; and the most that those may exceed them, so that 0 stays 0. */
const EVENING = 0.6;
const MOST_EVENED = 6.0;

/**
 * The restricted likelihood is the profile likelihood less half the log-determinant of the coefficients' information (Cox
 * and Reid). One step of Fisher scoring goes to its maximum: exactly so in a balanced normal model, and in any other it is
 * the least-variance unbiased step for the weights that the fit used (Rao's MINQUE).
 */
@final
export class Restricted {
  /** The expected information of the likelihood, and of the restricted likelihood. */
  readonly full: Vector;
  readonly information: Vector;
  readonly step: Vector;
  /** The step from a maximum inside a space with no bounds, which reflects the design alone. */
  readonly usualStep: Vector;
  /** tr(V^-1 V_k). */
  readonly expected: Vector;
  /** The slope of the restricted likelihood, and the share of it that the coefficients bring. */
  private readonly score: Vector;
  private readonly gain: Vector;

  /** `shares` holds C X' V^-1 V_k V^-1 X for each k. */
  constructor(
    fit: Fit,
    private readonly model: WorkingModel,
    private readonly space: VarianceSpace,
    traces: Traces,
    shares: Vector,
  ) {
    const size = space.size;
    const p = model.coefficients;
    this.full = traces.products;
    this.expected = traces.expected;
    this.information = Vector.create(size * size);
    this.step = Vector.create(size);
    this.usualStep = Vector.create(size);
    this.gain = Vector.create(size);
    this.score = Vector.create(size);
    if (model.widening.exists) this.completeDispersion(traces, fit.singular || fit.atLimit);
    scale(this.full, 0.5, size * size);
    for (let k = 0; k < size; k++) {
      for (let l = 0; l <= k; l++) {
        const at = k + l * size;
        const twice = traceOfProduct(shares.from(k * p * p), shares.from(l * p * p), p);
        this.information[at] = this.full[at] - traces.absorbed[at] + 0.5 * twice;
      }
    }
    mirror(this.full, size);
    mirror(this.information, size);
    // The fit has already allowed for the smooths' penalised coefficients, which it integrates out.
    const integrated = Vector.create(size);
    if (fit.problem.penalty) this.findIntegrated(fit, traces, integrated);
    const root = space.inverseRoot(this.information, this.full, STEP_FLOOR);
    for (let k = 0; k < size; k++) this.gain[k] = 0.5 * dot(traces.loss(k), model.covariance, p * p) - integrated[k];
    this.solve(root, this.gain, this.usualStep);
    this.findSlope(fit, traces, integrated);
    addScaled(this.score, 1, this.gain, size);
    this.climb(root);
  }

  /**
   * A copy of the root of the variances' covariance matrix, for degrees of freedom. A low estimate of the outermost variance
   * weights unequal groups by their size, which leaves far fewer df than the true variance would, and just when the error
   * is smallest. So they are moved most of the way to those of equal groups: the levels less the coefficients they bear.
   * The usual step, which is those coefficients over the df, shrinks to match.
   */
  evened(root: Vector): Vector {
    const size = this.space.size;
    const length = size * this.space.free;
    const copy = Vector.create(length);
    copy.copy(root, length);
    const factors = this.model.problem.factors;
    const outer = factors[factors.length - 1];
    if (!outer.intercept || dependenceOf(outer.components[0].structure)) return copy;
    const k = this.model.firstOf(outer);
    const total = this.expected[k] / (2 * this.full[k * (size + 1)]);
    let variance = 0.0;
    for (let at = k; at < length; at += size) variance += root[at] * root[at];
    const ratio = ((outer.levels - 2 * this.gain[k] * total) * variance) / (2 * total * total);
    const more = ratio > 1 ? 1 + EVENING * (min(ratio, MOST_EVENED) - 1) : 1;
    for (let at = k; at < length; at += size) copy[at] /= sqrt(more);
    this.usualStep[k] /= more;
    return copy;
  }

  /** Adds what needs no solving. A row of weight w counts as w rows. Only `findSlope` reads what was observed. */
  private completeDispersion(traces: Traces, atEdge: bool): void {
    const model = this.model;
    const problem = model.problem;
    const last = model.parameters - 1;
    for (let i = 0; (atEdge || problem.weights.exists) && i < problem.rows; i++) {
      const widening = model.widening[i];
      if (widening == 0) continue;
      const more = problem.weightOf(i) - 1;
      traces.observed.add(last, (widening * model.scores[0][i] * model.scores[0][i]) / model.weight(0, 0)[i]);
      traces.expected.add(last, more * widening);
      traces.products.add(last * (last + 2), max(more, 0) * widening * widening);
    }
  }

  /** The slope of half the log-determinant of the penalised coefficients' covariance, given the other coefficients. */
  private findIntegrated(fit: Fit, traces: Traces, target: Vector): void {
    const p = this.model.coefficients;
    const weights = fit.problem.penalty!.weights;
    const information = Vector.create(p * p);
    for (let j = 0; j < p; j++) {
      for (let i = 0; i < p; i++)
        information[i + j * p] =
          weights[i] * weights[j] > 0 ? fit.likelihood.information[i + j * fit.problem.size] : f64(i == j);
    }
    const covariance = Vector.create(p * p);
    factorCorner(information, p, p, covariance);
    invert(covariance, p, p);
    for (let j = 0; j < p; j++) if (weights[j] == 0) covariance[j * (p + 1)] = 0;
    for (let k = 0; k < this.space.size; k++) target[k] = 0.5 * dot(traces.loss(k), covariance, p * p);
  }

  /** The slope of the likelihood itself. It is 0 except across a boundary, where the working model supplies it. */
  private findSlope(fit: Fit, traces: Traces, integrated: Vector): void {
    const space = this.space;
    const score = this.score;
    if (!fit.singular && !fit.atLimit) return;
    for (let k = 0; k < space.size; k++) score[k] = 0.5 * (traces.observed[k] - traces.expected[k]) + integrated[k];
    for (let t = 0; t < space.terms.length; t++) space.terms[t].keepOutward(score);
    const last = space.size - 1;
    if (this.model.widening.exists) score[last] = fit.atLimit && this.model.spread < 1 ? min(score[last], 0) : 0;
  }

  /** Maximises score' x - x' information x / 2 within bounds, by alternating directions if the free maximum is outside. */
  private climb(root: Vector): void {
    const space = this.space;
    const size = space.size;
    const step = this.step;
    const free = Vector.create(size);
    this.solve(root, this.score, free);
    step.copy(free, size);
    space.restrain(step);
    addScaled(free, -1, step, size);
    if (size == 1 || dot(free, free, size) == 0) return;

    const stiffness = this.stiffness();
    const stiffer = this.concave();
    for (let k = 0; k < size; k++) stiffer.add(k * (size + 1), stiffness[k]);
    const stifferRoot = space.inverseRoot(stiffer, this.full, STEP_FLOOR);
    const owed = Vector.create(size);
    const pull = Vector.create(size);
    for (let round = 0; round < ROUNDS; round++) {
      for (let k = 0; k < size; k++) pull[k] = this.score[k] + stiffness[k] * (step[k] - owed[k]);
      this.solve(stifferRoot, pull, free);
      addScaled(owed, 1, free, size);
      step.copy(owed, size);
      space.restrain(step);
      addScaled(owed, -1, step, size);
    }
  }

  /** A copy of the information with no negative eigenvalue. It can have one, since C is exact and the traces are not. */
  private concave(): Vector {
    const size = this.space.size;
    const shrink = Vector.create(size * size);
    const stretch = Vector.create(size * size);
    for (let at = 0; at < size * size; at += size + 1) {
      stretch[at] = sqrt(max(this.full[at], 0));
      shrink[at] = stretch[at] > 0 ? 1 / stretch[at] : 0;
    }
    let scaled = sandwiched(shrink, this.information, size);
    if (!isAbove(scaled, size, 0)) scaled = mapEigenvalues(scaled, size, (value) => abs(value));
    return sandwiched(stretch, scaled, size);
  }

  /** A diagonal metric near the information, in which `restrain` gives the nearest point: Frobenius's within a term. */
  private stiffness(): Vector {
    const size = this.space.size;
    const stiffness = Vector.create(size);
    for (let k = 0; k < size; k++) stiffness[k] = 0.5 * this.full[k * (size + 1)];
    for (let t = 0; t < this.space.terms.length; t++) {
      const term = this.space.terms[t];
      const own = term.matrix(stiffness);
      let logs = 0.0;
      for (let a = 0; a < term.size; a++) logs += Math.log(own[a * (term.size + 1)]);
      own.fill(Math.exp(logs / term.size), term.size * term.size);
      term.write(own, stiffness, 2);
    }
    return stiffness;
  }

  /** target = R R' source. */
  private solve(root: Vector, source: Vector, target: Vector): void {
    const size = this.space.size;
    target.fill(0, size);
    for (let at = 0; at < size * this.space.free; at += size)
      addScaled(target, dot(root.from(at), source, size), root.from(at), size);
  }
}

function traceOfProduct(a: Vector, b: Vector, n: i32): f64 {
  let total = 0.0;
  for (let j = 0; j < n; j++) for (let i = 0; i < n; i++) total += a[i + j * n] * b[j + i * n];
  return total;
}
