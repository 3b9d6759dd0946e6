// Every family, link and form of the dispersion, through everything that makes or reads a model.
import { describe, expect, test } from "vitest";
import * as countmix from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";
import { expectRelative } from "../support/relative.ts";
import { codesOf, expectSameFit, expectWithin, simulatedRows } from "./support.ts";

const { compare, defineModel, fitSync, loadModel, predict, probabilities, saveModel, simulate, summary } = countmix;
const HERE = { workers: 0, seed: 1 };
const layout = simulatedRows({ groups: 40, size: 10 }, (_row, _random, i) => ({ n: 15, visit: i % 10 }));
const BY_ARM = { dispersion: "~ arm", dispersionCoefficients: { "(Intercept)": 0.5, armq: 0.7 } };
const ZEROS = { zeroInflation: "~ 1", zeroCoefficients: { "(Intercept)": -1 } };

const TRUTHS = {
  "a tight comPoisson": { family: "comPoisson", dispersion: 0.4 },
  "a wide comPoisson with zeros": { family: "comPoisson", dispersion: 2, ...ZEROS },
  "comPoisson by arm": { family: "comPoisson", ...BY_ARM },
  genPoisson: { family: "genPoisson", dispersion: 3 },
  "a tight genPoisson": { family: "genPoisson", dispersion: 0.6 },
  betaBinomial: { family: "betaBinomial", dispersion: 6 },
  "cloglog betaBinomial by arm": { family: "betaBinomial", link: "cloglog", ...BY_ARM },
  "a hurdle nbinom1": { family: "truncatedNbinom1", dispersion: 1.5, ...ZEROS },
  "truncatedNbinom2 by arm": { family: "truncatedNbinom2", ...BY_ARM },
  "nbinom1 by arm": { family: "nbinom1", ...BY_ARM },
  probit: { family: "binomial", link: "probit" },
  cloglog: { family: "binomial", link: "cloglog" },
};

describe.each(Object.entries(TRUTHS))("%s", async (_, definition) => {
  const { family, link, zeroInflation, dispersion } = definition;
  const trials = /^(betaB|b)inomial$/.test(family);
  const response = trials ? "cbind(y, n - y)" : "y";
  const formula = `${response} ~ x + arm + (1 | g)`;
  const options = { family, link, zeroInflation, dispersion: typeof dispersion === "string" ? dispersion : undefined };
  const truth = defineModel(formula, {
    ...definition,
    coefficients: { "(Intercept)": trials ? -0.6 : 1.6, x: 0.3, armq: 0.2 },
    levels: { arm: ["p", "q"] },
    varianceComponents: [{ group: "g", sd: [0.4] }],
  });
  const [counts] = (await simulate(truth, { scope: "marginal", data: layout, replicates: 1, ...HERE })).counts;
  const rows = layout.map((row, i) => ({ ...row, y: counts[i] }));
  const model = fitSync(formula, rows, options);
  const few = rows.slice(0, 2);

  test("recovers the model that it was drawn from", async () => {
    expect(codesOf(model)).toEqual([]);
    const { estimates } = countmix.vcov(truth, { full: true });
    const found = countmix.vcov(model, { full: true });
    // The last is a variance, whose estimate is far from normal: its interval is checked below.
    estimates
      .slice(0, -1)
      .forEach((value, j) =>
        expectWithin(found.estimates[j], value, 4 * Math.sqrt(found.matrix[j][j]), found.terms[j]),
      );
    const intervals = await countmix.confint(model, { level: 0.999, workers: 0 });
    for (const { estimate, confLow, confHigh } of intervals)
      expect(confLow < estimate && estimate < confHigh).toBe(true);
    expect(intervals.at(-1).confLow < 0.4 && 0.4 < intervals.at(-1).confHigh).toBe(true);
  });

  test.each(["typical", "marginal", "posterior"])("has %s means and variances that its probabilities give", (scope) => {
    const all = Array.from({ length: trials ? 16 : 150 }, (_, y) => y);
    const { values } = probabilities(model, few, { scope, counts: all });
    const { mean, variance, stdError } = predict(model, few, { scope });
    few.forEach((_row, i) => {
      const moment = (power) => all.reduce((sum, y) => sum + y ** power * values[i][y], 0);
      expectRelative(moment(0), 1, 1e-6);
      expectRelative(mean[i], moment(1), 1e-4);
      expectRelative(variance[i], moment(2) - moment(1) ** 2, 2e-3);
      expect(stdError[i] > 0 && stdError[i] < mean[i]).toBe(true);
    });
  });

  test("scores its own rows as the fit did, and survives saving", () => {
    expectWithin(countmix.logLikelihood(model, rows, { scope: "marginal" }).value, model.logLik, 2e-3);
    const loaded = loadModel(saveModel(model));
    expect(summary(loaded)).toBe(summary(model));
    expect(predict(loaded, few, { scope: "marginal" })).toEqual(predict(model, few, { scope: "marginal" }));
    expect(summary(loadModel(saveModel(truth)))).toBe(summary(truth));
  });

  test("gives means of levels, their ratio, and shares of variance", () => {
    const scope = "marginal";
    const means = countmix.marginalMeans(model, { scope, by: "arm", at: { x: 0 } }).rows.map(({ mean }) => mean);
    const direct = predict(model, { x: [0, 0], arm: ["p", "q"] }, { scope }).mean;
    means.forEach((mean, k) => expectRelative(mean, direct[k], 1e-9));
    const compared = (p) => (!trials ? p : link === "cloglog" ? -Math.log1p(-p) : p / (1 - p));
    const {
      rows: [contrast],
      label,
    } = countmix.contrasts(model, { scope, by: "arm", at: { x: 0 } });
    expectRelative(contrast.ratio, compared(means[1]) / compared(means[0]), 1e-9);
    expect(label).toBe(trials && link !== "cloglog" ? "Odds ratio" : "Rate ratio");
    expect(countmix.averageRatios(model, { scope }).every(({ confLow, ratio }) => confLow < ratio)).toBe(true);
    const { icc } = countmix.icc(model);
    expect(icc > 0 && icc < 1).toBe(true);
    expect(countmix.modelTable(model)).not.toMatch(/NaN|undefined/);
    expect(summary(model)).not.toMatch(/NaN|undefined/);
  });

  test("has normal quantile residuals, and refits", async () => {
    const values = countmix.residuals(model, { type: "quantile", seed: 1 });
    expectWithin(values.reduce((sum, value) => sum + value * value, 0) / values.length, 0.95, 0.2);
    expect(countmix.residuals(model, { type: "deviance" }).every(Number.isFinite)).toBe(true);
    const { coefficients } = await countmix.bootstrap(model, { replicates: 50, ...HERE });
    expectRelative(coefficients[1].stdError, model.coefficients[1].stdError, 0.5);
  });

  test.each(["(1 + t | g)", "(1 | site/g)", "(1 | g) + (1 | rater)", "ar1(visit | g)"])("fits %s", (random) => {
    const larger = fitSync(`${response} ~ x + arm + ${random}`, rows, options);
    expect(larger.converged).toBe(true);
    // Each contains the random intercept, at a boundary.
    expect(larger.logLik).toBeGreaterThan(model.logLik - 0.05);
  });
});

describe("the dispersion", () => {
  const rows = simulatedRows({ groups: 30 }, ({ eta, arm }, random) => ({
    y: random.poisson(Math.exp(eta + (arm === "p" ? 0.4 : 0.9) * random.normal())),
  }));
  const formula = "y ~ x + (1 | g)";
  const fitted = (options) => fitSync(formula, rows, { family: "nbinom2", ...options });

  test("fixed at its estimate gives the same fit, with a parameter less", () => {
    const free = fitted();
    const fixed = fitted({ dispersion: free.dispersion });
    expectWithin(fixed.logLik, free.logLik, 1e-4);
    expectWithin(free.aic - fixed.aic, 2, 1e-3);
    expect(fixed.dispersion).toBe(free.dispersion);
    expect(summary(loadModel(saveModel(fixed)))).toMatch(/Dispersion: [\d.]+ \(fixed\)/);
    expect(countmix.vcov(fixed, { full: true }).terms).not.toContain("log(dispersion)");
    expectRelative(
      predict(fixed, rows, { scope: "marginal" }).variance[0],
      predict(free, rows, { scope: "marginal" }).variance[0],
      1e-3,
    );
  });

  test.each(["comPoisson", "genPoisson"])("fixed at 1 makes %s the Poisson", (family) => {
    expectSameFit(fitted({ family, dispersion: 1 }), fitSync(formula, rows));
  });

  test("by level gives each level its own fit", () => {
    const joint = fitSync("y ~ 0 + arm", rows, { family: "nbinom2", dispersion: "~ 0 + arm" });
    expect(joint.dispersion).toBeUndefined();
    ["p", "q"].forEach((level, k) => {
      const own = fitSync(
        "y ~ 1",
        rows.filter(({ arm }) => arm === level),
        { family: "nbinom2" },
      );
      expectRelative(Math.exp(joint.dispersionCoefficients[k].estimate), own.dispersion, 1e-4);
    });
  });

  test("places each model within those that contain it", () => {
    const poisson = fitSync(formula, rows);
    const verdict = (a, b) => {
      const { nested, boundary, df } = compare(a, b);
      return nested ? `${df} ${boundary ? "edge" : "inside"}` : "apart";
    };
    expect(verdict(poisson, fitted())).toBe("1 edge");
    expect(verdict(poisson, fitted({ family: "comPoisson" }))).toBe("1 inside");
    expect(verdict(poisson, fitted({ family: "genPoisson", dispersion: "~ arm" }))).toBe("2 inside");
    expect(verdict(fitted(), fitted({ dispersion: "~ arm" }))).toBe("1 inside");
    expect(verdict(fitted({ dispersion: 2 }), fitted())).toBe("1 inside");
    expect(verdict(poisson, fitted({ dispersion: 2 }))).toBe("apart");
    expect(verdict(fitted({ dispersion: "~ x" }), fitted({ dispersion: "~ f" }))).toBe("apart");
    const shares = (terms, options) =>
      fitSync(`cbind(y, 500 - y) ~ ${terms}`, rows, { family: "binomial", ...options });
    expect(verdict(shares("x"), shares("x", { family: "betaBinomial" }))).toBe("1 edge");
    expect(verdict(shares("x"), shares("x + t", { link: "probit" }))).toBe("apart");
  });

  test.each([
    [{ family: "poisson", dispersion: "~ x" }, /left out for the family "poisson"/],
    [{ dispersion: 0 }, /positive number/],
    [{ dispersion: "arm" }, /one-sided formula/],
    [{ dispersion: "y ~ arm" }, /one-sided/],
    [{ dispersion: "~ (1 | g)" }, /cannot hold random terms/],
    [{ dispersion: "~ 0" }, /no terms/],
    [{ link: "probit" }, /"log" for the family "nbinom2"/],
    [{ family: "binomial", link: "cauchit" }, /"logit" or "probit" or "cloglog"/],
  ])("and the link are checked: %o", (options, message) => {
    expect(refusal(() => fitted(options)).message).toMatch(message);
  });
});

describe("links", () => {
  const rows = simulatedRows({ groups: 1, size: 2000, sd: 0, intercept: -1 }, ({ eta }, random, i) => {
    const days = 1 + (i % 3);
    return { days, any: random.poisson(days * Math.exp(eta)) > 0 };
  });

  test("cloglog with an exposure gives the rate ratio of the counts behind any event", () => {
    const model = fitSync("any ~ x + offset(log(days))", rows, { family: "binomial", link: "cloglog" });
    const [{ label, confLow, confHigh }] = countmix.rateRatios(model, { level: 0.99 });
    expect(label).toBe("Rate ratio");
    expect(confLow < Math.exp(0.3) && Math.exp(0.3) < confHigh).toBe(true);
    expect(summary(model)).not.toMatch(/odds/i);
  });

  test("probit claims no ratios", async () => {
    const model = fitSync("any ~ x", rows, { family: "binomial", link: "probit" });
    expect(refusal(() => countmix.rateRatios(model)).message).toMatch(/not a ratio.*contrasts/);
    expect(summary(model) + countmix.modelTable(model)).not.toMatch(/(Rate|Odds) ratio/);
    expect((await countmix.bootstrap(model, { replicates: 20, ...HERE })).ratios).toEqual([]);
  });

  test("single trials cannot show a beta-binomial's spread", () => {
    expect(refusal(() => fitSync("any ~ x", rows, { family: "betaBinomial" })).code).toBe("not-estimable");
  });
});
