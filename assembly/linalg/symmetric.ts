// Functions of small symmetric matrices, which are stored whole.
import { Vector } from "../core/vector";
import { factor } from "./cholesky";
import { diagonalise } from "./eigen";
import { addScaled } from "./level1";
import { asMatrix, asSquare, transposed } from "./matrix";
import { addCrossProduct, addProduct } from "./product";

/** The matrix with the eigenvectors of A and each eigenvalue changed. */
export function mapEigenvalues(a: Vector, n: i32, change: (value: f64) => f64): Vector {
  const target = Vector.create(n * n);
  const values = Vector.create(n * n);
  const vectors = Vector.create(n * n);
  values.copy(a, n * n);
  diagonalise(values, n, vectors);
  for (let k = 0; k < n; k++) {
    const value = change(values[k * (n + 1)]);
    const vector = vectors.from(k * n);
    for (let j = 0; j < n; j++) addScaled(target.from(j * n), value * vector[j], vector, n);
  }
  return target;
}

/** Whether every eigenvalue of `multiple` A is above `floor`, which costs far less than finding them. */
export function isAbove(a: Vector, n: i32, floor: f64, multiple: f64 = 1): bool {
  const shifted = Vector.create(n * n);
  addScaled(shifted, multiple, a, n * n);
  for (let j = 0; j < n; j++) shifted.add(j * (n + 1), -floor);
  return factor(shifted, n, n);
}

/** T A T', for a square T. */
export function sandwiched(t: Vector, a: Vector, n: i32): Vector {
  const target = Vector.create(n * n);
  const half = asSquare(Vector.create(n * n), n);
  addProduct(half, asSquare(t, n), asSquare(a, n));
  addProduct(asSquare(target, n), half, transposed(asSquare(t, n)));
  return target;
}

/** L'A L, for L of n rows. */
export function restrictedTo(l: Vector, columns: i32, a: Vector, n: i32): Vector {
  const target = Vector.create(columns * columns);
  const half = asMatrix(Vector.create(n * columns), n, columns);
  addProduct(half, asSquare(a, n), asMatrix(l, n, columns));
  addCrossProduct(asSquare(target, columns), asMatrix(l, n, columns), half);
  return target;
}

/** A = (A + A') / 2, in place. */
export function symmetrise(a: Vector, n: i32): void {
  for (let j = 0; j < n; j++)
    for (let i = j + 1; i < n; i++) a[i + j * n] = a[j + i * n] = 0.5 * (a[i + j * n] + a[j + i * n]);
}
