// The correlations and ranges of a fit, whose edges lie at infinity, and which mean nothing once their SD is 0.
import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { EDGE_SHAPE, isEdgeShape } from "../covariance/structure";
import { Component } from "../design/factor";
import { Problem } from "../design/problem";
import { Likelihood } from "../likelihood/likelihood";
import { Maximiser } from "../optimize/maximiser";

/** A shape with more information than this is well inside its range. */
const FLAT = 1e-2;
/** This far from its usual start, rounding may pass for information. */
const REMOTE = 6.0;
/** A loss of log-likelihood that is within what integration may leave. */
const SLIGHT_LOSS = 2e-4;
/** An SD at which the slope of the likelihood is still that at 0. */
const SLIGHT_SD = 0.02;
/** The shapes tried for a term that has vanished lie within this of the usual start. */
const SCAN = 3;

/** The place of a term's shape among the parameters. Its SD comes just before. */
@inline
export function shapeIndex(component: Component): i32 {
  return component.first + component.structure.roots;
}

export function startingShape(component: Component): f64 {
  return dependenceOf(component.structure)!.startingShape;
}

/** No search can leave an edge, so a shape that is at one, or further out than `reach`, comes back to a slope. */
export function leaveEdges(problem: Problem, x: Vector, reach: f64): void {
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    if (!component.structure.hasShape) continue;
    const j = shapeIndex(component);
    if (x[j - 1] == 0) x[j] = startingShape(component);
    else if (isEdgeShape(x[j])) x[j] = startingShape(component) + copysign(reach, x[j]);
  }
}

/** Puts each shape that is on its way to an edge there, where it counts as known. */
export function settleShapes(likelihood: Likelihood, maximiser: Maximiser, x: Vector): void {
  const problem = likelihood.problem;
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    const j = shapeIndex(component);
    if (!component.structure.hasShape) continue;
    // Effects that do not vary are reported as uncorrelated.
    if (x[j - 1] == 0) x[j] = component.structure.shapeFromUser(0);
    if (x[j - 1] == 0) continue;
    const found = x[j];
    const travelled = found - startingShape(component);
    if (abs(travelled) < REMOTE && likelihood.information[j * (problem.size + 1)] > FLAT) continue;
    x[j] = copysign(EDGE_SHAPE, travelled);
    const atEdge = likelihood.evaluate(x, Vector.create(problem.size));
    if (atEdge > maximiser.value - SLIGHT_LOSS - likelihood.noise) {
      maximiser.value = max(maximiser.value, atEdge);
      maximiser.hold(j);
    } else x[j] = found;
  }
}

/**
 * An SD of 0 may be the maximum at one shape only: a search from a positive correlation ends there if the true one is
 * negative. Moves x to the shape from which such a term grows fastest, and says whether there is one.
 */
export function reviveTerm(likelihood: Likelihood, x: Vector): bool {
  const problem = likelihood.problem;
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    const j = shapeIndex(component);
    if (!component.structure.hasShape || x[j - 1] != 0) continue;
    const gradient = Vector.create(problem.size);
    const start = startingShape(component);
    let best = x[j];
    let steepest = 0.0;
    x[j - 1] = SLIGHT_SD;
    for (let step = -SCAN; step <= SCAN; step++) {
      x[j] = start + step;
      if (!isFinite(likelihood.evaluate(x, gradient)) || gradient[j - 1] <= steepest) continue;
      steepest = gradient[j - 1];
      best = x[j];
    }
    x[j] = best;
    if (steepest > 0) return true;
    x[j - 1] = 0;
  }
  return false;
}
