// Cholesky factors and inverses of large matrices. The triangle is packed into panels once and worked on there, so that
// all but a sliver of the arithmetic is `addPanelProduct` over long rows. Padding rows and columns are zero.
import { mark, release } from "../core/arena";
import { mul, sub } from "../core/lanes";
import { Vector } from "../core/vector";
import { addClippedProduct, addPanelProduct, BAND, pack, padded, unpack } from "./panels";

/** The entries in the panels of a triangle of order n, a multiple of 4. */
@inline
function triangleSize(n: i32): i32 {
  return (n >> 1) * (n + 4);
}

/** Rows i to i + 3 of a packed lower triangle: columns 0 to i + 3. */
@inline
function lowerPanel(triangle: Vector, i: i32): Vector {
  return triangle.from(triangleSize(i));
}

/** Rows i to i + 3 of a packed upper triangle of order n. It is indexed from column 0 but holds only those from i. */
@inline
function upperPanel(triangle: Vector, i: i32, n: i32): Vector {
  return triangle.from(triangleSize(n - i - 4) - 4 * i);
}

function packLower(a: Vector, stride: i32, n: i32): Vector {
  const triangle = Vector.create(triangleSize(padded(n)));
  for (let i = 0; i < n; i += 4) {
    const panel = lowerPanel(triangle, i);
    pack(panel, a.from(i), 1, stride, n - i, i);
    for (let row = i; row < min(i + 4, n); row++) {
      for (let j = i; j <= row; j++) panel[4 * j + row - i] = a[row + j * stride];
    }
  }
  return triangle;
}

function unpackLower(a: Vector, stride: i32, n: i32, triangle: Vector): void {
  for (let i = 0; i < n; i += 4) {
    const panel = lowerPanel(triangle, i);
    unpack(a.from(i), stride, panel, n - i, i);
    for (let row = i; row < min(i + 4, n); row++) {
      for (let j = i; j <= row; j++) a[row + j * stride] = panel[4 * j + row - i];
    }
  }
}

/** Two rows of X become X L'^-1, for the 4 x 4 triangle L whose diagonal has the given reciprocals. */
@inline
function divideRows(x: Vector, l: Vector, reciprocals: Vector): void {
  const x0 = mul(x.pair(0), reciprocals.both(0));
  const x1 = mul(sub(x.pair(4), mul(x0, l.both(1))), reciprocals.both(1));
  const x2 = mul(sub(sub(x.pair(8), mul(x0, l.both(2))), mul(x1, l.both(6))), reciprocals.both(2));
  const rest = sub(sub(x.pair(12), mul(x0, l.both(3))), mul(x1, l.both(7)));
  x.setPair(0, x0);
  x.setPair(4, x1);
  x.setPair(8, x2);
  x.setPair(12, mul(sub(rest, mul(x2, l.both(11))), reciprocals.both(3)));
}

/** One step of solving X L' = B in place: columns j to j + 3 of a panel of X, which is zero before column `first`. */
function solveTile(x: Vector, first: i32, j: i32, triangle: Vector, reciprocals: Vector): void {
  const l = lowerPanel(triangle, j);
  const tile = x.from(4 * j);
  addPanelProduct(tile, 4, x.from(4 * first), l.from(4 * first), j - first, -1);
  divideRows(tile, l.from(4 * j), reciprocals.from(j));
  divideRows(tile.from(2), l.from(4 * j), reciprocals.from(j));
}

/** Factors the diagonal tile of the panel at row j. A pivot at or below its floor gives a zero column. */
function factorTile(panel: Vector, j: i32, floors: Vector, reciprocals: Vector): void {
  const tile = panel.from(4 * j);
  addPanelProduct(tile, 4, panel, panel, j, -1);
  for (let column = 0; column < 4; column++) {
    const pivot = tile[5 * column];
    const kept = pivot > floors[j + column];
    const root = kept ? sqrt(pivot) : 0;
    const reciprocal = kept ? 1 / root : 0;
    reciprocals[j + column] = reciprocal;
    tile[5 * column] = root;
    for (let i = column + 1; i < 4; i++) {
      const entry = tile[4 * column + i] * reciprocal;
      tile[4 * column + i] = entry;
      for (let later = column + 1; later <= i; later++) tile.add(4 * later + i, -entry * tile[4 * column + later]);
    }
  }
}

/** B (m x n) becomes B L'^-1. */
function divideBelow(b: Vector, stride: i32, m: i32, n: i32, triangle: Vector, reciprocals: Vector): void {
  const width = padded(n);
  const band = Vector.create(min(padded(m), BAND) * width);
  for (; m > 0; m -= BAND, b = b.from(BAND)) {
    const rows = min(m, BAND);
    for (let i = 0; i < rows; i += 4) pack(band.from(i * width), b.from(i), 1, stride, rows - i, n);
    for (let j = 0; j < n; j += 4) {
      for (let i = 0; i < rows; i += 4) solveTile(band.from(i * width), 0, j, triangle, reciprocals);
    }
    for (let i = 0; i < rows; i += 4) unpack(b.from(i), stride, band.from(i * width), rows - i, n);
  }
}

/** `factorColumns` of cholesky.ts, a band of rows at a time. */
export function factorBlocked(a: Vector, stride: i32, m: i32, n: i32, tolerance: f64): i32 {
  const position = mark();
  const triangle = packLower(a, stride, n);
  const floors = Vector.create(padded(n));
  const reciprocals = Vector.create(padded(n));
  for (let j = 0; j < n; j++) floors[j] = tolerance * abs(a[j + j * stride]);
  for (let first = 0; first < n; first += BAND) {
    const end = min(first + BAND, n);
    for (let j = 0; j < end; j += 4) {
      if (j >= first) factorTile(lowerPanel(triangle, j), j, floors, reciprocals);
      for (let i = max(first, j + 4); i < end; i += 4) solveTile(lowerPanel(triangle, i), 0, j, triangle, reciprocals);
    }
  }
  unpackLower(a, stride, n, triangle);
  divideBelow(a.from(n), stride, m - n, n, triangle, reciprocals);
  let dropped = 0;
  for (let j = 0; j < n; j++) dropped += i32(reciprocals[j] == 0);
  release(position);
  return dropped;
}

/** `invert` of cholesky.ts: solves U L' = I for the upper triangle U, then forms U U'. */
export function invertBlocked(l: Vector, stride: i32, n: i32): void {
  const position = mark();
  const order = padded(n);
  const lower = packLower(l, stride, n);
  const upper = Vector.create(triangleSize(order));
  const reciprocals = Vector.create(order);
  for (let j = 0; j < n; j++) {
    reciprocals[j] = 1 / l[j + j * stride];
    upperPanel(upper, j & ~3, order)[4 * j + (j & 3)] = 1;
    l.from(j + j * stride).fill(0, n - j);
  }
  for (let first = 0; first < n; first += BAND) {
    for (let j = first; j < n; j += 4) {
      const end = min(first + BAND, j + 4);
      for (let i = first; i < end; i += 4) solveTile(upperPanel(upper, i, order), i, j, lower, reciprocals);
    }
  }
  for (let first = 0; first < n; first += BAND) {
    const end = min(first + BAND, n);
    for (let j = 0; j < end; j += 4) {
      const right = upperPanel(upper, j, order);
      for (let i = max(first, j); i < end; i += 4) {
        const left = upperPanel(upper, i, order).from(4 * i);
        addClippedProduct(l.from(i + j * stride), stride, left, right.from(4 * i), n - i, n - j, n - i, 1);
      }
    }
    for (let i = first; i < end; i++) {
      for (let j = 0; j < i; j++) l[j + i * stride] = l[i + j * stride];
    }
  }
  release(position);
}
