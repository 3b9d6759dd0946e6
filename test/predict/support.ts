import { defineModel, poisson } from "../../src/index.ts";
import { createRandom } from "../../bench/shapes.mjs";

export const range = (length) => Array.from({ length }, (_, k) => k);
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Each family, alone and with a zero part. */
export const VARIANTS = ["poisson", "nbinom2", "nbinom1", "binomial", "truncatedPoisson", "truncatedNbinom2"].flatMap(
  (family) => [
    { family, twoPart: false },
    { family, twoPart: true },
  ],
);

/** A model of `y` with an intercept and a slope on `x`. A binomial one takes its trials from `n`. */
export function modelOf({ family = "poisson", twoPart = false, intercept = 0.4, dispersion = 2 }, random, components) {
  return defineModel(`${family === "binomial" ? "cbind(y, n - y)" : "y"} ~ x + ${random}`, {
    family,
    coefficients: { "(Intercept)": intercept, x: 0.3 },
    varianceComponents: components,
    ...(/nbinom/i.test(family) && { dispersion }),
    ...(twoPart && { zeroInflation: "~ x", zeroCoefficients: { "(Intercept)": -1, x: 0.5 } }),
  });
}

/** Independent standard normals on a dense grid, as `[weight, ...coordinates]`. */
export function normalGrid(dimensions, step, reach = 7) {
  const axis = range(Math.round((2 * reach) / step) + 1).map((k) => k * step - reach);
  const weight = (u) => (step * Math.exp(-0.5 * u * u)) / Math.sqrt(2 * Math.PI);
  return range(dimensions).reduce(
    (grid) => grid.flatMap(([w, ...rest]) => axis.map((u) => [w * weight(u), ...rest, u])),
    [[1]],
  );
}

export function poissonPmf(y, eta) {
  return Math.exp(y * eta - Math.exp(eta) - sum(range(y).map((k) => Math.log(k + 1))));
}

/** Groups of 8 rows, with log mean 1 + 0.3 x + b. */
export function groupedRows({ groups = 30, sd = 0.5, seed = 1 } = {}) {
  const random = createRandom(seed);
  return range(groups).flatMap((group) => {
    const b = sd * random.normal();
    return range(8).map(() => {
      const x = random.normal();
      return { g: `g${group}`, x, y: poisson.quantile(random.uniform(), Math.exp(1 + 0.3 * x + b)) };
    });
  });
}
