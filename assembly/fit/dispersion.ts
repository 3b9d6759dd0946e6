// A dispersion at either of its family's limits, where the likelihood is flat and Newton's method only ever gets close.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { Problem } from "../design/problem";
import { Likelihood } from "../likelihood/likelihood";
import { sum } from "../linalg/level1";
import { logFast } from "../math/log";
import { Maximiser } from "../optimize/maximiser";

/** A phi with less information than this may be on its way to a limit. */
const FLAT = 1e-2;
/** What the log-likelihood at a limit may lack, beside its noise, for the limit to be the maximum. */
const NO_LOSS = 1e-6;
/** A phi this far out towards a limit still has a gradient; one that is `STUCK` further has all but lost it. */
const SLIGHT = 3.0;
const STUCK = 5.0;

/** Puts a dispersion that is on its way to a limit there, where it counts as known. Returns whether it did. */
export function settleDispersion(likelihood: Likelihood, maximiser: Maximiser, x: Vector): bool {
  const problem = likelihood.problem;
  const family = problem.family;
  const size = problem.size;
  const phi = problem.phiIndex;
  if (phi < 0) return false;
  const information = likelihood.information;
  const limit = x[phi] * family.widens < 0 ? family.tightPhi : family.loosePhi;
  const drift = limit == family.loosePhi ? family.looseDrift : 0;
  // Where eta drifts too, it is their joint direction that is flat.
  const flat = drift != 0 ? abs(x[phi]) > STUCK : !(information[phi * (size + 1)] > FLAT);
  if (!flat || isNaN(limit)) return false;
  const found = Vector.create(size);
  const gradient = Vector.create(size);
  found.copy(x, size);
  problem.blocks[0].addConstant(drift * (limit - x[phi]), x);
  x[phi] = limit;
  const value = likelihood.evaluate(x, gradient);
  if (!(value > maximiser.value - NO_LOSS - likelihood.noise)) {
    x.copy(found, size);
    likelihood.evaluate(x, gradient);
    return false;
  }
  maximiser.value = value;
  maximiser.step.fill(0, size);
  maximiser.hold(phi);
  return true;
}

/** Brings back each row's dispersion that is all but at a limit, where a search would stay whatever the data. */
export function leaveLimits(problem: Problem, x: Vector): void {
  const family = problem.family;
  if (!family.hasDispersion) return;
  const position = mark();
  const block = problem.blocks[problem.blocks.length - 1];
  const change = Vector.create(problem.rows);
  // A size adds little to the variance only once it is well above the mean.
  const margin = family.widens < 0 ? logFast(1 + sum(problem.y, problem.rows) / problem.rows) : 0;
  let drift = 0.0;
  block.predict(x, change);
  for (let i = 0; i < problem.rows; i++) {
    const phi = change[i];
    const tight = phi * family.widens < 0;
    const limit = tight ? family.tightPhi : family.loosePhi;
    const slight = SLIGHT + (tight ? margin : 0);
    change[i] = !isNaN(limit) && abs(phi) >= min(slight + STUCK, abs(limit)) ? copysign(slight, phi) - phi : 0;
    if (!tight) drift += (family.looseDrift * change[i]) / problem.rows;
  }
  block.addNearest(change, x);
  if (block.x.size > 0) problem.blocks[0].addConstant(drift, x);
  release(position);
}
