import { expect, test } from "vitest";
import { defineModel } from "../../src/model/define.ts";
import { summary } from "../../src/report/summary.ts";

const estimate = (term, value, stdError, pValue = 0.5) => ({
  term,
  estimate: value,
  stdError,
  statistic: value / stdError,
  pValue,
  confLow: value - 1.96 * stdError,
  confHigh: value + 1.96 * stdError,
});

const define = (definition = {}) =>
  defineModel("y ~ x + (1 + x | g)", {
    inference: "asymptotic",
    coefficients: { "(Intercept)": Math.log(2), x: Math.log(1.5) },
    varianceComponents: [
      {
        group: "g",
        sd: [1.8312, 0.5],
        correlation: [
          [1, -0.25],
          [-0.25, 1],
        ],
      },
    ],
    ...definition,
  });

function fitted(definition = {}, fields = {}) {
  const model = define(definition);
  return {
    ...model,
    coefficients: [estimate("(Intercept)", Math.log(2), 0.1, 4e-12), estimate("x", Math.log(1.5), 0.2, 0.04263)],
    varianceComponents: [{ ...model.varianceComponents[0], levels: 6127 }],
    parameters: { ...model.parameters, df: 5 },
    logLik: -6973.0812,
    aic: 13956.1624,
    bic: 13995.58,
    nObs: 19609,
    omitted: {
      rows: 4,
      missing: [
        { column: "y", rows: 1 },
        { column: "x", rows: 3 },
      ],
      empty: 0,
    },
    integration: { method: "adaptive-quadrature", nodes: 25, error: 3e-5 },
    ...fields,
  };
}

const flat = (model) => summary(model).replace(/\s+/g, " ");

test("a fitted model", () => {
  expect(summary(fitted())).toBe(`Poisson mixed model, fitted by maximum likelihood
Formula:         y ~ x + (1 + x | g)
Family:          poisson, log link
Rows:            19,609 used, 4 left out (1 missing y, 3 missing x)
Integration:     adaptive Gauss-Hermite quadrature, up to 25 nodes, estimated error 3e-5
Inference:       asymptotic, z tests
Log-likelihood:  -6973.08 (5 parameters), AIC 13956.16, BIC 13995.58

Fixed effects (log scale)
Term         Estimate  Std. error     z        p  Rate ratio    95% interval
(Intercept)    0.6931      0.1000  6.93  <0.0001
x              0.4055      0.2000  2.03   0.0426       1.500  1.014 to 2.220

Rate ratios multiply the mean count, conditional on the random effects.
exp(Intercept) = 2.000 (1.644 to 2.433) is a baseline, not a ratio: the mean count when every other
term and random effect is 0.

Random effects
Group  Levels  Term            SD  Variance  Correlation
g       6,127  (Intercept)  1.831     3.353
               x            0.500     0.250       -0.250`);
});

test("a defined model has no errors, rows or likelihood", () => {
  const text = flat(define());
  expect(text).toContain("defined by its parameters");
  expect(text).toContain("x 0.4055 1.500");
  expect(text).not.toMatch(/NA|interval|Rows|likelihood|Levels/);
});

test("a fit that was not awaited is refused", () => {
  expect(() => summary(Promise.resolve(define()))).toThrow(/await it first/);
});

test("a binomial model has odds ratios", () => {
  const text = flat(fitted({ family: "binomial" }));
  expect(text).toMatch(/logit link.*Odds ratio.*odds of success/);
  expect(text).not.toContain("Rate");
});

test.each([
  ["poisson", /^Zero-inflated Poisson.*Count part.*outside the extra zeros.*Zero part \(log odds of an extra zero\)/],
  ["truncatedPoisson", /^Poisson hurdle.*Count part.*before truncation.*Zero part \(log odds of a zero\)/],
])("the two parts of a %s model say what they describe", (family, pattern) => {
  const zeroCoefficients = { "(Intercept)": -1, x: 0.5 };
  expect(flat(define({ family, zeroInflation: "~ x", zeroCoefficients }))).toMatch(pattern);
});

test("the dispersion's interval is taken on the log scale", () => {
  const model = fitted({ family: "nbinom2", dispersion: 2 });
  expect(flat(model)).toContain("Dispersion: 2.000 Given");
  model.parameters.covariance[2 * 6 + 2] = 0.25;
  // 2 exp(-+ 1.959964 / 2)
  expect(flat(model)).toContain("Dispersion: 2.000 (95% interval 0.751 to 5.329)");
});

test("aliased and infinite estimates, and what went wrong, are plain to see", () => {
  const coefficients = [
    estimate("(Intercept)", 0, 1),
    estimate("twin", NaN, NaN),
    { ...estimate("none\x1b[2J", -Infinity, Infinity), confLow: -Infinity, confHigh: Math.log(0.2) },
  ];
  const warnings = [{ code: "aliased", message: "twin repeats other columns." }];
  const text = flat(fitted({}, { coefficients, warnings, converged: false }));
  expect(text).toContain("twin aliased none\\u001b[2J -Inf 0.000 0.000 to 0.200");
  expect(text).toMatch(/NOT CONVERGED.*Warnings - twin repeats other columns\.$/);
});

test("without an intercept, exponentials are not all called ratios", () => {
  const text = flat(fitted({}, { coefficients: [estimate("armA", 1, 1), estimate("armB", 2, 1)] }));
  expect(text).toMatch(/p exp\(coef\).*first factor is a baseline/);
});
