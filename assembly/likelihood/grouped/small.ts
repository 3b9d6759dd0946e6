// Algebra on the few effects of one group, where the calls and the divisions of the general routines would cost most.
import { Vector } from "../../core/vector";

/**
 * Replaces the lower triangle of A by its Cholesky factor R, and writes the upper triangle of R^-T to `spread`, q by q.
 * False if A is not positive definite.
 */
export function factorAndSpread(a: Vector, stride: i32, q: i32, spread: Vector): bool {
  for (let j = 0; j < q; j++) {
    const column = a.from(j * stride);
    const own = spread.from(j * q);
    for (let i = 0; i < j; i++) own[i] = 0;
    own[j] = 1;
    for (let k = 0; k < j; k++) {
      const entry = a[j + k * stride];
      for (let i = j; i < q; i++) column.add(i, -entry * a[i + k * stride]);
      for (let i = 0; i <= k; i++) own.add(i, -entry * spread[i + k * q]);
    }
    const pivot = column[j];
    if (!(pivot > 0)) return false;
    // The root and the division need not wait for each other.
    const reciprocal = sqrt(pivot) * (1 / pivot);
    for (let i = j; i < q; i++) column[i] *= reciprocal;
    for (let i = 0; i <= j; i++) own[i] *= reciprocal;
  }
  return true;
}
