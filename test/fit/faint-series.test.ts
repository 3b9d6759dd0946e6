// Series that vary little or not at all, whose likelihood is all but flat in their correlation.
import { expect, test } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";
import { confint, fitSync } from "../../src/index.ts";
import { expectWithin } from "./support.ts";

test.each(["ar1(t)", "ar1(visit | g)"])(
  "%s on independent counts settles, and has every profile limit",
  async (term) => {
    for (let seed = 1; seed <= 12; seed++) {
      const random = createRandom(seed);
      const rows = Array.from({ length: 60 }, (_, t) => ({
        t,
        g: Math.floor(t / 5),
        visit: t % 5,
        y: random.poisson(3),
      }));
      const [model, plain] = [term, "1"].map((terms) => fitSync(`y ~ ${terms}`, rows));
      expect(model.converged, `seed ${seed}`).toBe(true);
      if (model.singular) expectWithin(model.logLik, plain.logLik, 1e-6, `seed ${seed}`);
      const limits = (await confint(model, { workers: 0 })).flatMap(({ confLow, confHigh }) => [confLow, confHigh]);
      expect(limits, `seed ${seed}`).not.toContain(NaN);
    }
  },
);

test("a long series that alternates is found from a start at a positive correlation", () => {
  const [random, rho] = [createRandom(23), -0.98];
  let effect = random.normal();
  const rows = Array.from({ length: 150 }, (_, t) => {
    effect = rho * effect + Math.sqrt(1 - rho * rho) * random.normal();
    return { t, y: random.poisson(2 * Math.exp(0.4 * effect)) };
  });
  const [exact, laplace] = (["auto", "laplace"] as const).map((quadrature) =>
    fitSync("y ~ ar1(t)", rows, { quadrature }),
  );
  expectWithin(exact.varianceComponents[0].rho!, rho, 0.02);
  expectWithin(exact.logLik, laplace.logLik, 0.05);
});

test("the profile of a series' SD misses the truth about as often on each side as it should", async () => {
  const [rho, sd] = [0.7, 0.2];
  let [above, below] = [0, 0];
  for (let seed = 1; seed <= 80; seed++) {
    const random = createRandom(seed);
    let effect = random.normal();
    const rows = Array.from({ length: 120 }, (_, t) => {
      effect = rho * effect + Math.sqrt(1 - rho * rho) * random.normal();
      return { t, law: Number(t >= 84), y: random.poisson(30 * Math.exp(sd * effect)) };
    });
    const model = fitSync("y ~ law + cos(pi * t / 6) + ar1(t)", rows);
    const [{ confLow, confHigh }] = await confint(model, { terms: ["sd(ar1(t) | t)"], workers: 0 });
    above += Number(confLow > sd);
    below += Number(confHigh < sd);
  }
  expect(Math.max(above, below)).toBeLessThanOrEqual(5);
});
