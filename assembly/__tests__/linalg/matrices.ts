// Seeded inputs for the tests of linear algebra.
import { Vector } from "../../core/vector";

let state: u64 = 1;

/** Uniform on [0, 1). */
export function uniform(): f64 {
  state = state * 6364136223846793005 + 1442695040888963407;
  return f64(state >> 11) / 9007199254740992.0;
}

export function below(limit: i32): i32 {
  return i32(uniform() * limit);
}

export function randomVector(length: i32): Vector {
  const values = Vector.create(length);
  for (let i = 0; i < length; i++) values[i] = 2 * uniform() - 1;
  return values;
}

export function copyOf(source: Vector, length: i32): Vector {
  const values = Vector.create(length);
  values.copy(source, length);
  return values;
}

/** X X' + ridge I, in both triangles, for X of n rows and k columns. */
export function gram(x: Vector, n: i32, k: i32, ridge: f64, stride: i32): Vector {
  const a = randomVector(stride * (n + 1));
  for (let j = 0; j < n; j++) {
    for (let i = 0; i < n; i++) {
      let entry = i == j ? ridge : 0.0;
      for (let t = 0; t < k; t++) entry += x[i + t * n] * x[j + t * n];
      a[i + j * stride] = entry;
    }
  }
  return a;
}

/** The largest absolute difference; NaN if any is. */
export function distance(a: Vector, b: Vector, length: i32): f64 {
  let worst = 0.0;
  for (let i = 0; i < length; i++) worst = max(worst, abs(a[i] - b[i]));
  return worst;
}

/** Inverts a positive definite matrix of stride n by Gauss-Jordan elimination; returns its log-determinant. */
export function gaussJordan(a: Vector, n: i32): f64 {
  let logarithm = 0.0;
  for (let k = 0; k < n; k++) {
    const pivot = a[k + k * n];
    logarithm += Math.log(pivot);
    a[k + k * n] = 1;
    for (let i = 0; i < n; i++) a[i + k * n] /= pivot;
    for (let j = 0; j < n; j++) {
      const multiple = a[k + j * n];
      if (j == k || multiple == 0) continue;
      a[k + j * n] = 0;
      for (let i = 0; i < n; i++) a.add(i + j * n, -multiple * a[i + k * n]);
    }
  }
  return logarithm;
}

/** A x, for A square of stride n. */
export function times(a: Vector, x: Vector, n: i32): Vector {
  const y = Vector.create(n);
  for (let j = 0; j < n; j++) for (let i = 0; i < n; i++) y.add(i, a[i + j * n] * x[j]);
  return y;
}
