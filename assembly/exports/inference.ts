// What intervals and tests need of the engine.
import { Indices, Vector } from "../core/vector";
import { Basis } from "../design/basis";
import { RowOrder } from "../design/order";
import { Fit } from "../fit/fit";
import { Profile } from "../fit/profile";
import { Angle, Coefficient, Deviation, ExtraSpread, Quantity, ShapeAngle } from "../fit/profile-quantity";
import { factorSemidefinite, forwardSolve } from "../linalg/cholesky";
import { dot } from "../linalg/level1";
import { Input } from "../model/input";

/** How many of the input's fixed columns are linearly independent. */
export function columnRank(input: Input): i32 {
  return new Basis(input.parts[0].columns, new RowOrder(input.rows, Indices.none(), 0), Vector.none(), false).x.size;
}

export function createProfile(fit: Fit, incidental: bool): Profile {
  return new Profile(fit, incidental);
}

export function coefficientQuantity(fit: Fit, block: i32, column: i32): Quantity {
  return new Coefficient(fit.problem.blocks[block], column);
}

export function dispersionQuantity(fit: Fit): Quantity {
  return new ExtraSpread(fit);
}

export function dispersionPower(quantity: ExtraSpread): f64 {
  return quantity.power;
}

/** The SD of an effect if a and b are the same, and otherwise the arc cosine of their correlation. */
export function componentQuantity(fit: Fit, term: i32, a: i32, b: i32): Quantity {
  const component = fit.problem.components[term];
  if (a == b) return new Deviation(component, a);
  return new Angle(component, a, b);
}

export function shapeQuantity(fit: Fit, term: i32): ShapeAngle {
  return new ShapeAngle(fit.problem.components[term]);
}

export function shapeOfAngle(quantity: ShapeAngle, angle: f64): f64 {
  return quantity.toUser(angle);
}

export function profileLimit(profile: Profile, quantity: Quantity, side: f64, z: f64, diverges: bool): f64 {
  return profile.limit(quantity, side, z, diverges);
}

/** v' C^-1 v, or NaN if C is singular. Both are overwritten. */
export function waldStatistic(covariance: Vector, values: Vector, size: i32): f64 {
  if (factorSemidefinite(covariance, size, size, 1e-13) > 0) return NaN;
  forwardSolve(covariance, size, size, values);
  return dot(values, values, size);
}
