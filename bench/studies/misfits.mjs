// Small data sets for checking the checks: some from the model that is fitted to them, and some not.
import { createRandom } from "../shapes.mjs";

const BASE = { formula: "y ~ x + treated + (1 | g)", groups: 30, visits: 8, intercept: 1, sd: 0.5 };

export const trueModels = {
  "Ordinary counts": BASE,
  "Sparse counts": { ...BASE, groups: 80, visits: 4, intercept: -2, sd: 1 },
  "Random slopes": { ...BASE, formula: "y ~ x + treated + time + (1 + time | g)", slopeSd: 0.3 },
  "SD 1.5": { ...BASE, sd: 1.5 },
};

export const misfits = {
  "Negative binomial, size 10": { ...BASE, size: 10 },
  "Negative binomial, size 3, SD 1.5": { ...BASE, size: 3, sd: 1.5 },
  "5% extra zeros": { ...BASE, zeroShare: 0.05 },
  Autocorrelated: { ...BASE, drift: 0.4 },
  "Curve in x": { ...BASE, curve: 0.12 },
  "Skewed effects": { ...BASE, groups: 60, visits: 4, skewed: true },
};

/** The correlation between successive values of the disturbance, whose SD is `drift`. */
const PERSISTENCE = 0.7;

/** With a mean of 1, for a shape that is whole or one half. */
const gamma = (random, shape) => (shape === 0.5 ? random.normal() ** 2 : random.gamma(shape));

export function simulateScenario(scenario, seed) {
  const { groups, visits, intercept, sd, slopeSd = 0, size, zeroShare = 0, drift = 0, curve = 0, skewed } = scenario;
  const random = createRandom(seed);
  const data = { y: [], x: [], treated: [], time: [], g: [] };
  for (let g = 0; g < groups; g++) {
    const effect = sd * (skewed ? random.gamma(1) - 1 : random.normal());
    const slope = slopeSd * random.normal();
    let disturbance = random.normal();
    for (let visit = 0; visit < visits; visit++) {
      const [x, treated, time] = [random.normal(), g % 2, (2 * visit) / (visits - 1) - 1];
      disturbance = PERSISTENCE * disturbance + Math.sqrt(1 - PERSISTENCE ** 2) * random.normal();
      const eta = intercept + 0.3 * x + curve * x * x - 0.3 * treated + effect + slope * time + drift * disturbance;
      const mean = Math.exp(eta) * (size ? gamma(random, size) : 1);
      const y = random.uniform() < zeroShare ? 0 : random.poisson(mean);
      for (const [name, value] of Object.entries({ y, x, treated, time, g })) data[name].push(value);
    }
  }
  return data;
}
