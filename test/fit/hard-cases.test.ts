import { describe, expect, test } from "vitest";
import { confint, fitSync, poisson, summary } from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";
import { codesOf, coefficient, drawCount, expectSameEstimate, expectSameFit, expectWithin } from "./support.ts";
import { messageOf, simulatedRows } from "./support.ts";

const BASE = "y ~ x + (1 | g)";
const base = simulatedRows();
const changed = (change) => base.map((row, i) => ({ ...row, ...change(row, i) }));
const METHODS = ["auto", "laplace"] as const;

test("Laplace and 11 nodes hold the same constants", () => {
  const [laplace, nodes, auto] = (["laplace", 11, "auto"] as const).map((q) => fitSync(BASE, base, { quadrature: q }));
  expectWithin(laplace.logLik, nodes.logLik, 0.1);
  expectWithin(auto.logLik, nodes.logLik, 1e-3);
});

describe.each(METHODS)("by %s", (quadrature) => {
  const fit = (formula, rows, options = {}) => fitSync(formula, rows, { quadrature, ...options });

  test.each([
    [2000, 1],
    [0, 1e6],
    [2e9, 1e6],
    [0, 1e-9],
  ])("a predictor %d + %d x gives the same fit", (shift, scale) => {
    for (const formula of [BASE, "y ~ x + (1 + x | g)"]) {
      const plain = fit(formula, base);
      const model = fit(
        formula,
        changed(({ x }) => ({ x: shift + scale * x })),
      );
      const [intercept, slope] = model.coefficients;
      expect(codesOf(model)).toEqual(codesOf(plain));
      expectWithin(model.logLik, plain.logLik, 1e-5);
      expectSameEstimate(
        { estimate: slope.estimate * scale, stdError: slope.stdError * scale },
        plain.coefficients[1],
        1e-3,
      );
      expectWithin(intercept.estimate + shift * slope.estimate, plain.coefficients[0].estimate, 1e-4);
    }
  });

  test.each([1, 14])("crossed 100 by 50 with SDs 2.5 and 0 converges at intercept %i", (intercept) => {
    const effects = [];
    const rows = simulatedRows({ groups: 100, size: 50 }, ({ g, x }, random, i) => {
      effects[g] ??= 2.5 * random.normal();
      return { h: i % 50, y: drawCount(random, Math.exp(intercept + 0.3 * x + effects[g])) };
    });
    const model = fit("y ~ x + (1 | g) + (1 | h)", rows);
    expect(codesOf(model).filter((code) => code !== "singular")).toEqual([]);
    expectWithin(model.varianceComponents[0].sd[0], 2.5, 0.5);
    expectWithin(model.varianceComponents[1].sd[0], 0, 0.03);
    expectWithin(coefficient(model, "x").estimate, 0.3, 4 * coefficient(model, "x").stdError);
  });

  test("identical groups have an SD of exactly 0, and the GLM's fit", async () => {
    const rows = changed((_, i) => ({ x: base[i % 8].x, y: base[i % 8].y }));
    const model = fit(BASE, rows);
    expect(model).toMatchObject({ singular: true, varianceComponents: [{ sd: [0] }] });
    expect(messageOf(model, "singular")).toMatch(/SD of "\(Intercept\)" is 0 for "g".*simpler random term/);
    expectSameFit(model, fit("y ~ x", rows));
    expect((await confint(model, { method: "profile", workers: 0 })).at(-1).confLow).toBe(0);
  });

  test("a correlation of -1 is not called an absence of variation", () => {
    // Each group's counts are the rounded means of one line of a family that crosses at t = 2.
    const rows = changed(({ g }, i) => ({ t: i % 2, y: Math.round(Math.exp(3 + 0.4 * Math.sin(g) * (2 - (i % 2)))) }));
    const model = fit("y ~ t + (1 + t | g)", rows);
    expect(model.varianceComponents[0].correlation[0][1]).toBe(-1);
    expect(model.varianceComponents[0].sd[1]).toBeGreaterThan(0.2);
    expect(messageOf(model, "singular")).toMatch(/correlation of "\(Intercept\)" and "t" is -1 for "g".*effects vary/);
    expect(messageOf(model, "singular")).not.toMatch(/simpler random term/);
  });

  test("an empty cell of an interaction is named, and costs no parameter", () => {
    const rows = changed(({ rater }) => ({ k: "uvw"[rater % 3] })).filter(({ f, k }) => f + k !== "cv");
    const model = fit("y ~ x + f * k + (1 | g)", rows);
    expect(model.coefficients.filter(({ estimate }) => Number.isNaN(estimate)).map(({ term }) => term)).toEqual([
      "fc:kv",
    ]);
    expect(messageOf(model, "aliased")).toContain('"fc:kv"');
    const cells = fit(
      "y ~ x + cell + (1 | g)",
      rows.map((row) => ({ ...row, cell: row.f + row.k })),
    );
    expectSameFit(model, cells, ["(Intercept)", "x"]);
    expectWithin(model.aic, cells.aic, 4e-3);
  });

  test.each([
    ["constant", () => 7],
    ["all zeros", () => 0],
    ["a combination", ({ x }) => 3 - 1e6 * x],
  ])("a column that is %s is aliased", (_, z) => {
    const model = fit(
      "y ~ x + z + (1 | g)",
      changed((row) => ({ z: z(row) })),
    );
    expect([codesOf(model), coefficient(model, "z").estimate]).toEqual([["aliased"], NaN]);
    expectSameFit(model, fit(BASE, base));
  });

  test("plots numbered within sites are thirty, and the summary says so", () => {
    const model = fit(
      "y ~ x + (1 | site/plot)",
      changed(({ g }) => ({ site: g % 10, plot: 1 + Math.floor(g / 10) })),
    );
    const levels = Object.fromEntries(model.varianceComponents.map((component) => [component.group, component.levels]));
    expect(levels).toEqual({ site: 10, "plot:site": 30 });
    expect(summary(model)).toMatch(/plot:site.*\b30\b/);
  });

  test.each([
    ["nbinom2", "poisson", Infinity],
    ["nbinom1", "poisson", 0],
    ["truncatedNbinom2", "truncatedPoisson", Infinity],
  ])("%s on underdispersed counts is at its Poisson limit", (family, limit, dispersion) => {
    const rows = changed(({ eta }) => ({ y: Math.ceil(Math.exp(eta)) }));
    for (const formula of ["y ~ x", BASE, "y ~ x + (1 | site/g)", "y ~ x + (1 | g) + (1 | rater)"]) {
      const model = fit(formula, rows, { family });
      expect(model.dispersion).toBe(dispersion);
      expect(codesOf(model)).toContain("boundary");
      expectSameFit(model, fit(formula, rows, { family: limit }));
    }
  });

  test("one group cannot vary", () => {
    const model = fit(
      BASE,
      changed(() => ({ g: "only" })),
    );
    expect(messageOf(model, "singular")).toContain("only 1 level");
    expectSameFit(model, fit("y ~ x", base));
  });

  test("one row per group estimates the extra spread", () => {
    const rows = simulatedRows({ groups: 2000, size: 1 }, ({ x }, random) => ({
      y: drawCount(random, Math.exp(1 + 0.3 * x + 0.5 * random.normal())),
    }));
    const model = fit(BASE, rows);
    expect(model.warnings).toEqual([]);
    expectWithin(model.varianceComponents[0].sd[0], 0.5, 0.05);
  });

  test.each(["poisson", "nbinom2"])("one group may hold half the rows: %s", (family) => {
    const effects = [];
    const rows = simulatedRows({ groups: 600 }, ({ x }, random, i) => {
      const g = i % 2 && 1 + random.below(300);
      effects[g] ??= 0.5 * random.normal();
      return {
        g,
        y: drawCount(random, Math.exp(1 + 0.3 * x + effects[g]) * (family === "poisson" ? 1 : random.gamma(3))),
      };
    });
    const model = fit(BASE, rows, { family });
    expect(model.warnings).toEqual([]);
    expectWithin(model.varianceComponents[0].sd[0], 0.5, 0.08);
    expectWithin(coefficient(model, "x").estimate, 0.3, 4 * coefficient(model, "x").stdError);
  });

  test.each([
    ["(1 | g) + (1 | copy)", true],
    ["(1 | g) + (1 + t | g)", true],
    ["(1 + arm | g)", true],
    ["(1 + arm || g)", false],
    ["(1 + site | g)", false],
    ["(1 | g) + (0 + t | copy)", false],
  ])("whether the data cannot tell apart the variances of %s: %s", (random, unidentified) => {
    const model = fit(
      `y ~ x + ${random}`,
      changed(({ g }) => ({ copy: `c${g}`, arm: g % 2 })),
    );
    expect(codesOf(model).includes("unidentified")).toBe(unidentified);
  });

  describe.each(["y ~ x", BASE, "y ~ x + (1 + t | g)", "y ~ x + (1 | site/g)", "y ~ x + (1 | g) + (1 | rater)"])(
    "weights in %s",
    (formula) => {
      const weighted = (weight, options = {}) =>
        fit(
          formula,
          changed((row, i) => ({ w: weight(row, i) })),
          { weights: "w", ...options },
        );

      test.each([{}, { family: "nbinom2" }])("count a row that many times, and 0 leaves it out: %j", (options) => {
        const times = ({ g }, i) => (g === 3 ? 0 : i % 4);
        const model = weighted(times, options);
        expectSameFit(
          model,
          fit(
            formula,
            base.flatMap((row, i) => Array(times(row, i)).fill(row)),
            options,
          ),
        );
        expect([model.nObs, model.omitted.empty]).toEqual([174, 66]);
      });

      test("that are tiny leave the GLM's estimates, with errors to match", () => {
        const model = weighted(() => 1e-6, { inference: "asymptotic" });
        const glm = fit("y ~ x", base);
        expect(codesOf(model).filter((code) => code !== "singular")).toEqual([]);
        model.coefficients.forEach(({ estimate, stdError }, j) =>
          expectSameEstimate({ estimate, stdError: stdError / 1e3 }, glm.coefficients[j], 0.005),
        );
      });

      test("that are huge leave the effects as good as fixed", () => {
        const model = weighted(() => 1e6);
        const fixed = formula
          .replace("(1 + t | g)", "factor(g) * t")
          .replace(/\(1 \| (?:site\/)?(\w+)\)/g, "factor($1)");
        const { estimate, stdError } = coefficient(model, "x");
        expect(codesOf(model).filter((code) => code !== "singular")).toEqual([]);
        expectSameEstimate({ estimate, stdError: stdError * 1e3 }, coefficient(fit(fixed, base), "x"), 0.005);
      });
    },
  );
});

test("a model with no free coefficient has the likelihood of its offset", () => {
  const model = fitSync("y ~ 0 + offset(eta)", base);
  const expected = poisson.logLikelihood(
    base.map(({ y }) => y),
    base.map(({ eta }) => Math.exp(eta)),
  );
  expect(model.converged).toBe(true);
  expectWithin(model.logLik, expected, 1e-9);
});

test("no exposure and no count is an empty row", () => {
  const formula = "y ~ x + offset(log(days)) + (1 | g)";
  const rows = changed((_, i) => (i === 9 ? { days: 0, y: 0 } : { days: 1 + (i % 5) }));
  expectSameFit(
    fitSync(formula, rows),
    fitSync(
      formula,
      rows.filter(({ days }) => days > 0),
    ),
  );
});

test("a zero-inflated Laplace fit that does not converge says why, and the default does converge", () => {
  const rows = simulatedRows({ size: 3, sd: 1.5, intercept: 0, seed: 51 }, (_, random) =>
    random.uniform() < 0.3 ? { y: 0 } : {},
  );
  const model = fitSync(BASE, rows, { zeroInflation: "~ 1", quadrature: "laplace" });
  expect(messageOf(model, "not-converged")).toMatch(/group of zeros.*quadrature: "auto"/);
  expect(fitSync(BASE, rows, { zeroInflation: "~ 1" }).warnings).toEqual([]);
});

const at = (row, fields) => (_, i) => (i === row - 1 ? fields : {});
const binary = ({ y }, i) => ({ y: Number(y > 2), one: 1, row: i });

test.each([
  ["invalid-count", /2\.5.*offset|offset.*2\.5/s, BASE, at(7, { y: 2.5 }), {}],
  ["invalid-count", /row 7/i, BASE, at(7, { y: -1 }), {}],
  ["invalid-data", /row 7/i, `${BASE} + offset(log(days))`, (_, i) => (i === 6 ? { days: 0, y: 3 } : { days: 1 }), {}],
  ["invalid-data", /log\(x\)/, "y ~ log(x) + (1 | g)", () => ({}), {}],
  ["invalid-data", /"twelve"/, BASE, at(7, { x: "twelve" }), {}],
  ["unknown-column", /Did you mean "rater"/, "y ~ x + (1 | ratr)", () => ({}), {}],
  ["not-estimable", /Every count is 0/, BASE, () => ({ y: 0 }), {}],
  ["not-estimable", /Every count is 1/, BASE, () => ({ y: 1 }), { family: "truncatedPoisson" }],
  ["not-estimable", /Every trial is a success/, BASE, () => ({ y: 1 }), { family: "binomial" }],
  ["not-estimable", /"row" has a single binary outcome/, `${BASE} + (1 | row)`, binary, { family: "binomial" }],
  ["not-estimable", /"row" has a single binary/, "cbind(y, one - y) ~ x + (1 | row)", binary, { family: "binomial" }],
  ["not-estimable", /single trial.*zeroInflation/, BASE, binary, { family: "binomial", zeroInflation: "~ 1" }],
  ["not-estimable", /offset that is not on the log scale/, `${BASE} + offset(days)`, (_, i) => ({ days: 1e4 * i }), {}],
  ["too-large", /Too many nodes: 101.*quadrature: "auto"/, BASE, () => ({}), { quadrature: 101 }],
  ["too-large", /1,000,000.*quadrature: "auto"/, "y ~ (1 + x + t | g)", () => ({}), { quadrature: 100 }],
])("%s, %s: the cause is named, and the next fit is as ever", (code, message, formula, change, options) => {
  const before = fitSync(BASE, base);
  const error = refusal(() => fitSync(formula, changed(change), options));
  expect(error.message).toMatch(message);
  expect(error.code).toBe(code);
  expect(fitSync(BASE, base)).toEqual(before);
});

test("a fit that its progress handler interrupts leaves the engine as it was", () => {
  const before = fitSync(BASE, base);
  const onProgress = () => {
    throw new Error("enough");
  };
  expect(() => fitSync("y ~ x + (1 + t | g) + (1 | rater)", base, { onProgress })).toThrow("enough");
  expect(fitSync(BASE, base)).toEqual(before);
});
