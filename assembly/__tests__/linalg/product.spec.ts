import { asBlock, transposed } from "../../linalg/matrix";
import { addCrossProduct, addProduct } from "../../linalg/product";
import { expectClose } from "../close";
import { copyOf, distance, randomVector } from "./matrices";

// Each C has a spare row and column, which must come back unchanged.

function checkProduct(m: i32, n: i32, k: i32, flipped: bool): void {
  const size = (m + 1) * (n + 1);
  const a = randomVector((m + 2) * k);
  const b = randomVector((n + 1) * (k + 1));
  const c = randomVector(size);
  const expected = copyOf(c, size);
  const rowStep = flipped ? n + 1 : 1;
  const columnStep = flipped ? 1 : k + 1;
  for (let j = 0; j < n; j++) {
    for (let i = 0; i < m; i++) {
      for (let t = 0; t < k; t++)
        expected.add(i + j * (m + 1), -1.5 * a[i + t * (m + 2)] * b[t * rowStep + j * columnStep]);
    }
  }
  const right = flipped ? transposed(asBlock(b, n, k, n + 1)) : asBlock(b, k, n, k + 1);
  addProduct(asBlock(c, m, n, m + 1), asBlock(a, m, k, m + 2), right, -1.5);
  expectClose(distance(c, expected, size), 0, 1e-12);
}

function checkCrossProduct(m: i32, n: i32, k: i32, lowerOnly: bool): void {
  const size = (m + 1) * (n + 1);
  const a = randomVector((k + 1) * m);
  const b = randomVector((k + 2) * n);
  const c = randomVector(size);
  const expected = copyOf(c, size);
  addCrossProduct(asBlock(c, m, n, m + 1), asBlock(a, k, m, k + 1), asBlock(b, k, n, k + 2), lowerOnly);
  for (let j = 0; j < n; j++) {
    for (let i = 0; i < m; i++) {
      const at = i + j * (m + 1);
      if (lowerOnly && i < j) expected[at] = c[at];
      else for (let t = 0; t < k; t++) expected.add(at, a[t + i * (k + 1)] * b[t + j * (k + 2)]);
    }
  }
  expectClose(distance(c, expected, size), 0, 1e-12);
}

function check(m: i32, n: i32, k: i32): void {
  checkProduct(m, n, k, false);
  checkProduct(m, n, k, true);
  checkCrossProduct(m, n, k, false);
  checkCrossProduct(m, n, k, true);
}

describe("matrix products", () => {
  it("match the triple loop at every small size", () => {
    for (let m = 0; m < 11; m++) for (let n = 0; n < 10; n++) for (let k = 0; k < 6; k++) check(m, n, k);
  });

  it("match it when long, tall or packed", () => {
    check(3, 5, 1101);
    check(601, 2, 37);
    check(64, 32, 32);
    check(67, 34, 41);
    check(133, 130, 259);
    check(129, 135, 128);
  });
});
