import { expect, test } from "vitest";
import { createRandom, generate, largeShapes, shapes } from "../../bench/shapes.mjs";

function moments(draw) {
  const values = Array.from({ length: 100_000 }, draw);
  const mean = values.reduce((a, b) => a + b) / values.length;
  return [mean, values.reduce((sum, x) => sum + (x - mean) ** 2, 0) / values.length];
}

test("the samplers have the right mean and variance", () => {
  const random = createRandom(1);
  const near = (...values) => values.map((value) => expect.closeTo(value, 1));
  expect(moments(random.normal)).toEqual(near(0, 1));
  expect(moments(() => random.gamma(2))).toEqual(near(1, 0.5));
  expect(moments(() => random.binomial(4, 0.25))).toEqual(near(1, 0.75));
  expect(moments(() => random.poisson(1.7))).toEqual(near(1.7, 1.7));
});

test.each(Object.entries(shapes))("%s has its stated size", (_, shape) => {
  const data = generate(shape, { scale: 0.1 });
  for (const column of Object.values(data)) expect(column).toHaveLength(shape.rows / 10);
  expect(new Set(data.g).size).toBe(Math.ceil(shape.g / 10));
  expect(new Set(data.h).size).toBe((shape.h ?? 0) / 10);
  expect(new Set(data.site).size).toBe(shape.sites ?? 0);
});

test("data depend on the seed alone", () => {
  const shape = shapes["crossed-small"];
  expect(generate(shape, { seed: 2 })).toEqual(generate(shape, { seed: 2 }));
  expect(generate(shape, { seed: 2 }).y).not.toEqual(generate(shape, { seed: 3 }).y);
});

test("one pupil in twenty is in two classes, and a nested group in one", () => {
  const pairs = ({ g, h }) => new Set(g.map((label, row) => `${label} ${h[row]}`)).size;
  expect(pairs(generate(largeShapes["million-nested"], { scale: 0.05 }))).toBe(5000);
  const movers = pairs(generate(largeShapes["million-nearly-nested"], { scale: 0.05 })) - 5000;
  expect(Math.abs(movers - 250)).toBeLessThan(60);
});
