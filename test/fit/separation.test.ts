import { describe, expect, test } from "vitest";
import { fitSync, rateRatios } from "../../src/index.ts";
import { codesOf, coefficient, drawCount, expectSameEstimate, expectSameFit, expectWithin } from "./support.ts";
import { logistic, messageOf, simulatedRows } from "./support.ts";

const SETTINGS = [
  ["", "auto"],
  ...["(1 | g)", "(1 + t | g)", "(1 | site/g)", "(1 | g) + (1 | rater)"].flatMap((random) => [
    [` + ${random}`, "auto"],
    [` + ${random}`, "laplace"],
  ]),
  [" + (1 | g)", 5],
];

const spread = ({ eta }, random) => drawCount(random, Math.exp(eta) * random.gamma(3));
const DRAWS = {
  poisson: ({ y }) => y,
  nbinom2: spread,
  nbinom1: spread,
  binomial: ({ eta }, random) => Number(random.uniform() < logistic(2 * eta - 2)),
  truncatedPoisson: ({ y }) => y + 1,
  truncatedNbinom2: (row, random) => spread(row, random) + 1,
};

const level = (name) => (row) => row.f === name;
const C = { fixed: "f", where: level("c"), named: ['"f" is "c"'], limits: { fc: -Infinity } };

/** The rows `where` get `count`. `limits` lists every coefficient that is not finite. */
const KINDS = {
  "a level": C,
  "the reference level": {
    fixed: "f",
    where: level("a"),
    named: ['"f" is "a"'],
    limits: { "(Intercept)": -Infinity, fb: Infinity, fc: Infinity, fd: Infinity },
  },
  "two levels": {
    fixed: "f",
    where: ({ f }) => f === "b" || f === "d",
    named: ['"f" is "b"', '"f" is "d"'],
    limits: { fb: -Infinity, fd: -Infinity },
  },
  "a cell": {
    fixed: "f * arm",
    where: ({ f, arm }) => f === "c" && arm === "q",
    named: ['"f" is "c" and "arm" is "q"'],
    limits: { "fc:armq": -Infinity },
  },
  "a cell on the reference margin": {
    fixed: "f * arm",
    where: ({ f, arm }) => f === "c" && arm === "p",
    named: ['"f" is "c" and "arm" is "p"'],
    limits: { fc: -Infinity, "fc:armq": Infinity },
  },
  "a level of a wide factor": {
    fixed: "wide",
    where: ({ wide }) => wide === "w17",
    named: ['"wide" is "w17"'],
    limits: { widew17: -Infinity },
  },
  "a numeric 0 or 1": { ...C, fixed: "flag", named: ['"flag" is 1'], limits: { flag: -Infinity } },
  "any dose above 0": { ...C, fixed: "dose", named: ['"dose" is above 0'], limits: { dose: -Infinity } },
  "an arm of whole groups": {
    fixed: "treated",
    where: ({ treated }) => treated,
    named: ['"treated" is "TRUE"'],
    limits: { treatedTRUE: -Infinity },
  },
  nbinom2: { ...C, family: "nbinom2" },
  nbinom1: { ...C, family: "nbinom1" },
  "binomial failures": { ...C, family: "binomial" },
  "binomial successes": { ...C, family: "binomial", count: 1, limits: { fc: Infinity } },
  "truncated Poisson ones": { ...C, family: "truncatedPoisson", count: 1 },
  "truncated nbinom2 ones": { ...C, family: "truncatedNbinom2", count: 1 },
};

function separatedRows({ where, count = 0, family = "poisson" }, shape) {
  return simulatedRows(shape, (row, random) => {
    const flag = Number(row.f === "c");
    const added = { flag, dose: flag * (0.5 + 40 * random.uniform()), treated: row.g % 5 === 0 };
    return { ...added, y: where({ ...row, ...added }) ? count : DRAWS[family](row, random) };
  });
}

const notFinite = (estimates) =>
  Object.fromEntries(estimates.filter((c) => !Number.isFinite(c.estimate)).map((c) => [c.term, c.estimate]));

function expectOneSided(estimates) {
  for (const { estimate, confLow, confHigh, term } of estimates.filter((c) => Math.abs(c.estimate) === Infinity)) {
    expect(estimate < 0 ? confLow : confHigh).toBe(estimate);
    expect(Number.isFinite(estimate < 0 ? confHigh : confLow), `the bound of ${term}`).toBe(true);
  }
}

function expectNamed(kind, shape, random, quadrature) {
  const { fixed, named, limits, family } = kind;
  const rows = separatedRows(kind, shape);
  const formula = `y ~ x + ${fixed}${random}`;
  const model = fitSync(formula, rows, { family, quadrature });
  expect(codesOf(model).filter((code) => code !== "singular")).toEqual(["separation"]);
  for (const place of named) expect(messageOf(model, "separation")).toContain(`where ${place}`);
  expect(notFinite(model.coefficients)).toEqual(limits);
  return { model, rows, formula };
}

function expectSeparation(kind, shape, random, quadrature) {
  const { fixed, where, limits, family } = kind;
  const { model, rows, formula } = expectNamed(kind, shape, random, quadrature);
  expectOneSided(model.coefficients);
  const rest = rows.filter((row) => !where(row));
  const without = fitSync(fixed === "treated" ? `y ~ x${random}` : formula, rest, { family, quadrature });
  const finite = model.coefficients.map(({ term }) => term).filter((term) => !(term in limits));
  expectSameFit(model, without, finite);
}

describe.each(Object.entries(KINDS))("%s", (_, kind) => {
  test.each(SETTINGS)("is named, and leaves the rest as without it: y ~ ...%s, %s", (random, quadrature) => {
    expectSeparation(kind, {}, random, quadrature);
  });
});

describe.each([
  ["40 rows", { groups: 10, size: 4, seed: 2, intercept: 2 }],
  ["20,000 rows", { groups: 2000, size: 10 }],
  ["rare counts", { groups: 200, intercept: -3 }],
  ["counts near a million", { intercept: 14 }],
])("with %s", (_, shape) => {
  const cases = ["a level", "the reference level", "a level of a wide factor"].flatMap((kind) =>
    SETTINGS.filter(([random]) => !random.includes("+ t")).map((setting) => [kind, ...setting]),
  );
  test.each(cases)("%s: y ~ ...%s, %s", (kind, random, quadrature) => {
    expectSeparation(KINDS[kind], shape, random, quadrature);
  });
});

test.each(SETTINGS)(
  "counts near a billion do not hide a level of zeros in rounding: y ~ ...%s, %s",
  (random, quadrature) => {
    for (const kind of [C, KINDS["the reference level"], KINDS["a level of a wide factor"]]) {
      expectNamed(kind, { intercept: 20 }, random, quadrature);
    }
  },
);

test.each([2, 3, 4, 6])("rounding beside such counts does not spoil the information: seed %i", (seed) => {
  expectNamed(KINDS["a level of a wide factor"], { intercept: 20, seed }, " + (1 | site/g)", "auto");
});

test("a level of zeros has ratio 0, and the upper limit that its likelihood gives", () => {
  // With n rows in each level, S counts in the other and a ratio r, the profile deviance is 2 S log(1 + r).
  const model = fitSync("y ~ f", { y: [3, 5, 4, 0, 0, 0], f: [..."aaabbb"] });
  const { ratio, confLow, confHigh } = rateRatios(model).find(({ term }) => term === "fb");
  expect([ratio, confLow]).toEqual([0, 0]);
  expectWithin(confHigh, Math.expm1(3.841459 / 24), 1e-3);
});

test("when the reference and another level have only zeros, their ratio has no estimate", () => {
  const model = fitSync("y ~ x + f + (1 | g)", separatedRows({ where: ({ f }) => f < "c" }, {}));
  expect(notFinite(model.coefficients)).toEqual({ "(Intercept)": -Infinity, fb: NaN, fc: Infinity, fd: Infinity });
});

describe.each(SETTINGS)("y ~ ...%s, %s", (random, quadrature) => {
  test("complete separation of a binary outcome has a likelihood of 1", () => {
    const rows = simulatedRows({}, ({ x }) => ({ y: Number(x > 0.3) }));
    const model = fitSync(`y ~ x${random}`, rows, { family: "binomial", quadrature });
    expect(notFinite(model.coefficients)).toEqual({ "(Intercept)": -Infinity, x: Infinity });
    expect(messageOf(model, "separation")).toMatch(/predicted perfectly in all rows/);
    expect(messageOf(model, "separation")).not.toMatch(/other estimates are valid/);
    expectWithin(model.logLik, 0, 1e-4);
  });

  test("quasi-complete separation leaves the fit to the rows on the boundary", () => {
    const rows = simulatedRows({ size: 16 }, (row, generator) => {
      const score = Math.round(row.t / 2);
      return { score, y: score === 0 ? DRAWS.binomial(row, generator) : Number(score > 0) };
    });
    const options = { family: "binomial", quadrature };
    const model = fitSync(`y ~ x + score${random}`, rows, options);
    expect(notFinite(model.coefficients)).toEqual({ score: Infinity });
    expectOneSided(model.coefficients);
    const boundary = rows.filter(({ score }) => score === 0);
    expectSameFit(model, fitSync(`y ~ x${random}`, boundary, options), ["(Intercept)", "x"]);
  });

  const twoPart = (count) =>
    simulatedRows({ intercept: 1.8 }, (row, generator) => ({
      y: row.f === "c" ? count(row) : generator.uniform() < 0.3 ? 0 : row.y,
    }));

  test.each(["poisson", "truncatedPoisson"])("a level with no zeros separates the zero part of %s", (family) => {
    const rows = twoPart(({ y }) => y + 1);
    const model = fitSync(`y ~ x + f${random}`, rows, { family, zeroInflation: "~ f", quadrature });
    expect(model.converged).toBe(true);
    expect([notFinite(model.coefficients), notFinite(model.zeroCoefficients)]).toEqual([{}, { fc: -Infinity }]);
    expect(messageOf(model, "separation")).toMatch(/No count is 0 where "f" is "c", so in the zero part "fc"/);
    expectOneSided(model.zeroCoefficients);
  });

  test.each(["poisson", "truncatedPoisson"])("a level of zeros, in both parts of %s, leaves the rest", (family) => {
    const rows = twoPart(() => 0);
    const options = { family, zeroInflation: "~ f", quadrature };
    const model = fitSync(`y ~ x + f${random}`, rows, options);
    expect(messageOf(model, "separation")).toMatch(/Every count is 0 where "f" is "c"/);
    // A hurdle takes all the zeros. In a mixture both parts head for them.
    expect(notFinite(model.coefficients)).toEqual({ fc: family === "poisson" ? -Infinity : NaN });
    expect(notFinite(model.zeroCoefficients)).toEqual({ fc: Infinity });
    const rest = rows.filter(({ f }) => f !== "c");
    const without = fitSync(`y ~ x + f${random}`, rest, options);
    expectSameFit(model, without);
    expectSameEstimate(model.zeroCoefficients[1], without.zeroCoefficients[1], 0.005);
  });

  test("a level whose positive counts are all 1 separates the count part of a hurdle", () => {
    const rows = twoPart(({ g }) => g % 2);
    const model = fitSync(`y ~ x + f${random}`, rows, { family: "truncatedPoisson", zeroInflation: "~ f", quadrature });
    expect([notFinite(model.coefficients), notFinite(model.zeroCoefficients)]).toEqual([{ fc: -Infinity }, {}]);
    expect(messageOf(model, "separation")).toMatch(/Every positive count is 1 where "f" is "c"/);
  });

  test("with no excess of zeros, the zero part vanishes and the plain fit remains", () => {
    const rows = simulatedRows({}, ({ y }, _, i) => ({ y: y === 0 && i % 4 > 0 ? 1 : y }));
    const model = fitSync(`y ~ x${random}`, rows, { zeroInflation: "~ 1", quadrature });
    expect(notFinite(model.zeroCoefficients)).toEqual({ "(Intercept)": -Infinity });
    expect(messageOf(model, "separation")).toMatch(/no more zeros than the count part explains in all rows/);
    expectOneSided(model.zeroCoefficients);
    expectSameFit(model, fitSync(`y ~ x${random}`, rows, { quadrature }));
  });

  test.each([
    ["one event in a level", "f", (row, _, i) => (i === 5 ? { f: "c", y: 1 } : row.f === "c" ? { y: 0 } : {})],
    ["five events in all", "t", (_, __, i) => ({ y: Number(i % 50 === 7) })],
    ["nearly collinear predictors", "near", ({ x, t }) => ({ near: x + 1e-7 * t })],
    ["a far outlier with a count of 0", "t", (_, __, i) => (i === 5 ? { x: -5000, y: 0 } : {})],
    ["a steep dose", "dose", ({ t }, r) => ({ dose: Math.exp(2 * t), y: r.poisson(Math.exp(2 - Math.exp(2 * t))) })],
  ])("%s is not separation", (_, fixed, change) => {
    const model = fitSync(`y ~ x + ${fixed}${random}`, simulatedRows({}, change), { quadrature });
    expect(codesOf(model).filter((code) => code !== "singular")).toEqual([]);
    expect(model.coefficients.every(({ stdError }) => Number.isFinite(stdError))).toBe(true);
  });
});

test.each(["", " + (1 | g)"])("one misplaced outcome keeps a steep slope finite: y ~ x%s", (random) => {
  const rows = simulatedRows({}, ({ x }, _, i) => (i < 2 ? { x: 0.02 * i, y: 1 - i } : { y: Number(x > 0) }));
  const model = fitSync(`y ~ x${random}`, rows, { family: "binomial" });
  const { estimate } = coefficient(model, "x");
  const score = rows.reduce(
    (sum, { x, y }) => sum + x * (y - logistic(model.coefficients[0].estimate + estimate * x)),
    0,
  );
  expect(codesOf(model)).not.toContain("separation");
  expectWithin(score, 0, 1e-6);
});

test.each([1e-6, 1e6])("weights of %d neither hide separation nor invent it", (w) => {
  const rows = separatedRows(C, {}).map((row) => ({ ...row, w }));
  const model = fitSync("y ~ x + f", rows, { weights: "w" });
  expect(notFinite(model.coefficients)).toEqual(C.limits);
});
