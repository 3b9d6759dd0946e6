// Fitting an `Input`, and reading the result. Parameters are the user's; targets are zeroed vectors.
import { Indices, Vector } from "../core/vector";
import { Basis } from "../design/basis";
import { coefficientBasis, covarianceToUser, toUser } from "../design/scale";
import { Fit } from "../fit/fit";
import { Separation } from "../fit/separation";
import { Adjustment } from "../inference/adjustment";
import { Effects } from "../likelihood/crossed/effects";
import { Input } from "../model/input";

export function runFit(input: Input, nodes: i32, start: Vector, reports: bool): Fit {
  const fit = new Fit(input, nodes);
  fit.maximiser.reports = reports;
  fit.run(start);
  return fit;
}

/** The fields that `readOutcome` in `src/wasm/fit.ts` names. */
export function fitOutcome(fit: Fit, target: Vector): void {
  const accuracy = fit.likelihood.accuracy;
  const approximation = fit.modes.approximation(fit.logLik);
  target[0] = fit.logLik;
  target[1] = f64(fit.converged && !approximation.failed);
  target[2] = f64(fit.singular);
  target[3] = f64(fit.atLimit);
  target[4] = f64(!approximation.failed && fit.drifting);
  target[5] = f64(fit.unidentified);
  target[6] = fit.likelihood.method;
  target[7] = accuracy.mostNodes;
  target[8] = accuracy.error;
  target[9] = fit.maximiser.iterations;
  const penalty = fit.problem.penalty;
  target[10] = fit.problem.size + (penalty ? penalty.smooths - penalty.count : 0);
  target[11] = approximation.error;
  target[12] = approximation.levels;
  target[13] = f64(approximation.failed);
}

export function fitParameters(fit: Fit, adjustment: Adjustment | null, values: Vector, covariance: Vector): void {
  fit.values(values);
  if (adjustment) adjustment.toUser(covariance);
  else fit.covariance(covariance);
}

/** As `Scaled` in `src/core/model.ts`. */
export function scaledParameters(
  fit: Fit,
  adjustment: Adjustment | null,
  basis: Vector,
  values: Vector,
  covariance: Vector,
): void {
  const problem = fit.problem;
  coefficientBasis(problem, basis);
  toUser(problem, fit.x, values, true);
  if (adjustment) return adjustment.toUser(covariance, true);
  const own = Vector.create(problem.size * problem.size);
  fit.engineCovariance(own);
  covarianceToUser(problem, fit.x, own, covariance, true);
}

/** The least and the largest value of each coefficient's column. */
export function columnRanges(fit: Fit, target: Vector): void {
  const parts = fit.problem.input.parts;
  for (let p = 0; p < parts.length; p++) {
    for (let j = 0; j < parts[p].columns.length; j++, target = target.from(2)) {
      const column = parts[p].columns[j];
      const values = column.values;
      let low = column.rows.exists ? f64x2.splat(0) : values.both(0);
      let high = low;
      for (let k = 0, last = column.length - 2; k < column.length; k += 2) {
        const pair = last < 0 ? values.both(0) : values.pair(min(k, last));
        low = f64x2.pmin(low, pair);
        high = f64x2.pmax(high, pair);
      }
      target[0] = min(f64x2.extract_lane(low, 0), f64x2.extract_lane(low, 1));
      target[1] = max(f64x2.extract_lane(high, 0), f64x2.extract_lane(high, 1));
    }
  }
}

export function termBasis(fit: Fit, term: i32): Vector {
  return fit.problem.components[term].basis.toUser;
}

export function fitEffects(fit: Fit): Effects {
  return fit.modes.effects();
}

export function termEffects(effects: Effects, term: i32, modes: Vector, covariances: Vector, scaled: bool): void {
  effects.toUser(term, modes, covariances, scaled);
}

/** Blocks are in the order of the input's parts. */
export function fitBasis(fit: Fit, block: i32): Basis {
  return fit.problem.blocks[block].basis;
}

export function aliasedColumns(basis: Basis): Indices {
  return basis.aliased;
}

export function aliasDirection(basis: Basis, column: i32, direction: Vector): void {
  basis.alias(column, direction);
}

/** Also writes the direction in which the block's coefficients are heading. */
export function findSeparation(fit: Fit, block: i32, heading: Vector): Separation {
  const separation = new Separation(fit, fit.problem.blocks[block]);
  separation.heading(heading);
  return separation;
}

export function looseRows(separation: Separation): Indices {
  return separation.loose;
}

export function heldBasis(separation: Separation): Basis {
  return separation.basis;
}
