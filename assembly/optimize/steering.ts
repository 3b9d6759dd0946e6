import { Vector } from "../core/vector";
import { dot } from "../linalg/level1";
import { logFast } from "../math/log";
import { Curvature } from "./curvature";
import { Objective } from "./objective";

/** Groups of unequal weight act like fewer equal ones. */
const EFFECTIVE_SHARE = 0.5;
/** Below this variance, rounding swamps the observed information in it. */
const LEAST_VARIANCE = 1e-4;
/** A peak this near 0, as a share of the SD, is the boundary. A step toward it may cross it by as much. */
const NEAR_BOUNDARY = 0.2;
/** A curved step leaves at least the first share of a variance, or with a decrement below 1, the second. */
const LEFT_FROM_AFAR = 0.15;
const LEAST_LEFT = 0.02;
/** A step this many times as long as Newton's own, in standard errors, was misled by parameters that are not variances. */
const TOO_LONG = 5.0;
/** Below this logit, the log-likelihood is nearer to quadratic in the odds. */
const RARE = -2.0;

/**
 * The log-likelihood is far from quadratic in an SD or in the log of a dispersion. In the variance t that either stands for, it
 * is close to that of K normal groups with noise c, -K / 2 (log(t + c) + s / (t + c)), whose peak one step of Fisher's scoring
 * finds. Variances that explain the same spread also trade off along a line. So a step is worked out with the expected
 * information of that likelihood, as a change r in each t as a share of itself, and then follows a curve in the parameters.
 */
@final
export class Steering {
  /** The derivative of r in each parameter that follows a curve, and 0 for the others. */
  private readonly rates: Vector;
  /** Newton's own step, and what has been added to the diagonal of the information. */
  private readonly plain: Vector;
  private readonly changes: Vector;

  constructor(
    private readonly objective: Objective,
    private readonly curvature: Curvature,
  ) {
    this.rates = Vector.create(objective.size);
    this.plain = Vector.create(objective.size);
    this.changes = Vector.create(objective.size);
  }

  straighten(): void {
    this.rates.fill(0, this.objective.size);
  }

  /** Replaces the step that the curvature has just given. `averaged`: whether that is the objective's `average`. */
  steer(x: Vector, gradient: Vector, averaged: bool, step: Vector): void {
    const objective = this.objective;
    const curvature = this.curvature;
    const promised = averaged || curvature.saddle ? Infinity : curvature.decrement;
    const least = (curvature.decrement > 1 ? LEFT_FROM_AFAR : LEAST_LEFT) - 1;
    this.plain.copy(step, objective.size);
    for (let j = curvature.head; j < objective.size; j++) {
      const known = curvature.leftOf(j);
      const change = this.information(j, x[j], curvature.slopeOf(j), known, averaged) - known;
      this.changes[j] = change;
      curvature.stiffen(j, change);
      objective.information.add(j * (objective.size + 1), change);
    }
    curvature.diagonaliseTail();
    curvature.step(x, gradient, step);
    let worst = 0;
    for (let j = 1; j < objective.size; j++) if (this.rates[j] * step[j] < this.rates[worst] * step[worst]) worst = j;
    if (this.rates[worst] * step[worst] < least) curvature.pin(worst, least / this.rates[worst], step);
    let squared = dot(gradient, step, objective.size);
    for (let j = curvature.head; j < objective.size; j++) squared -= this.changes[j] * step[j] * step[j];
    if (!(squared > TOO_LONG * TOO_LONG * promised)) return;
    curvature.decrement = promised;
    step.copy(this.plain, objective.size);
    this.straighten();
  }

  /** Writes the move from x that a step comes to. */
  follow(x: Vector, step: Vector, move: Vector): void {
    for (let j = 0; j < this.objective.size; j++) {
      const rate = this.rates[j];
      move[j] = rate == 0 ? step[j] : this.moveFor(j, x[j], max(rate * step[j], LEAST_LEFT - 1));
    }
  }

  private moveFor(j: i32, x: f64, r: f64): f64 {
    const sign = this.objective.signs[j];
    return sign != 0 ? sign * logFast(1 + r) : (x * r) / (1 + sqrt(1 + r));
  }

  /** What is to stand for the `known` information of parameter j. Also sets its rate. */
  private information(j: i32, x: f64, slope: f64, known: f64, averaged: bool): f64 {
    const sign = this.objective.signs[j];
    const groups = EFFECTIVE_SHARE * this.objective.levels[j];
    const rate = sign != 0 ? sign : 2 / x;
    const score = slope / rate;
    const observed = known / (rate * rate) + (averaged ? 0 : sign != 0 ? score : 0.5 * score);
    let expected = max(observed, -score);
    // A wide spread is on its way to another limit, and does better on its own scale.
    if (sign * x > 0) return known;
    if (groups > 0) {
      // With y = t / (t + c), the expected information is K y^2 / 2, and the observed one is 2 y score more.
      const excess = averaged ? score : 2 * score;
      const y = min((sqrt(max(excess * excess + 2 * groups * observed, 0)) - excess) / groups, 1);
      if (!(y > 0 && (averaged || sign != 0 || x * x > LEAST_VARIANCE))) return known;
      expected = max(observed - excess * y, 0.5 * groups * y * y);
    } else if (!(sign != 0 && x < RARE && slope < 0)) {
      return known;
    }
    const r = score / expected;
    if (sign == 0 && !(1 + r > NEAR_BOUNDARY * NEAR_BOUNDARY))
      return max(averaged ? known - slope / x : known, -slope / (x * (1 + NEAR_BOUNDARY)));
    // A variance that more than doubles goes straight there, where the limits on a step's length mean what they say.
    if (r > 1) return slope / this.moveFor(j, x, r);
    this.rates[j] = rate;
    return expected * rate * rate;
  }
}
