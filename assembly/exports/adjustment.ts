// Adjusted and robust inference. Matrices over coefficients are on the engine's columns, in the user's layout.
import { Indices, Vector } from "../core/vector";
import { Problem } from "../design/problem";
import { Fit } from "../fit/fit";
import { Adjustment } from "../inference/adjustment";
import { Constraints, userPlaces } from "../inference/gradients";
import { Pivots } from "../inference/pivots";
import { Sandwich } from "../inference/robust";
import { JointTest, Uncertainty } from "../inference/uncertainty";
import { Effects } from "../likelihood/crossed/effects";
import { Input } from "../model/input";

export function createAdjustment(fit: Fit, effects: Effects | null): Adjustment {
  return new Adjustment(fit, effects);
}

export function makeRobust(adjustment: Adjustment, codes: Indices, clusters: i32, corrected: bool): void {
  new Sandwich(adjustment, clusters, corrected).replace(codes);
}

export function writePivots(adjustment: Adjustment, target: Vector, scaledRestricted: Vector): void {
  new Pivots(adjustment, target).fill();
  adjustment.writeRestricted(scaledRestricted, true);
}

export function spreadCount(adjustment: Adjustment): i32 {
  return adjustment.uncertainty.count;
}

/** Spreads -2 and -1 are the increase and the reference. */
export function writeSpread(adjustment: Adjustment, m: i32, target: Vector): void {
  const problem = adjustment.problem;
  const n = problem.coefficients;
  const places = userPlaces(problem);
  const spread = adjustment.uncertainty.spread(m);
  for (let j = 0; j < n; j++)
    for (let i = 0; i < n; i++) target[places[i] + places[j] * problem.layout.coefficients] = spread[i + j * n];
}

/** Writes the gradient of each function of the larger model's coefficients that the smaller holds at 0. Returns how many. */
export function writeConstraints(larger: Input, smaller: Input, target: Vector): i32 {
  const problem = new Problem(larger);
  const n = problem.coefficients;
  const places = userPlaces(problem);
  const constraints = new Constraints(problem, smaller);
  for (let k = 0; k < constraints.count; k++)
    for (let j = 0; j < n; j++) target[places[j] + k * problem.layout.coefficients] = constraints.gradients[j + k * n];
  return constraints.count;
}

/** `matrices` holds the increase, the reference and the spreads. */
export function createUncertainty(matrices: Vector, size: i32, spreads: i32, robust: bool): Uncertainty {
  const uncertainty = new Uncertainty(size, spreads, robust);
  uncertainty.increase.copy(matrices, size * size * (spreads + 2));
  return uncertainty;
}

/** Writes F, and the df of its denominator. */
export function referToF(
  uncertainty: Uncertainty,
  gradients: Vector,
  rank: i32,
  statistic: f64,
  isDeviance: bool,
  target: Vector,
): void {
  const test = new JointTest(uncertainty.along(gradients, rank));
  target[0] = test.fValue(isDeviance ? test.fromDeviance(statistic) : statistic, rank);
  target[1] = test.denominatorDf;
}
