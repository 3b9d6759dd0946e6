// The form in which large matrices are multiplied. A panel is four rows, stored column after column (stride 4), so the
// one kernel here reads both of its operands in sequence, whatever their strides were.
import { mark, release } from "../core/arena";
import { madd, splat } from "../core/lanes";
import { Vector } from "../core/vector";

/** Rows worked on together, so that each panel fetched from memory is used many times. */
export const BAND = 32;
/** Columns packed at once by a product: a panel of them stays in the first-level cache. */
const DEPTH = 256;

const TILE = memory.data(16 * 8, 16);

/** A length rounded up to whole panels. */
@inline
export function padded(length: i32): i32 {
  return (length + 3) & ~3;
}

/** panel[i, j] = source[i rowStep + j columnStep]. Rows from `rows` to the fourth become zero. */
export function pack(panel: Vector, source: Vector, rowStep: i32, columnStep: i32, rows: i32, columns: i32): void {
  if (rows >= 4 && rowStep == 1) {
    for (let j = 0; j < columns; j++, panel = panel.from(4), source = source.from(columnStep)) {
      panel.setPair(0, source.pair(0));
      panel.setPair(2, source.pair(2));
    }
    return;
  }
  for (let j = 0; j < columns; j++, panel = panel.from(4), source = source.from(columnStep)) {
    panel[0] = source[0];
    panel[1] = rows > 1 ? source[rowStep] : 0;
    panel[2] = rows > 2 ? source[2 * rowStep] : 0;
    panel[3] = rows > 3 ? source[3 * rowStep] : 0;
  }
}

/** Copies the first `rows` rows of a panel back to a matrix. */
export function unpack(target: Vector, stride: i32, panel: Vector, rows: i32, columns: i32): void {
  for (let j = 0; j < columns; j++, panel = panel.from(4), target = target.from(stride)) {
    if (rows >= 4) {
      target.setPair(0, panel.pair(0));
      target.setPair(2, panel.pair(2));
    } else {
      for (let i = 0; i < rows; i++) target[i] = panel[i];
    }
  }
}


@inline
function addColumn(c: Vector, scale: v128, top: v128, bottom: v128): void {
  c.setPair(0, madd(scale, top, c.pair(0)));
  c.setPair(2, madd(scale, bottom, c.pair(2)));
}

/** C (4 x 4) += scale A B', for panels of k columns. Raw loads, because only they take a constant offset for free. */
export function addPanelProduct(c: Vector, stride: i32, a: Vector, b: Vector, k: i32, scale: f64): void {
  let top0 = splat(0);
  let top1 = top0;
  let top2 = top0;
  let top3 = top0;
  let bottom0 = top0;
  let bottom1 = top0;
  let bottom2 = top0;
  let bottom3 = top0;
  // Two columns a pass. The test between them also keeps V8 from hoisting the second's loads, which would spill.
  for (let left = changetype<usize>(a), right = changetype<usize>(b); k > 0; k -= 2, left += 64, right += 64) {
    let top = v128.load(left);
    let bottom = v128.load(left, 16);
    let factor = v128.load64_splat(right);
    top0 = madd(top, factor, top0);
    bottom0 = madd(bottom, factor, bottom0);
    factor = v128.load64_splat(right, 8);
    top1 = madd(top, factor, top1);
    bottom1 = madd(bottom, factor, bottom1);
    factor = v128.load64_splat(right, 16);
    top2 = madd(top, factor, top2);
    bottom2 = madd(bottom, factor, bottom2);
    factor = v128.load64_splat(right, 24);
    top3 = madd(top, factor, top3);
    bottom3 = madd(bottom, factor, bottom3);
    if (k == 1) break;
    top = v128.load(left, 32);
    bottom = v128.load(left, 48);
    factor = v128.load64_splat(right, 32);
    top0 = madd(top, factor, top0);
    bottom0 = madd(bottom, factor, bottom0);
    factor = v128.load64_splat(right, 40);
    top1 = madd(top, factor, top1);
    bottom1 = madd(bottom, factor, bottom1);
    factor = v128.load64_splat(right, 48);
    top2 = madd(top, factor, top2);
    bottom2 = madd(bottom, factor, bottom2);
    factor = v128.load64_splat(right, 56);
    top3 = madd(top, factor, top3);
    bottom3 = madd(bottom, factor, bottom3);
  }
  const both = splat(scale);
  addColumn(c, both, top0, bottom0);
  addColumn(c.from(stride), both, top1, bottom1);
  addColumn(c.from(2 * stride), both, top2, bottom2);
  addColumn(c.from(3 * stride), both, top3, bottom3);
}

/** The same for a C that may end after fewer than four rows or columns. */
export function addClippedProduct(
  c: Vector,
  stride: i32,
  a: Vector,
  b: Vector,
  rows: i32,
  columns: i32,
  k: i32,
  scale: f64,
): void {
  if (rows >= 4 && columns >= 4) {
    addPanelProduct(c, stride, a, b, k, scale);
    return;
  }
  const tile = changetype<Vector>(TILE);
  pack(tile, c, 1, stride, rows, min(columns, 4));
  addPanelProduct(tile, 4, a, b, k, scale);
  unpack(c, stride, tile, rows, min(columns, 4));
}

/** C (m x n) += scale A B, for large operands with any steps. `lowerOnly` skips the tiles above the diagonal. */
export function addPackedProduct(
  c: Vector,
  cStride: i32,
  a: Vector,
  aRowStep: i32,
  aColumnStep: i32,
  b: Vector,
  bRowStep: i32,
  bColumnStep: i32,
  m: i32,
  n: i32,
  k: i32,
  scale: f64,
  lowerOnly: bool,
): void {
  const position = mark();
  const left = Vector.create(min(padded(m), BAND) * min(k, DEPTH));
  const right = Vector.create(i64(padded(n)) * min(k, DEPTH));
  for (let done = 0; done < k; done += DEPTH) {
    const depth = min(k - done, DEPTH);
    for (let j = 0; j < n; j += 4) {
      pack(right.from(j * depth), b.from(done * bRowStep + j * bColumnStep), bColumnStep, bRowStep, n - j, depth);
    }
    for (let first = 0; first < m; first += BAND) {
      const end = min(first + BAND, m);
      for (let i = first; i < end; i += 4) {
        const source = a.from(i * aRowStep + done * aColumnStep);
        pack(left.from((i - first) * depth), source, aRowStep, aColumnStep, m - i, depth);
      }
      for (let j = 0; j < n; j += 4) {
        for (let i = lowerOnly ? max(first, j) : first; i < end; i += 4) {
          const panel = left.from((i - first) * depth);
          addClippedProduct(c.from(i + j * cStride), cStride, panel, right.from(j * depth), m - i, n - j, depth, scale);
        }
      }
    }
  }
  release(position);
}
