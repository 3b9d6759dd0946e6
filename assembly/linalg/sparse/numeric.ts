// Factoring and solving, supernode by supernode. Each is a triangle L11 on top of a rectangle L21.
import { Vector } from "../../core/vector";
import { backSolve, factorColumns, forwardSolve } from "../cholesky";
import { addScaled, dot } from "../level1";
import { asBlock, transposed } from "../matrix";
import { addPackedProduct } from "../panels";
import { addProduct } from "../product";
import { Storage } from "./storage";

/** The lower triangle of `update` (depth x depth) becomes -L21 L21'. */
function formUpdate(update: Vector, l21: Vector, stride: i32, depth: i32, width: i32): void {
  update.fill(0, depth * depth);
  if (width >= 32 && depth >= 64) {
    addPackedProduct(update, depth, l21, 1, stride, l21, stride, 1, depth, depth, width, -1, true);
    return;
  }
  for (let j = 0; j < depth; j += 4) {
    const rows = l21.from(j);
    addProduct(
      asBlock(update.from(j + j * depth), depth - j, min(depth - j, 4), depth),
      asBlock(rows, depth - j, width, stride),
      transposed(asBlock(rows, min(depth - j, 4), width, stride)),
      -1,
    );
  }
}

/** Replaces a matrix by its factor; false if it is not positive definite. `scratch` holds deepest^2 values. */
export function factorSupernodes(l: Storage, scratch: Vector): bool {
  const nodes = l.nodes;
  const values = l.values;
  const updates = nodes.updates;
  for (let s = 0, next = 0, count = nodes.count; s < count; s++) {
    const width = nodes.width(s);
    const depth = nodes.depth(s);
    const stride = width + depth;
    if (nodes.isThin(s)) {
      const column = l.matrix(s);
      const pivot = column[0];
      if (!(pivot > 0)) return false;
      // The next column waits for the updates alone, so they do not wait for the root.
      const reciprocal = 1 / pivot;
      const root = sqrt(pivot);
      column[0] = root;
      for (let j = 1; j <= depth; j++) {
        const multiplier = column[j] * reciprocal;
        for (let i = j; i <= depth; i++) values.add(updates[next++], -multiplier * column[i]);
        column[j] = multiplier * root;
      }
      continue;
    }
    if (factorColumns(l.matrix(s), stride, stride, width, 0) > 0) return false;
    if (depth == 0) continue;
    formUpdate(scratch, l.matrix(s).from(width), stride, depth, width);
    l.scatter(nodes.rowsOf(s), depth, scratch);
  }
  return true;
}

/** Solves L x = b in place. */
export function forwardSolveSupernodes(l: Storage, x: Vector, scratch: Vector): void {
  const nodes = l.nodes;
  for (let s = 0; s < nodes.count; s++) {
    const width = nodes.width(s);
    const depth = nodes.depth(s);
    const stride = width + depth;
    const own = x.from(nodes.first[s]);
    const rows = nodes.rowsOf(s);
    if (nodes.isThin(s)) {
      const column = l.matrix(s);
      const value = own[0] * (1 / column[0]);
      own[0] = value;
      for (let i = 0; i < depth; i++) x.add(rows[i], -value * column[i + 1]);
      continue;
    }
    forwardSolve(l.matrix(s), stride, width, own);
    if (depth == 0) continue;
    scratch.fill(0, depth);
    for (let j = 0; j < width; j++) addScaled(scratch, -own[j], l.matrix(s).from(width + j * stride), depth);
    for (let i = 0; i < depth; i++) x.add(rows[i], scratch[i]);
  }
}

/** Solves L'x = b in place. */
export function backSolveSupernodes(l: Storage, x: Vector, scratch: Vector): void {
  const nodes = l.nodes;
  for (let s = nodes.count - 1; s >= 0; s--) {
    const width = nodes.width(s);
    const depth = nodes.depth(s);
    const stride = width + depth;
    const own = x.from(nodes.first[s]);
    const rows = nodes.rowsOf(s);
    if (nodes.isThin(s)) {
      const column = l.matrix(s);
      let value = own[0];
      for (let i = 0; i < depth; i++) value -= column[i + 1] * x[rows[i]];
      own[0] = value * (1 / column[0]);
      continue;
    }
    if (depth > 0) {
      for (let i = 0; i < depth; i++) scratch[i] = x[rows[i]];
      for (let j = 0; j < width; j++) own.add(j, -dot(l.matrix(s).from(width + j * stride), scratch, depth));
    }
    backSolve(l.matrix(s), stride, width, own);
  }
}
