import { expect, test } from "vitest";
import { defineModel, fitSync, predict, simulate } from "../../src/index.ts";

const FORMULA = "y ~ x + arm + (1 | g)";
const design = Array.from({ length: 96 }, (_, i) => ({ g: `g${i % 8}`, arm: i % 2, x: Math.sin(i) }));
const errorsOf = (model) => predict(model, design.slice(0, 8), { scope: "posterior" }).stdError;

// Such counts have at most a hundredth more variance than Poisson's, and the restricted spread adds a few hundredths.
test.each([
  ["nbinom1", (dispersion) => dispersion],
  ["nbinom2", (dispersion) => 1 / dispersion],
])("%s with next to no extra spread predicts as surely as Poisson", async (family, spreadOf) => {
  const coefficients = { "(Intercept)": 0, x: 0.3, arm: 0 };
  const truth = defineModel(FORMULA, { coefficients, varianceComponents: [{ sd: [0.6] }] });
  const { counts } = await simulate(truth, { data: design, scope: "marginal", replicates: 400, seed: 1, workers: 0 });
  const ratios = counts.flatMap((y) => {
    const rows = design.map((row, i) => ({ ...row, y: y[i] }));
    const model = fitSync(FORMULA, rows, { family });
    if (!(spreadOf(model.dispersion) > 0 && spreadOf(model.dispersion) < 0.01)) return [];
    const poisson = errorsOf(fitSync(FORMULA, rows));
    return [...errorsOf(model)].map((error, i) => error / poisson[i]);
  });
  expect(ratios.length).toBeGreaterThan(40);
  expect(Math.max(...ratios)).toBeLessThan(1.15);
});
