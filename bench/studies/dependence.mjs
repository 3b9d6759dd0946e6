// Counts over time and on a map, with and without the correlation that the checks look for.
import { createRandom } from "../shapes.mjs";

/** The next value of a stationary standard normal series, with this correlation to the last. */
const step = (random, last, correlation) => correlation * last + Math.sqrt(1 - correlation ** 2) * random.normal();

/** Subjects seen on irregular days. `drift` is the SD of a disturbance whose correlation fades over 20 days. */
export function irregularVisits(seed, { groups = 30, visits = 8, sd = 0.5, drift = 0, intercept = 1 } = {}) {
  const random = createRandom(seed);
  const data = { y: [], day: [], g: [] };
  for (let g = 0; g < groups; g++) {
    const effect = sd * random.normal();
    for (let visit = 0, day = 0, disturbance = random.normal(); visit < visits; visit++) {
      const gap = Math.ceil(20 * random.gamma(1));
      disturbance = step(random, disturbance, Math.exp(-gap / 20));
      data.y.push(random.poisson(Math.exp(intercept + effect + drift * disturbance)));
      data.day.push((day += gap));
      data.g.push(g);
    }
  }
  return data;
}

/** A square of areas with independent effects of `sd`, under a smooth field whose SD is `drift`. */
export function squareMap(seed, { side = 10, sd = 0.3, drift = 0, intercept = 2 } = {}) {
  const random = createRandom(seed);
  const waves = Array.from({ length: 30 }, () => [random.normal() / 2, random.normal() / 2, 7 * random.uniform()]);
  const data = { y: [], east: [], north: [], area: [] };
  const neighbours = [];
  for (let area = 0; area < side * side; area++) {
    const [east, north] = [area % side, Math.floor(area / side)];
    const total = waves.reduce((sum, [a, b, phase]) => sum + Math.cos(a * east + b * north + phase), 0);
    const y = random.poisson(Math.exp(intercept + sd * random.normal() + drift * total * Math.sqrt(2 / waves.length)));
    for (const [name, value] of Object.entries({ y, east, north, area })) data[name].push(value);
    if (east > 0) neighbours.push([area - 1, area]);
    if (north > 0) neighbours.push([area - side, area]);
  }
  return { data, structures: { area: { neighbours } } };
}

const visits = (terms, settings) => ({
  formula: `y ~ ${terms}`,
  draw: (seed) => ({ data: irregularVisits(seed, settings), order: "day" }),
});
const areas = (settings) => ({
  formula: "y ~ (1 | area)",
  draw: (seed) => ({ ...squareMap(seed, settings), coordinates: ["east", "north"] }),
});

export const dependenceScenarios = {
  sound: {
    "Irregular visits": visits("(1 | g)"),
    "Sparse visits": visits("(1 | g)", { groups: 80, visits: 4, intercept: -2, sd: 1 }),
    "Drift, fitted by ou": visits("ou(day | g)", { sd: 0, drift: 0.6 }),
    Map: areas(),
    "Sparse map": areas({ intercept: -0.5, sd: 0.5 }),
  },
  flawed: { "Drift over time": visits("(1 | g)", { drift: 0.4 }), "Smooth field": areas({ drift: 0.3 }) },
};
