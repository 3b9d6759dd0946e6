// The inverse Z of L L' on the pattern of L (Takahashi, Fagan and Chen, 1973), from the last supernode to the first.
// With Y = -L21 L11^-1:  Z21 = Z22 Y  and  Z11 = (L11 L11')^-1 + Y'Z21,  where Z22 is already known.
import { Indices, Vector } from "../../core/vector";
import { invert } from "../cholesky";
import { scale } from "../level1";
import { asBlock, asColumn, asMatrix, asSquare } from "../matrix";
import { addCrossProduct, addProduct } from "../product";
import { Storage } from "./storage";
import { Supernodes } from "./symbolic";

/** Columns of Y solved for together. */
const STRIP = 8;

/** The scratch that `invertSupernodes` needs, for Z22 and Y. */
export function inverseScratch(nodes: Supernodes): i32 {
  let most = 0;
  for (let s = 0; s < nodes.count; s++) most = max(most, nodes.depth(s) * (nodes.depth(s) + nodes.width(s)));
  return most;
}

/** Solves Y L11 = -L21 from the last column back. Y has a stride of `depth`. */
function formMultipliers(y: Vector, l: Vector, depth: i32, width: i32): void {
  const stride = width + depth;
  for (let end = width; end > 0; end -= STRIP) {
    const first = max(end - STRIP, 0);
    for (let j = first; j < end; j++) y.from(j * depth).copy(l.from(width + j * stride), depth);
    if (end < width) {
      const known = l.from(end + first * stride);
      addProduct(
        asMatrix(y.from(first * depth), depth, end - first),
        asMatrix(y.from(end * depth), depth, width - end),
        asBlock(known, width - end, end - first, stride),
      );
    }
    for (let j = end - 1; j >= first; j--) {
      const column = y.from(j * depth);
      const diagonal = l.from(j + j * stride);
      if (j + 1 < end)
        addProduct(
          asColumn(column, depth),
          asMatrix(column.from(depth), depth, end - j - 1),
          asColumn(diagonal.from(1), end - j - 1),
        );
      scale(column, -1 / diagonal[0], depth);
    }
  }
}

/** One column, with Z22 at the `places` of `known`. */
@inline
function invertThin(z: Vector, l: Vector, depth: i32, known: Vector, places: Indices): void {
  const reciprocal = 1 / l[0];
  let quadratic = 1.0;
  for (let j = 1; j <= depth; j++) z[j] = 0;
  for (let j = 1, next = 0; j <= depth; j++) {
    let total = z[j] + known[places[next++]] * l[j];
    for (let i = j + 1; i <= depth; i++) {
      const entry = known[places[next++]];
      total += entry * l[i];
      z.add(i, entry * l[j]);
    }
    quadratic += total * l[j];
    z[j] = -total * reciprocal;
  }
  z[0] = quadratic * (reciprocal * reciprocal);
}

export function invertSupernodes(inverse: Storage, l: Storage, scratch: Vector): void {
  const nodes = l.nodes;
  const known = inverse.values;
  for (let s = nodes.count - 1, end = nodes.updateCount; s >= 0; s--) {
    const width = nodes.width(s);
    const depth = nodes.depth(s);
    const stride = width + depth;
    const z11 = inverse.matrix(s);
    const z21 = z11.from(width);
    if (nodes.isThin(s)) {
      end -= (depth * (depth + 1)) >> 1;
      invertThin(z11, l.matrix(s), depth, known, nodes.updates.from(end));
      continue;
    }
    for (let j = 0; j < width; j++) z11.from(j + j * stride).copy(l.matrix(s).from(j + j * stride), width - j);
    invert(z11, stride, width);
    if (depth == 0) continue;
    const y = scratch.from(depth * depth);
    inverse.gather(nodes.rowsOf(s), depth, scratch);
    formMultipliers(y, l.matrix(s), depth, width);
    for (let j = 0; j < width; j++) z21.from(j * stride).fill(0, depth);
    addProduct(asBlock(z21, depth, width, stride), asSquare(scratch, depth), asMatrix(y, depth, width));
    addCrossProduct(
      asBlock(z11, width, width, stride),
      asMatrix(y, depth, width),
      asBlock(z21, depth, width, stride),
      true,
    );
  }
}
