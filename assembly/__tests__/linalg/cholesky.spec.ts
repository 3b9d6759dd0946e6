import { Vector } from "../../core/vector";
import { factor, factorSemidefinite, invert, logDeterminant, solve } from "../../linalg/cholesky";
import { expectClose } from "../close";
import { copyOf, distance, gaussJordan, gram, randomVector, times } from "./matrices";

const ORDERS = [0, 1, 2, 3, 4, 5, 7, 10, 15, 16, 17, 18, 19, 33, 64, 65, 134];

/** Multiplies the factor out; all else in the array must be as it was. */
function expectFactorOf(l: Vector, a: Vector, stride: i32, n: i32): void {
  const product = copyOf(l, stride * (n + 1));
  for (let j = 0; j < n; j++) {
    for (let i = j; i < n; i++) {
      product[i + j * stride] = 0;
      for (let k = 0; k <= j; k++) product.add(i + j * stride, l[i + k * stride] * l[j + k * stride]);
    }
  }
  expectClose(distance(product, a, stride * (n + 1)), 0, 1e-11);
}

describe("the dense Cholesky factor", () => {
  it("multiplies out, and agrees with Gauss-Jordan elimination", () => {
    for (let t = 0; t < ORDERS.length; t++) {
      const n = ORDERS[t];
      const stride = n + 3;
      const x = randomVector(n * n);
      const a = gram(x, n, n, 0.5, stride);
      const inverse = gram(x, n, n, 0.5, n);
      const logarithm = gaussJordan(inverse, n);

      const l = copyOf(a, stride * (n + 1));
      expect(factor(l, stride, n)).toBe(true);
      expectFactorOf(l, a, stride, n);
      expectClose(logDeterminant(l, stride, n), logarithm, 1e-12);

      const b = randomVector(n);
      const solution = times(inverse, b, n);
      solve(l, stride, n, b);
      expectClose(distance(b, solution, n), 0, 1e-11);

      invert(l, stride, n);
      for (let j = 0; j < n; j++) a.from(j * stride).copy(inverse.from(j * n), n);
      expectClose(distance(l, a, stride * (n + 1)), 0, 1e-11);
    }
  });

  it("refuses a matrix that is indefinite or not finite", () => {
    const spoilers = [-1.0, 0, NaN, Infinity];
    for (let t = 1; t < ORDERS.length; t++) {
      for (let s = 0; s < spoilers.length; s++) {
        const n = ORDERS[t];
        const a = gram(randomVector(2 * n), n, 2, 1, n);
        a[(n >> 1) * (n + 1)] = spoilers[s];
        expect(factor(a, n, n)).toBe(false);
      }
    }
  });

  it("has a log-determinant where the determinant overflows", () => {
    const l = Vector.create(100);
    for (let j = 0; j < 10; j++) l[11 * j] = j < 7 ? 1e150 : 1e-150;
    expectClose(logDeterminant(l, 10, 10), 1200 * Math.LN10, 1e-14);
  });

  it("zeroes the later of dependent columns", () => {
    for (let t = 0; t < ORDERS.length; t++) {
      const n = ORDERS[t];
      const x = randomVector(n * (n + 2));
      for (let i = 2; i < n; i += 3) {
        for (let k = 0; k < n + 2; k++) x[i + k * n] = i == 5 ? 0 : x[i - 1 + k * n] - 2 * x[k * n];
      }
      const a = gram(x, n, n + 2, 0, n + 1);
      const l = copyOf(a, (n + 1) * (n + 1));
      expect(factorSemidefinite(l, n + 1, n, 1e-10)).toBe(n / 3);
      for (let j = 0; j < n; j++) expect(l[j * (n + 2)] == 0).toBe(j % 3 == 2);
      expectFactorOf(l, a, n + 1, n);
    }
  });
});
