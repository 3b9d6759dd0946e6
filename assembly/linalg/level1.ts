// Operations on vectors. Reductions keep several partial sums, so that one addition need not wait for the last.
import { add, high, low, madd, mul, splat, total } from "../core/lanes";
import { Vector } from "../core/vector";

export function dot(a: Vector, b: Vector, n: i32): f64 {
  let first = splat(0);
  let second = first;
  let i = 0;
  for (; i + 3 < n; i += 4) {
    first = madd(a.pair(i), b.pair(i), first);
    second = madd(a.pair(i + 2), b.pair(i + 2), second);
  }
  if (n & 2) first = madd(a.pair(i), b.pair(i), first);
  const result = total(add(first, second));
  return n & 1 ? result + a[n - 1] * b[n - 1] : result;
}

export function sum(a: Vector, n: i32): f64 {
  let first = splat(0);
  let second = first;
  let i = 0;
  for (; i + 3 < n; i += 4) {
    first = add(a.pair(i), first);
    second = add(a.pair(i + 2), second);
  }
  if (n & 2) first = add(a.pair(i), first);
  const result = total(add(first, second));
  return n & 1 ? result + a[n - 1] : result;
}

/** target += scale source. */
export function addScaled(target: Vector, scale: f64, source: Vector, n: i32): void {
  const both = splat(scale);
  let i = 0;
  for (; i + 1 < n; i += 2) target.addPair(i, mul(both, source.pair(i)));
  if (i < n) target.add(i, scale * source[i]);
}

/** target *= factor. */
export function scale(target: Vector, factor: f64, n: i32): void {
  const both = splat(factor);
  let i = 0;
  for (; i + 1 < n; i += 2) target.setPair(i, mul(both, target.pair(i)));
  if (i < n) target[i] = factor * target[i];
}

/** target = a b, element by element. The target may be either input. */
export function multiply(target: Vector, a: Vector, b: Vector, n: i32): void {
  let i = 0;
  for (; i + 1 < n; i += 2) target.setPair(i, mul(a.pair(i), b.pair(i)));
  if (i < n) target[i] = a[i] * b[i];
}

/** Exchanges n elements that lie `step` apart. */
export function swap(a: Vector, b: Vector, n: i32, step: i32 = 1): void {
  for (let i = 0; i < n * step; i += step) {
    const kept = a[i];
    a[i] = b[i];
    b[i] = kept;
  }
}

/** The largest absolute value: 0 if there is none, NaN if any is NaN. */
export function largest(a: Vector, n: i32): f64 {
  // `f64x2.max` takes many instructions, and `pmax` passes over a NaN, which a sum keeps.
  let best = splat(0);
  let all = best;
  let i = 0;
  for (; i + 1 < n; i += 2) {
    const size = f64x2.abs(a.pair(i));
    best = f64x2.pmax(best, size);
    all = add(all, size);
  }
  const result = isNaN(total(all)) ? NaN : max(low(best), high(best));
  return i < n ? max(result, abs(a[i])) : result;
}
