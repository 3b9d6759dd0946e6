// Large nbinom2 groups are integrated by a series. A fixed rule of many nodes, which visits every row at each, is the check.
import { expect, test } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";
import { confint, fitSync, randomEffects, robust } from "../../src/index.ts";

function draw(intercept: number, sd: number, size: number) {
  const random = createRandom(5);
  return [3, 41, 57, 120, 0, 333, 64, 201, 39, 90, 45, 150].flatMap((rows, g) => {
    const effect = sd * random.normal();
    return Array.from({ length: rows }, () => {
      const [x, site] = [random.normal(), `s${random.below(12)}`];
      const mean = Math.exp(intercept + 0.8 * x - 0.3 * (g % 2) * Math.sign(sd) + effect);
      return { g, x, site, arm: g % 2, y: random.poisson(mean * (size < Infinity ? random.gamma(size) : 1)) };
    });
  });
}

test.each([
  ["rare counts", -2.5, 0.5, 1],
  ["moderate counts", 0, 0.4, 1],
  ["widely spread groups", 0, 2, 3],
  ["huge counts", 9, 0.5, 20],
  ["no variance", 0, 0, 2],
  ["Poisson counts", 1, 0.3, Infinity],
])("%s", (_, intercept, sd, size) => {
  const rows = draw(intercept, sd, size);
  const [found, exact] = (["auto", 25] as const).map((quadrature) =>
    fitSync("y ~ x + arm + site + (1 | g)", rows, { family: "nbinom2", quadrature, inference: "asymptotic" }),
  );
  expect([found.converged, found.singular]).toEqual([true, exact.singular]);
  expect(Math.abs(found.logLik - exact.logLik)).toBeLessThan(1e-4);
  const { values, covariance } = exact.parameters;
  values.forEach((value, j) => {
    const place = j * (values.length + 1);
    if (!(covariance[place] > 1e-12 && covariance[place] < 100)) return;
    expect(Math.abs(found.parameters.values[j] - value) / Math.sqrt(covariance[place])).toBeLessThan(1e-3);
    expect(Math.abs(Math.sqrt(found.parameters.covariance[place] / covariance[place]) - 1)).toBeLessThan(2e-3);
  });
  const effects = randomEffects(exact);
  randomEffects(found).forEach(({ estimate, stdError }, k) => {
    expect(estimate).toBeCloseTo(effects[k].estimate, 3);
    expect(stdError).toBeCloseTo(effects[k].stdError, 3);
  });
});

test("profiles and robust errors agree too", async () => {
  const [found, exact] = await Promise.all(
    (["auto", 25] as const).map(async (quadrature) => {
      const model = fitSync("y ~ x + arm + (1 | g)", draw(0, 0.4, 1), { family: "nbinom2", quadrature });
      return [...(await confint(model, { workers: 0 })), ...robust(model).coefficients];
    }),
  );
  found.forEach(({ confLow, confHigh }, k) => {
    expect(confLow).toBeCloseTo(exact[k].confLow, 3);
    expect(confHigh).toBeCloseTo(exact[k].confHigh, 3);
  });
});
