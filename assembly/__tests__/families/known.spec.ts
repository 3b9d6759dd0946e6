import { Cells } from "../../families/cells";
import { FamilyKind, TRUNCATED } from "../../families/index";
import { expectClose } from "../close";
import { Case } from "./cases";

const cells = new Cells(2);
const CODES: i32[] = [
  FamilyKind.Poisson,
  FamilyKind.Nbinom2,
  FamilyKind.Nbinom1,
  FamilyKind.Binomial,
  FamilyKind.Poisson | TRUNCATED,
  FamilyKind.Nbinom2 | TRUNCATED,
];

describe("known values", () => {
  it("match R's dpois, dnbinom and dbinom at y = 5, eta = 1.2, phi = 0.4 and 9 trials", () => {
    const expected: f64[] = [
      -2.1076086655185939, -2.6211127029543979, -2.4900542141662259, -2.3332602990908011, -2.0707905147897732,
      -2.4296099528104218,
    ];
    for (let kind = 0; kind < expected.length; kind++) {
      expectClose(new Case(CODES[kind], 0.4, 9, -Infinity).family.logPmf(5, 1.2, 9), expected[kind], 1e-14);
    }
  });

  it("mark a truncated zero as impossible, with no derivatives", () => {
    for (let kind: i32 = FamilyKind.Poisson; kind <= FamilyKind.Nbinom1; kind++) {
      new Case(kind | TRUNCATED, 0.4, 0, -Infinity).evaluate(cells, 0, 1.2);
      expect(cells.value[0]).toBe(-1e300);
      expect(abs(cells.d1[0]) + abs(cells.d2[0]) + abs(cells.d3[0])).toBe(0);
      expect(abs(cells.dp[0]) + abs(cells.dpp[0]) + abs(cells.d1p[0]) + abs(cells.d2p[0])).toBe(0);
    }
  });

  it("keep the tiny slopes that reveal a truncated level of all ones", () => {
    // log P(1) = -mu (1 + 1 / size) / 2, to first order in mu.
    const mean = Math.exp(-50);
    new Case(FamilyKind.Poisson | TRUNCATED, 0, 0, -Infinity).evaluate(cells, 1, -50);
    expectClose(cells.d1[0], -mean / 2, 1e-7, 0);
    expectClose(cells.d2[0], -mean / 2, 1e-7, 0);
    new Case(FamilyKind.Nbinom2 | TRUNCATED, Math.LN2, 0, -Infinity).evaluate(cells, 1, -50);
    expectClose(cells.d1[0], -0.75 * mean, 1e-7, 0);
    expectClose(cells.d2[0], -0.75 * mean, 1e-7, 0);
  });

  it("keep the tiny slope in phi at the Poisson limit", () => {
    // The log-probability exceeds the Poisson's by ((y - mu)^2 - y) / (2 size), to first order.
    const first = new Case(FamilyKind.Nbinom1, -60, 0, -Infinity);
    first.evaluate(cells, 7, Math.LN2);
    expectClose(cells.dp[0], 4.5 * Math.exp(-60), 1e-12, 0);
    const second = new Case(FamilyKind.Nbinom2, 60, 0, -Infinity);
    second.evaluate(cells, 7, Math.LN2);
    second.family.constant(7, 0);
    expectClose(cells.dp[0] + second.family.constantDp, -9 * Math.exp(-60), 1e-12, 0);
  });
});
