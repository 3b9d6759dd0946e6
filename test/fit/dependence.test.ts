import { describe, expect, it } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { confint, defineModel, fitSync, simulate } from "../../src/index.ts";
import { column } from "../design/support.ts";

const rows = column(240, (i) => ({ g: Math.floor(i / 6), t: i % 6 }));

async function countsFrom(terms: string, component, seed: number) {
  const truth = defineModel(`y ~ ${terms}`, { coefficients: { "(Intercept)": 1 }, varianceComponents: [component] });
  const [y] = (await simulate(truth, { data: rows, scope: "marginal", seed, workers: 0 })).counts;
  return rows.map((row, i) => ({ ...row, y: y[i] }));
}

// From glmmTMB 1.1.14, with TMB::tmbprofile.
it.each([
  ["ar1", "sd", 0.59625, 0.50585, 0.71121],
  ["ar1", "rho", 0.69493, 0.52753, 0.8218],
  ["ou", "range", 2.74769, 1.56361, 5.09538],
])("the profile interval of %s's %s is glmmTMB's", async (name, parameter, ...expected) => {
  const formula = `seizures ~ treatment + log(baseline / 4) + ${name}(period | subject)`;
  const model = fitSync(formula, epilepsy, { quadrature: "laplace", inference: "asymptotic" });
  const terms = [`${parameter}(${name}(period) | subject)`];
  const [{ estimate, confLow, confHigh }] = await confint(model, { terms, workers: 0 });
  [estimate, confLow, confHigh].forEach((value, k) => expect(value / expected[k]).toBeCloseTo(1, 3));
});

describe("an edge of rho or range", () => {
  const laplace = { quadrature: "laplace" } as const;

  it.each([
    ["ar1(t | g)", { rho: 1 }, /correlation is 1/],
    ["ou(t | g)", { range: Infinity }, /range is infinite/],
  ])("%s is a random intercept where no count changes within a group", async (term, shape, message) => {
    const data = rows.map((row) => ({ ...row, y: row.g % 9 }));
    const model = fitSync(`y ~ ${term}`, data, laplace);
    expect(model.varianceComponents[0]).toMatchObject(shape);
    expect(model.warnings).toEqual([{ code: "boundary", message: expect.stringMatching(message) }]);
    expect(model.logLik).toBeCloseTo(fitSync("y ~ (1 | g)", data, laplace).logLik, 4);
    expect((await confint(model, { workers: 0 })).at(-1)).toMatchObject({ lowStatus: "found", highStatus: "boundary" });
  });

  it("a range of 0 is an intercept for each time", async () => {
    const data = await countsFrom("ar1(t | g)", { sd: [0.6], rho: -0.4 }, 1);
    const model = fitSync("y ~ ou(t | g)", data, laplace);
    expect(model.varianceComponents[0].range).toBe(0);
    expect(model.warnings.map(({ code }) => code)).toEqual(["boundary"]);
    expect(model.logLik).toBeCloseTo(fitSync("y ~ (1 | g:t)", data, laplace).logLik, 4);
  });

  it("an SD of 0 leaves every rho possible", async () => {
    const model = fitSync(
      "y ~ ar1(t | g)",
      rows.map((row) => ({ ...row, y: 3 })),
    );
    expect(model.warnings.map(({ code }) => code)).toEqual(["singular"]);
    expect((await confint(model, { workers: 0 })).at(-1)).toMatchObject({ estimate: 0, confLow: -1, confHigh: 1 });
  });
});

it("finds a negative correlation, where positive ones give an SD of 0", () => {
  const data = rows.map((row) => ({ ...row, y: 10 + ((row.g + row.t) % 2 ? 2 : -2) }));
  const [{ sd, rho }] = fitSync("y ~ ar1(t | g)", data).varianceComponents;
  expect(sd[0]).toBeGreaterThan(0.1);
  expect(rho).toBe(-1);
});

it("settles by default where the truth is a correlation of 1", async () => {
  for (let seed = 1; seed <= 12; seed++) {
    const model = fitSync("y ~ ar1(t | g)", await countsFrom("(1 | g)", { sd: [1] }, seed));
    expect(model.converged).toBe(true);
  }
});

it("a weak series is never worse than the models at its edges", async () => {
  for (let seed = 1; seed <= 30; seed++) {
    const data = await countsFrom("(1 | g)", { sd: [0.1] }, seed);
    const [series, ...edges] = ["ar1(t | g)", "(1 | g)", "(0 + I(2 * (t %% 2) - 1) | g)"].map(
      (term) => fitSync(`y ~ ${term}`, data, { quadrature: "laplace" }).logLik,
    );
    expect(series).toBeGreaterThan(Math.max(...edges) - 0.002);
  }
});

it("a step in a long-lasting series keeps its degrees of freedom", async () => {
  const data = column(192, (t) => ({ t, law: Number(t > 168) }));
  const truth = defineModel("y ~ ar1(t)", {
    coefficients: { "(Intercept)": 2.2 },
    varianceComponents: [{ sd: [0.3], rho: 0.99 }],
  });
  for (const y of (await simulate(truth, { data, scope: "marginal", seed: 1, replicates: 30, workers: 0 })).counts) {
    const { coefficients } = fitSync(
      "y ~ law + ar1(t)",
      data.map((row, i) => ({ ...row, y: y[i] })),
    );
    expect(coefficients[1].df).toBeGreaterThan(1);
  }
});
