// A slice of the study in bench/commands/calibration.mjs.
import { expect, test } from "vitest";
import { misfits, simulateScenario, trueModels } from "../../bench/studies/misfits.mjs";
import { diagnose, fitSync } from "../../src/index.ts";
import { expectShare } from "../simulate/support.ts";

const BASE = trueModels["Ordinary counts"];

function check(scenario, seed, options = {}, replicates = 39) {
  const model = fitSync(scenario.formula, simulateScenario(scenario, seed), options);
  return diagnose(model, { seed, replicates, workers: 0 });
}

const named = ({ checks }, name) => checks.find((each) => each.name === name);

test.each(["Sparse counts", "SD 1.5"])("true models are rejected at the nominal rate: %s", async (name) => {
  const sets = 200;
  const results = [];
  for (let seed = 0; seed < sets; seed++) results.push(await check(trueModels[name], seed));
  const share = (passes) => results.filter(passes).length / sets;
  const most = 0.05 + 3 * Math.sqrt((0.05 * 0.95) / sets);
  for (const { label } of results[0].checks) {
    expect(share(({ checks }) => checks.find((each) => each.label === label).pValue <= 0.05)).toBeLessThan(most);
  }
  expect(share(({ flagged }) => flagged)).toBeLessThan(most);
  // A timid test would have too few p-values below one half, too.
  expectShare(
    share((result) => named(result, "dispersion").pValue <= 0.5),
    0.5,
    sets,
  );
});

test("a negative binomial of size 3 under an SD of 1.5 is flagged, even with few replicates", async () => {
  for (let seed = 0; seed < 10; seed++) {
    const found = named(await check(misfits["Negative binomial, size 3, SD 1.5"], seed, {}, 99), "dispersion");
    expect(found).toMatchObject({ flagged: true, pValue: 0.02 });
    expect(found.observed).toBeGreaterThan(found.high);
    expect(found.message).toContain('"nbinom2"');
  }
});

test("the expected zeros come from the fitted family", async () => {
  const scenario = { ...BASE, groups: 150, size: 0.5 };
  const own = named(await check(scenario, 1, { family: "nbinom2" }, 99), "zeros");
  const poisson = named(await check(scenario, 1, {}, 99), "zeros");
  expect(Math.abs(own.expected / own.observed - 1)).toBeLessThan(0.05);
  expect([own.flagged, poisson.flagged]).toEqual([false, true]);
  expect(poisson.expected).toBeLessThan(0.6 * poisson.observed);
});

test.each([
  ["zeros", { zeroShare: 0.15, intercept: 2 }],
  ["serialCorrelation", { drift: 0.6, visits: 20 }],
  ["covariate", { curve: 0.3 }],
  ["fittedMean", { curve: 0.15, sd: 0.1, groups: 100 }],
  ["randomEffects", { skewed: true, groups: 200, intercept: 2 }],
])("%s finds its own kind of misfit", async (name, change) => {
  const found = named(await check({ ...BASE, ...change }, 1, {}, 199), name);
  expect(found.flagged).toBe(true);
  expect(found.observed).toBeGreaterThan(found.expected);
});
