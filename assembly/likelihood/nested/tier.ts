import { Indices, Vector } from "../../core/vector";
import { dot } from "../../linalg/level1";
import { RowTerms } from "../rows";

/**
 * One tier of a nested design. Given `shift`, the sum of the effects above it, a unit of the tier has a log-likelihood
 * and a record: the scores that the gradient is made of, whose posterior means the tiers above take.
 */
export abstract class Tier {
  /** The first derivative in the shift of the last `integrate`, and about minus the second. */
  slope: f64 = 0;
  information: f64 = 0;

  /** The length of a unit's record. */
  abstract length(unit: i32): i32;

  /** Call when the parameters have changed. Returns the part of the log-likelihood that no unit returns. */
  abstract prepare(): f64;

  /**
   * The sum over some units that share a shift. Writes their records in turn. Adds the error to `totals[0]`, and the score
   * in the SD of factor f to `totals[f + 1]`.
   */
  abstract integrate(units: Indices, count: i32, shift: f64, totals: Vector, records: Vector): f64;

  /** Turns a unit's final record into the scores of its rows. */
  abstract writeScores(unit: i32, record: Vector, rows: RowTerms): void;
}

/** A unit's `information`: from the posterior of its u, or where that would cancel, from the curvature `below` at the mode. */
export function informationOf(sigma: f64, below: f64, weights: Vector, u: Vector, size: i32): f64 {
  const data = sigma * sigma * below;
  const mean = dot(weights, u, size);
  let variance = 0.0;
  for (let k = 0; k < size; k++) variance += weights[k] * (u[k] - mean) * (u[k] - mean);
  return data > 0.05 ? (1 - variance) / (sigma * sigma) : below / (1 + max(data, 0));
}
