// The sum of a smooth, positive function over whole numbers, at a cost that grows only with the log of its width. Terms
// near either end are added one by one. Those between are an integral, with the Euler-Maclaurin formula's corrections at
// its ends made of differences of the neighbouring terms. Relative error near 1e-14.
import { LEGENDRE_NODES, legendreNode, legendreWeight } from "./beta";
import { expFast } from "./exp";

/** A function that has not died away after this many terms is smooth enough for the corrections. */
const DIRECT = 64.0;
/** What the terms 1/2, 3/2 and 5/2 inside the integral gain in weight, and those as far outside it lose. */
const CORRECTIONS = memory.data<f64>([
  1.0 / 24 + 51.0 / 5760 + 3670.0 / 967680,
  -17.0 / 5760 - 1835.0 / 967680,
  367.0 / 967680,
]);
/** The most that the log of the function may change over half a panel. */
const PANEL_CHANGE = 4.0;
/** The share of the sum below which a falling term, or panel, is the last. */
const NEGLIGIBLE = 1e-18;

export abstract class Summation {
  private sum: f64 = 0;
  private direction: f64 = 1;

  /** For any real y between the ends. */
  protected abstract logTerm(y: f64): f64;

  /** Is told each weighted term, just after its `logTerm`. */
  protected note(y: f64, term: f64): void {}

  /** The sum from `from` to `end`, which may be infinite. The terms may rise, but once negligible must stay so. */
  protected walk(from: f64, end: f64): f64 {
    const direction = (this.direction = end < from ? -1.0 : 1.0);
    const count = abs(end - from) + 1;
    this.sum = 0;
    if (count <= 3 * DIRECT) this.addTerms(from, count);
    else if (this.addTerms(from, DIRECT)) {
      const start = from + direction * (DIRECT - 0.5);
      const stop = end - direction * (DIRECT - 0.5);
      this.correct(start, direction);
      if (!this.integrate(start, stop)) return this.sum;
      this.correct(stop, -direction);
      this.addTerms(stop + 0.5 * direction, DIRECT);
    }
    return this.sum;
  }

  /** The sum of at most `count` terms `stride` apart, which is all that a wide and smooth bell needs. */
  protected stroll(from: f64, stride: f64, count: f64): f64 {
    this.direction = stride;
    this.sum = 0;
    this.addTerms(from, count);
    return this.sum;
  }

  private add(y: f64, weight: f64): f64 {
    const log = this.logTerm(y);
    const term = log < -708 ? 0 : weight * expFast(log);
    this.sum += term;
    this.note(y, term);
    return log;
  }

  /** Returns whether the terms after these still count. */
  private addTerms(from: f64, count: f64): bool {
    for (let k = 0.0, previous = -Infinity; k < count; k++) {
      const before = this.sum;
      const log = this.add(from + this.direction * k, 1);
      if (!(log > previous) && !(this.sum - before > NEGLIGIBLE * before)) return false;
      previous = log;
    }
    return true;
  }

  private correct(edge: f64, inwards: f64): void {
    for (let k = 0; k < 3; k++) {
      const weight = load<f64>(CORRECTIONS + (k << 3));
      this.add(edge + inwards * (k + 0.5), weight);
      this.add(edge - inwards * (k + 0.5), -weight);
    }
  }

  /** By panels that widen where the function is flat, and narrow towards `stop`. Returns whether it got there. */
  private integrate(start: f64, stop: f64): bool {
    const direction = this.direction;
    let behind = this.logTerm(start);
    for (let half = DIRECT / 4; start != stop; half *= 2) {
      const left = abs(stop - start);
      half = min(half, left <= DIRECT ? left / 2 : left / 4);
      let ahead = 0.0;
      for (; ; half /= 2) {
        const middle = this.logTerm(start + direction * half);
        ahead = this.logTerm(start + 2 * direction * half);
        const change = max(abs(middle - behind), abs(ahead - middle));
        // Terms that underflow need no care.
        if (!(change > PANEL_CHANGE) || half < 1 || max(behind, max(middle, ahead)) < -750) break;
      }
      const before = this.sum;
      for (let j = 0; j < LEGENDRE_NODES; j++)
        this.add(start + direction * half * (1 + legendreNode(j)), half * legendreWeight(j));
      const next = 2 * half >= left ? stop : start + 2 * direction * half;
      if (next == start || (!(ahead > behind) && !(this.sum - before > NEGLIGIBLE * before))) return false;
      start = next;
      behind = ahead;
    }
    return true;
  }
}
