// The checks that every family must pass, alone and in a two-part model.
import { Cells, Need, Part, PARTS } from "../../families/cells";
import { FamilyKind, TRUNCATED } from "../../families/index";
import { softplus } from "../../math/log";
import { Random } from "../../math/random";
import { expectGoodFit } from "../goodness";
import { allCases, Case, check } from "./cases";

const STEP = 1e-4;
const here = new Cells(2);
const ahead = new Cells(2);
const behind = new Cells(2);

/** Runs a check at every count that each case allows, and every eta. */
function forEach(cases: Case[], counts: f64[], etas: f64[], run: (item: Case, y: f64, eta: f64) => void): void {
  for (let c = 0; c < cases.length; c++) {
    for (let i = 0; i < counts.length; i++) {
      for (let j = 0; j < etas.length; j++) if (cases[c].allows(counts[i])) run(cases[c], counts[i], etas[j]);
    }
  }
}

function evaluateShifted(item: Case, cells: Cells, y: f64, eta: f64, part: Part, shift: f64): void {
  const zeta = item.zeta;
  if (part == Part.Zero) item.zeta += shift;
  if (part == Part.Dispersion) item.family.phi += shift;
  item.evaluate(cells, y, part == Part.Count ? eta + shift : eta);
  item.zeta = zeta;
  item.family.phi = item.phi;
}

function checkSlope(item: Case, y: f64, eta: f64, what: string, slope: f64, after: f64, before: f64): void {
  const error = 3e-6 * abs(slope) + 1e-7 * (abs(after) + 0.1 + y / 1000);
  check(item, y, eta, what, slope, (after - before) / (2 * STEP), error);
}

function checkDerivatives(item: Case, y: f64, eta: f64): void {
  item.evaluate(here, y, eta);
  for (let b = 0; b < PARTS; b++) {
    evaluateShifted(item, ahead, y, eta, b, STEP);
    evaluateShifted(item, behind, y, eta, b, -STEP);
    if (b == Part.Zero ? !isFinite(item.zeta) : b == Part.Dispersion && !item.family.hasDispersion) continue;
    checkSlope(item, y, eta, "first", here.first(b)[0], ahead.value[0], behind.value[0]);
    checkSlope(item, y, eta, "third", here.third(b)[0], ahead.d2[0], behind.d2[0]);
    for (let a = 0; a <= b; a++) {
      if (a == Part.Zero && !isFinite(item.zeta)) continue;
      if (b == Part.Dispersion && a == Part.Zero && y > 0) check(item, y, eta, "dzp", here.dzp[0], 0, 0);
      else checkSlope(item, y, eta, "second", here.second(a, b)[0], ahead.first(a)[0], behind.first(a)[0]);
    }
  }
}

function checkConstant(item: Case, y: f64, eta: f64): void {
  const family = item.family;
  family.phi = item.phi + STEP;
  const after = family.constant(y, item.trials);
  const slopeAfter = family.constantDp;
  family.phi = item.phi - STEP;
  const before = family.constant(y, item.trials);
  const slopeBefore = family.constantDp;
  family.phi = item.phi;
  const constant = family.constant(y, item.trials);
  if (y == 0) check(item, y, eta, "constant", constant, 0, 0);
  checkSlope(item, y, eta, "constantDp", family.constantDp, after, before);
  checkSlope(item, y, eta, "constantDpp", family.constantDpp, slopeAfter, slopeBefore);
}

function checkValue(item: Case, y: f64, eta: f64): void {
  item.evaluate(here, y, eta);
  for (let b = 0; b < PARTS; b++) {
    let sum = here.value[0] + here.first(b)[0] + here.third(b)[0];
    for (let a = 0; a <= b; a++) sum += here.second(a, b)[0];
    check(item, y, eta, "finite", sum - sum, 0, 0);
  }
  const expected = item.at(eta).logPmf(y);
  const actual = here.value[0] + item.family.constant(y, item.trials) - softplus(item.zeta);
  // Where the value is proportional to the mean, the cap of 1e150 shows.
  if (eta > 346 && expected < -1e100) check(item, y, eta, "hopeless", f64(actual < -1e100), 1, 0);
  else check(item, y, eta, "value", actual, expected, 2e-10 * max(1, abs(expected)) + 1e-14 * abs(here.d1[0]));
}

function checkLanesAndNeeds(item: Case, y: f64, eta: f64): void {
  item.evaluate(here, y, eta, y);
  item.evaluate(ahead, y, eta, 0, Need.Mode);
  item.evaluate(behind, y, eta, 1e6, Need.Hessian);
  check(item, y, eta, "other lane", here.value[1], here.value[0], 0);
  check(item, y, eta, "value", ahead.value[0], behind.value[0], 0);
  check(item, y, eta, "d1", ahead.d1[0], here.d1[0], 0);
  check(item, y, eta, "d2", ahead.d2[0], here.d2[0], 0);
  if (isFinite(item.zeta)) check(item, y, eta, "dz", behind.dz[0], here.dz[0], 0);
  if (item.family.hasDispersion) check(item, y, eta, "dpp", behind.dpp[0], here.dpp[0], 0);
}

function checkSums(item: Case, unused: f64, eta: f64): void {
  const mean = item.at(eta).mean;
  const variance = item.at(eta).variance;
  let last = 50.0;
  while (item.at(eta).upperTail(last) > 1e-60) last *= 2;
  let above = 0.0;
  let first = 0.0;
  let second = 0.0;
  for (let y = last; y >= 0; y--) {
    if (above > 1e-40 && (y < 50 || y % 37 == 0)) {
      check(item, y, eta, "upper", item.at(eta).upperTail(y), above, 1e-11 * above);
    }
    const probability = Math.exp(item.at(eta).logPmf(y));
    above += probability;
    first += y * probability;
    second += (y - mean) * (y - mean) * probability;
  }
  check(item, 0, eta, "total", above, 1, 1e-13);
  check(item, 0, eta, "mean", mean, first, 1e-12 * first);
  check(item, 0, eta, "variance", variance, second, 1e-10 * second);
  let below = 0.0;
  for (let y = -1.0; y < 50; y++) {
    if (y >= 0) below += Math.exp(item.at(eta).logPmf(y));
    check(item, y, eta, "cdf", item.at(eta).cdf(y), below, 1e-11 * below);
  }
}

function checkDraws(item: Case, unused: f64, eta: f64): void {
  const DRAWS = 20_000;
  const BINS = 60;
  // A count that is all but certain fills one bin, which leaves nothing to test.
  if (item.at(eta).variance < 1e-3) return;
  const random = new Random();
  random.reseed(item.phi + item.trials, eta, item.code);
  const observed = new Array<f64>(BINS + 1).fill(0);
  let sum = 0.0;
  for (let i = 0; i < DRAWS; i++) {
    const y = item.at(eta).sample(random);
    observed[i32(min(y, BINS))] += 1;
    sum += y;
  }
  const probabilities: f64[] = [];
  for (let y = 0; y < BINS; y++) probabilities.push(Math.exp(item.at(eta).logPmf(y)));
  probabilities.push(item.at(eta).upperTail(BINS - 1));
  expectGoodFit(observed, probabilities, item.label(0, eta));
  const error = sqrt(item.at(eta).variance / DRAWS);
  check(item, 0, eta, "simulated mean", sum / DRAWS, item.at(eta).mean, 4.5 * error);
}

/** Against a search for the best eta. The size of nbinom1 is held, so its check is nbinom2's at that size. */
function checkDeviance(item: Case, y: f64, eta: f64): void {
  const held = item.code == FamilyKind.Nbinom1;
  const family = held ? new Case(FamilyKind.Nbinom2, eta - item.phi, 0, 0).family : item.family;
  let left = -60.0;
  let right = 60.0;
  while (right - left > 1e-8) {
    const third = (right - left) / 3;
    if (family.logPmf(y, left + third, item.trials) < family.logPmf(y, right - third, item.trials)) left += third;
    else right -= third;
  }
  const best = y == 0 ? 0 : family.logPmf(y, left, item.trials);
  const expected = 2 * (best - item.at(eta).logPmf(y));
  const actual = item.at(eta).deviance(y);
  check(item, y, eta, "deviance", actual, expected, 1e-10 * max(1, expected));
}

/** With eta at minus infinity, as for an exposure of 0, the least count is certain. */
function checkCertainty(item: Case, unused: f64, eta: f64): void {
  const family = item.family;
  const y = family.least;
  // Without its zeros, nbinom1 tends to a logarithmic series instead.
  if (item.code == (FamilyKind.Nbinom1 | TRUNCATED)) return;
  check(item, y, eta, "logPmf", family.logPmf(y, eta, item.trials), 0, 1e-12);
  check(item, y, eta, "next", family.logPmf(y + 1, eta, item.trials), -Infinity, 0);
  check(item, y, eta, "mean", family.mean(eta, item.trials), y, 0);
  check(item, y, eta, "variance", family.variance(eta, item.trials), 0, 0);
  check(item, y, eta, "cdf", family.cdf(y, eta, item.trials), 1, 0);
  check(item, y, eta, "upper", family.upperTail(y, eta, item.trials), 0, 0);
  check(item, y, eta, "deviance", family.deviance(y, eta, item.trials), 0, 1e-12);
  check(item, y, eta, "sample", family.sample(new Random(), eta, item.trials), y, 0);
}

function checkLimit(item: Case, y: f64, eta: f64): void {
  if (!item.family.hasDispersion) return;
  const kind = item.code % TRUNCATED;
  item.family.phi = kind == FamilyKind.ComPoisson || kind == FamilyKind.GenPoisson ? 0 : item.family.tightPhi;
  const limit = new Case(FamilyKind.Poisson | (item.code & TRUNCATED), 0, 0, item.zeta);
  item.evaluate(here, y, eta);
  limit.evaluate(ahead, y, eta);
  // comPoisson has its derivatives from fourth moments.
  const digits = kind == FamilyKind.ComPoisson ? 1e-10 : 1e-13;
  const error = digits * max(abs(ahead.value[0]), max(abs(ahead.d2[0]), y + 1));
  check(
    item,
    y,
    eta,
    "value",
    here.value[0] + item.family.constant(y, 0),
    ahead.value[0] + limit.family.constant(y, 0),
    error,
  );
  check(item, y, eta, "d1", here.d1[0], ahead.d1[0], error);
  check(item, y, eta, "d2", here.d2[0], ahead.d2[0], error);
  check(item, y, eta, "d3", here.d3[0], ahead.d3[0], error);
  check(item, y, eta, "cdf", item.family.cdf(y, eta, 0), limit.family.cdf(y, eta, 0), 1e-13);
}

describe("every family", () => {
  it("has derivatives that match finite differences", () => {
    const cases = allCases([-6, -1, 0.5, 2.4, 5, 14], [1, 20, 1e5]);
    forEach(cases, [0, 1, 2, 7, 13, 400, 4e4], [-12, -2.5, -0.3, 1.1, 3, 6, 10.6], checkDerivatives);
    forEach(cases, [0, 1, 2, 7, 13, 400, 4e4, 1e9], [0], checkConstant);
  });

  it("splits its log-probability into a finite value and a constant, at any extreme", () => {
    const counts: f64[] = [0, 1, 2, 13, 1023, 1024, 29_000, 31_000, 1e9, 1e12];
    const etas: f64[] = [-800, -700, -340, -30, -2, 0, 1e-5, 2.5, 6.93, 10.3, 20.72328, 27.631021, 40, 340, 700];
    forEach(allCases([-60, -20, -1, 0.5, 3, 20, 60], [1, 2000, 2e9]), counts, etas, checkValue);
  });

  it("gives a cell the same result whatever its neighbour and the need", () => {
    forEach(allCases([-1, 5], [1, 20, 1e7]), [0, 1, 5, 30, 1e5], [-20, 0.3, 11.51], checkLanesAndNeeds);
  });

  it("sums to 1, and to its mean, variance and tails", () => {
    forEach(allCases([-1.5, 1, 30], [1, 20, 3000]), [1], [-25, -5, -0.4, 1.2, 3.5], checkSums);
  });

  it("draws counts with its own probabilities", () => {
    forEach(allCases([-3, 0.7, 40], [1, 40]), [1], [-3, 0.2, 3], checkDraws);
  });

  it("measures deviance from the best fit to the count", () => {
    forEach(allCases([-5, 1, 30], [7, 50]), [0, 1, 2, 7, 40], [-3, 0.7, 4], checkDeviance);
  });

  it("is certain of its least count at a mean of 0", () => {
    forEach(allCases([-5, 1, 60], [1, 50]), [1], [-Infinity], checkCertainty);
  });

  it("is Poisson at the limit of its dispersion", () => {
    forEach(allCases([0], []), [0, 1, 3, 40], [-15, -1, 1.5, 3.7, 20], checkLimit);
    forEach(allCases([0], []), [1e9], [20, 20.72328, 22], checkLimit);
  });
});
