import { expect, test } from "vitest";
import { irregularVisits, squareMap } from "../../bench/studies/dependence.mjs";
import {
  bootstrap,
  confint,
  defineModel,
  fitSync,
  icc,
  loadModel,
  medianRateRatio,
  saveModel,
} from "../../src/index.ts";
import { simulate, simulationStudy } from "../../src/index.ts";
import { column } from "../design/support.ts";

const RUN = { seed: 1, workers: 0 };
const coefficients = { "(Intercept)": 1 };

test("refits of a defined series recover its rho, and its interval covers", async () => {
  const truth = defineModel("y ~ ar1(visit | subject)", {
    coefficients,
    varianceComponents: [{ sd: [0.7], rho: 0.6 }],
  });
  const { parameters } = await simulationStudy(truth, { ...RUN, design: { groups: 60, visits: 5 }, replicates: 100 });
  const { bias, coverage, modelError, empiricalError } = parameters.at(-1);
  expect(Math.abs(bias)).toBeLessThan(0.03);
  expect(coverage).toBeGreaterThan(0.88);
  expect(modelError / empiricalError).toBeCloseTo(1, 0.3);
});

test.each(["parametric", "groups"] as const)("the %s bootstrap of a range agrees with its profile", async (method) => {
  const model = fitSync("y ~ ou(day | g)", irregularVisits(1, { groups: 60, sd: 0, drift: 0.8 }), {
    quadrature: "laplace",
  });
  const [range] = (await bootstrap(model, { ...RUN, method, replicates: 200 })).ranges;
  const profile = (await confint(model, { workers: 0 })).at(-1);
  for (const key of ["confLow", "confHigh"]) expect(Math.abs(Math.log(range[key] / profile[key]))).toBeLessThan(0.25);
});

test("a map has no independent groups, and a saved one needs its table to simulate", async () => {
  const { data, structures } = squareMap(1, { side: 6, drift: 0.5 });
  const model = fitSync("y ~ car(area)", data, { structures });
  await expect(bootstrap(model, { ...RUN, method: "groups" })).rejects.toThrow(/correlates all/);
  await expect(confint(model, { method: "robust", workers: 0 })).rejects.toThrow(/correlates all/);
  const options = { ...RUN, data, scope: "marginal" } as const;
  await expect(simulate(loadModel(saveModel(model)), options)).rejects.toThrow(/needs its neighbours/);
  const loaded = loadModel(saveModel(model), { structures });
  expect((await simulate(loaded, options)).counts).toEqual((await simulate(model, options)).counts);
});

test.each(["poisson", "truncatedPoisson"] as const)(
  "with effects in both parts, the %s ICC is that of pairs of counts",
  async (family) => {
    const model = defineModel("y ~ (1 | g)", {
      family,
      coefficients,
      zeroInflation: "~ (1 | g)",
      zeroCoefficients: { "(Intercept)": -0.5 },
      varianceComponents: [{ sd: [0.3] }, { sd: [1.5] }],
    });
    const data = { g: column(100_000, (i) => i >> 1) };
    const [y] = (await simulate(model, { ...RUN, data, scope: "marginal" })).counts;
    const mean = (f) => y.reduce((sum, value, i) => sum + f(value, y[i ^ 1]), 0) / y.length;
    const centre = mean((a) => a) ** 2;
    const correlation = (mean((a, b) => a * b) - centre) / (mean((a) => a * a) - centre);
    expect(Math.abs(icc(model, { data: [{}] }).icc - correlation)).toBeLessThan(0.015);
    expect(medianRateRatio(model)[0].ratio).toBeCloseTo(Math.exp(0.67449 * Math.SQRT2 * 0.3), 4);
  },
);
