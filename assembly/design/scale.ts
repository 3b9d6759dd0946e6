// Between the engine's parameters and the user's, which are laid out as in `src/core/parameters.ts`: each block's
// coefficients on the user's columns, then the lower triangle, row by row, of each term's covariance matrix G.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { factorSemidefinite } from "../linalg/cholesky";
import { scale } from "../linalg/level1";
import { asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { Component } from "./factor";
import { Problem } from "./problem";

export function userSize(problem: Problem): i32 {
  let size = 0;
  for (let b = 0; b < problem.blocks.length; b++) size += problem.blocks[b].basis.columns.length;
  for (let c = 0; c < problem.components.length; c++) size += triangle(problem.components[c].size);
  return size;
}

export function toUser(problem: Problem, x: Vector, user: Vector): void {
  // G is quadratic in L, so its derivative along L itself is 2 G.
  const start = changeToUser(problem, x, x, user);
  scale(user.from(start), 0.5, userSize(problem) - start);
}

/** The first-order change in the user's parameters for a `change` in x. Returns where the covariances start. */
export function changeToUser(problem: Problem, x: Vector, change: Vector, user: Vector): i32 {
  let start = 0;
  for (let b = 0; b < problem.blocks.length; b++) {
    const block = problem.blocks[b];
    block.basis.toUser(change.from(block.first), user.from(start));
    start += block.basis.columns.length;
  }
  const position = mark();
  for (let c = 0, next = start; c < problem.components.length; c++) {
    const size = problem.components[c].size;
    const root = userRoot(problem.components[c], x);
    const moved = userRoot(problem.components[c], change);
    const half = Vector.create(size * size);
    addProduct(asSquare(half, size), asSquare(moved, size), transposed(asSquare(root, size)));
    for (let a = 0; a < size; a++) for (let b = 0; b <= a; b++) user[next++] = half[a + b * size] + half[b + a * size];
  }
  release(position);
  return start;
}

/** The delta method: J C J' for the covariance matrix C of x. */
export function covarianceToUser(problem: Problem, x: Vector, covariance: Vector, user: Vector): void {
  const size = problem.size;
  const count = userSize(problem);
  const position = mark();
  const half = Vector.create(count * size);
  const line = Vector.create(size);
  for (let j = 0; j < size; j++) changeToUser(problem, x, covariance.from(j * size), half.from(j * count));
  for (let i = 0; i < count; i++) {
    for (let j = 0; j < size; j++) line[j] = half[i + j * count];
    changeToUser(problem, x, line, user.from(i * count));
  }
  release(position);
}

export function fromUser(problem: Problem, user: Vector, x: Vector): void {
  let next = 0;
  for (let b = 0; b < problem.blocks.length; b++) {
    const block = problem.blocks[b];
    block.basis.fromUser(user.from(next), x.from(block.first));
    next += block.basis.columns.length;
  }
  const position = mark();
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    const size = component.size;
    const root = engineRoot(component, user.from(next));
    const factor = component.factor;
    for (let k = 0; k < factor.parameters; k++) {
      const a = factor.row[k] - component.offset;
      if (a >= 0 && a < size) x[factor.first + k] = root[a + (factor.column[k] - component.offset) * size];
    }
    next += triangle(size);
  }
  release(position);
}

function triangle(size: i32): i32 {
  return (size * (size + 1)) / 2;
}

function userRoot(component: Component, x: Vector): Vector {
  const factor = component.factor;
  const root = Vector.create(factor.q * factor.q);
  const target = Vector.create(component.size * component.size);
  factor.setRoot(x, root);
  component.userRoot(root, target);
  return target;
}

/** The Cholesky factor of R G R'. */
function engineRoot(component: Component, lower: Vector): Vector {
  const size = component.size;
  const r = component.basis.fromUser;
  const g = Vector.create(size * size);
  const half = Vector.create(size * size);
  for (let a = 0; a < size; a++) {
    for (let b = 0; b < size; b++) g[a + b * size] = lower[triangle(max(a, b)) + min(a, b)];
  }
  addProduct(asSquare(half, size), asSquare(r, size), asSquare(g, size));
  g.fill(0, size * size);
  addProduct(asSquare(g, size), asSquare(half, size), transposed(asSquare(r, size)));
  factorSemidefinite(g, size, size, 1e-13);
  return g;
}
