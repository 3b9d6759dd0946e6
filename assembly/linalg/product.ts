// Matrix products. Small ones work on the operands where they lie, one block of registers at a time; the blocks are
// inlined with constant sizes, so each size compiles to its own loop. Large ones are packed into panels first.
import { add, madd, mul, splat, total } from "../core/lanes";
import { Vector } from "../core/vector";
import { dot } from "./level1";
import { columnsOf, columnStepOf, dataOf, Matrix, rowsOf, rowStepOf } from "./matrix";
import { addPackedProduct } from "./panels";

/** Packing pays once every dimension is about this large. */
const PACKED_FROM = 128;
/** Terms of a long inner product taken at once, so that the operands stay in cache from block to block. */
const CHUNK = 512;

/** Both pairs are read before either is written: where they overlap, they carry the same value. */
@inline
function addPairs(c: Vector, second: i32, scale: v128, top: v128, bottom: v128): void {
  const below = madd(scale, bottom, c.pair(second));
  c.setPair(0, madd(scale, top, c.pair(0)));
  c.setPair(second, below);
}

/** `addProduct` for up to four columns and m >= 2. A block is two pairs of rows, which overlap at the ragged end. */
@inline
function addStrip(
  c: Vector,
  cStride: i32,
  a: Vector,
  aStride: i32,
  b: Vector,
  bRowStep: i32,
  bColumnStep: i32,
  m: i32,
  columns: i32,
  k: i32,
  scale: f64,
): void {
  for (let i = 0; i < m;) {
    const rows = m - i == 5 ? 3 : min(m - i, 4);
    const second = rows - 2;
    let top0 = splat(0);
    let top1 = top0;
    let top2 = top0;
    let top3 = top0;
    let bottom0 = top0;
    let bottom1 = top0;
    let bottom2 = top0;
    let bottom3 = top0;
    let left = a.from(i);
    let right = b;
    for (let terms = k; terms > 0; terms--, left = left.from(aStride), right = right.from(bRowStep)) {
      const top = left.pair(0);
      const bottom = left.pair(second);
      let factor = right.both(0);
      top0 = madd(top, factor, top0);
      bottom0 = madd(bottom, factor, bottom0);
      if (columns == 1) continue;
      factor = right.both(bColumnStep);
      top1 = madd(top, factor, top1);
      bottom1 = madd(bottom, factor, bottom1);
      if (columns == 2) continue;
      factor = right.both(2 * bColumnStep);
      top2 = madd(top, factor, top2);
      bottom2 = madd(bottom, factor, bottom2);
      if (columns == 3) continue;
      factor = right.both(3 * bColumnStep);
      top3 = madd(top, factor, top3);
      bottom3 = madd(bottom, factor, bottom3);
    }
    const both = splat(scale);
    addPairs(c.from(i), second, both, top0, bottom0);
    if (columns > 1) addPairs(c.from(i + cStride), second, both, top1, bottom1);
    if (columns > 2) addPairs(c.from(i + 2 * cStride), second, both, top2, bottom2);
    if (columns > 3) addPairs(c.from(i + 3 * cStride), second, both, top3, bottom3);
    i += rows;
  }
}

function addSmallProduct(
  c: Vector,
  cStride: i32,
  a: Vector,
  aStride: i32,
  b: Vector,
  bRowStep: i32,
  bColumnStep: i32,
  m: i32,
  n: i32,
  k: i32,
  scale: f64,
): void {
  for (; n >= 4; n -= 4, c = c.from(4 * cStride), b = b.from(4 * bColumnStep)) {
    addStrip(c, cStride, a, aStride, b, bRowStep, bColumnStep, m, 4, k, scale);
  }
  if (n == 3) addStrip(c, cStride, a, aStride, b, bRowStep, bColumnStep, m, 3, k, scale);
  else if (n == 2) addStrip(c, cStride, a, aStride, b, bRowStep, bColumnStep, m, 2, k, scale);
  else if (n == 1) addStrip(c, cStride, a, aStride, b, bRowStep, bColumnStep, m, 1, k, scale);
}

/** C += scale A B. Only B may be a transpose. */
export function addProduct(target: Matrix, left: Matrix, right: Matrix, scale: f64 = 1): void {
  const c = dataOf(target);
  const a = dataOf(left);
  const b = dataOf(right);
  const cStride = columnStepOf(target);
  const aStride = columnStepOf(left);
  const bRowStep = rowStepOf(right);
  const bColumnStep = columnStepOf(right);
  const m = rowsOf(target);
  const n = columnsOf(target);
  const k = columnsOf(left);
  assert(rowsOf(left) == m && rowsOf(right) == k && columnsOf(right) == n);
  if (m == 1) {
    for (let j = 0; j < n; j++) {
      let product = 0.0;
      for (let t = 0; t < k; t++) product += a[t * aStride] * b[t * bRowStep + j * bColumnStep];
      c.add(j * cStride, scale * product);
    }
  } else if (min(min(m, n), k) >= PACKED_FROM) {
    addPackedProduct(c, cStride, a, 1, aStride, b, bRowStep, bColumnStep, m, n, k, scale, false);
  } else {
    // A tall A is read as a few columns at a time: more streams than that defeat the prefetcher.
    const step = m > CHUNK ? 16 : CHUNK;
    for (let t = 0; t < k; t += step) {
      const terms = min(k - t, step);
      addSmallProduct(
        c,
        cStride,
        a.from(t * aStride),
        aStride,
        b.from(t * bRowStep),
        bRowStep,
        bColumnStep,
        m,
        n,
        terms,
        scale,
      );
    }
  }
}

/** Element i beside a zero. */
@inline
function alone(a: Vector, i: i32): v128 {
  return v128.load64_zero(changetype<usize>(a.from(i)));
}

/** The total of each argument, side by side. */
@inline
function totals(a: v128, b: v128): v128 {
  return add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}


@inline
function addTotals(c: Vector, rows: i32, sum0: v128, sum1: v128, sum2: v128, sum3: v128, sum4: v128): void {
  c.addPair(0, totals(sum0, sum1));
  if (rows == 3) c.add(2, total(sum2));
  if (rows >= 4) c.addPair(2, totals(sum2, sum3));
  if (rows == 5) c.add(4, total(sum4));
}

/** `addCrossProduct` for two to five rows and up to two columns: inner products, two terms at a time. */
@inline
function addCrossBlock(
  c: Vector,
  cStride: i32,
  a: Vector,
  aStride: i32,
  b: Vector,
  bStride: i32,
  rows: i32,
  columns: i32,
  k: i32,
): void {
  let left0 = splat(0);
  let left1 = left0;
  let left2 = left0;
  let left3 = left0;
  let left4 = left0;
  let right0 = left0;
  let right1 = left0;
  let right2 = left0;
  let right3 = left0;
  let right4 = left0;
  if (k & 1) {
    const left = alone(b, 0);
    const right = columns > 1 ? alone(b, bStride) : left;
    left0 = mul(alone(a, 0), left);
    right0 = mul(alone(a, 0), right);
    left1 = mul(alone(a, aStride), left);
    right1 = mul(alone(a, aStride), right);
    if (rows > 2) left2 = mul(alone(a, 2 * aStride), left);
    if (rows > 2) right2 = mul(alone(a, 2 * aStride), right);
    if (rows > 3) left3 = mul(alone(a, 3 * aStride), left);
    if (rows > 3) right3 = mul(alone(a, 3 * aStride), right);
    if (rows > 4) left4 = mul(alone(a, 4 * aStride), left);
    if (rows > 4) right4 = mul(alone(a, 4 * aStride), right);
  }
  const end = a.from(k);
  for (let x = a.from(k & 1), y = b.from(k & 1); x != end; x = x.from(2), y = y.from(2)) {
    const left = y.pair(0);
    const right = columns > 1 ? y.pair(bStride) : left;
    let factor = x.pair(0);
    left0 = madd(factor, left, left0);
    right0 = madd(factor, right, right0);
    factor = x.pair(aStride);
    left1 = madd(factor, left, left1);
    right1 = madd(factor, right, right1);
    if (rows == 2) continue;
    factor = x.pair(2 * aStride);
    left2 = madd(factor, left, left2);
    right2 = madd(factor, right, right2);
    if (rows == 3) continue;
    factor = x.pair(3 * aStride);
    left3 = madd(factor, left, left3);
    right3 = madd(factor, right, right3);
    if (rows == 4) continue;
    factor = x.pair(4 * aStride);
    left4 = madd(factor, left, left4);
    right4 = madd(factor, right, right4);
  }
  addTotals(c, rows, left0, left1, left2, left3, left4);
  if (columns > 1) addTotals(c.from(cStride), rows, right0, right1, right2, right3, right4);
}


@inline
function addCrossStrip(
  c: Vector,
  cStride: i32,
  a: Vector,
  aStride: i32,
  b: Vector,
  bStride: i32,
  m: i32,
  columns: i32,
  k: i32,
): void {
  // A row that is left over would take as long as four, since each of its additions waits for the last.
  for (; m >= 4 && m != 5; m -= 4, c = c.from(4), a = a.from(4 * aStride)) {
    addCrossBlock(c, cStride, a, aStride, b, bStride, 4, columns, k);
  }
  if (m == 5) addCrossBlock(c, cStride, a, aStride, b, bStride, 5, columns, k);
  else if (m == 3) addCrossBlock(c, cStride, a, aStride, b, bStride, 3, columns, k);
  else if (m == 2) addCrossBlock(c, cStride, a, aStride, b, bStride, 2, columns, k);
  else for (let j = 0; j < m * columns; j++) c.add(j * cStride, dot(a, b.from(j * bStride), k));
}

function addSmallCrossProduct(
  c: Vector,
  cStride: i32,
  a: Vector,
  aStride: i32,
  b: Vector,
  bStride: i32,
  m: i32,
  n: i32,
  k: i32,
  lowerOnly: bool,
): void {
  const skipped = lowerOnly ? 2 : 0;
  for (; n >= 2; n -= 2, m -= skipped) {
    addCrossStrip(c, cStride, a, aStride, b, bStride, m, 2, k);
    c = c.from(2 * cStride + skipped);
    a = a.from(skipped * aStride);
    b = b.from(2 * bStride);
  }
  if (n == 1) addCrossStrip(c, cStride, a, aStride, b, bStride, m, 1, k);
}

/** C += A'B, with no view a transpose. With `lowerOnly`, entries above the diagonal may or may not be updated. */
export function addCrossProduct(target: Matrix, left: Matrix, right: Matrix, lowerOnly: bool = false): void {
  const c = dataOf(target);
  const a = dataOf(left);
  const b = dataOf(right);
  const cStride = columnStepOf(target);
  const aStride = columnStepOf(left);
  const bStride = columnStepOf(right);
  const m = rowsOf(target);
  const n = columnsOf(target);
  const k = rowsOf(left);
  assert(columnsOf(left) == m && rowsOf(right) == k && columnsOf(right) == n);
  if (min(min(m, n), k) >= PACKED_FROM) {
    addPackedProduct(c, cStride, a, aStride, 1, b, 1, bStride, m, n, k, 1, lowerOnly);
    return;
  }
  for (let t = 0; t < k; t += CHUNK) {
    addSmallCrossProduct(c, cStride, a.from(t), aStride, b.from(t), bStride, m, n, min(k - t, CHUNK), lowerOnly);
  }
}
