// Expected values are from mpmath, at 80 digits.
import { high } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { betaTail } from "../../math/beta";
import { logFactorial, stirlingError } from "../../math/gamma";
import { sumPoissonLogPmf } from "../../math/poisson";
import { Rising } from "../../math/rising";
import { expectClose } from "../close";

describe("the gamma function", () => {
  it("has Stirling's error on both sides of the switch to the series", () => {
    expectClose(stirlingError(0.002), 2.2016435875404357, 5e-15);
    expectClose(stirlingError(0.5), 0.15342640972002736, 5e-15);
    expectClose(stirlingError(3), 0.02767792568499834, 5e-16);
    expectClose(stirlingError(11.5), 0.007244554301320383, 5e-15);
    expectClose(stirlingError(12), 0.00694284010720953, 1e-17);
    expectClose(stirlingError(1e6), 8.333333333333056e-8, 1e-15, 0);
  });

  it("has log factorials inside and beyond the table", () => {
    expect(logFactorial(0)).toBe(0);
    expect(logFactorial(1)).toBe(0);
    expectClose(logFactorial(20), 42.335616460753485, 5e-16);
    expectClose(logFactorial(171), 711.71472580229, 5e-16);
    expectClose(logFactorial(1023), 6071.28041294445, 5e-16);
    expectClose(logFactorial(1024), 6078.211884750051, 5e-16);
    expectClose(logFactorial(1e9), 19723265848.226982, 5e-16);
  });

  it("has the rising factorial and its derivatives", () => {
    const rows: f64[][] = [
      [3, 1e-9, -20.325955543712674, 0.9999999796781218, -1.932187812878119e-8, -1.8321878131947855e-8],
      [5, 2.5, -0.5713644580957842, 0.36247138733183476, -0.14424856727356772, -0.006491962689677125],
      [40, 0.3, -2.6841592551722524, 0.685827948706946, -0.1162269234671998, 0.012021402439569161],
      [40, 12, -0.7385088301547468, 0.39118521355089647, -0.09588658636944289, -0.04086694781194273],
      [1e9, 7, -9.400574557308108, 0.5118806941979231, -0.011833025809616622, 0.011691768323650214],
      [6, 1e15, -2.9999999999999916e-15, 2.999999999999983e-15, -2.999999999999966e-15, 2.999999999999932e-15],
    ];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const terms = Rising.at(f64x2(9, row[0]), f64x2(0.01, row[1]));
      expectClose(high(terms.value), row[2], 1e-14);
      expectClose(high(terms.d1), row[3], 1e-12, 0);
      expectClose(high(terms.d2), row[4], 1e-12, 0);
      expectClose(high(terms.d3), row[5], 1e-12, 0);
    }
  });
});

describe("the incomplete beta function", () => {
  it("keeps both tails accurate for tiny, huge and lopsided shapes", () => {
    const rows: f64[][] = [
      [2, 3, 1.5, 0.4074074074074074, 0.5925925925925926],
      [1, 1e-9, 1e-12, 9.995003330830336e-13, 0.9999999999990005],
      [4, 1e-9, 5, 2.0499370207415644e-8, 0.9999999795006298],
      [129156, 1.7e-9, 8e21, 9.907663774830849e-8, 0.9999999009233622],
      [1e-7, 40, 1e-30, 0.9999931487345415, 6.851265458571595e-6],
      [501, 800, 520, 0.7448857828149317, 0.2551142171850683],
      [1e9, 3e9, 1.00002e9, 0.7080593120443407, 0.29194068795565936],
      [1e9, 3e9, 1.001e9, 1, 2.7421410990573016e-165],
      [1e9, 2.5, 3e9, 0.8930721406668738, 0.10692785933312624],
      [60, 1e20, 2, 1.9386781630612923e-65, 1],
      [1e40, 1e60, 1e40, 0.5, 0.5],
    ];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      expectClose(betaTail(row[0], row[1], row[2], false), row[3], 2e-13, 0);
      expectClose(betaTail(row[0], row[1], row[2], true), row[4], 2e-13, 0);
    }
  });
});

describe("the sum of Poisson log-probabilities", () => {
  it("matches the formula over an odd length, with a huge count and a mean of 0 among the rows", () => {
    const counts = Vector.create(1001);
    const etas = Vector.create(1001);
    let expected = -11.280571451761;
    for (let i = 0; i < 1001; i++) {
      if (i == 300 || i == 600) continue;
      counts[i] = i % 23;
      etas[i] = 3 * Math.sin(i);
      expected += counts[i] * etas[i] - Math.exp(etas[i]);
      for (let k = 2.0; k <= counts[i]; k++) expected -= Math.log(k);
    }
    counts[300] = 1e9;
    etas[300] = Math.log(1e9);
    etas[600] = -Infinity;
    expectClose(sumPoissonLogPmf(counts, etas, 1001), expected, 1e-13);
  });
});
