import { expect, test } from "vitest";
import { Distinct } from "../../src/core/distinct.ts";

const VALUES = {
  labels: (k: number) => (k === 0 ? "" : `é${k}`),
  numbers: (k: number) => (k === 1 ? -Infinity : k % 2 ? k * 2 ** 40 : -k / 7),
};

test.each(Object.entries(VALUES))("numbers many %s in order of appearance, as a Map does", (_, valueOf) => {
  const [distinct, known] = [new Distinct(), new Map()];
  const values = Array.from({ length: 60_000 }, (_, i) => valueOf((i * i + 7 * i) % 50_021));
  for (const value of [...values, 0, -0]) {
    if (!known.has(value)) known.set(value, known.size);
    if (distinct.codeOf(value) !== known.get(value)) expect.fail(`${value} has the wrong code`);
  }
  expect(distinct.values.length).toBe(known.size);
  expect(known.size).toBeGreaterThan(20_000);
});
