import { Cells } from "../../families/cells";
import { FamilyKind, LinkKind, TRUNCATED } from "../../families/index";
import { Random } from "../../math/random";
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

  it("match the textbook formulas, worked out in R, at the same point", () => {
    const codes: i32[] = [
      FamilyKind.ComPoisson,
      FamilyKind.GenPoisson,
      FamilyKind.BetaBinomial,
      FamilyKind.Nbinom1 | TRUNCATED,
      FamilyKind.Binomial | LinkKind.Probit,
      FamilyKind.Binomial | LinkKind.Cloglog,
    ];
    const expected: f64[] = [
      -2.18811105504059, -2.26111308684603, -2.80580033868891, -2.34955080455556, -4.42381991966057, -8.62827653763881,
    ];
    for (let k = 0; k < codes.length; k++)
      expectClose(new Case(codes[k], 0.4, 9, -Infinity).at(1.2).logPmf(5), expected[k], 1e-11);
  });

  it("have summed tails that match the incomplete gamma and beta functions at huge counts", () => {
    // At these dispersions the families are the Poisson and the binomial, whose tails are not sums.
    const poisson = new Case(FamilyKind.Poisson, 0, 0, -Infinity);
    const plain = [poisson, poisson, new Case(FamilyKind.Binomial, 0, 3e12, -Infinity)];
    const summed = [
      new Case(FamilyKind.ComPoisson, 0, 0, -Infinity),
      new Case(FamilyKind.GenPoisson, 0, 0, -Infinity),
      new Case(FamilyKind.BetaBinomial, 80, 3e12, -Infinity),
    ];
    for (let k = 0; k < plain.length; k++) {
      for (let size = 5.0; size < 21; size += 5) {
        const eta = plain[k].family.link.apply(Math.exp(size) / max(plain[k].trials, 1));
        for (let z = -10.0; z <= 10; z += 2.5) {
          const y = floor(Math.exp(size) + z * Math.exp(size / 2));
          expectClose(summed[k].at(eta).cdf(y), plain[k].at(eta).cdf(y), 1e-9, 0);
          expectClose(summed[k].at(eta).upperTail(y), plain[k].at(eta).upperTail(y), 1e-9, 0);
        }
      }
    }
  });

  it("have the tails of their limits of most spread", () => {
    // A geometric count passes y with probability (mu / (1 + mu))^(y + 1); with shapes of 1, all counts are as likely.
    const geometric = new Case(FamilyKind.ComPoisson, 30, 0, -Infinity);
    for (let y = 0.0; y < 1e5; y = 7 * y + 1)
      expectClose(geometric.at(9).upperTail(y), Math.exp(-(y + 1) * Math.log1p(Math.exp(-9))), 1e-8, 0);
    const uniform = new Case(FamilyKind.BetaBinomial, Math.LN2, 1e9, -Infinity);
    for (let y = 0.0; y < 1e9; y = 7 * y + 1) expectClose(uniform.at(0).cdf(y), (y + 1) / (1e9 + 1), 1e-11, 0);
  });

  it("draw counts with the right mean and variance at extreme means and dispersions", () => {
    const DRAWS = 4000;
    const cases = [
      new Case(FamilyKind.ComPoisson, -6, 0, -Infinity),
      new Case(FamilyKind.ComPoisson, 4, 0, -Infinity),
      new Case(FamilyKind.GenPoisson, -1, 0, -Infinity),
      new Case(FamilyKind.GenPoisson, 3, 0, -Infinity),
      new Case(FamilyKind.Nbinom1 | TRUNCATED, 5, 0, -Infinity),
    ];
    const random = new Random();
    for (let k = 0; k < cases.length; k++) {
      for (let eta = 4.0; eta < (cases[k].phi == -1 ? 5 : 25); eta += 8) {
        const count = cases[k].at(eta);
        random.reseed(k, eta, 0);
        let first = 0.0;
        let second = 0.0;
        for (let i = 0; i < DRAWS; i++) {
          const z = (count.sample(random) - count.mean) / sqrt(count.variance);
          first += z / DRAWS;
          second += (z * z) / DRAWS;
        }
        expectClose(first, 0, 0.07);
        expectClose(second, 1, 0.25);
      }
    }
  });

  it("keep a genPoisson with a dispersion below 1 a distribution, and its fit finite", () => {
    const item = new Case(FamilyKind.GenPoisson, -1, 0, -Infinity);
    for (let eta = -3.0; eta < 4; eta++) {
      let total = 0.0;
      for (let y = 0.0; y < 200; y++) total += Math.exp(item.at(eta).logPmf(y));
      expectClose(total, 1, 1e-13);
      item.evaluate(cells, 9, eta);
      expect(isFinite(cells.value[0] + cells.d1[0] + cells.d2[0] + cells.dpp[0])).toBe(true);
    }
  });

  it("mark a truncated zero as impossible, with no derivatives", () => {
    const cells = new Cells(2);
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
    expectClose(cells.d1[0], -mean / 2, 1e-13, 0);
    expectClose(cells.d2[0], -mean / 2, 1e-13, 0);
    new Case(FamilyKind.Nbinom2 | TRUNCATED, Math.LN2, 0, -Infinity).evaluate(cells, 1, -50);
    expectClose(cells.d1[0], -0.75 * mean, 1e-13, 0);
    expectClose(cells.d2[0], -0.75 * mean, 1e-13, 0);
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
