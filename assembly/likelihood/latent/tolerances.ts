// How far the inner searches go: for the mode, or for the sites of expectation propagation. Each figure is a decrement, the
// squared distance that is left in standard errors.

/** An iterative solver may leave this share of what the inner search may. */
export const SOLVER_SHARE = 0.2;
/** What will do at the end of a search without the remainder, which has only to get near. */
export const UNCORRECTED = 1e-4;
/** The error of the base is in every difference, so it may be only this share of theirs. */
const BASE_SHARE = 0.1;
/** Far from the maximum, differences only steer, and may be this many times rougher. */
const STEERING = 100.0;
/** However far the maximum is, no more than this is left, or the second figure for each row. */
const ROUGH = 0.1;
const ROUGH_PER_ROW = 2e-5;


@final
export class Tolerances {
  /** As in `Objective`. */
  span: f64 = 5e-4;
  /** On the way, as a share of the last step's decrement; at the maximum; and at the end of a difference. */
  share: f64 = 1e-5;
  last: f64 = 1e-8;
  difference: f64 = 1e-13;
  /** A move changes no standard error by a larger share than it does an SD or a mean. This much is let pass. */
  move: f64 = 2e-3;

  /** Propagation gains two digits a sweep, where Newton's method for the mode doubles them. */
  constructor(propagates: bool, iterative: bool) {
    if (propagates) {
      this.share = 1e-3;
      this.span = 5e-3;
      this.difference = 2.5e-10;
    }
    if (!iterative) return this;
    // The solver is good to a hundredth of a standard error, so standard errors need be good only to about 0.5%.
    this.span = 0.02;
    this.last = propagates ? 3e-6 : 1e-8;
    this.difference = propagates ? 4e-8 : 1e-9;
    this.move = 0.01;
  }

  forStep(remaining: f64, rows: i32): f64 {
    return min(max(this.share * remaining, this.last), max(ROUGH, ROUGH_PER_ROW * rows));
  }

  forDifferences(remaining: f64, base: bool): f64 {
    return this.difference * (remaining > 1 ? STEERING : 1) * (base ? BASE_SHARE : 1);
  }
}
