import { expect, test } from "vitest";
import { defineModel, fitSync, loadModel, residuals, saveModel } from "../../src/index.ts";
import { normalCdf } from "../../src/wasm/distributions.ts";
import fixture from "../fixtures/diagnostics.json" with { type: "json" };
import { covariance, mean } from "../simulate/support.ts";
import { refusal } from "../support/refusal.ts";

const { data, cases } = fixture;
const FORMULA = "y ~ x + (1 | g)";

test.each(cases)(
  "residuals agree with R's for $formula with $options",
  ({ formula, options, expected, below, above }) => {
    const model = fitSync(formula, data, options as never);
    for (const [type, values] of Object.entries(expected)) {
      residuals(model, { type } as never).forEach((value, i) => expect(Math.abs(value - values[i])).toBeLessThan(2e-3));
    }
    residuals(model, { type: "quantile" }).forEach((z, i) => {
      expect(normalCdf(z)).toBeGreaterThan(below[i] - 1e-3);
      expect(normalCdf(z)).toBeLessThan(above[i] + 1e-3);
    });
  },
);

test("quantile residuals of sparse counts are standard normal, and follow the seed", () => {
  // In proportion to the Poisson probabilities of 0 to 4 at a mean of 0.5.
  const y = [6065, 3033, 758, 126, 18].flatMap((times, count) => Array.from({ length: times }, () => count));
  const model = fitSync("y ~ 1", { y });
  const z = residuals(model, { type: "quantile" });
  expect(Math.abs(mean(z))).toBeLessThan(0.02);
  expect(Math.abs(covariance(z) - 1)).toBeLessThan(0.04);
  expect(residuals(model, { type: "quantile" })).toEqual(z);
  expect(residuals(model, { type: "quantile", seed: 2 })[0]).not.toBe(z[0]);
});

test("a count beyond the reach of a double's tail has a finite quantile residual", () => {
  const y = Array.from({ length: 1000 }, (_, i) => (i === 0 ? 5000 : 5));
  const [z] = residuals(fitSync("y ~ 1", { y }), { type: "quantile" });
  // The signed root of the deviance at the mean 9.995.
  expect(z).toBeCloseTo(Math.sqrt(2 * (5000 * Math.log(5000 / 9.995) - 4990.005)), 1);
});

test("rows that were left out hold NaN, and the others stay in place", () => {
  const gaps = { y: [null, ...data.y, 2], x: [0, ...data.x, NaN], g: ["a", ...data.g, "b"] };
  expect(Array.from(residuals(fitSync(FORMULA, gaps)))).toEqual([NaN, ...residuals(fitSync(FORMULA, data)), NaN]);
});

test("a saved model needs its data, but not its effects", () => {
  const model = fitSync(FORMULA, data);
  const expected = residuals(model);
  residuals(loadModel(saveModel(model, { include: ["data"] }))).forEach((value, i) =>
    expect(value).toBeCloseTo(expected[i], 4),
  );
  expect(refusal(() => residuals(loadModel(saveModel(model)))).code).toBe("needs-data");
  expect(refusal(() => residuals(defineModel("y ~ 1", { coefficients: { "(Intercept)": 0 } }))).code).toBe(
    "needs-data",
  );
  expect(refusal(() => residuals(model, { type: "working" } as never)).message).toContain('"deviance"');
});
