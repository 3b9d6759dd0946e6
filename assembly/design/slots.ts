// From derivatives in a problem's slots, which is what integrators give, to derivatives in its parameters.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { mirror } from "../linalg/eigen";
import { addScaled } from "../linalg/level1";
import { Problem } from "./problem";

/** Differences over this step, of derivatives that are themselves differences, leave about 1e-7. */
const STEP = 1e-4;

export function pullBack(problem: Problem, x: Vector, slots: Vector, target: Vector): void {
  target.copy(slots, problem.coefficients);
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    component.pullBack(x.from(component.first), slots, target.from(component.first));
  }
}

/** J' H J, less the curvature of the slots weighted by their `gradient`. */
export function pullBackInformation(problem: Problem, x: Vector, gradient: Vector, own: Vector, target: Vector): void {
  const size = problem.size;
  const slots = problem.slots;
  const position = mark();
  const half = Vector.create(size * slots);
  const line = Vector.create(max(slots, size));
  const point = Vector.create(size);
  for (let j = 0; j < slots; j++) pullBack(problem, x, own.from(j * slots), half.from(j * size));
  for (let i = 0; i < size; i++) {
    const column = target.from(i * size);
    for (let j = 0; j < slots; j++) line[j] = half[i + j * size];
    pullBack(problem, x, line, column);
    for (let side = -1; side <= 1 && i >= problem.coefficients; side += 2) {
      point.copy(x, size);
      point.add(i, side * STEP);
      pullBack(problem, point, gradient, line);
      addScaled(column, -side / (2 * STEP), line, size);
    }
  }
  mirror(target, size);
  release(position);
}
