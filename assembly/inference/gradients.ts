// The gradients, in the engine's coefficients, of what is estimated or tested. Each function returns them as new columns.
import { Indices, Vector } from "../core/vector";
import { Basis } from "../design/basis";
import { Orthonormal, Treatment } from "../design/orthonormal";
import { Problem } from "../design/problem";
import { Input } from "../model/input";
import { meanCoefficients } from "./working";

/** Of the user's coefficients. That of an aliased one is 0. */
export function coefficientGradients(problem: Problem): Vector {
  const n = problem.coefficients;
  const gradients = Vector.create(i64(n) * problem.layout.coefficients);
  const unit = Vector.create(n);
  const user = Vector.create(problem.layout.coefficients);
  for (let b = 0; b < problem.blocks.length; b++) {
    const block = problem.blocks[b];
    const corner = gradients.from(block.first + problem.layout.parts[b] * n);
    for (let k = 0; k < block.x.size; k++) {
      unit[k] = 1;
      block.basis.toUser(unit, user);
      unit[k] = 0;
      for (let j = 0; j < block.basis.columns.length; j++) corner[k + j * n] = user[j];
    }
  }
  return gradients;
}

/** Where each of the engine's coefficients lies among the user's. */
export function userPlaces(problem: Problem): Indices {
  const places = Indices.create(problem.coefficients);
  for (let b = 0; b < problem.blocks.length; b++) {
    const block = problem.blocks[b];
    for (let j = 0; j < block.x.size; j++) places[block.first + j] = problem.layout.parts[b] + block.basis.source[j];
  }
  return places;
}

/** The functions of the mean's coefficients that are 0 in a smaller model, whose columns the problem's span. */
@final
export class Constraints {
  readonly gradients: Vector;
  readonly count: i32;

  constructor(problem: Problem, smaller: Input) {
    const n = problem.coefficients;
    const size = meanCoefficients(problem);
    const spanned = new Orthonormal(Vector.create(i64(n) * (n + 1)), n, n, n + 1);
    const unit = Vector.create(n);
    const column = Vector.create(problem.rows);
    for (let b = 0; b <= i32(smaller.twoPart); b++) {
      const block = problem.blocks[b];
      const basis = new Basis(smaller.parts[b].columns, problem.order, Vector.none(), false);
      const x = basis.x;
      for (let j = 0; j < min(x.size, n); j++) {
        if (basis.penalty(j) > 0) continue;
        unit[j] = 1;
        column.fill(0, problem.rows);
        x.addTimes(unit, column);
        unit[j] = 0;
        spanned.next.fill(0, n);
        block.basis.project(column, spanned.next.from(block.first));
        spanned.append(Treatment.Orthogonalise);
      }
    }
    const kept = spanned.size;
    for (let j = 0; j < size && spanned.size < size; j++) {
      if (problem.penalty && problem.penalty!.weights[j] > 0) continue;
      spanned.next.fill(0, n);
      spanned.next[j] = 1;
      spanned.append(Treatment.Orthogonalise);
    }
    this.gradients = spanned.matrix.from(kept * n);
    this.count = spanned.size - kept;
  }
}
