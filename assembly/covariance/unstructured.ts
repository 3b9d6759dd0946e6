import { Vector } from "../core/vector";
import { factorSemidefinite } from "../linalg/cholesky";
import { Structure, triangle } from "./structure";

/** A variance this small, beside the one that it is left of, is rounding. */
export const DEPENDENT_VARIANCE = 1e-13;

/** Any covariance matrix: the parameters are its Cholesky factor. */
@final
export class Unstructured extends Structure {
  constructor(size: i32) {
    super(size, triangle(size), true);
  }

  get mixable(): bool {
    return true;
  }

  writeRoot(theta: Vector, root: Vector): void {
    for (let a = 0, k = 0; a < this.size; a++) for (let b = 0; b <= a; b++) root[a + b * this.size] = theta[k++];
  }

  fromCovariance(covariance: Vector, theta: Vector): void {
    const size = this.size;
    factorSemidefinite(covariance, size, size, DEPENDENT_VARIANCE);
    for (let a = 0, k = 0; a < size; a++) for (let b = 0; b <= a; b++) theta[k++] = covariance[a + b * size];
  }

  isBoundary(k: i32): bool {
    let rows = 1;
    while (triangle(rows) <= k) rows++;
    return triangle(rows) == k + 1;
  }
}
