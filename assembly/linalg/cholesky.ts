// The dense Cholesky factor A = L L', held in place in the lower triangle.
import { madd, mul, splat, sub } from "../core/lanes";
import { Vector } from "../core/vector";
import { factorBlocked, invertBlocked } from "./blocked";
import { addScaled, dot } from "./level1";

/** The order from which packing into panels pays. */
const BLOCKED_FROM = 16;

/**
 * The first n columns of the factor of a matrix of order m. A column whose pivot is at most `tolerance` times its
 * diagonal entry becomes zero; returns how many did.
 */
export function factorColumns(a: Vector, stride: i32, m: i32, n: i32, tolerance: f64): i32 {
  if (n >= BLOCKED_FROM || (n >= 8 && m >= 4 * BLOCKED_FROM)) return factorBlocked(a, stride, m, n, tolerance);
  let dropped = 0;
  for (let j = 0; j < n; j++) {
    const column = a.from(j * stride);
    let pivot = column[j];
    for (let k = 0, at = j; k < j; k++, at += stride) pivot -= a[at] * a[at];
    if (!(pivot > tolerance * abs(column[j]))) {
      column.from(j).fill(0, m - j);
      dropped++;
      continue;
    }
    column[j] = sqrt(pivot);
    const reciprocal = 1 / column[j];
    let i = j + 1;
    for (; i + 1 < m; i += 2) {
      let known = splat(0);
      for (let k = 0, at = 0; k < j; k++, at += stride) known = madd(a.pair(at + i), a.both(at + j), known);
      column.setPair(i, mul(sub(column.pair(i), known), splat(reciprocal)));
    }
    if (i < m) {
      let entry = column[i];
      for (let k = 0, at = 0; k < j; k++, at += stride) entry -= a[at + i] * a[at + j];
      column[i] = entry * reciprocal;
    }
  }
  return dropped;
}

/** False if A is not positive definite; the lower triangle is then lost. */
export function factor(a: Vector, stride: i32, n: i32): bool {
  return factorColumns(a, stride, n, n, 0) == 0;
}

/** Without pivoting, so of dependent columns the later become zero. Returns how many did. */
export function factorSemidefinite(a: Vector, stride: i32, n: i32, tolerance: f64): i32 {
  return factorColumns(a, stride, n, n, tolerance);
}

/** Solves L x = b in place. */
export function forwardSolve(l: Vector, stride: i32, n: i32, x: Vector): void {
  for (let j = 0; j < n; j++, l = l.from(stride + 1)) {
    const value = x[j] / l[0];
    x[j] = value;
    if (n >= BLOCKED_FROM) addScaled(x.from(j + 1), -value, l.from(1), n - j - 1);
    else for (let i = j + 1; i < n; i++) x.add(i, -value * l[i - j]);
  }
}

/** Solves L'x = b in place. */
export function backSolve(l: Vector, stride: i32, n: i32, x: Vector): void {
  for (let j = n - 1; j >= 0; j--) {
    const column = l.from(j * stride);
    let value = x[j];
    if (n >= BLOCKED_FROM) value -= dot(column.from(j + 1), x.from(j + 1), n - j - 1);
    else for (let i = n - 1; i > j; i--) value -= column[i] * x[i];
    x[j] = value / column[j];
  }
}

/** Solves L L'x = b in place. */
export function solve(l: Vector, stride: i32, n: i32, x: Vector): void {
  forwardSolve(l, stride, n, x);
  backSolve(l, stride, n, x);
}

/** log det L L'. The diagonal is multiplied up while that cannot overflow, to save logarithms. */
export function logDeterminant(l: Vector, stride: i32, n: i32): f64 {
  let logarithm = 0.0;
  let product = 1.0;
  for (let j = 0; j < n; j++) {
    product *= l[j + j * stride];
    if (product > 1e100 || product < 1e-100) {
      logarithm += Math.log(product);
      product = 1;
    }
  }
  return 2 * (logarithm + Math.log(product));
}

/** Replaces L by the inverse of L L', in both triangles. */
export function invert(l: Vector, stride: i32, n: i32): void {
  if (n >= BLOCKED_FROM) {
    invertBlocked(l, stride, n);
    return;
  }
  // The inverse Z has Z L = L'^-1, which is upper triangular: that gives column j from those after it. Its entries go
  // to row j first, since column j of L is still being read.
  for (let j = n - 1; j >= 0; j--) {
    const column = l.from(j * stride);
    const reciprocal = 1 / column[j];
    let diagonal = reciprocal;
    for (let i = j + 1; i < n; i++) {
      const later = l.from(i * stride);
      let entry = 0.0;
      for (let k = j + 1; k < n; k++) entry -= later[k] * column[k];
      later[j] = entry * reciprocal;
      diagonal -= later[j] * column[i];
    }
    column[j] = diagonal * reciprocal;
    for (let i = j + 1; i < n; i++) column[i] = l[j + i * stride];
  }
}
