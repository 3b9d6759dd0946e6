import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Likelihood } from "../../likelihood/likelihood";

/** Modes are found to a tolerance, which leaves about 1e-8 of noise in a value: a shorter step would measure that. */
const STEP = 5e-4;

/** An ordinary point that is no maximum. */
export function somePoint(problem: Problem): Vector {
  const x = Vector.create(problem.size);
  for (let j = 0; j < problem.size; j++) x[j] = 0.15 * Math.sin(1 + 2 * j);
  x[0] = 0.5;
  if (problem.input.twoPart) x[problem.blocks[1].first] = -1;
  for (let j = problem.coefficients; j < problem.size; j++) if (problem.isBoundary(j)) x.add(j, 0.4);
  return x;
}

export function expectNear(actual: f64, expected: f64, tolerance: f64, floor: f64, what: string): void {
  const near = abs(actual - expected) <= tolerance * max(floor, abs(expected));
  expect(near).toBe(true, `${what}: ${actual} against ${expected}`);
}

export function expectDerivatives(likelihood: Likelihood, x: Vector, name: string, tolerance: f64 = 2e-5): void {
  const size = likelihood.size;
  const gradient = Vector.create(size);
  const above = Vector.create(size);
  const below = Vector.create(size);
  const information = Vector.create(size * size);
  likelihood.evaluate(x, gradient);
  likelihood.freeze(true);
  likelihood.evaluate(x, gradient);
  information.copy(likelihood.information, size * size);
  const floor = max(1, 0.02 * likelihood.problem.rows);
  for (let j = 0; j < size; j++) {
    const centre = x[j];
    x[j] = centre + STEP;
    const high = likelihood.evaluate(x, above);
    x[j] = centre - STEP;
    const low = likelihood.evaluate(x, below);
    x[j] = centre;
    expectNear(gradient[j], (high - low) / (2 * STEP), tolerance, floor, `${name}, gradient ${j}`);
    for (let i = 0; likelihood.analytic && i < size; i++) {
      const change = (below[i] - above[i]) / (2 * STEP);
      expectNear(information[i + j * size], change, 2e-4, floor, `${name}, information ${i} ${j}`);
    }
  }
}
