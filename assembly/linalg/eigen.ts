import { madd, mul, splat, sub } from "../core/lanes";
import { Vector } from "../core/vector";

/**
 * Diagonalises a small symmetric matrix (n by n, both triangles) by Jacobi rotations. The eigenvalues are left on its
 * diagonal, and the eigenvectors in the columns of `vectors`.
 */
export function diagonalise(a: Vector, n: i32, vectors: Vector): void {
  vectors.fill(0, n * n);
  for (let i = 0; i < n; i++) vectors[i * (n + 1)] = 1;
  for (let sweep = 0, rotated = true; rotated && sweep < 50; sweep++) {
    rotated = false;
    for (let p = 0; p < n; p++) {
      for (let q = p + 1; q < n; q++) {
        const off = a[q + p * n];
        const first = a[p * (n + 1)];
        const second = a[q * (n + 1)];
        if (!(abs(off) > 1e-15 * sqrt(abs(first * second)) + 1e-150)) continue;
        rotated = true;
        const ratio = (second - first) / (2 * off);
        const tangent = copysign(1.0, ratio) / (abs(ratio) + sqrt(1 + ratio * ratio));
        const cosine = 1 / sqrt(1 + tangent * tangent);
        rotate(a.from(p * n), a.from(q * n), n, cosine, tangent * cosine);
        rotate(vectors.from(p * n), vectors.from(q * n), n, cosine, tangent * cosine);
        a[p * (n + 1)] = first - tangent * off;
        a[q * (n + 1)] = second + tangent * off;
        a[q + p * n] = 0;
        a[p + q * n] = 0;
        for (let i = 0; i < n; i++) {
          a[p + i * n] = a[i + p * n];
          a[q + i * n] = a[i + q * n];
        }
      }
    }
  }
}

function rotate(x: Vector, y: Vector, n: i32, cosine: f64, sine: f64): void {
  for (let i = 0; i + 1 < n; i += 2) {
    const first = x.pair(i);
    x.setPair(i, sub(mul(splat(cosine), first), mul(splat(sine), y.pair(i))));
    y.setPair(i, madd(splat(sine), first, mul(splat(cosine), y.pair(i))));
  }
  if (!(n & 1)) return;
  const last = x[n - 1];
  x[n - 1] = cosine * last - sine * y[n - 1];
  y[n - 1] = sine * last + cosine * y[n - 1];
}

/** Copies the lower triangle of an n by n matrix into the upper. */
export function mirror(a: Vector, n: i32): void {
  for (let j = 0; j < n; j++) for (let i = j + 1; i < n; i++) a[j + i * n] = a[i + j * n];
}
