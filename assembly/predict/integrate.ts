// Integrals over a line, of functions known only by their logs.
import { expFast } from "../math/exp";
import { LOG_SQRT_2PI } from "../math/gamma";
import { logFast, softplus } from "../math/log";

/** A sum stops where its terms are this far below the largest, in logs. */
export const DEPTH = 27.0;
/** Halving the step squares the error, so two rules that agree this well leave next to none. */
const AGREEMENT = 3e-7;
const MOST_TERMS = 4000;

/** The log of a positive function with one main peak. */
export abstract class Curve {
  /** The peak, and the standard deviation that its curvature suggests. They also start the next search. */
  centre: f64 = 0;
  width: f64 = 1;

  /** The stretch that the last integral covered. */
  private from: f64 = 0;
  private to: f64 = 0;

  abstract at(t: f64): f64;

  /** Adds to `known`, the last integral, any peak that it missed and that a search from `start` leads to. */
  extend(known: f64, start: f64): f64 {
    const centre = this.centre;
    const width = this.width;
    this.centre = start;
    this.width = min(width, 0.5);
    const peak = this.climb();
    const missed = (this.centre < this.from || this.centre > this.to) && peak + logFast(this.width) > known - DEPTH;
    const other = missed ? this.integrate() : -Infinity;
    if (missed && this.from < centre && centre < this.to) return other;
    if (!(other > known)) {
      this.centre = centre;
      this.width = width;
    }
    return missed ? max(known, other) + softplus(-abs(known - other)) : known;
  }

  /**
   * The log of the integral, by the trapezoid rule in s, where t = c + w sinh(s). Its error falls exponentially with the
   * number of nodes. A cliff of width `sharpness` at `edge` would spoil that, so there the nodes crowd around the cliff.
   */
  integrate(edge: f64 = NaN, sharpness: f64 = 0, reach: f64 = 0): f64 {
    const peak = this.climb();
    // So far out, rounding in the values exceeds all that the shape could add.
    if (!(abs(peak) < 1e13)) return peak;
    const sharp = abs(edge - this.centre) < reach;
    const c = sharp ? edge : this.centre;
    const w = sharp ? 2 * sharpness : 6 * this.width;
    const x = (this.centre - c) / w;
    const middle = Math.asinh(x);
    let step = min(0.25, (0.5 * this.width) / (w * sqrt(1 + x * x)));
    const floor = expFast(-DEPTH);
    let largest = this.term(middle, c, w, peak);
    let total = largest;
    let coarse = largest;
    let first = 0;
    let last = 0;
    for (let side = -1; side <= 1; side += 2) {
      first = last;
      last = 0;
      for (let term = largest; term > floor * largest && abs(last) < MOST_TERMS;) {
        last += side;
        term = this.term(middle + last * step, c, w, peak);
        largest = max(largest, term);
        total += term;
        if (!(last & 1)) coarse += term;
      }
    }
    const start = middle + first * step;
    this.from = c + w * Math.sinh(start);
    this.to = c + w * Math.sinh(middle + last * step);
    const allowed = AGREEMENT + 1e-15 * abs(peak);
    for (let gaps = last - first; abs(total - 2 * coarse) > allowed * total && gaps < MOST_TERMS; gaps *= 2) {
      coarse = total;
      for (let k = 0; k < gaps; k++) total += this.term(start + (k + 0.5) * step, c, w, peak);
      step /= 2;
    }
    return peak + logFast(total * step * w);
  }

  /** Finds `centre` and `width` roughly, from values alone, and returns the value at the centre. */
  climb(): f64 {
    let t = this.centre;
    let w = this.width;
    let value = this.at(t);
    let widest = Infinity;
    for (let iteration = 0; iteration < 300; iteration++) {
      const below = this.at(t - w);
      const above = this.at(t + w);
      const drop = 2 * value - below - above;
      const noise = isFinite(value) ? 1e-13 * abs(value) : 0;
      const best = max(below, above);
      if (best > value) {
        // A long leap could land where values are too large to keep any digits.
        const leap = max(4 * w, 2);
        const vertex = t + min(max((w * (above - below)) / (2 * drop), -leap), leap);
        const there = drop > 0 && drop < Infinity ? this.at(vertex) : -Infinity;
        t = there > best ? vertex : above > below ? t + w : t - w;
        if (!(there > best)) w *= 2;
        value = there > best ? there : best;
        widest = Infinity;
      } else if (drop > 5 + noise) {
        widest = w;
        w *= max(0.05, 1 / sqrt(drop));
      } else if (drop < 0.1 + noise && widest == Infinity) w *= min(8, max(1 / sqrt(drop), 2));
      else {
        w = min(w / sqrt(drop), widest);
        break;
      }
    }
    if (isFinite(value)) {
      this.centre = t;
      this.width = w;
    }
    return value;
  }

  private term(s: f64, c: f64, w: f64, peak: f64): f64 {
    const growth = expFast(s);
    const decay = 1 / growth;
    return 0.5 * (growth + decay) * expFast(this.at(c + 0.5 * w * (growth - decay)) - peak);
  }
}

/** A normal density. A width of 0 stands for a point, which has none. */
@final
export class Normal extends Curve {
  private constant: f64 = 0;

  place(mean: f64, sd: f64): Normal {
    this.centre = mean;
    this.width = sd;
    this.constant = -logFast(sd) - LOG_SQRT_2PI;
    return this;
  }

  at(t: f64): f64 {
    const z = (t - this.centre) / this.width;
    return this.constant - 0.5 * z * z;
  }
}

/** The product of two functions, over a constant. */
@final
export class Product extends Curve {
  logDivisor: f64 = 0;

  constructor(
    readonly left: Curve,
    readonly right: Curve,
  ) {
    super();
  }

  /** `sd` is that of the normal factor, centred at `middle`. Unless `concave`, peaks are sought on both sides too. */
  mass(middle: f64, sd: f64, concave: bool): f64 {
    let total = this.integrate();
    for (let side = -1; !concave && side <= 1; side++) total = this.extend(total, middle + side * min(10, 40 * sd));
    return total;
  }

  at(t: f64): f64 {
    return this.left.at(t) + this.right.at(t) - this.logDivisor;
  }
}
