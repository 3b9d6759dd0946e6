// Between the engine's parameters and the user's, which lie as `Layout` says. With `scaled`, they take that
// layout but stay on the engine's columns, each coefficient in the place of the user's column behind it.
import { mark, release } from "../core/arena";
import { Vector } from "../core/vector";
import { triangle } from "../covariance/structure";
import { asBlock, asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { unpacked } from "../model/layout";
import { Component } from "./factor";
import { Problem } from "./problem";

export function toUser(problem: Problem, x: Vector, user: Vector, scaled: bool = false): void {
  writeUser(problem, x, x, user, false, scaled);
}

/** The first-order change in the user's parameters for a `change` in x. */
export function changeToUser(problem: Problem, x: Vector, change: Vector, user: Vector, scaled: bool = false): void {
  writeUser(problem, x, change, user, true, scaled);
}

function writeUser(problem: Problem, x: Vector, source: Vector, user: Vector, isChange: bool, scaled: bool): void {
  writeCoefficients(problem, source, user, scaled);
  writeVariances(problem, x, source, user, isChange, scaled);
}

function writeCoefficients(problem: Problem, source: Vector, user: Vector, scaled: bool): void {
  for (let b = 0; b < problem.blocks.length; b++) {
    const block = problem.blocks[b];
    const own = user.from(problem.layout.parts[b]);
    if (!scaled) block.basis.toUser(source.from(block.first), own);
    else own.fill(0, block.basis.columns.length);
    for (let j = 0; scaled && j < block.x.size; j++) own[block.basis.source[j]] = source[block.first + j];
  }
}

/** With A = T L: G = A A', and dG = dA A' + A dA'. */
function writeVariances(problem: Problem, x: Vector, source: Vector, user: Vector, isChange: bool, scaled: bool): void {
  const layout = problem.layout;
  const position = mark();
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    const structure = component.structure;
    const size = component.size;
    const theta = x.from(component.first);
    const own = source.from(component.first);
    const root = Vector.create(size * size);
    const moved = isChange ? Vector.create(size * size) : root;
    const half = Vector.create(size * size);
    if (scaled) structure.writeRoot(theta, root);
    else component.userRoot(theta, root);
    if (isChange && scaled) structure.differentiate(theta, own, moved);
    else if (isChange) component.userRootChange(theta, own, moved);
    addProduct(asSquare(half, size), asSquare(moved, size), transposed(asSquare(root, size)), isChange ? 1 : 0.5);
    let next = layout.terms[c];
    for (let a = 0; a < size; a++) for (let b = 0; b <= a; b++) user[next++] = half[a + b * size] + half[b + a * size];
    if (!structure.hasShape) continue;
    const shape = theta[structure.roots];
    // A term that has vanished has no shape to be unsure of.
    if (isChange) user[next] = theta[0] == 0 ? 0 : structure.shapeSlope(shape) * own[structure.roots];
    else user[next] = structure.shapeToUser(shape);
  }
  release(position);
}

/** The delta method: J C J' for the covariance matrix C of x. */
export function covarianceToUser(
  problem: Problem,
  x: Vector,
  covariance: Vector,
  user: Vector,
  scaled: bool = false,
): void {
  const size = problem.size;
  const count = problem.layout.size;
  const position = mark();
  const head = problem.coefficients;
  const first = problem.layout.coefficients;
  const line = Vector.create(size);
  // J has a block for the coefficients, and this one for the variances.
  const slopes = Vector.create(count * (size - head));
  for (let j = head; j < size; j++) {
    line[j] = 1;
    writeVariances(problem, x, line, slopes.from((j - head) * count), true, scaled);
    line[j] = 0;
  }
  const block = asBlock(slopes.from(first), count - first, size - head, count);
  const half = Vector.create(count * size);
  const turned = Vector.create(size * count);
  user.fill(0, count * count);
  for (let side = 0; side < 2; side++) {
    const source = side == 0 ? covariance : turned;
    const target = side == 0 ? half : user;
    const columns = side == 0 ? size : count;
    for (let j = 0; j < columns; j++) writeCoefficients(problem, source.from(j * size), target.from(j * count), scaled);
    const tail = asBlock(source.from(head), size - head, columns, size);
    addProduct(asBlock(target.from(first), count - first, columns, count), block, tail);
    for (let i = 0; side == 0 && i < count; i++)
      for (let j = 0; j < size; j++) turned[j + i * size] = half[i + j * count];
  }
  release(position);
}

/** Writes the matrix that takes the scaled coefficients to the user's, row by row. */
export function coefficientBasis(problem: Problem, target: Vector): void {
  const count = problem.layout.coefficients;
  const unit = Vector.create(count);
  const user = Vector.create(count);
  for (let b = 0; b < problem.blocks.length; b++) {
    const basis = problem.blocks[b].basis;
    const corner = target.from(problem.layout.parts[b] * (count + 1));
    for (let k = 0; k < basis.x.size; k++) {
      unit[k] = 1;
      basis.toUser(unit, user);
      unit[k] = 0;
      for (let j = 0; j < basis.columns.length; j++) corner[j * count + basis.source[k]] = user[j];
    }
  }
}

export function fromUser(problem: Problem, user: Vector, x: Vector): void {
  const layout = problem.layout;
  for (let b = 0; b < problem.blocks.length; b++) {
    const block = problem.blocks[b];
    block.basis.fromUser(user.from(layout.parts[b]), x.from(block.first));
  }
  const position = mark();
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    const structure = component.structure;
    const own = user.from(layout.terms[c]);
    structure.fromCovariance(engineCovariance(component, own), x.from(component.first));
    if (structure.hasShape)
      x[component.first + structure.roots] = structure.shapeFromUser(own[triangle(component.size)]);
  }
  release(position);
}

/** R G R'. */
function engineCovariance(component: Component, lower: Vector): Vector {
  const size = component.size;
  const r = asSquare(component.basis.fromUser, size);
  const g = unpacked(lower, size);
  const half = asSquare(Vector.create(size * size), size);
  addProduct(half, r, asSquare(g, size));
  g.fill(0, size * size);
  addProduct(asSquare(g, size), half, transposed(r));
  return g;
}
