// A dispersion at an end of its range is a named boundary, with the fit of the distribution that is there.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bootstrap, confint, fitSync, loadModel, predict, readTable, saveModel, toRows } from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";
import { codesOf, coefficient, expectSameFit, expectWithin, messageOf, simulatedRows } from "./support.ts";

const series = toRows(await readTable(readFileSync("test/fixtures/files/log-series.csv"), { workers: 0 }));

/** Counts that spread far less than Poisson counts, and than binomial ones of 12 trials. */
const even = simulatedRows({ groups: 20 }, ({ g }, random) => ({ y: 3 + (g % 3) + random.below(2) }));

test.each([
  ["truncated", series, {}],
  ["hurdle", [...series, ...series.slice(0, 100).map((row) => ({ ...row, y: 0 }))], { zeroInflation: "~ 1" }],
])("a %s nbinom2 reaches the logarithmic series", async (_, rows, options) => {
  const model = fitSync("y ~ x + (1 | g)", rows, { family: "truncatedNbinom2", quadrature: "laplace", ...options });
  expect(codesOf(model)).toEqual(["boundary"]);
  expect(messageOf(model, "boundary")).toMatch(/logarithmic-series limit/);
  expect([model.dispersion, model.coefficients[0].estimate]).toEqual([0, -Infinity]);
  expectWithin(coefficient(model, "x").estimate, 0.3131, 1e-4);
  const [, slope] = await confint(model, { workers: 0 });
  expectWithin((slope.confHigh - slope.confLow) / 3.92, 0.1028, 0.005);
  const { mean } = predict(loadModel(saveModel(model)), { x: [0, 1] }, { scope: "typical" });
  [2.6465, 3.1364].forEach((expected, i) => expectWithin((mean[i] * rows.length) / series.length, expected, 1e-4));
});

test("refits leave the logarithmic series where their counts do", async () => {
  const model = fitSync("y ~ x + (1 | g)", series, { family: "truncatedNbinom2" });
  const { dispersion, coefficients } = await bootstrap(model, { replicates: 30, seed: 1, workers: 0 });
  expect(dispersion.confLow).toBe(0);
  expect(dispersion.confHigh).toBeGreaterThan(0.01);
  expect(coefficients[0].confLow).toBe(-Infinity);
});

test("a truncated nbinom1 names the same limit, which has no slopes", () => {
  const model = fitSync("y ~ 1", series, { family: "truncatedNbinom1" });
  expect(messageOf(model, "separation")).toMatch(/logarithmic series/);
  expectWithin(model.logLik, fitSync("y ~ 1", series, { family: "truncatedNbinom2" }).logLik, 1e-5);
});

test.each([
  ["betaBinomial", "binomial", "cbind(y, 12 - y)", Infinity],
  ["truncatedNbinom1", "truncatedPoisson", "y", 0],
])("%s with no extra spread is %s", (family, plain, response, dispersion) => {
  const model = fitSync(`${response} ~ x`, even, { family });
  expect([codesOf(model), model.dispersion]).toEqual([["boundary"], dispersion]);
  expectSameFit(model, fitSync(`${response} ~ x`, even, { family: plain }));
});

test("trials that always agree are one trial", () => {
  const rows = simulatedRows({}, ({ y }) => ({ y: Number(y > 2) }));
  const model = fitSync("cbind(5 * y, 5 - 5 * y) ~ x + (1 | g)", rows, { family: "betaBinomial" });
  expect(messageOf(model, "boundary")).toMatch(/all-or-none/);
  expectSameFit(model, fitSync("y ~ x + (1 | g)", rows, { family: "binomial" }));
});

test("comPoisson ends at the geometric distribution, and at two neighbouring counts", () => {
  const wide = simulatedRows({}, (_, random) => ({ y: random.poisson(Math.exp(1.5 * random.normal())) }));
  const model = fitSync("y ~ x + (1 | g)", wide, { family: "comPoisson" });
  expect(messageOf(model, "boundary")).toMatch(/geometric/);
  expectSameFit(model, fitSync("y ~ x + (1 | g)", wide, { family: "nbinom2", dispersion: 1 }));
  const binary = even.map(({ y }) => ({ y: y % 2 }));
  const tight = fitSync("I(y + 2) ~ 1", binary, { family: "comPoisson" });
  expect(codesOf(tight)).toEqual(["boundary"]);
  expectWithin(tight.logLik, fitSync("y ~ 1", binary, { family: "binomial" }).logLik, 1e-6);
  expect(refusal(() => fitSync("y ~ 1", binary, { family: "comPoisson" })).message).toMatch(/No count is above 1/);
});

test("one level's dispersion can be at the limit alone", () => {
  const rows = simulatedRows({}, ({ arm }, random) => ({
    y: arm === "q" ? 3 + random.below(2) : random.poisson(random.below(9)),
  }));
  const model = fitSync("y ~ 0 + arm", rows, { family: "nbinom2", dispersion: "~ arm" });
  expect(codesOf(model)).toEqual(["boundary"]);
  expect(messageOf(model, "boundary")).toMatch(/Poisson limit where "arm" is "q"/);
  expect(model.dispersionCoefficients[1].estimate).toBe(Infinity);
  const own = (level, family) =>
    fitSync(
      "y ~ 1",
      rows.filter(({ arm }) => arm === level),
      { family },
    ).logLik;
  expectWithin(model.logLik, own("p", "nbinom2") + own("q", "poisson"), 1e-5);
  const { mean, variance } = predict(model, { arm: ["q"] }, { scope: "typical" });
  expectWithin(variance[0], mean[0], 1e-5);
});

test("genPoisson says where it is no distribution", () => {
  expect(messageOf(fitSync("y ~ x", even, { family: "genPoisson" }), "boundary")).toMatch(
    /do not add up to 1.*comPoisson/,
  );
});

test("under a formula too, the intercept follows the dispersion to the logarithmic series", () => {
  const rows = series.map((row, i) => ({ ...row, arm: i % 2 }));
  const model = fitSync("y ~ x + (1 | g)", rows, { family: "truncatedNbinom2", dispersion: "~ arm" });
  expect(model.coefficients[0].estimate).toBe(-Infinity);
  expectWithin(coefficient(model, "x").estimate, 0.313, 0.01);
});
