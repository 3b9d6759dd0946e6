import { Indices, Vector } from "../../core/vector";

/**
 * One tier of a nested design. Given `shift`, the sum of the effects above it, a unit of the tier has a log-likelihood,
 * its `Sums`, and a record: what its rows' derivatives are made of, whose posterior means the tiers above take.
 */
export abstract class Tier {
  /** The first derivative in the shift of the last `integrate`, and about minus the second. */
  slope: f64 = 0;
  information: f64 = 0;

  /** The shift that those of the coming calls of `integrate` lie around. The top tier has none. */
  hub: f64 = NaN;
  /** How many times their share of the error the next call's units may leave. */
  leeway: f64 = 1;

  /** The columns of the Hessian that it adds to. */
  abstract columns(): i32;

  /** Tells the `Sums` which groups a unit holds. */
  abstract announce(unit: i32): void;

  /** The length of a unit's record. */
  abstract length(unit: i32): i32;

  /** Call when the parameters have changed. Returns the part of the log-likelihood that no unit returns. */
  abstract prepare(): f64;

  /**
   * The sum over some units that share a shift. Adds to the sums in `totals`, and writes their records in turn. Without
   * `totals`, only `slope` and `information` are wanted.
   */
  abstract integrate(units: Indices, count: i32, shift: f64, totals: Vector, records: Vector): f64;

  /** Takes a unit's final record. */
  abstract settle(unit: i32, record: Vector): void;

  /** Call when every unit is settled, after which the rows' terms are filled. `information` is absent if none is wanted. */
  finish(information: Vector): void {}
}
