import { describe, expect, test } from "vitest";
import { createBaseline } from "../../bench/baseline/loops.mjs";
import { createLoops } from "../../src/wasm/loops.ts";

const counts = [0, 2, 1, 7, 0, 0, 3];
const x = [0.3, -1, 0.5, 1.2, -0.4, 0, 0.8];
const members = [[0, 1, 2], [3], [4, 5, 6]];
const input = {
  counts: Float64Array.from(counts),
  columns: [new Float64Array(7).fill(1), Float64Array.from(x)],
  coefficients: [0.2, 0.6],
  groups: Int32Array.of(0, 0, 0, 1, 2, 2, 2),
  sd: 0.7,
  nodes: 41,
};

const means = x.map((value) => Math.exp(0.2 + 0.6 * value));
const sum = (items, term) => items.reduce((total, item, i) => total + term(item, i), 0);
const factorial = (n) => (n > 1 ? n * factorial(n - 1) : 1);
const totals = (rows) => [sum(rows, (i) => counts[i]), sum(rows, (i) => means[i])];
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

/** The sum of f + S a over groups, with a added to each log M, on a dense grid. */
function integral(a, sd) {
  return sum(members, (rows) => {
    const [count, mean] = totals(rows);
    let mass = 0;
    for (let u = -10; u <= 10; u += 1 / 64)
      mass += Math.exp(count * (a + sd * u + 1) - mean * Math.exp(a + sd * u) - (u * u) / 2);
    return Math.log(mass / 64 / Math.sqrt(2 * Math.PI));
  });
}

const engine = createLoops(input);

describe.each([
  ["the engine", engine],
  ["JavaScript with Math.exp", createBaseline(input, engine.rule, false)],
  ["JavaScript with a table", createBaseline(input, engine.rule, true)],
])("%s", (_, loops) => {
  test("sums log-probabilities", () => {
    expect(loops.logPmf()).toBeCloseTo(
      sum(counts, (y, i) => Math.log(means[i] ** y / factorial(y)) - means[i]),
      12,
    );
  });

  test("integrates as a dense grid does", () => {
    const h = 1e-3;
    const f = (i, j) => integral(i * h, 0.7 + j * h);
    const first = [f(1, 0) - f(-1, 0), f(0, 1) - f(0, -1)].map((difference) => difference / (2 * h));
    const second = [
      f(1, 0) - 2 * f(0, 0) + f(-1, 0),
      (f(1, 1) - f(1, -1) - f(-1, 1) + f(-1, -1)) / 4,
      f(0, 1) - 2 * f(0, 0) + f(0, -1),
    ].map((difference) => difference / h ** 2);
    expect([...loops.quadrature()]).toEqual(near([f(0, 0), ...first, ...second, 0], 4));
  });

  test("gives the gradient under a gamma prior", () => {
    const expected = input.columns.map((column) =>
      sum(members, (rows) => {
        const [count, mean] = totals(rows);
        return sum(rows, (i) => column[i] * (counts[i] - (means[i] * (1 + 0.49 * count)) / (1 + 0.49 * mean)));
      }),
    );
    expect([...loops.gradient()]).toEqual(near(expected, 12));
  });
});

test.each([
  [{ counts: Float64Array.of(0, 2, 1, 7, 0, 0, -3) }, "whole numbers"],
  [{ groups: Int32Array.of(0, 0) }, "as long as"],
  [{ groups: Int32Array.of(0, 1, 0, 1, 2, 2, 2) }, "count up"],
  [{ coefficients: [1] }, "one coefficient"],
  [{ sd: NaN }, "finite SD"],
  [{ nodes: 201 }, "200 nodes"],
])("bad input %# is refused", (change, message) => {
  expect(() => createLoops({ ...input, ...change })).toThrow(message);
});
