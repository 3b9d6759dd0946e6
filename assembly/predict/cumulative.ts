import { Vector } from "../core/vector";
import { expFast } from "../math/exp";
import { logFast } from "../math/log";
import { normalCdf, normalQuantile } from "../math/normal";
import { Curve } from "./integrate";

/** Points on each side of the peak. */
const MOST_POINTS = 4096;
/** The grid ends where the log-density is this far below its peak. */
const DEPTH = 22.0;
/** The step is a third of the peak's width, and resolves the density of a count. */
const STEPS_IN_WIDTH = 3.0;
const LONGEST_STEP = 0.25;
/** The normal score of a probability stops here. */
const LEAST_TAIL = 1e-15;

/** The moments and the distribution function of a density, from an even grid. */
@final
export class Cumulative {
  logMass: f64 = 0;
  mean: f64 = 0;
  variance: f64 = 0;
  /** By point, from `first` to `last`; point 0 is the peak. */
  private readonly below: Vector = Vector.create(2 * MOST_POINTS + 3).from(MOST_POINTS + 1);
  private first: i32 = 0;
  private last: i32 = 0;
  private centre: f64 = 0;
  private step: f64 = 0;

  of(density: Curve): Cumulative {
    const values = this.below;
    const centre = density.centre;
    const step = max(min(density.width / STEPS_IN_WIDTH, LONGEST_STEP), (DEPTH * density.width) / MOST_POINTS);
    const peak = density.at(centre);
    let mass = (values[0] = 1.0);
    let sum = 0.0;
    let squares = 0.0;
    for (let side = -1; side <= 1; side += 2) {
      let k = 0;
      for (let height = 0.0; height > -DEPTH && abs(k) < MOST_POINTS;) {
        k += side;
        height = density.at(centre + k * step) - peak;
        values[k] = height > -2 * DEPTH ? expFast(height) : 0;
        mass += values[k];
        sum += values[k] * k;
        squares += values[k] * k * k;
      }
      this.first = this.last;
      this.last = k;
      values[k + side] = 0;
    }
    this.centre = centre;
    this.step = step;
    this.logMass = peak + logFast(mass * step);
    this.mean = centre + (step * sum) / mass;
    this.variance = step * step * (squares / mass - (sum / mass) * (sum / mass));
    // The trapezoid rule, with the Euler-Maclaurin correction for its end.
    for (let k = this.first, before = 0.0, total = 0.0; k <= this.last; k++) {
      const own = values[k];
      values[k] = (total + 0.5 * own - (values[k + 1] - before) / 24) / mass;
      total += own;
      before = own;
    }
    return this;
  }

  /** Between points, the normal score of the probability is taken to be linear. */
  quantile(p: f64): f64 {
    let k = this.first;
    while (k + 1 < this.last && this.below[k + 1] < p) k++;
    const low = this.score(k);
    return this.centre + this.step * (k + min(max((normalQuantile(p) - low) / (this.score(k + 1) - low), 0), 1));
  }

  upperTail(t: f64): f64 {
    const position = (t - this.centre) / this.step;
    if (!(position > this.first && position < this.last)) return f64(position < 0);
    const k = i32(floor(position));
    return normalCdf(-this.score(k) - (position - k) * (this.score(k + 1) - this.score(k)));
  }

  private score(k: i32): f64 {
    return normalQuantile(min(max(this.below[k], LEAST_TAIL), 1 - LEAST_TAIL));
  }
}
