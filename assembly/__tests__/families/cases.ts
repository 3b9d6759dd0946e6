import { Cells, Need } from "../../families/cells";
import { Distribution } from "../../families/distribution";
import { Family } from "../../families/family";
import { createFamily, FamilyKind, LinkKind, TRUNCATED } from "../../families/index";
import { mixZeros } from "../../families/zeros";
import { softplus } from "../../math/log";

/** A family at one dispersion, with or without a zero part. */
export class Case {
  family: Family;

  constructor(
    public code: i32,
    public phi: f64,
    public trials: f64,
    public zeta: f64,
  ) {
    this.family = createFamily(code);
    this.family.phi = phi;
  }

  at(eta: f64): Distribution {
    return new Distribution(this.family).set(eta, this.zeta, this.phi, this.trials);
  }

  allows(y: f64): bool {
    if (y == 0) return !this.family.truncated || isFinite(this.zeta);
    return y <= this.family.most(this.trials);
  }

  label(y: f64, eta: f64): string {
    return `family ${this.code}, phi ${this.phi}, trials ${this.trials}, zeta ${this.zeta}, y ${y}, eta ${eta}`;
  }

  /** Evaluates y in the first lane, beside the count `other`. */
  evaluate(cells: Cells, y: f64, eta: f64, other: f64 = 2, need: Need = Need.Third): Cells {
    for (let i = 0; i < 2; i++) {
      cells.y[i] = i == 0 ? y : this.allows(other) ? other : 1;
      cells.anchor[i] = this.family.anchor(cells.y[i], this.trials);
      cells.eta[i] = eta;
      cells.mean[i] = min(Math.exp(eta), 1e150);
      cells.zeta[i] = this.zeta;
    }
    this.family.evaluate(cells, 2, need);
    if (isFinite(this.zeta)) mixZeros(cells, 2, need);
    return cells;
  }
}

/** Every family, alone and in a two-part model. */
export function allCases(phis: f64[], trials: f64[]): Case[] {
  const cases: Case[] = [];
  for (let part = 0; part < 2; part++) {
    const zeta = part == 0 ? -Infinity : -0.7;
    cases.push(new Case(FamilyKind.Poisson, 0, 0, zeta));
    cases.push(new Case(FamilyKind.Poisson | TRUNCATED, 0, 0, zeta));
    for (let i = 0; i < trials.length; i++) {
      cases.push(new Case(FamilyKind.Binomial, 0, trials[i], zeta));
      cases.push(new Case(FamilyKind.Binomial | LinkKind.Probit, 0, trials[i], zeta));
      cases.push(new Case(FamilyKind.Binomial | LinkKind.Cloglog, 0, trials[i], zeta));
      for (let k = 0; k < phis.length; k++) cases.push(new Case(FamilyKind.BetaBinomial, phis[k], trials[i], zeta));
      cases.push(new Case(FamilyKind.BetaBinomial | LinkKind.Cloglog, phis[0], trials[i], zeta));
    }
    for (let i = 0; i < phis.length; i++) {
      cases.push(new Case(FamilyKind.Nbinom2, phis[i], 0, zeta));
      // These two are Poisson at phi = 0. Below that, genPoisson is a distribution only nearly.
      cases.push(new Case(FamilyKind.ComPoisson, max(-phis[i], -2.5), 0, zeta));
      cases.push(new Case(FamilyKind.GenPoisson, 1.5 + softplus(-phis[i]), 0, zeta));
      cases.push(new Case(FamilyKind.Nbinom1, -phis[i], 0, zeta));
      cases.push(new Case(FamilyKind.Nbinom2 | TRUNCATED, phis[i], 0, zeta));
      cases.push(new Case(FamilyKind.Nbinom1 | TRUNCATED, -phis[i], 0, zeta));
    }
  }
  return cases;
}

/** `expectClose`, naming the case when it fails. */
export function check(item: Case, y: f64, eta: f64, what: string, actual: f64, expected: f64, error: f64): void {
  if (actual == expected || abs(actual - expected) <= error) return;
  expect(actual).toBe(expected, `${what}: ${item.label(y, eta)}`);
}
