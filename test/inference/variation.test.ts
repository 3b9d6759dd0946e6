import { expect, test } from "vitest";
import { countCovariance, defineModel, fitSync, icc, medianRateRatio, rSquared } from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";
import { expectNear, R } from "./support.ts";

const treated = defineModel("y ~ treated + (1 | subject)", {
  coefficients: { "(Intercept)": Math.log(2), treated: Math.log(1.5) },
  varianceComponents: [{ group: "subject", sd: [0.5] }],
});

test("the ICC is the worked variance's share beyond the mean", () => {
  expectNear(icc(treated, { data: [{ treated: 1 }] }).icc, 1 - 3.399445 / 6.681708, 1e-6);
  expect(refusal(() => icc(treated)).code).toBe("needs-data");
});

test("R-squared follows the law of total variance", () => {
  const means = [2, 3].map((typical) => typical * Math.exp(0.125));
  const fixed = ((means[1] - means[0]) / 2) ** 2;
  const between = ((means[0] ** 2 + means[1] ** 2) / 2) * Math.expm1(0.25);
  const total = fixed + between + (means[0] + means[1]) / 2;
  const { marginal, conditional } = rSquared(treated, { data: { treated: [0, 1] } });
  expectNear(marginal, fixed / total, 1e-12);
  expectNear(conditional, (fixed + between) / total, 1e-12);
});

test.each([
  { family: "poisson" },
  { family: "nbinom1", dispersion: 2, zeroInflation: "~ 1", zeroCoefficients: { "(Intercept)": -1 } },
  { family: "binomial" },
  { family: "truncatedNbinom2", dispersion: 2 },
] as const)("in a nested $family model the ICCs are the correlations of pairs of counts", (options) => {
  const model = defineModel("y ~ (1 | site/plot)", {
    coefficients: { "(Intercept)": -0.5 },
    varianceComponents: [
      { group: "site", sd: [0.8] },
      { group: "plot:site", sd: [1.2] },
    ],
    ...options,
  });
  const [pairs] = countCovariance(model, { site: [1, 1, 1], plot: [1, 1, 2] }, { scope: "marginal" }).correlation;
  const result = icc(model);
  const of = (name) => result.byGroup.find(({ group }) => group === name)!.icc;
  expectNear(result.icc, pairs[1], 1e-6);
  expectNear(of("plot:site"), pairs[1], 1e-6);
  expectNear(of("site"), pairs[2], 1e-6);
});

test("nesting that only the data shows counts too, and crossing does not", () => {
  const nested = icc(fitSync("y ~ x + (1 | g) + (1 | clinic)", R.data));
  const crossed = icc(fitSync("y ~ x + (1 | g) + (1 | day)", R.data));
  expect(nested.byGroup[0]).toEqual({ group: "g", icc: nested.icc });
  expect(crossed.byGroup[0].icc).toBeLessThan(crossed.icc);
  expect(icc(fitSync("y ~ x", R.data))).toMatchObject({ icc: 0, byGroup: [] });
});

test("the median rate ratio is exp(0.954 SD), with a slope's variance averaged over the rows", () => {
  expectNear(medianRateRatio(treated)[0].ratio, Math.exp(0.9538726 * 0.5), 1e-7);
  const slopes = defineModel("y ~ (1 + x || g)", {
    family: "binomial",
    coefficients: { "(Intercept)": 0 },
    varianceComponents: [{ group: "g", sd: [0.3, 0.2] }],
  });
  const [{ label, ratio }] = medianRateRatio(slopes, { data: { x: [-2, 2] } });
  expect(label).toBe("Median odds ratio");
  expectNear(ratio, Math.exp(0.9538726 * 0.5), 1e-7);
});
