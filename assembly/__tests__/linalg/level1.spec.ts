import { addScaled, dot, largest, multiply, scale, sum } from "../../linalg/level1";
import { expectClose } from "../close";
import { copyOf, randomVector } from "./matrices";

describe("vector operations", () => {
  it("reduce the stated entries and no more", () => {
    for (let n = 0; n < 14; n++) {
      const a = randomVector(n + 2);
      const b = randomVector(n + 2);
      let product = 0.0;
      let total = 0.0;
      let most = 0.0;
      for (let i = 0; i < n; i++) {
        product += a[i] * b[i];
        total += a[i];
        most = max(most, abs(a[i]));
      }
      expectClose(dot(a, b, n), product, 1e-14);
      expectClose(sum(a, n), total, 1e-14);
      expect(largest(a, n)).toBe(most);
    }
  });

  it("change the stated entries and no more", () => {
    for (let n = 0; n < 8; n++) {
      const a = randomVector(n + 2);
      const b = randomVector(n + 2);
      const c = copyOf(a, n + 2);
      addScaled(c, 3, b, n);
      scale(c, -0.7, n);
      multiply(c, c, b, n);
      for (let i = 0; i < n + 2; i++) expect(c[i]).toBe(i < n ? (a[i] + 3 * b[i]) * -0.7 * b[i] : a[i]);
    }
  });

  it("do not let the largest value hide a NaN", () => {
    for (let i = 0; i < 5; i++) {
      const a = randomVector(5);
      a[i] = NaN;
      expect(largest(a, 5)).toBeNaN();
    }
  });
});
