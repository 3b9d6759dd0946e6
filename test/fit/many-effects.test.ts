// Three or four effects in one term, whose search changes rules and may reorder the effects.
import { expect, test } from "vitest";
import { fitSync, predict, randomEffects } from "../../src/index.ts";
import { expectSameFit, simulatedRows } from "./support.ts";

/** The counts have a slope in t, and none in x or w. */
const rowsOf = (seed) =>
  simulatedRows({ groups: 12, size: 28, sd: 0.7, seed }, (row, random) => ({
    w: random.normal(),
    wins: Math.min(row.y, 8),
  }));

test.each([
  ["y", "poisson"],
  ["y", "nbinom2"],
  ["cbind(wins, 8 - wins)", "binomial"],
] as const)("%s as %s ends where one fine grid does", (response, family) => {
  const fitWith = (quadrature) =>
    fitSync(`${response} ~ x + t + (1 + x + t | g)`, rowsOf(2), { family, quadrature, inference: "asymptotic" });
  expectSameFit(fitWith("auto"), fitWith(9));
});

test("effects that hardly vary do not slow the search by coming first", () => {
  for (let seed = 1; seed <= 8; seed++) {
    let steps = 0;
    const rows = rowsOf(seed);
    const model = fitSync("y ~ x + (1 + x + w + t | g)", rows, { onProgress: () => steps++ });
    expect(steps, `seed ${seed}`).toBeLessThan(25);
    expect(model.logLik).toBeCloseTo(fitSync("y ~ x + (1 + t + x + w | g)", rows).logLik, 3);
  }
});

test("reordered effects are reported, and held in predictions, in the formula's order", () => {
  const rows = rowsOf(1);
  const model = fitSync("y ~ x + (1 + x + w + t | g)", rows);
  expect(model.parameters.scaled.terms[0][7]).not.toBe(0);
  const effects = randomEffects(model);
  const [intercept, slope] = model.coefficients.map(({ estimate }) => estimate);
  const predicted = predict(model, rows, { scope: "conditional" });
  rows.forEach((row, i) => {
    let eta = intercept + slope * row.x;
    for (const { level, term, estimate } of effects) if (level === String(row.g)) eta += estimate * (row[term] ?? 1);
    expect(predicted.mean[i]).toBeCloseTo(Math.exp(eta), 8);
  });
});

test("sixteen effects in ten groups take few steps", () => {
  const names = Array.from({ length: 15 }, (_, k) => `z${k}`);
  const rows = simulatedRows({ groups: 10, size: 20 }, (_, random) =>
    Object.fromEntries(names.map((name) => [name, random.normal()])),
  );
  let steps = 0;
  const model = fitSync(`y ~ x + (1 + ${names.join(" + ")} | g)`, rows, { onProgress: () => steps++ });
  expect(model.converged).toBe(true);
  expect(steps).toBeLessThan(80);
});
